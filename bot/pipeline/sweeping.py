"""Bring old questions into the queue: many by a sweep, or a few by their links."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlite_utils import Database

from bot.entries import as_row
from bot.errors import BotError
from bot.home import Home
from bot.pipeline import outcomes
from bot.stackexchange.client import ApiError, Client
from model.questions.question import Question
from model.questions.sites import parse_link
from storage import drafts, facts, log
from storage.database import writing
from storage.facts import SweepCursor
from storage.log import Entry
from storage.states import Origin, State

LAST_KEYLESS_PAGE = 25
MAX_LINKS = 500
_NOT_A_LINK = "that is not a question's link, like https://stackoverflow.com/q/123"


@dataclass(frozen=True)
class Search:
    site: str
    tags: Sequence[str] = ()
    words: str = ""
    imported: bool = False  # among the imported questions, not on the site


def _following(cursor: SweepCursor, questions: list[Question]) -> SweepCursor:
    """The API stops at page 25 without a key, so from there a sweep goes on by score."""
    lowest = min(question.score or 0 for question in questions)
    if cursor.page < LAST_KEYLESS_PAGE:
        return SweepCursor(cursor.page + 1, cursor.max_score)
    return SweepCursor(1, lowest - 1 if lowest == cursor.max_score else lowest)


def sweep(home: Home, db: Database, search: Search, limit: int) -> Iterator[int]:
    """Log up to `limit` questions that are new to the log, yielding the count for each page.

    The API cannot sort by views, so the most voted come first. The next sweep with the same
    search goes on from where this one stops.
    """
    if search.imported:
        yield log.sweep_imported(db, search.site, search.tags, limit, home.clock.now())
        return
    client, of = Client(home, db), " ".join([search.site, *sorted(search.tags), search.words])
    while limit > 0:
        if not client.allowance.can_spare():
            raise ApiError("the rest of the API's quota is kept for polling; go on tomorrow")
        cursor = facts.SWEEP.get(db, of)
        page = client.most_voted(
            search.site, search.tags, search.words, cursor.page, cursor.max_score
        )
        if not page.questions and (page.has_more or page.unreadable):
            raise ApiError("the API sent a page without a whole question; run it again")
        left = sorted((q for q in page.questions if not q.closed), key=lambda q: q.view_count or 0)
        added = 0
        with writing(db):
            while left and added < limit:
                added += log.add(db, [as_row(left.pop())], Origin.SWEEP, home.clock.now())
            if not left:  # at the end, the next sweep starts over
                following = _following(cursor, page.questions) if page.has_more else SweepCursor()
                facts.SWEEP.put(db, following, of)
        limit -= added
        yield added
        if not page.has_more:
            return


def fetch_link(home: Home, link: str) -> Question:
    """The question at a link, without logging it."""
    if not (linked := parse_link(link)):
        raise BotError(_NOT_A_LINK)
    with home.connect() as db:
        question = Client(home, db).by_ids(linked[0], [linked[1]]).get(linked[1])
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
    if live.closed:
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
    parsed = {link: parse_link(link) for link in links}
    by_site = defaultdict(list)
    for site, question_id in filter(None, dict.fromkeys(parsed.values())):
        by_site[site].append(question_id)
    client, results = Client(home, db), []
    found: dict[tuple[str, int], Question | None] = {}
    failures: dict[str, str] = {}
    for site, ids in by_site.items():
        try:
            found |= {(site, id_): live for id_, live in client.by_ids(site, ids).items()}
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
