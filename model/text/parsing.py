"""Parse untrusted HTML in time that grows no faster than its length.

For each end tag, libxml2 searches all the elements that are open. Tags that are never closed would
make that quadratic, so wherever they pile up the parse is ended and begun again.
"""

import re
from typing import Any, Protocol, TypeVar

from lxml import etree

MAX_OPEN = 200  # elements; no real post nests a tenth as deep
MAX_REOPENED = 20
_STRETCH = re.compile(rb"(?:<[^<]*){1,%d}" % MAX_OPEN)
Result = TypeVar("Result", covariant=True)


class Target(Protocol[Result]):
    """Is told of each tag and text in order, so that no tree need be built."""

    def start(self, tag: str, attributes: Any, /) -> None: ...

    def end(self, tag: str, /) -> None: ...

    def data(self, text: str, /) -> None: ...

    def close(self) -> Result: ...


class _OpenElements:
    """Passes the parser's calls on, and keeps track of which elements are open."""

    def __init__(self, target: Target[Any]) -> None:
        self.target, self.data = target, target.data
        self.tags: list[str] = []

    def start(self, tag: str, attributes: Any) -> None:
        self.tags.append(tag)
        self.target.start(tag, attributes)

    def end(self, tag: str) -> None:
        del self.tags[-1:]
        self.target.end(tag)

    def close(self) -> None:
        """The target is closed once, after the last parse."""


def parse_html(html: str, target: Target[Result]) -> Result:
    elements = _OpenElements(target)
    parser = etree.HTMLParser(target=elements, huge_tree=True, encoding="utf-8")
    for stretch in _STRETCH.findall(b"<body>" + html.encode(errors="replace")):
        if len(elements.tags) > MAX_OPEN:
            # One element of each kind opens again, so that code stays code.
            kinds = list(dict.fromkeys(elements.tags))[:MAX_REOPENED]
            parser.close()
            parser.feed("".join(f"<{tag}>" for tag in kinds).encode())
        parser.feed(stretch)
    parser.close()
    return target.close()
