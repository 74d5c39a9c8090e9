"""The parts of the queue's page, rendered from what a review session knows."""

import json
import zlib
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from bot.reports.links import question_link
from bot.reports.wording import shown_title
from bot.review import wording
from bot.review.body_edit import version_of
from bot.review.card import Card
from bot.review.choices import Choices
from bot.review.diff import word_diff
from bot.review.handover import Handover
from bot.review.notices import notices
from bot.review.rendering import marked_post
from bot.review.session import ReviewSession
from bot.stackexchange.policy import DraftPolicy, drafts_on
from bot.web.body import safe_body
from bot.web.context import render, services
from storage import verdicts
from storage.work import Rewrite, Work

MAX_PENDING = 50  # accepted edits that are listed


@dataclass(frozen=True)
class Update:
    """HTML for each part of the page; None leaves a part as it is. From `notice` on, text."""

    card: str | None = None
    status: str | None = None
    handover: str | None = None
    pending: str | None = None
    edit: str | None = None  # the parts of the card that change with the reviewer's work
    notice: str = ""
    news: str = ""  # of the reviewer's earlier edits; it is sent once
    error: str = ""
    lost: str = ""  # why the card that is sent takes no verdict
    offers: list[tuple[str, str]] = field(default_factory=list)  # each completion's label and text
    spelling: tuple[str, str] | None = None  # the same, for the title with its spelling mended
    tags: list[str] = field(default_factory=list)  # those in a text, under the site's names


def stamp(session: ReviewSession, card: Card) -> int:
    """Changes whenever the card should be shown again."""
    entry = card.entry
    told = notices(session.db, Choices(card))
    seen = (card.version, entry.titles, bool(card.folded), entry.awaits, entry.state, told)
    return zlib.crc32(ascii(seen).encode())


def _status(session: ReviewSession, card: Card | None) -> str:
    """The line above the card. Showing it also starts a check that the cards are fresh."""
    background = services().background
    background.check(session.view, card.entry.id if card else None)
    return render(
        "status.html",
        view=session.view,
        headline=wording.headline(session),
        problem="" if session.demo else session.polling().problem,
        trouble=background.trouble,
    )


def _edit_values(session: ReviewSession, choices: Choices) -> dict[str, Any]:
    entry, body = choices.card.entry, choices.body
    opened = None  # the `Rewrite` that typing in the Markdown would replace, or begin from
    if body:
        id_ = body.rewrite.id if body.rewrite else ""
        opened = asdict(Rewrite(id_, version_of(body.source), body.keys_on, body.markdown))
    return {
        "card": choices.card,
        "entry": entry,
        "choices": choices,
        "notices": notices(session.db, choices),
        "post": safe_body(marked_post(choices), entry.tags, question_link(entry)),
        "markdown": json.dumps(opened),
    }


def preview(session: ReviewSession, choices: Choices) -> Update:
    return Update(edit=render("edit.html", **_edit_values(session, choices)))


def _render(session: ReviewSession, card: Card, why_lost: str = "") -> str:
    entry, verdict = card.entry, verdicts.standing(session.db, card.entry.id)
    choices = session.choices(card)
    own_verdict = bool(verdict and verdict.reviewer == session.reviewer)
    return render(
        "card.html",
        stamp=stamp(session, card),
        why_lost=why_lost,
        own_verdict=own_verdict,
        standing=session.handover(entry.id) if own_verdict else None,
        movable=session.is_on_own_screen(entry.id),
        work=json.dumps(asdict(choices.work)),
        diffs=[word_diff(shown_title(entry.title), title) for title in entry.titles],
        mended=[Choices(card, Work(draft=title)).title for title in entry.titles],
        drafts_off=card.drafts is DraftPolicy.HIDDEN,
        now=session.home.clock.now(),
        **_edit_values(session, choices),
    )


def shown(session: ReviewSession, card: Card, notice: str = "") -> Update:
    """For a card that the session holds."""
    return Update(_render(session, card), _status(session, card), notice=notice)


def unchanged(session: ReviewSession, card: Card) -> Update:
    return Update(status=_status(session, card))


def lost(session: ReviewSession, id_: int, why: str) -> Update:
    """The card to look at, with why it takes no verdict and what was typed on it."""
    said = wording.lost(why)
    return Update(_render(session, session.card(id_), said), _status(session, None), lost=said)


def next_card(session: ReviewSession, notice: str = "", handover: Handover | None = None) -> Update:
    if card := session.next_card():
        update = shown(session, card, notice)
    else:
        config = session.home.config
        drafts = drafts_on(config.first_site, config)
        why, movable = wording.why_empty(session), session.on_own_screens()
        empty = render("empty.html", why=why, movable=movable, drafts=drafts)
        update = Update(empty, _status(session, None), notice=notice)
    return replace(update, handover=render("accepted.html", edit=handover)) if handover else update


def not_yet_live(session: ReviewSession) -> Update:
    entries = session.not_yet_live()
    edits = filter(None, (session.handover(entry.id) for entry in entries[:MAX_PENDING]))
    about = {"total": len(entries), "record": session.suggested_record()}
    return Update(pending=render("pending.html", edits=list(edits), **about))
