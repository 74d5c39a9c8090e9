"""Which questions a larger model is asked about, and how its title joins our own suggestion."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from model.drafting.checks import Original, broken_promise
from model.drafting.decide import MAX_TITLES
from model.drafting.negation import drops_negation
from model.drafting.prepare import Prepared, prepare
from model.drafting.rules import MAX_LENGTH, is_cosmetic
from model.drafting.suggestion import Suggestion
from model.questions.question import Question
from model.server.prompt import Message, first_messages, retry_messages, title_in

# Chances that an edit is needed. That becomes the confidence of a server's draft, so the bar for
# asking is the confidence that the writer needs for a report.
UNCLEAR, SUREST = 0.35, 0.9
Chat = Callable[[list[Message]], str]


class Answer(NamedTuple):
    title: str  # empty if both tries broke a rule
    broken_rule: str  # by the last try
    milliseconds: float


def is_unclear(ours: Suggestion) -> bool:
    """Whether a better title is worth asking for. A card with a close warning is worth one, since
    the warning may be wrong, but no new card is made of such a question."""
    doubted = ours.surely_bad or ours.needs_work >= UNCLEAR
    return ours.report or (doubted and not ours.surely_close)


def _broken_rule(title: str, prepared: Prepared, refused: Sequence[str]) -> str:
    if "\n" in title:
        return "it is more than one line"
    if reason := broken_promise(title, Original.of(prepared), refused):
        return reason
    if drops_negation(prepared.title, title):
        return "it affirms what the asker's title denies"
    return "it says no more than the asker's title" if is_cosmetic(prepared.title, title) else ""


def ask(chat: Chat, question: Question, refused: Sequence[str]) -> Answer:
    """A title that passes the rules. The model gets one more try, and is told what it broke."""
    prepared, started = prepare(question), time.perf_counter()
    messages = first_messages(prepared, refused)
    title = title_in(chat(messages))
    if broken := _broken_rule(title, prepared, refused):
        title = title_in(chat(messages + retry_messages(title[: 2 * MAX_LENGTH], broken)))
        broken = _broken_rule(title, prepared, refused)
    return Answer("" if broken else title, broken, (time.perf_counter() - started) * 1000)


def joined(ours: Suggestion, answer: Answer, model: str) -> Suggestion:
    """The larger model's title goes first, and ours stay as alternatives. Its drafts are taken to
    be better than the asker's, so confidence is the chance that an edit is needed."""
    others = [title for title in ours.titles if not is_cosmetic(title, answer.title)]
    return replace(
        ours,
        titles=[answer.title, *others][:MAX_TITLES],
        confidence=ours.needs_work,
        report=is_unclear(ours),
        surest=ours.surest or ours.needs_work >= SUREST,
        model=model,
        milliseconds=answer.milliseconds,
    )
