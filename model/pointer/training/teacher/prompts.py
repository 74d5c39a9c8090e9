"""A question as the teacher reads and writes it: the passages that the small model reads."""

import html
import re
from collections.abc import Iterable
from itertools import groupby

from model.drafting.rules import MAX_LENGTH
from model.pointer.text.passages import Part, Passage
from model.questions.question import Question

HEADINGS = {
    Part.TITLE: "Title",
    Part.TAGS: "Tags",
    Part.PROSE: "Text",
    Part.ERROR: "Error",
    Part.CODE: "Code",
}
_HEADING = re.compile(rf"\| ({'|'.join(HEADINGS.values())}): ")


def _read_of(passage: Passage) -> str:
    words = " ".join(passage.words)
    return words if passage.part == Part.CODE else passage.text[: len(words) + 1]


def as_text(passages: Iterable[Passage]) -> str:
    parts = groupby(passages, lambda passage: passage.part)
    return " ".join(f"| {HEADINGS[part]}: {' '.join(map(_read_of, run))}" for part, run in parts)


def as_question(text: str, reference: str) -> Question | None:
    """Parse what `as_text` writes. None unless there is a title and a real body."""
    _, *fields = _HEADING.split(text)
    parts = dict(zip(fields[::2], map(str.strip, fields[1::2]), strict=True))
    title, tags, prose, error, code = (parts.get(name, "") for name in HEADINGS.values())
    if not title or len(title) > MAX_LENGTH or prose.count(" ") < 8:
        return None
    body = "<p>" + re.sub("`([^`]*)`", r"<code>\1</code>", html.escape(prose)) + "</p>"
    body += "".join(f"<pre>{html.escape(block)}</pre>" for block in (code, error) if block)
    return Question(title, body, tuple(tags.split()), references=(reference,))
