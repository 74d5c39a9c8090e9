"""Packs an edit into the link to the site's edit page, where the userscript unpacks it.

The link does not hold the body. It holds digests of the body before and after, and the
differences, so it stays short however long the post is. docs/userscript.md has the format.
"""

import base64
import hashlib
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from bot.review.diff import differences

PREFIX = "#retitle=2."  # 2 is the format's version
DIGEST_LENGTH = 16  # hexadecimal digits


@dataclass(frozen=True)
class Post:
    title: str
    tags: Sequence[str]
    markdown: str | None = None  # None if it is not known


class Summary(NamedTuple):
    """An edit summary in parts, so that the userscript can leave out what it could not do."""

    title: str = ""
    body: str = ""
    tags: str = ""

    @property
    def text(self) -> str:
        joined = "; ".join(filter(None, self))
        return joined[:1].upper() + joined[1:]


def normalised(markdown: str) -> str:
    """Without what the API and the form may differ in: line ends, and blank space at the ends.

    The first line keeps its indent, which makes it code. The userscript does the same.
    """
    text = re.sub(r"\r\n?", "\n", markdown).rstrip(" \t\n")
    return re.sub(r"\A[ \t\n]*\n", "", text)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:DIGEST_LENGTH]


def _splices(old: str, new: str) -> list[tuple[int, int, str]]:
    """Steps from one text to the other: characters to keep, characters to drop, and text to add."""
    splices, done = [], 0
    for start, end, added in differences(old, new):
        splices.append((start - done, end - start, added))
        done = end
    return splices


def prefilled_link(edit_page: str, reviewed: Post, edited: Post, summary: Summary) -> str:
    """An empty new title leaves the title for the person to write."""
    body = None
    if reviewed.markdown is not None:
        old = normalised(reviewed.markdown)
        new = old if edited.markdown is None else normalised(edited.markdown)
        body = {"old": _digest(old), "new": _digest(new), "splices": _splices(old, new)}
    edit = {
        "title": {"old": reviewed.title, "new": edited.title},
        "body": body,
        "tags": {
            "add": [tag for tag in edited.tags if tag not in reviewed.tags],
            "remove": [tag for tag in reviewed.tags if tag not in edited.tags],
        },
        "summary": summary._asdict(),
    }
    packed = base64.urlsafe_b64encode(zlib.compress(msgspec.json.encode(edit), 9))
    return edit_page + PREFIX + packed.decode().rstrip("=")
