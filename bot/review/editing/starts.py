"""The asker's own words that a reviewer can start a title from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from bot.review.editing.fixes import mend
from model.drafting.rules import MAX_LENGTH
from model.drafting.tidy import tidy
from model.pointer.text.vocabulary import Vocabulary
from model.text.extract import Content, extract
from model.text.privacy import scrub
from model.text.visible import visible
from model.text.words import content_words

MAX_SENTENCE = 600  # characters; a longer one is pasted output
MAX_SENTENCES = 200
MIN_TOPIC_WORDS = 2

_QUESTION = re.compile(
    r"\b(?:how (?:to|do|does|can|would|should|could)|why (?:is|are|do|does|am|did|can)\w*"
    r"|is (?:there|it possible)|what(?:'s| is| are| does))\b",
    re.IGNORECASE,
)
_GOAL = re.compile(
    r"\b(?:i|we)(?:'m|'d| am| are| would| have been|'ve been)?(?: \w+ly| just| also| now)? "
    r"(?:want|need|like|trying|attempting) to (?=\w)",
    re.IGNORECASE,
)
# Words that any question could hold, and so say nothing of this one.
_EMPTY_WORDS = frozenset(
    """about above accomplish achieve any anyone anything approach below best better cause causing
    code correct correctly doing done else error fix get getting go going happen happening help
    here idea issue know like make missing not please possible problem properly resolve right same
    solution solve some someone something thing way work working wrong""".split()
)


@dataclass(frozen=True)
class StartingPoint:
    label: str  # "title", "question" or "error"
    text: str


@cache
def _vocabulary() -> Vocabulary:
    return Vocabulary.load(Path(str(files("model") / "weights")))


def _asking_sentence(content: Content, title: str) -> str:
    """The question or the stated goal that says most, from its first asking word on."""
    topic = set(content_words(title))
    best, best_value = "", 0.0
    for position, sentence in enumerate(content.sentences[:MAX_SENTENCES]):
        if len(sentence) > MAX_SENTENCE:
            continue
        sentence = mend(sentence)
        question, goal = _QUESTION.search(sentence), _GOAL.search(sentence)
        for found, weight in ((question, 1.0), (goal, 0.0)):
            if found:
                text = sentence[found.start() if found is question else found.end() :]
                words = set(content_words(text)) - _EMPTY_WORDS
                value = weight + min(len(words), 6) / 2 + min(len(words & topic), 3) / 2
                value += 1 / (1 + position) - (len(text) > MAX_LENGTH)
                if len(words) >= MIN_TOPIC_WORDS and value > best_value:
                    best, best_value = text, value
    return best[:1].upper() + best[1:].replace("`", "")


def _error_line(content: Content) -> str:
    errors = content.errors or [""]
    return errors[-1] if re.match(r"\w+(?:Error|Exception): ", errors[-1]) else errors[0]


def _fitted(text: str) -> str:
    """One line without private details, cut at a word to the length that the site allows."""
    text = " ".join(scrub(text).split())
    while len(text.encode("utf-16-le")) // 2 > MAX_LENGTH:
        text = text[: MAX_LENGTH + 1].rpartition(" ")[0] or text[: MAX_LENGTH // 2]
    return text.rstrip(" ,:")


def starting_points(title: str, tags: Sequence[str], body_html: str) -> list[StartingPoint]:
    """The asker's title, asking sentence and error line, each tidied, where there is one."""
    content = extract(body_html)
    code = "\n".join(content.code)

    def tidied(text: str) -> str:
        return mend(tidy(" ".join(scrub(visible(text)).split()), tags, code, _vocabulary()))

    texts = {
        "title": tidied(title),
        "question": tidied(_asking_sentence(content, title)),
        "error": _error_line(content),
    }
    points: dict[str, StartingPoint] = {}
    for label, text in texts.items():
        if text := _fitted(text):
            points.setdefault(text, StartingPoint(label, text))
    return list(points.values())
