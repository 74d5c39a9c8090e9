"""The parts of the queue's page, rendered from what a review session knows."""

import zlib
from dataclasses import dataclass, replace

from bot.reports.links import question_link
from bot.reports.wording import shown_title
from bot.review.card import Card
from bot.review.diff import word_diff
from bot.review.freshness import why_gone
from bot.review.handover import Handover
from bot.review.session import ReviewSession
from bot.review.wording import headline, why_empty
from bot.stackexchange.policy import DraftPolicy, drafts_on
from bot.web.body import safe_body
from bot.web.context import render, services
from storage import verdicts
from storage.states import REVIEWABLE

MAX_PENDING = 50  # accepted edits that are listed


@dataclass(frozen=True)
class Update:
    """HTML for each part of the page; None leaves a part as it is. The last two are text."""

    card: str | None = None
    status: str | None = None
    handover: str | None = None
    pending: str | None = None
    notice: str = ""
    error: str = ""


def stamp(card: Card) -> int:
    """Changes whenever the card should be shown again."""
    entry = card.entry
    seen = (card.version, entry.titles, entry.tags, entry.missing_tag, entry.awaits)
    return zlib.crc32(ascii(seen).encode())


def _status(session: ReviewSession, card: Card | None) -> str:
    """The line above the card. Showing it also starts a check that the cards are fresh."""
    background = services().background
    background.check(session.view, card.entry.id if card else None)
    return render(
        "status.html",
        view=session.view,
        headline=headline(session),
        problem=session.polling().problem,
        trouble=background.trouble,
    )


def _render(
    session: ReviewSession, card: Card, closed_because: str = "", standing: Handover | None = None
) -> str:
    entry = card.entry
    return render(
        "card.html",
        card=card,
        entry=entry,
        stamp=stamp(card),
        closed_because=closed_because,
        standing=standing,
        diffs=[word_diff(shown_title(entry.title), title) for title in entry.titles],
        hands_over=card.drafts is DraftPolicy.HANDED_OVER,
        drafts_off=card.drafts is DraftPolicy.HIDDEN,
        body=safe_body(card.body, entry.tags, question_link(entry)),
        now=session.home.clock.now(),
    )


def shown(session: ReviewSession, card: Card, notice: str = "") -> Update:
    """For a card that the session holds."""
    return Update(_render(session, card), _status(session, card), notice=notice)


def unchanged(session: ReviewSession, card: Card) -> Update:
    return Update(status=_status(session, card))


def unavailable(session: ReviewSession, card: Card) -> Update:
    """The card to look at, with why it takes no verdict."""
    entry, own_edit = card.entry, None
    verdict = verdicts.standing(session.db, entry.id)
    if verdict and verdict.reviewer == session.view.reviewer:
        why, own_edit = f"You {entry.state} this card already.", session.handover(entry.id)
    elif verdict:
        why = f"{verdict.reviewer} {entry.state} this card already."
    elif gone := why_gone(entry):
        why = f"This card has left the queue: the question {gone}."
    elif entry.state in REVIEWABLE:
        why = "Another reviewer has this card."
    else:
        why = "This card has left the queue."
    return Update(_render(session, card, why, own_edit), _status(session, None))


def next_card(session: ReviewSession, notice: str = "", handover: Handover | None = None) -> Update:
    if card := session.next_card():
        update = shown(session, card, notice)
    else:
        config = session.home.config
        drafts = drafts_on(config.first_site, config)
        empty = render("empty.html", why=why_empty(session), drafts=drafts)
        update = Update(empty, _status(session, None), notice=notice)
    return replace(update, handover=render("accepted.html", edit=handover)) if handover else update


def not_yet_live(session: ReviewSession) -> Update:
    entries = session.not_yet_live()
    edits = filter(None, (session.handover(entry.id) for entry in entries[:MAX_PENDING]))
    return Update(pending=render("pending.html", edits=list(edits), total=len(entries)))
