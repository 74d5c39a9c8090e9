"""Atom and RSS feeds, such as a site has for each tag."""

import html
import re
from typing import Any

from lxml import etree

from model.errors import FileError
from model.questions.readers.files import Rows, Stream, is_utf16
from model.questions.readers.identity import link_in
from model.questions.readers.skipped import NOT_A_QUESTION, Skip

_OPENING = re.compile(r"\ufeff?\s*(?:<[?!][^>]*>\s*)*<(?:\w+:)?(?:feed|rss|RDF)[\s>]")


def is_feed(stream: Stream) -> bool:
    head = stream.peek().decode("utf-16" if is_utf16(stream) else "utf-8", "replace")
    return bool(_OPENING.match(head))


def _text(entry: Any, *paths: str) -> str | None:
    """The text of the first of these elements that has any, in whatever namespace."""
    for path in paths:
        element = entry.find("{*}" + path.replace("/", "/{*}"))
        if element is not None and (text := "".join(element.itertext()).strip()):
            return text
    return None


def _row(entry: Any) -> dict[str, Any] | Skip:
    pages = [link for link in entry.findall("{*}link") if link.get("rel") in (None, "alternate")]
    addresses = [*(page.get("href", page.text) for page in pages), _text(entry, "id", "guid")]
    link = next(filter(None, map(link_in, addresses)), None)
    if not link or link.reply_id:  # a question's or a user's feed has answers and comments too
        return Skip(NOT_A_QUESTION)
    title = _text(entry, "title") or ""
    is_escaped = entry.find("{*}title[@type='html']") is not None
    return {
        "id": link.question_id,
        "link": link.url,
        "title": html.unescape(title) if is_escaped else title,
        "body": _text(entry, "content", "encoded", "summary", "description"),
        "tags": [tag.get("term", tag.text) for tag in entry.findall("{*}category")],
        "score": _text(entry, "rank"),
        "creation_date": _text(entry, "published", "pubDate", "date"),
        "author": _text(entry, "author/name", "creator", "author"),
        "author_link": _text(entry, "author/uri"),
    }


def feed_rows(stream: Stream, name: object) -> Rows:
    entries = etree.iterparse(stream, tag=("{*}entry", "{*}item"), resolve_entities=False)
    try:
        for number, (_, entry) in enumerate(entries, 1):
            yield f"entry {number}", _row(entry)
            entry.getparent().remove(entry)  # so that memory stays flat
    except etree.XMLSyntaxError as error:
        raise FileError(f"{name} is a feed that is cut short or damaged: {error.msg}") from None
