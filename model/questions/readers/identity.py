"""Which question a row is. Its link is believed before its id, which may be a row number."""

import html
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from model.questions.readers.fields import CONTENT_FIELDS, field_of, plain_name
from model.questions.readers.skipped import NOT_A_QUESTION, Skip

LAST_ROW_NUMBER = 1_048_576  # of a spreadsheet
_LONGEST_CELL = 2000  # characters
# A link may lack its scheme or, as a page's own links do, its host.
_LINK = re.compile(
    r"(?:(?P<scheme>https?:)?(?://)?(?P<host>[\w-]+(?:\.[\w-]+)+(?::\d+)?))?"
    r"(?P<path>(?:/c/[\w-]+)?/(?:q|questions)/(?P<id>\d{1,18})(?P<rest>[/?#]\S*)?)",
    re.IGNORECASE,
)
_WRAPPED = re.compile(
    r"""=HYPERLINK\("([^"]+)".*|<a [^>]*?href=["']([^"']+).*|\[.*\]\((\S+)\)|<(\S+)>""",
    re.IGNORECASE,
)
_TO_A_REPLY = re.compile(r"/[^/?#]+/(\d+)|[^#]*#(?:answer-|comment)?(\d+)")
_ABOUT_ANOTHER = re.compile("dup|related|linked|similar|original|parent|target|next|prev|seealso")
_TEXT = (*CONTENT_FIELDS, "references", "peer")


class Link(NamedTuple):
    question_id: int
    url: str  # empty if the link named no host
    reply_id: int | None  # if it leads to an answer or a comment under the question


def link_in(cell: Any) -> Link | None:
    """The question's link that a cell holds: bare, or as a spreadsheet, HTML or Markdown has it."""
    if not isinstance(cell, str) or len(cell) > _LONGEST_CELL or "/q" not in cell.lower():
        return None
    if wrapped := _WRAPPED.fullmatch(text := cell.strip()):
        text = html.unescape(next(filter(None, wrapped.groups())))
    if not (found := _LINK.fullmatch(text)):
        return None
    url = f"{found['scheme'] or 'https:'}//{found['host']}{found['path']}" if found["host"] else ""
    reply = _TO_A_REPLY.match(found["rest"] or "")
    return Link(int(found["id"]), url, int((reply[1] or reply[2])[:18]) if reply else None)


def _link_under_any_name(row: Mapping[str, Any]) -> Link | None:
    links = [
        link
        for name, cell in row.items()
        if isinstance(cell, str) and "/q" in cell
        if (field_of(name) not in _TEXT or field_of(name) == "post_link")
        and (link := link_in(cell))
        and not _ABOUT_ANOTHER.search(plain_name(name))
    ]
    return links[0] if len({link.question_id for link in links}) == 1 else None


def _is_real(row: Mapping[str, Any], id_: int | None) -> bool:
    """Whether the row's id is surely no row number."""
    return id_ is not None and (id_ > LAST_ROW_NUMBER or "questionid" in map(plain_name, row))


def identify(
    row: Mapping[str, Any], given_id: int | None, given_link: str, titled: bool
) -> tuple[int | None, str]:
    """The row's question id and link. Raises Skip if the link shows it to be a reply."""
    if not (link := link_in(given_link)):
        # A column of an unknown name may link to another question, so a real id outranks it.
        link = _link_under_any_name(row)
        if link and _is_real(row, given_id) and given_id not in (link.question_id, link.reply_id):
            link = None
    if not link:
        return given_id, given_link
    if link.reply_id and (not titled or link.reply_id == given_id):
        raise Skip(NOT_A_QUESTION)
    return link.question_id, link.url
