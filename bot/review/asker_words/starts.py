"""The asker's own words that a reviewer can start a title from."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from bot.review.asker_words.asking import asking_sentence, error_line
from model.drafting.manifest import SHIPPED
from model.drafting.rules import MAX_LENGTH
from model.drafting.tidy import tidy
from model.editing import mend_title
from model.text.extract import extract
from model.text.overlap import jaccard
from model.text.privacy import scrub
from model.text.visible import visible

SAME_SENTENCE = 0.5  # the share of words at which a passage only repeats another starting point


@dataclass(frozen=True)
class StartingPoint:
    label: str  # "title", "question", "error" or "passage"
    text: str


@dataclass(frozen=True)
class _Spellings:
    ids: dict[str, int]
    forms: dict[str, list[str]]


@cache
def _spellings() -> _Spellings:
    """The small model's word lists, which tell shouted English from names such as SQL."""
    saved = json.loads((SHIPPED / "vocabulary.json").read_bytes())
    return _Spellings({word: i for i, word in enumerate(saved["words"])}, saved["forms"])


def _one_line(text: str) -> str:
    return " ".join(scrub(visible(text)).split())


def _cut_to_length(text: str) -> str:
    """Cut at a word. The site counts an emoji as two characters."""
    while len(text.encode("utf-16-le")) // 2 > MAX_LENGTH:
        text = text[: MAX_LENGTH + 1].rpartition(" ")[0] or text[: MAX_LENGTH // 2]
    return text.rstrip(" ,:")


def starting_points(
    title: str, tags: Sequence[str], body_html: str, passage: str = ""
) -> list[StartingPoint]:
    """The asker's title, asking sentence and error line, where each exists and differs.

    `passage` is the part of the body that a draft points to; it comes last, if it adds something.
    Private details are gone from all, and noise from the prose. A text may still be
    too short for a title, or be the title that the question has now.
    """
    content = extract(body_html)
    code = "\n".join(content.code)

    def tidied(text: str) -> str:
        return mend_title(tidy(_one_line(text), tags, code, _spellings()), tags)

    texts = {
        "title": tidied(title),
        "question": tidied(asking_sentence(content.sentences, title)),
        "error": _one_line(error_line(content)),
    }
    if all(jaccard(passage, text) < SAME_SENTENCE for text in texts.values()):
        texts["passage"] = tidied(passage)
    points: dict[str, StartingPoint] = {}
    for label, whole in texts.items():
        if text := _cut_to_length(whole):
            points.setdefault(text, StartingPoint(label, text))
    return list(points.values())
