"""Verdicts on any logged question, by its id or link, as scripts give them."""

import logging
import re

from sqlite_utils import Database

from bot.errors import BotError
from bot.home import Home
from bot.review.card import Card
from bot.review.freshness import refresh_one, why_gone
from bot.review.handover import Edit, Handover, judged_draft
from bot.review.session import ReviewSession
from model.questions.sites import is_public, parse_link
from storage import log, verdicts
from storage.log import Entry
from storage.queue import View
from storage.states import REVIEWABLE
from storage.verdicts import Reason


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


def _live_card(session: ReviewSession, entry: Entry) -> Card:
    """The card as the site has it now, if the site can be asked."""
    if entry.state in REVIEWABLE and (trouble := refresh_one(session.home, session.db, entry)):
        logging.getLogger("bot").warning("The question may have changed: %s", trouble)
    card = session.card(entry.id)
    if card.entry.state in REVIEWABLE and (why := why_gone(card.entry)):
        raise BotError(f"question {entry.question_id} {why}")
    return card


def approve(home: Home, question: str, reviewer: str, title: str | None, fixes: bool) -> Handover:
    """With no title, accept the best draft. `fixes` switches on the body's fixes and the tag."""
    with home.connect() as db:
        session, entry = ReviewSession(home, db, View(reviewer=reviewer)), find(home, db, question)
        card = _live_card(session, entry)
        draft = judged_draft(card, "")
        if title is None and not draft:
            why = " since its asker changed it" if entry.model and not card.entry.model else ""
            raise BotError(f"question {entry.question_id} has no draft{why}; use edit with --title")
        ids = [fix.id for fix in card.fixes] if fixes else []
        return session.approve(entry.id, Edit(draft if title is None else title, draft, ids, fixes))


def reject(home: Home, question: str, reviewer: str, reason: Reason) -> None:
    with home.connect() as db:
        ReviewSession(home, db, View(reviewer=reviewer)).reject(find(home, db, question).id, reason)


def undo(home: Home, question: str, reviewer: str) -> None:
    with home.connect() as db:
        entry = find(home, db, question)
        if not verdicts.undo(db, entry.id, reviewer, home.clock.now()):
            raise BotError(f"{reviewer} has no verdict on question {entry.question_id}")
