"""Undo the API's escaping of titles, names and Markdown."""

import html
import re

from model.questions.readers import values

_ESCAPED_TWICE = re.compile(r"&(?:amp;)+(?:amp|lt|gt|quot|#\d+);")
_NOT_ESCAPED_TWICE = re.compile(r"""[<>"']|&(?!amp;(?:amp|lt|gt|quot|#\d+);)""")


def unescaped(text: str, surely: bool) -> str:
    """The API sends every < as an entity, so a bare one shows that this was done already."""
    return values.text(html.unescape(text)) if surely or "<" not in text else text


def unescaped_markdown(text: str, surely: bool, body: str) -> str:
    """The API sometimes escapes Markdown three times, which leaves `&amp;lt;` where `<` belongs.

    If the asker typed that, the HTML `body` has it too: as it is in prose, escaped in code.
    """
    once = unescaped(text, surely)
    left = set(_ESCAPED_TWICE.findall(once))
    if not left or not body or _NOT_ESCAPED_TWICE.search(once):
        return once
    if all(entity in body or f"&amp;{entity[1:]}" in body for entity in left):
        return once
    return unescaped(html.unescape(once), surely=True)
