"""Check a reviewer's decision, record it, and say what to do on the site."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqlite_utils import Database

from bot.entries import permitted
from bot.errors import BotError
from bot.home import Home
from bot.reports.wording import edit_link, one_line
from model.drafting.rules import broken_rule, refused_word
from model.questions.sites import parse_link
from storage import log, verdicts
from storage.log import Entry
from storage.verdicts import Verdict


@dataclass(frozen=True)
class Handover:
    """What a person needs to make the edit."""

    title: str
    summary: str
    link: str


def objection(entry: Entry, title: str) -> str | None:
    """Why this title cannot be submitted."""
    if title == one_line(entry.title):
        return "it is the same as the current title"
    return broken_rule(title)


def warning(title: str, refused: Sequence[str]) -> str | None:
    word = refused_word(title, refused)
    return f'the site may refuse a title with "{word}"' if word else None


def approval(entry: Entry, reviewer: str, title: str) -> Verdict:
    title = " ".join(title.split())
    if reason := objection(entry, title):
        raise BotError(f"the title cannot be used: {reason}")
    return Verdict(reviewer, "accept" if title in entry.titles else "edit", title)


def record(
    db: Database, entry: Entry, verdict: Verdict, holder: str, now: float
) -> Handover | None:
    if not verdicts.give(db, entry.id, verdict, holder, now):
        state = log.get(db, entry.id).state
        why = "another reviewer has it" if state in ("open", "unsure") else f"it is {state}"
        raise BotError(f"question {entry.question_id} takes no verdict: {why}")
    if verdict.action == "reject":
        return None
    summary = "Clearer title"
    if entry.titles:
        summary += (
            f" (machine-drafted, {'checked' if verdict.action == 'accept' else 'edited'} by me)"
        )
    return Handover(verdict.title, summary, edit_link(entry))


def _find(home: Home, db: Database, question: str) -> Entry:
    if linked := parse_link(question):
        found = log.find(db, linked[1], [linked[0]])
    elif re.fullmatch("[0-9]{1,18}", question):
        found = log.find(db, int(question), list(home.config.sites))
    else:
        raise BotError(f"{question} is not a question's id or link")
    if len(found) != 1:
        raise BotError(
            f"question {question} is "
            + ("on several sites; give its link" if found else "not in the log")
        )
    return permitted(found[0], home.config)


def decide_by_id(
    home: Home, question: str, action: str, reviewer: str, detail: str
) -> Handover | None:
    """`detail` is the title for an edit, or the reason for a rejection."""
    now = home.clock.now()
    with home.connect() as db:
        entry = _find(home, db, question)
        if action == "undo":
            if not verdicts.undo(db, entry.id, reviewer, now):
                raise BotError(f"{reviewer} has no verdict on question {entry.question_id}")
            return None
        if action == "accept" and not entry.titles:
            raise BotError(f"question {entry.question_id} has no draft; use edit with --title")
        if action == "reject":
            verdict = Verdict(reviewer, action, reason=detail)
        else:
            verdict = approval(entry, reviewer, detail if action == "edit" else entry.titles[0])
        return record(db, entry, verdict, f"script of {reviewer}", now)
