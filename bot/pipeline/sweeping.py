"""Bring old questions into the queue: many by a sweep, or a few by their links."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec
from sqlite_utils import Database

from bot.entries import as_row
from bot.errors import BotError
from bot.home import Home
from bot.pipeline import outcomes, tags
from bot.stackexchange.client import LOOKUP_SIZE, ApiError, Client, Page
from bot.stackexchange.quota import Purpose
from bot.stackexchange.tags import stored_tag, with_site_names
from model.questions.question import Question
from model.questions.readers.identity import link_in
from model.questions.sites import parse_link
from storage import drafts, facts, log
from storage.database import writing
from storage.facts import Lookup, SweepCursor
from storage.log import Entry
from storage.states import Origin, State

LAST_KEYLESS_PAGE = 25
MAX_LINKS = 500
REPEAT_AFTER = 60  # seconds; the API counts a request that is repeated sooner as abuse
_QUESTION: msgspec.json.Decoder[Question | None] = msgspec.json.Decoder(Question | None)
_NOT_A_LINK = "that is not a question's link, like https://stackoverflow.com/q/123"


@dataclass(frozen=True)
class Search:
    site: str
    tags: Sequence[str] = ()
    words: str = ""
    imported: bool = False  # among the imported questions, not on the site
    min_views: int = 0


def _following(cursor: SweepCursor, page: Page, keyed: bool) -> SweepCursor:
    """Without a key the API stops at page 25, so a sweep starts again at the score it has reached.

    If one score fills all those pages, it goes on by date, which reaches every question.
    """
    if keyed or cursor.page < LAST_KEYLESS_PAGE:
        return replace(cursor, page=cursor.page + 1)
    if cursor.until is not None:
        oldest = min(question.creation_date or 0 for question in page.questions)
        return SweepCursor(until=min(oldest, cursor.until - 1))
    lowest = min(question.score or 0 for question in page.questions)
    if lowest == cursor.max_score:
        return SweepCursor(until=int(page.time))
    return SweepCursor(max_score=lowest)


def _next_questions(
    client: Client, search: Search, cursor: SweepCursor
) -> tuple[list[Question], SweepCursor]:
    """The questions at the cursor, and the cursor after them."""
    if cursor.left:  # by their ids, since asking for their page again would repeat a request
        found = client.by_ids(search.site, cursor.left[:LOOKUP_SIZE])
        return list(filter(None, found.values())), replace(cursor, left=cursor.left[LOOKUP_SIZE:])
    keyed = bool(client.home.api_key)
    page_number = cursor.page if keyed else min(cursor.page, LAST_KEYLESS_PAGE)
    cursor = replace(cursor, page=page_number, ended_at=0)
    page = client.old(search.site, search.tags, search.words, search.min_views, cursor)
    if not page.questions and (page.has_more or page.unreadable):
        raise ApiError("the API sent a page without a whole question; run it again")
    if not page.has_more:
        return page.questions, SweepCursor(ended_at=client.home.clock.now())
    return page.questions, _following(cursor, page, keyed)


def sweep(home: Home, db: Database, search: Search, limit: int) -> Iterator[int]:
    """Log up to `limit` questions that are new to the log, yielding the count for each page.

    The API cannot sort by views, so the most voted come first. The next sweep with the same
    search goes on from where this one stops.
    """
    if search.imported:
        now = home.clock.now()
        yield log.sweep_imported(db, search.site, search.tags, limit, now, search.min_views)
        return
    client, of = Client(home, db), " ".join([search.site, *sorted(search.tags), search.words])
    of += f" views:{search.min_views}" if search.min_views else ""
    cursor = facts.SWEEP.get(db, of)
    if not cursor.left and _is_recent(home, cursor.ended_at):
        return
    checked_here = search.tags[1:] if search.words or search.min_views else ()  # see `Client.old`
    tags.learn(home, db, client, search.site, checked_here)
    known = [stored_tag(db, search.site, tag) for tag in checked_here]
    if any(tag.checked_at and not tag.name for tag in known):  # no page could have a match
        return
    required = [with_site_names(db, search.site, [tag]) for tag in checked_here]
    while limit > 0:
        if not client.allowance.can_spare(Purpose.EDITS):
            raise ApiError(
                "the rest of the API's quota is kept for polling and review; go on tomorrow"
            )
        questions, cursor = _next_questions(client, search, cursor)
        left = [
            question
            for question in sorted(questions, key=lambda question: question.view_count or 0)
            if not question.closed and (question.view_count or 0) >= search.min_views
            if all(names.intersection(question.tags) for names in required)
        ]
        added = 0
        with writing(db):
            while left and added < limit:
                added += log.add(db, [as_row(left.pop())], Origin.SWEEP, home.clock.now())
            ids = (question.question_id or 0 for question in reversed(left))
            cursor = replace(cursor, left=(*ids, *cursor.left))
            facts.SWEEP.put(db, cursor, of)
        limit -= added
        yield added
        if cursor.ended_at and not cursor.left:  # the next sweep starts over
            return


def _is_recent(home: Home, at: float) -> bool:
    return 0 <= home.clock.now() - at < REPEAT_AFTER


def _look_up(home: Home, db: Database, site: str, ids: list[int]) -> dict[int, Question | None]:
    """As `Client.by_ids`, but the answers of the last minute are used again."""
    stored = facts.LOOKUPS.get(db, site)
    recent = {id_: lookup for id_, lookup in stored.items() if _is_recent(home, lookup.at)}
    found = Client(home, db).by_ids(site, [id_ for id_ in ids if id_ not in recent])
    for id_, question in found.items():
        recent[id_] = Lookup(home.clock.now(), msgspec.json.encode(question).decode())
    facts.LOOKUPS.put(db, recent, site)
    return {id_: _QUESTION.decode(recent[id_].question) for id_ in ids if id_ in recent}


def _place(text: str) -> tuple[str, int] | None:
    """The site and the id in a link as people paste it."""
    link = link_in(text)
    return parse_link(link.url) if link else None


def fetch_link(home: Home, link: str) -> Question:
    """The question at a link, without logging it."""
    if not (linked := _place(link)):
        raise BotError(_NOT_A_LINK)
    with home.connect() as db:
        question = _look_up(home, db, linked[0], [linked[1]]).get(linked[1])
    if not question:
        raise BotError(f"{linked[0]} has no question {linked[1]}; it may be deleted")
    return question


@dataclass(frozen=True)
class Added:
    link: str
    entry: Entry | None = None  # the card, if the question is in the queue now
    refusal: str = ""


def _queue(home: Home, db: Database, link: str, live: Question | None) -> Added:
    if live is None:
        return Added(link, refusal="the site has no such question; it may be deleted")
    logged = log.find(db, live.question_id or 0, [live.site])
    # `live` may be an answer of a minute ago, and so older than the last check.
    if live.closed or any(e.closed and _is_recent(home, e.checked_at) for e in logged):
        return Added(link, refusal="the question is closed")
    now = home.clock.now()
    with writing(db):
        log.add(db, [as_row(live)], Origin.ADD, now)
        (entry,) = log.find(db, live.question_id or 0, [live.site])
        if not log.request(db, entry.id, live.title, now):
            return Added(link, refusal=f"it has a verdict already: {entry.state}")
        outcomes.record_sighting(db, log.get(db, entry.id), live, now)
        if not entry.titles or entry.state is State.DROPPED:
            drafts.discard(db, entry.id)
    return Added(link, log.get(db, entry.id))


def add_links(home: Home, db: Database, links: Sequence[str]) -> list[Added]:
    """Put the questions first in the queue, whatever the models think. They await their drafts."""
    if len(links) > MAX_LINKS:
        raise BotError(f"give at most {MAX_LINKS} links at a time")
    places = {link: _place(link) for link in links}
    first_links: dict[object, str] = {}  # several links may lead to one question
    for link, place in places.items():
        first_links.setdefault(place or link, link)
    parsed = {link: places[link] for link in first_links.values()}
    by_site = defaultdict(list)
    for site, question_id in filter(None, parsed.values()):
        by_site[site].append(question_id)
    results = []
    found: dict[tuple[str, int], Question | None] = {}
    failures: dict[str, str] = {}
    for site, ids in by_site.items():
        try:
            found |= {(site, id_): live for id_, live in _look_up(home, db, site, ids).items()}
        except ApiError as error:
            failures[site] = str(error)
    for link, place in parsed.items():
        if place is None:
            results.append(Added(link, refusal=_NOT_A_LINK))
        elif place in found:
            results.append(_queue(home, db, link, found[place]))
        else:
            results.append(Added(link, refusal=failures.get(place[0], "the API's reply was cut")))
    return results
