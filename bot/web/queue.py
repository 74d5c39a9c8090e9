"""The queue's routes. Opening a page changes nothing: its script then asks for a card.

Each action answers with the parts of the page to replace, which `bot.web.cards` renders.
"""

import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec
from flask import Blueprint, Response, abort, jsonify, request

from bot.errors import BotError
from bot.pipeline.sweeping import add_links
from bot.review import handover as rules
from bot.review.freshness import why_gone
from bot.review.handover import Edit
from bot.review.session import ReviewSession, Unavailable
from bot.web import cards
from bot.web.access import set_cookie
from bot.web.cards import Update
from bot.web.context import render, sentence, services, visitor
from model.drafting.rules import MAX_LENGTH
from model.questions.readers.values import tags as tags_in
from model.questions.sites import is_public
from model.text.visible import one_line
from storage import facts, log
from storage.queue import View
from storage.states import State
from storage.verdicts import REASONS, Reason

routes = Blueprint("queue", __name__, url_prefix="/review")

SCREEN_COOKIE = "retitle_screen"  # names the holder of a lease
MAX_ASK = 100_000  # bytes
MAX_TAGS = 100


@dataclass(frozen=True)
class Ask:
    """What the page's script sends. Each action reads the fields that it needs."""

    second_tier: bool = False
    card: int = 0  # the one on screen
    stamp: int | None = None  # of that card as it was shown
    edit: Edit = field(default_factory=lambda: Edit(""))
    reason: Reason | None = None
    text: str = ""


def _card(session: ReviewSession, ask: Ask) -> int:
    if not (0 < ask.card < 2**63 and log.ids_after(session.db, ask.card - 1, 1) == [ask.card]):
        abort(404, "there is no such card")
    return ask.card


def _next(session: ReviewSession, ask: Ask) -> Update:
    return cards.next_card(session)


def _open(session: ReviewSession, ask: Ask) -> Update:
    """Take a card, or keep it. It is sent only if the page does not show it as it is now."""
    card = session.card(_card(session, ask))
    if why_gone(card.entry):
        session.release()
        return cards.unavailable(session, card)
    try:
        card = session.take(ask.card)
    except Unavailable:
        return cards.unavailable(session, session.card(ask.card))
    if cards.stamp(card) == ask.stamp:
        return cards.unchanged(session, card)
    return cards.shown(session, card)


def _release(session: ReviewSession, ask: Ask) -> Update:
    session.release()
    return Update()


def _accept(session: ReviewSession, ask: Ask) -> Update:
    if gone := why_gone(session.card(_card(session, ask)).entry):
        raise BotError(f"the question {gone}")
    handover = session.approve(ask.card, ask.edit)
    return cards.next_card(session, handover=handover)


def _reject(session: ReviewSession, ask: Ask) -> Update:
    reason = ask.reason or abort(400, "a rejection needs a reason")
    session.reject(_card(session, ask), reason, ask.edit.draft)
    return cards.next_card(session, f"Rejected: {REASONS[reason]}.")


def _skip(session: ReviewSession, ask: Ask) -> Update:
    session.skip(_card(session, ask))
    return cards.next_card(session, "Skipped.")


def _undo(session: ReviewSession, ask: Ask) -> Update:
    card, action = session.undo()
    return cards.shown(session, card, f"Undid your {action}.")


def _check(session: ReviewSession, ask: Ask) -> Update:
    """What to say of a title while it is typed."""
    card, title = session.card(_card(session, ask)), one_line(ask.edit.title)
    refused = session.home.config.model.refused_words
    doubt = rules.objection(card, title) or rules.warning(card, title, refused)
    return Update(notice=f"{len(title)}/{MAX_LENGTH}" + (f" · {doubt}" if doubt else ""))


def _filter(session: ReviewSession, ask: Ask) -> Update:
    tags = [] if ask.text.strip() == "all" else list(tags_in(ask.text))[:MAX_TAGS]
    facts.REVIEWER_TAGS.put(session.db, tags, session.view.reviewer)
    session.view = View(session.view.state, tags, session.view.reviewer)
    return cards.next_card(session)


def _add(session: ReviewSession, ask: Ask) -> Update:
    results = add_links(session.home, session.db, ask.text.split())
    added = [result.entry for result in results if result.entry]
    refusals = [f"{one_line(r.link)[:100]}: {r.refusal}." for r in results if r.refusal]
    if not added:
        raise BotError(" ".join(refusals) or "give at least one link")
    services().background.draft()
    return cards.next_card(session, " ".join([f"Added {len(added)} to the queue.", *refusals]))


def _pending(session: ReviewSession, ask: Ask) -> Update:
    return cards.not_yet_live(session)


_ACTIONS: dict[str, Callable[[ReviewSession, Ask], Update]] = {
    "next": _next,
    "open": _open,
    "release": _release,
    "accept": _accept,
    "reject": _reject,
    "skip": _skip,
    "undo": _undo,
    "check": _check,
    "filter": _filter,
    "add": _add,
    "pending": _pending,
}


@routes.post(f"/<any({', '.join(_ACTIONS)}):action>")
def act(action: str) -> Response:
    request.max_content_length = MAX_ASK
    try:
        ask = msgspec.json.decode(request.get_data(), type=Ask)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        abort(400, f"the request cannot be read: {error}")
    home, name = services().home, visitor().name
    known = re.fullmatch("[0-9a-f]{32}", request.cookies.get(SCREEN_COOKIE, ""))
    screen = known[0] if known else secrets.token_hex(16)
    with home.connect() as db:
        tier = State.UNSURE if ask.second_tier else State.OPEN
        view = View(tier, facts.REVIEWER_TAGS.get(db, name), name)
        session = ReviewSession(home, db, view, f"{name} {screen}")
        try:
            update = _ACTIONS[action](session, ask)
        except BotError as refusal:
            update = Update(error=sentence(str(refusal)))
    response = jsonify(update)
    if not known:
        set_cookie(response, SCREEN_COOKIE, screen)
    return response


@routes.get("", strict_slashes=False)
def show() -> str:
    return render("queue.html", card=0, demo=services().demo)


@routes.get("/<site_name>/<int(max=999999999999999999):question_id>")
def show_card(site_name: str, question_id: int) -> str:
    with services().home.connect() as db:
        found = log.find(db, question_id, [site_name])
    if not (found and is_public(site_name)):
        abort(404, f"question {question_id} of {site_name} is not in the log")
    return render("queue.html", card=found[0].id, demo=services().demo)
