"""The queue's routes. Opening a page changes nothing: its script then asks for a card.

Each action answers with the parts of the page to replace, which `bot.web.cards` renders.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Annotated

import msgspec
from flask import Blueprint, Response, abort, jsonify, request
from sqlite_utils import Database

from bot.errors import BotError
from bot.pipeline.sweeping import add_links
from bot.review import own_words, tagging, wording
from bot.review.choices import Choices
from bot.review.handover import Edit
from bot.review.session import ReviewSession, Unavailable
from bot.review.site_review import PENDING
from bot.web import cards
from bot.web.cards import Update
from bot.web.context import render, sentence, services, visitor
from model.questions.question import MAX_TITLE
from model.questions.readers.values import tags as tags_in
from model.questions.sites import is_public
from model.text.visible import one_line
from storage import facts, log, queue, sessions
from storage.queue import View
from storage.states import State
from storage.verdicts import REASONS, Reason
from storage.work import Work

routes = Blueprint("queue", __name__, url_prefix="/review")

MAX_ASK = 4_000_000  # bytes; a reviewer's work may hold several bodies
MAX_TAGS = 100
TabName = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{0,32}\Z")]


@dataclass(frozen=True)
class Ask:
    """What the page's script sends. Each action reads the fields that it needs."""

    tab: TabName = ""  # the holder of the lease; each load of the page makes up a new one
    earlier_tab: TabName = ""  # this tab's name before a reload, whose lease ends
    second_tier: bool = False
    card: int = 0  # the one on screen
    stamp: int | None = None  # of that card as it was shown
    linked: bool = False  # that card was opened by a link from a report or a digest
    work: Work | None = None  # on that card, if it has changed; it is saved whatever the action
    known: list[str] = field(default_factory=list)  # names the saved work that `work` replaces
    target: int = 0  # the card to undo or take over
    edit: Edit = field(default_factory=lambda: Edit(""))
    reason: Reason | None = None
    text: str = ""


def _tab(name: str) -> str:
    """The first part of the name of a lease's holder."""
    return f"{visitor().name}'s tab {name}, "


def _browser() -> str:
    """The second part, which is the same for all the tabs of one sign-in."""
    return f"browser {sessions.hash_of(visitor().csrf_token)[:16]}"


def release_browser(db: Database) -> None:
    """Free the cards of all the tabs of the browser that is asking."""
    if visitor().csrf_token:
        queue.release_named(db, _browser())


def _known(session: ReviewSession, id_: int) -> int:
    if not (0 < id_ < 2**63 and log.ids_after(session.db, id_ - 1, 1) == [id_]):
        abort(404, "there is no such card")
    return id_


def _next(session: ReviewSession, ask: Ask) -> Update:
    return cards.next_card(session)


def _open(session: ReviewSession, ask: Ask) -> Update:
    """Take a card, or keep it. It is sent only if the page does not show it as it is now,
    with what the reviewer has done to it on any screen."""
    if ask.linked:
        session.note_drafts_seen(_known(session, ask.card))
    try:
        card = session.take(_known(session, ask.card))
    except Unavailable as lost:
        session.release()
        return cards.lost(session, ask.card, lost.why)
    if cards.stamp(session, card) == ask.stamp and session.work(ask.card) == ask.edit.work:
        return cards.unchanged(session, card)
    return cards.shown(session, card, card.warnings.get(PENDING, ""))


def _take_over(session: ReviewSession, ask: Ask) -> Update:
    card = session.take_over(_known(session, ask.target))
    return cards.shown(session, card, "Moved the card here.")


def _release(session: ReviewSession, ask: Ask) -> Update:
    session.release()
    return Update()


def _keep(session: ReviewSession, ask: Ask) -> Update:
    """For a request that only carries work."""
    return Update()


def _preview(session: ReviewSession, ask: Ask) -> Update:
    """What accepting the page's work would make of the card, unless the page's card is older."""
    card = session.card(_known(session, ask.card))
    if card.version != ask.edit.version:
        return Update(notice="The question has changed on its site. What you typed is kept.")
    return cards.preview(session, Choices(card, ask.edit.work or Work()))


def _unfold(session: ReviewSession, ask: Ask) -> Update:
    session.take(_known(session, ask.card))
    return cards.shown(session, session.unfold(ask.card), wording.SEEN)


def _tags(session: ReviewSession, ask: Ask) -> Update:
    """The tags that are being typed, and completions of the last."""
    choices = session.choices(session.card(_known(session, ask.card)))
    entry, begun = choices.card.entry, ask.text.rpartition(" ")[2]
    return Update(
        offers=[(tag, tag) for tag in tagging.completions(session.db, choices, begun)],
        tags=tagging.named(session.db, entry.site, ask.text, entry.tags)[:MAX_TAGS],
    )


def _accept(session: ReviewSession, ask: Ask) -> Update:
    handover = session.approve(_known(session, ask.card), replace(ask.edit, as_verdict=False))
    return cards.next_card(session, wording.unchecked(session.trouble), handover)


def _reject(session: ReviewSession, ask: Ask) -> Update:
    reason = ask.reason or abort(400, "a rejection needs a reason")
    session.reject(_known(session, ask.card), reason, ask.edit.draft)
    return cards.next_card(session, f"Rejected: {REASONS[reason]}.")


def _skip(session: ReviewSession, ask: Ask) -> Update:
    session.skip(_known(session, ask.card))
    return cards.next_card(session, "Skipped.")


def _undo(session: ReviewSession, ask: Ask) -> Update:
    notice = wording.undone(session.undo(_known(session, ask.target)))
    if why := session.why_lost(ask.target):
        return replace(cards.lost(session, ask.target, why), notice=notice)
    return cards.shown(session, session.card(ask.target), notice)


def _check(session: ReviewSession, ask: Ask) -> Update:
    """What to say of a title while it is typed, and how it might go on."""
    card, typed = session.card(_known(session, ask.card)), ask.edit.title[:MAX_TITLE]
    refused, title = session.home.config.model.refused_words, one_line(typed)
    is_own = not (ask.edit.draft and card.has_usable_draft)
    mended = own_words.spelling_offer(card, typed)
    return Update(
        notice=wording.typing_status(card, title, refused),
        offers=own_words.completions(card, typed) if is_own else [],
        spelling=(wording.respelling(title, mended), mended) if mended else None,
    )


def _filter(session: ReviewSession, ask: Ask) -> Update:
    tags = [] if ask.text.strip() == "all" else list(tags_in(ask.text))[:MAX_TAGS]
    facts.REVIEWER_TAGS.put(session.db, tags, session.view.reviewer)
    session.view = View(session.view.state, tags, session.view.reviewer)
    return cards.next_card(session, wording.unknown_tags(session))


def _add(session: ReviewSession, ask: Ask) -> Update:
    """Add the questions, and show the first of them whatever the reviewer's tags."""
    results = add_links(session.home, session.db, ask.text.split())
    added = {result.entry.id: result.entry for result in results if result.entry}
    said = [f"{one_line(r.link)[:100]}: {r.refusal}." for r in results if r.refusal]
    if not added:
        raise BotError(" ".join(said) or "give at least one link")
    services().background.draft()
    session.view = replace(session.view, state=State.OPEN)
    for id_ in added:
        queue.unskip(session.db, id_, session.reviewer)
    tags = set(session.view.tags)
    if hidden := sum(tags.isdisjoint(entry.tags) for entry in added.values() if tags):
        said.insert(0, f"Outside your tags: {hidden}; clear them under Filters to see all.")
    notice = " ".join([f"Added {len(added)} to the queue.", *said])
    for id_ in added:
        with suppress(Unavailable):
            return cards.shown(session, session.take_over(id_), notice)
    return cards.next_card(session, f"{notice} Another reviewer has it open.")


def _pending(session: ReviewSession, ask: Ask) -> Update:
    return cards.not_yet_live(session)


_ACTIONS: dict[str, Callable[[ReviewSession, Ask], Update]] = {
    "next": _next,
    "open": _open,
    "take_over": _take_over,
    "release": _release,
    "keep": _keep,
    "preview": _preview,
    "unfold": _unfold,
    "tags": _tags,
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
    with home.connect() as db:
        tier = State.UNSURE if ask.second_tier else State.OPEN
        view = View(tier, facts.REVIEWER_TAGS.get(db, name), name)
        session = ReviewSession(home, db, view, _tab(ask.tab) + _browser(), services().demo)
        if ask.earlier_tab:  # it may have had another sign-in
            queue.release_named(db, _tab(ask.earlier_tab))
        if ask.work:
            session.keep(_known(session, ask.card), ask.work, ask.known)
        try:
            update = _ACTIONS[action](session, ask)
            return jsonify(replace(update, news=session.take_news()) if update.status else update)
        except BotError as refusal:
            return jsonify(Update(error=sentence(str(refusal))))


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
