"""Verdicts on any logged question, by its id or link, as scripts give them."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

from sqlite_utils import Database

from bot.errors import BotError
from bot.home import Home
from bot.reports.wording import close_warning
from bot.review.card import Card
from bot.review.handover import Edit, Handover, judged_draft
from bot.review.own_words import respelt
from bot.review.session import ReviewSession
from bot.review.site_review import ANOTHERS_EDIT, PENDING
from bot.stackexchange.policy import DraftPolicy
from model.questions.sites import is_public, parse_link
from storage import log, queue, shown_drafts
from storage.log import Entry
from storage.queue import View
from storage.verdicts import Reason
from storage.work import Work

logger = logging.getLogger("bot")


def find(home: Home, db: Database, question: str) -> Entry:
    if linked := parse_link(question):
        found = log.find(db, linked[1], [linked[0]])
    elif re.fullmatch("[0-9]{1,18}", question):
        found = log.find(db, int(question), list(home.config.sites))
        found = found or log.find(db, int(question), list(filter(is_public, log.sites(db))))
    else:
        raise BotError(f"{question} is not a question's id or link")
    if len(found) != 1:
        where = "on several sites; give its link" if found else "not in the log"
        raise BotError(f"question {question} is {where}")
    return found[0]


@contextmanager
def _session(home: Home, question: str, reviewer: str) -> Iterator[tuple[ReviewSession, Entry]]:
    """A command stands in for the reviewer's own screen, if one holds the card."""
    with home.connect() as db:
        entry = find(home, db, question)
        holder = queue.own_holder(db, entry.id, reviewer)
        yield ReviewSession(home, db, View(reviewer=reviewer), holder), entry


def _shown_draft(session: ReviewSession, card: Card) -> str:
    """The draft that a report or a list last showed the reviewer, or else the best."""
    entry, best = card.entry, card.best_draft
    shown = shown_drafts.latest(session.db, entry.id, session.reviewer)
    if card.drafts is DraftPolicy.HIDDEN or shown in ("", best):
        return best
    if shown in card.generated:
        logger.warning('Taking the draft that you were shown, "%s"; there is a newer one', shown)
        return shown
    if best:
        shown_drafts.record(session.db, {entry.id: best}, session.reviewer)
        raise BotError(
            f'the draft of question {entry.question_id} has changed to "{best}"; '
            "run this again to accept that"
        )
    return ""


def approve(home: Home, question: str, reviewer: str, title: str | None, fixes: bool) -> Handover:
    """With no title, accept the draft. `fixes` adds the sure fixes and any missing tag."""
    with _session(home, question, reviewer) as (session, entry):
        card = session.check(entry.id)
        if session.trouble:
            logger.warning("The question may have changed: %s", session.trouble)
        for label, text in card.warnings.items():
            logger.warning("%s", ANOTHERS_EDIT if label == PENDING else text)
        if warning := close_warning(card.entry):
            logger.warning("%s", warning)
        draft = _shown_draft(session, card) if title is None else judged_draft(card, "")
        if title is None and not draft:
            session.require(entry.id)
            why = " since its asker changed it" if entry.model and not card.entry.model else ""
            raise BotError(f"question {entry.question_id} has no draft{why}; use edit with --title")
        if fixes and card.markdown is None:
            logger.warning("No fixes: the site has not sent this post's Markdown")
        work = Work() if fixes else None
        if title is None:
            mended = respelt(card, draft) if fixes and card.has_usable_draft else draft
            return session.approve(entry.id, Edit(mended, draft, work, card.version, True))
        return session.approve(entry.id, Edit(title, draft, work, card.version))


def reject(home: Home, question: str, reviewer: str, reason: Reason) -> None:
    with _session(home, question, reviewer) as (session, entry):
        shown = shown_drafts.latest(session.db, entry.id, reviewer)
        card = session.card(entry.id)
        session.reject(entry.id, reason, shown if shown in card.generated else card.best_draft)


def undo(home: Home, question: str, reviewer: str) -> None:
    with _session(home, question, reviewer) as (session, entry):
        if not session.withdraw(entry.id):
            raise BotError(f"{reviewer} has no verdict on question {entry.question_id}")
