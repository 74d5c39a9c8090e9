"""Choose, by value, the passages of a question that fit the model's input."""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from model.text.extract import Content
from model.text.privacy import scrub
from model.text.words import FORMULA, FUNCTION_WORDS, content_words, is_word, split

MAX_SENTENCES = 400  # candidates, half from each end of the prose
MAX_CODE_LINES = 150
MAX_WORD = 60  # characters; anything longer is data, not a name

_ASKS = re.compile(
    r"\b(?:how (?:to|do|can|would|should|could)|why|is (?:there|it possible)|what(?:'s| is| are)"
    r"|want|need|would like|'d like|trying to|looking for|wondering|question is|goal)\b"
)
_SYMPTOM = re.compile(
    r"error|exception|\b(?:problem|issue|but|however|instead|fail\w*|crash\w*|not|cannot|unable"
    r"|only|always)\b|n't\b"
)
_FILLER = re.compile(
    r"\b(?:thanks?|appreciated?|help|sorry|new to|newbie|beginner|any (?:ideas?|suggestions?)"
    r"|doing wrong|i missing|here(?: is|'s| are)|my code|image description|regards|hello|hi)\b"
)
_NAME = re.compile(r"`[^` ]{2,40}`|\b[A-Za-z][a-z]{0,20}[A-Z_][\w.]*|(?<=[a-z] )[A-Z][\w.#+]+")
_BOILERPLATE = frozenset(
    """public private protected static void final class new return var let const def self
    this import from using include int string function if else for in end div true false
    null package override the""".split()
)


class Part(IntEnum):
    TITLE = 0
    TAGS = 1
    PROSE = 2
    INLINE = 3
    ERROR = 4
    CODE = 5


class Passage(NamedTuple):
    part: Part
    text: str
    words: list[str]


Cost = Callable[[str], int]


def _fit(part: Part, text: str, words: Iterable[str], room: int, cost: Cost) -> tuple[Passage, int]:
    kept, used = [], 0
    for word in words:
        if len(word) <= MAX_WORD:
            price = 0 if word == "`" else cost(word)
            if used + price > room:
                break
            kept.append(word)
            used += price
    return Passage(part, text, kept), used


def _value(sentence: str, position: int, topic: set[str]) -> float:
    text = sentence.lower()
    shared = len(topic.intersection(re.findall(r"\w+", text)))
    value = 2.5 / (1 + position) + 0.4 * min(shared, 3) + 0.4 * ("`" in text)
    value += 1.5 * bool(_ASKS.search(text)) + 0.8 * bool(_SYMPTOM.search(text))
    value += 0.7 * text.endswith("?") - 0.8 * (text.count(" ") < 3)
    if _FILLER.search(text):
        value -= 3.0 if text.count(" ") < 9 and not shared else 0.5
    return value


def _prose(content: Content, topic: set[str], room: int, cost: Cost) -> tuple[list[Passage], int]:
    found = content.sentences
    if len(found) > MAX_SENTENCES:
        found = found[: MAX_SENTENCES // 2] + found[-MAX_SENTENCES // 2 :]
    found = [sentence[:600] for sentence in found]
    values = [_value(sentence, i, topic) for i, sentence in enumerate(found)]
    chosen: dict[int, Passage] = {}
    spent = 0
    for i in sorted(range(len(found)), key=lambda i: -values[i]):
        if room - spent < 8 or (values[i] < 0 and chosen):
            break
        words = split(scrub(found[i]))
        chosen[i], used = _fit(Part.PROSE, found[i], words, min(room - spent, 64), cost)
        spent += used
    return [chosen[i] for i in sorted(chosen)], spent


def _unread(lines: Iterable[str], seen: set[str]) -> Iterator[str]:
    for line in lines:
        for word in split(scrub(line)):
            if len(word) > 1 and is_word(word) and not word.isdigit() and word.lower() not in seen:
                seen.add(word.lower())
                yield word


def _names(content: Content, read: list[Passage], room: int, cost: Cost) -> Passage:
    """Names from the prose that was left out, then those of the code most talked about."""
    seen = {word.lower() for passage in read for word in passage.words}
    topic = {name for word in seen - FUNCTION_WORDS for name in re.findall(r"\w{4,}", word)}
    seen |= _BOILERPLATE | FUNCTION_WORDS
    mentioned = _NAME.findall(scrub(FORMULA.sub(" ", " ".join(content.prose)[:4000])))
    names, used = _fit(Part.CODE, "", _unread(mentioned, seen), room // 2, cost)
    lines = [line[:400] for block in content.code for line in block.split("\n") if line.strip()]
    lines = lines[:MAX_CODE_LINES]
    lines.sort(key=lambda line: -min(2, len(topic.intersection(re.findall(r"\w+", line.lower())))))
    code, _ = _fit(Part.CODE, "", _unread(lines, seen), room - used, cost)
    return Passage(Part.CODE, lines[0].strip() if lines else "", names.words + code.words)


def choose(
    title: str, tags: Iterable[str], content: Content, room: int, cost: Cost
) -> list[Passage]:
    """Title, tags, the best sentences in their order, one error and the salient code."""
    tag_line = " ".join(tags)[:200]
    head, title_cost = _fit(Part.TITLE, title, split(scrub(title)), room // 4, cost)
    tagged, tag_cost = _fit(Part.TAGS, tag_line, split(tag_line), room // 8, cost)
    message = content.main_error
    error, error_cost = _fit(Part.ERROR, message, split(scrub(message)), room // 6, cost)
    room -= title_cost + tag_cost + error_cost
    topic = {name for word in content_words(title) for name in re.findall(r"\w{3,}", word)}
    prose, spent = _prose(content, topic, room - room // 7, cost)
    read = [head, tagged, *prose, error]
    names = _names(content, read, min(room - spent, 40 if spent > 20 else 96), cost)
    return [passage for passage in (*read, names) if passage.words]
