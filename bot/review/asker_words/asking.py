"""Find where a post says what its asker wants, and what went wrong."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from model.drafting.rules import MAX_LENGTH
from model.text.extract import Block, Content, extract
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
ASKING = re.compile(rf"{_QUESTION.pattern}|{_GOAL.pattern}", re.IGNORECASE)
_ERROR_LEAD_IN = re.compile(r"^.*?\b(?:I|it|this|the|an?|following)\b.*?\berror ?: ?", re.I)
# Where a statement turns from the goal to the story
_ASIDE = re.compile(r",? (?:but|however|because|and I|so I)\b|, (?:I|this is|here is)\b|\.(?=I\b)")
# Words that any question could hold, and so say nothing of this one
_EMPTY_WORDS = frozenset(
    """about above accomplish achieve any anyone anything approach below best better cause causing
    code correct correctly doing done else error fix following get getting go going happen
    happening help here idea issue know like make missing not please possible problem properly
    resolve right same solution solve some someone something thing way work working wrong""".split()
)


class _Asking(NamedTuple):
    text: str
    is_question: bool  # or else a goal
    value: float


def _candidates(sentence: str) -> Iterator[tuple[str, bool]]:
    """The sentence from its asking words on, and whether that is a question or a goal."""
    if question := _QUESTION.search(sentence):
        text = sentence[question.start() :]
        yield (text if text.endswith("?") else _ASIDE.split(text)[0]), True
    if goal := _GOAL.search(sentence):
        yield _ASIDE.split(sentence[goal.end() :])[0], False


def _ranked(sentences: Sequence[str], title: str) -> list[_Asking]:
    """What says most comes first. Questions, early sentences and the title's words count extra."""
    topic = set(content_words(title))
    found = []
    for position, sentence in enumerate(sentences[:MAX_SENTENCES]):
        if len(sentence) > MAX_SENTENCE:
            continue
        for text, is_question in _candidates(sentence):
            words = set(content_words(text)) - _EMPTY_WORDS
            value = (min(len(words), ENOUGH_TOPIC_WORDS) + len(words & topic)) / 2
            value += is_question + 1 / (1 + position) - (len(text) > MAX_LENGTH)
            if len(words) >= MIN_TOPIC_WORDS:
                found.append(_Asking(text, is_question, value))
    return sorted(found, key=lambda asking: -asking.value)


def asking_sentence(sentences: Sequence[str], title: str) -> str:
    """The question or goal that says most, in the form of a title."""
    best = next((asking.text for asking in _ranked(sentences, title)), "")
    first, space, rest = best.replace("`", "").rstrip(".").partition(" ")
    is_plain_word = best[:1] != "`" and first.replace("'", "").isalpha() and first.islower()
    return (first.capitalize() if is_plain_word else first) + space + rest


def error_line(content: Content) -> str:
    """From the code, or else from the prose, where many askers paste or quote it."""
    if error := content.main_error:
        return error
    as_code = Content([Block(paragraph.replace("`", ""), True) for paragraph in content.prose])
    return _ERROR_LEAD_IN.sub("", as_code.main_error)


def key_passages(title: str, tags: Sequence[str], body_html: str) -> list[str]:
    """The body's question, error line and goal, where it has them, for a screen to mark.

    Each lies within one block of `extract(body_html)`, less the backticks around inline code.
    A post with none of the three gives the sentence that shares most with its title and tags.
    """
    content = extract(body_html)
    ranked = _ranked(content.sentences, title)
    question = next((asking.text for asking in ranked if asking.is_question), "")
    goal = next((asking.text for asking in ranked if not asking.is_question), "")
    passages: list[str] = []
    for text in (question.replace("`", ""), error_line(content), goal.replace("`", "")):
        if text and not any(text in other or other in text for other in passages):
            passages.append(text.strip())
    if passages:
        return passages
    topic = set(content_words(" ".join([title, *tags]))) - _EMPTY_WORDS
    shared = {
        sentence.replace("`", ""): len(topic.intersection(content_words(sentence)))
        for sentence in content.sentences[:MAX_SENTENCES]
        if len(sentence) <= MAX_SENTENCE
    }
    return [max(shared, key=shared.__getitem__)] if any(shared.values()) else []
