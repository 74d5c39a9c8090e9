"""Find the sentence in which a post says what its asker wants."""

import re
from collections.abc import Iterator, Sequence

from bot.review.editing.fixes import mend
from bot.review.editing.wording import capitalised
from model.drafting.rules import MAX_LENGTH
from model.text.words import content_words

MAX_SENTENCE = 600  # characters; a longer one is pasted output
MAX_SENTENCES = 100
MIN_TOPIC_WORDS = 2
ENOUGH_TOPIC_WORDS = 6

_QUESTION = re.compile(
    r"\b(?:how (?:to|do|does|can|would|should|could)|why (?:is|are|do|does|am|did|can)(?:n?'t)?"
    r"|is (?:there|it possible))\b"
    r"|(?:^|(?<=[,:] ))(?:why|what(?:'s| is| are| does)|(?:can|should) I)\b",
    re.IGNORECASE,
)
_GOAL = re.compile(
    r"(?<!\bif )(?<!\bwhen )"
    r"\b(?:i|we)(?:'m|'d| am| are| would| have been|'ve been)?(?: \w+ly| just| also| now)? "
    r"(?:want|need|like|trying|attempting) to (?!know|ask|understand|be\b|do (?:is|this|it)\b)",
    re.IGNORECASE,
)
# Where a statement turns from the goal to the story
_ASIDE = re.compile(r",? (?:but|however|because|and I|so I)\b|, (?:I|this is|here is)\b|\.(?=I\b)")
# Words that any question could hold, and so say nothing of this one
_EMPTY_WORDS = frozenset(
    """about above accomplish achieve any anyone anything approach below best better cause causing
    code correct correctly doing done else error fix following get getting go going happen
    happening help here idea issue know like make missing not please possible problem properly
    resolve right same solution solve some someone something thing way work working wrong""".split()
)


def _candidates(sentence: str) -> Iterator[tuple[str, bool]]:
    """The sentence from its asking words on, and whether that is a question or a goal."""
    if question := _QUESTION.search(sentence):
        text = sentence[question.start() :]
        yield (text if text.endswith("?") else _ASIDE.split(text)[0]), True
    if goal := _GOAL.search(sentence):
        yield _ASIDE.split(sentence[goal.end() :])[0], False


def asking_sentence(sentences: Sequence[str], title: str) -> str:
    """The one that says most. Questions, early sentences and the title's words count extra."""
    topic = set(content_words(title))
    best, best_value = "", 0.0
    for position, sentence in enumerate(sentences[:MAX_SENTENCES]):
        if len(sentence) > MAX_SENTENCE:
            continue
        for text, is_question in _candidates(mend(sentence)):
            words = set(content_words(text)) - _EMPTY_WORDS
            value = (min(len(words), ENOUGH_TOPIC_WORDS) + len(words & topic)) / 2
            value += is_question + 1 / (1 + position) - (len(text) > MAX_LENGTH)
            if len(words) >= MIN_TOPIC_WORDS and value > best_value:
                best, best_value = text, value
    return capitalised(best).replace("`", "").rstrip(".")
