"""The log as questions to replay or to train on, with the titles that people gave them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum

from sqlite_utils import Database

from bot.entries import as_first_seen, as_question
from model.drafting.rules import REFUSED_WORDS, broken_rule, is_cosmetic, refused_word
from model.drafting.tidy import is_noisy
from model.questions.question import Question
from model.text.overlap import is_close, tokens
from model.text.visible import one_line
from model.text.words import FUNCTION_WORDS
from storage import drafts, log, verdicts
from storage.log import Entry
from storage.states import DECIDED
from storage.verdicts import Reason, Verdict

FEWEST_WORDS = 3  # different ones, in a real title
_BRACKETED_MARK = re.compile(r"^[\[(][\w #+.-]+[\])]|\s\[[A-Za-z ]+\]$")
_LABELS: dict[Reason | None, str] = {Reason.FINE: "good", Reason.HOPELESS: "hopeless"}


class FromDraft(Enum):
    """How a reference came of a model's draft. It can be learned, but proves nothing as a test."""

    ACCEPTED = "accepted_draft"
    ADOPTED = "adopted_draft"  # by someone on the site
    EDITED = "edited_draft"


@dataclass(frozen=True)
class Logged:
    question: Question
    from_draft: FromDraft | None = None


def _is_real_title(title: str, asked: Question) -> bool:
    """Whether an edit on the site gave a clean, new title. Many only add a mark, or vandalise."""
    words = set(tokens(title))
    its_words = tokens(f"{asked.title} {' '.join(asked.tags)} {asked.body}")
    on_topic = not words.difference(FUNCTION_WORDS).isdisjoint(its_words)
    unclean = (
        broken_rule(title)
        or refused_word(title, REFUSED_WORDS)
        or is_noisy(title)
        or _BRACKETED_MARK.search(title)
        or title.isupper()
    )
    is_new = not is_cosmetic(asked.title, title)
    return is_new and on_topic and len(words) >= FEWEST_WORDS and not unclean


def _from_draft(db: Database, entry: Entry, title: str, by: Verdict | None) -> FromDraft | None:
    """`by` is the verdict that gave the title, or None if it comes from the site."""
    shown = [text for draft in drafts.of_question(db, entry.id).values() for text in draft.titles]
    shown += [by.draft] if by and by.draft else []
    # The outcome check compared a site's title with drafts that may have been replaced since.
    likeness = "" if by else entry.retitled
    if likeness == "draft" or any(is_cosmetic(title, draft) for draft in shown):
        return FromDraft.ACCEPTED if by else FromDraft.ADOPTED
    if likeness == "close" or any(is_close(title, draft) for draft in shown):
        return FromDraft.EDITED
    return None


def _logged(db: Database, entry: Entry) -> Logged:
    verdict = verdicts.standing(db, entry.id) if entry.state in DECIDED else None
    # A verdict is about the body that the reviewer saw, which the asker may have changed by then.
    question = as_question(db, entry) if verdict else as_first_seen(db, entry)
    if verdict and verdict.reason in _LABELS:
        return Logged(replace(question, label=_LABELS[verdict.reason]))
    approval = verdict if verdict and verdict.title else None
    title = one_line(approval.title if approval else entry.current_title)
    if not title or entry.rolled_back or not (approval or _is_real_title(title, question)):
        return Logged(question)
    return Logged(replace(question, references=(title,)), _from_draft(db, entry, title, approval))


def logged(db: Database, imported: bool = True) -> Iterator[Logged]:
    """Each question whose body is kept. Its reference is the reviewer's title, or failing that a
    real, clean title from the site; one that was rolled back is none."""
    rows = (_logged(db, entry) for entry in log.everything(db, imported))
    return (row for row in rows if row.question.body)


def with_references(db: Database) -> Iterator[Question]:
    """The log to learn from. An accepted draft counts, since a person approved it. What was only
    imported does not: it would outnumber the team's titles, and a dump has terms of its own."""
    return (row.question for row in logged(db, imported=False))
