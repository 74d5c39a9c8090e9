"""What a row says of itself: who wrote it, what kind of post it is, and which site it is from."""

import re
from collections.abc import Mapping
from typing import Any

from model.questions.readers.fields import Fields, ids_of, plain_name
from model.questions.readers.values import is_set
from model.questions.sites import PRIVATE, is_public

# A rendered post opens with a block of HTML. In Markdown, an indented tag is the asker's code.
_HTML = re.compile(
    r"(?:\s*\n)? {0,3}(?:<(?:p|pre|h[1-6]|blockquote|[ou]l|hr)[\s/>]|<[a-z!](?=.*</p>))",
    re.IGNORECASE | re.DOTALL,
)


class ApiItem(dict[str, Any]):
    """A row out of a saved API page."""


class DumpRow(dict[str, Any]):
    """A row out of a data dump."""


def is_from_api(row: Mapping[str, Any], fields: Fields) -> bool:
    """Items are told by their own fields, since people save them without the page around them."""
    if isinstance(row, ApiItem) or "api_only" in fields:
        return True
    if "question_id" not in row and "questionid" not in row:
        return False
    names = set(map(plain_name, row))
    return "owner" in names or "ownerlink" in names or {"link", "ownerdisplayname"} <= names


def is_html(row: Mapping[str, Any], body: str) -> bool:
    """Data sets and hand-made files put Markdown or plain text under the same name."""
    return isinstance(row, DumpRow) or bool(_HTML.match(body))


def is_question(row: Mapping[str, Any], fields: Fields, from_api: bool) -> bool:
    titled = "title" in fields
    if "reply" in fields and (from_api or not titled):  # a query may join replies to questions
        return False
    if "type" in fields:
        return str(fields["type"]).strip().lower() in ("1", "1.0", "question")
    if is_set(fields.get("parent")) and "reply" not in fields:
        return False
    return titled or len(ids_of(row)) < 2


def site_of(fields: Fields, *sites: str) -> str:
    """The first site that is named, but any sign of a private one wins: its ids are its own."""
    named = [site for site in sites if site]
    for site in named:
        if not is_public(site):
            return site
    if "teams_state" in fields:
        return PRIVATE
    return named[0] if named else ""
