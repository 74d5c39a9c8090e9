"""Fetch each site's new questions into the log.

The walk goes by date, not by offset, so a deletion cannot make it skip a question. Its cursor moves
only as far as the newest question of a well-formed page, so neither can an empty or a cut page.
"""

import logging
from dataclasses import dataclass, replace

from sqlite_utils import Database

from bot.channels.routing import enqueue_report
from bot.entries import as_row
from bot.home import Home
from bot.pipeline import tags
from bot.stackexchange.client import PAGE_SIZE, ApiError, Client, Page
from bot.stackexchange.tags import configured, with_site_names
from model.questions.question import Question
from storage import facts, log, polls
from storage.database import writing
from storage.facts import Cursor, Fact
from storage.states import Origin, State

OVERLAP = 120  # seconds fetched again, for questions that the API's caches showed late
CLOCK_SLACK = 3600  # past this, our clock is wrong and the API's places the first window
MAX_FAILURES = 5  # polls, after which a few unreadable questions are set aside to be looked up
SECOND_LOOK_AGE, SECOND_LOOK_REACH = 3 * 3600, 86400
logger = logging.getLogger("bot")


@dataclass
class Polled:
    fetched: int = 0
    logged: int = 0
    caught_up: bool = False


def _date(question: Question) -> int:
    return question.creation_date or 0


class Walk:
    """One walk along a site's questions, up to those that are `min_age` seconds old."""

    def __init__(
        self,
        home: Home,
        db: Database,
        client: Client,
        site: str,
        fact: Fact[Cursor],
        min_age: float,
    ) -> None:
        self.home, self.db, self.client, self.site = home, db, client, site
        self.fact, self.min_age = fact, min_age
        self.settings = settings = home.config.sites[site]
        self.tag = settings.tags[0] if len(settings.tags) == 1 else None  # several would mean all
        self.included = with_site_names(db, site, settings.tags)
        self.excluded = with_site_names(db, site, settings.exclude_tags)
        self.polled = Polled()

    def log_wanted(self, questions: list[Question]) -> None:
        wanted = [
            question
            for question in questions
            if not question.closed and (question.score or 0) <= self.settings.max_score
            if not self.included or not self.included.isdisjoint(question.tags)
            if self.excluded.isdisjoint(question.tags)
        ]
        db, now = self.db, self.home.clock.now()
        self.polled.logged += log.add(db, map(as_row, wanted), Origin.POLL, now)
        for entry in log.adopt_swept(db, self.site, [q.question_id or 0 for q in wanted], now):
            if entry.state is State.OPEN:  # any other is reported if a draft brings it there
                enqueue_report(db, self.home.config, entry, now)

    def fetch(self, cursor: Cursor) -> Page:
        return self.client.created(self.site, cursor.start, len(cursor.pages) + 1, self.tag)

    def _check(self, page: Page, cursor: Cursor) -> None:
        """Raise unless the cursor may pass this page."""
        if page.questions != sorted(page.questions, key=_date):
            raise ApiError("the API sent a page out of order")
        if not page.unreadable:
            return
        ids = [id_ for id_ in page.unreadable if id_]
        if cursor.failures < MAX_FAILURES or not page.questions or ids != page.unreadable:
            self.fact.put(self.db, replace(cursor, failures=cursor.failures + 1), self.site)
            raise ApiError(f"the API sent {len(page.unreadable)} questions with fields missing")
        logger.warning("%s: %d unreadable questions will be looked up later", self.site, len(ids))
        facts.UNREAD.put(self.db, sorted({*facts.UNREAD.get(self.db, self.site), *ids}), self.site)

    def take(self, page: Page, cursor: Cursor, floor: int) -> Cursor:
        """Log the page and move the cursor, together. It never moves back past `floor`."""
        self._check(page, cursor)
        horizon = max(self.home.clock.now(), page.time) - self.min_age
        ripe = [q for q in page.questions if cursor.start <= _date(q) <= horizon]
        newest = _date(ripe[-1]) if ripe else cursor.start
        caught_up = not page.has_more or any(_date(q) > horizon for q in page.questions)
        first_id = ripe[0].question_id or 0 if ripe else 0
        if caught_up:
            moved = Cursor(max(floor, min(newest, int(page.time - self.min_age) - OVERLAP)), True)
        elif newest > cursor.start:
            moved = Cursor(newest, True)
        elif len(ripe) + len(page.unreadable) >= PAGE_SIZE and first_id not in cursor.pages:
            moved = Cursor(newest, True, (*cursor.pages, first_id))  # a whole page from one second
        else:
            self.fact.put(self.db, replace(cursor, pages=()), self.site)
            raise ApiError("the API promised more questions, but its page had none that were new")
        with writing(self.db):
            self.log_wanted(ripe)
            self.fact.put(self.db, moved, self.site)
        self.polled.fetched += len(ripe)
        self.polled.caught_up = caught_up
        return moved

    def finish(self, cursor: Cursor, floor: int, pages: int) -> Polled:
        for _ in range(pages):
            if self.polled.caught_up or self.home.clock.stopping.is_set():
                break
            cursor = self.take(self.fetch(cursor), cursor, floor)
        return self.polled


def poll_site(home: Home, db: Database, client: Client, site: str, since: float | None) -> Polled:
    """`since` is how many seconds to look back at least."""
    api, min_age = home.config.api, home.config.sites[site].min_age_minutes * 60
    stored = facts.CURSOR.get(db, site)

    def starting(now: float) -> Cursor:
        back = min_age + api.first_poll_hours * 3600 if since is None else since
        first = Cursor(max(int(now - back), 1))
        placed = stored.confirmed or 0 < stored.start <= now
        return stored if placed and (since is None or stored.start <= first.start) else first

    cursor = starting(now := home.clock.now())
    facts.CURSOR.put(db, cursor, site)  # a failed first poll must not lose its window
    tags.learn(home, db, client, site, configured(home.config, site))
    walk = Walk(home, db, client, site, facts.CURSOR, min_age)
    page = walk.fetch(cursor)
    if abs(page.time - now) > CLOCK_SLACK and starting(page.time) != cursor:
        cursor = starting(told := page.time)
        page = walk.fetch(cursor)
        if abs(page.time - told) > CLOCK_SLACK:
            raise ApiError("the API's replies disagree about the time")
    if not facts.SECOND_LOOK.get(db, site).start:
        facts.SECOND_LOOK.put(db, Cursor(cursor.start, True), site)
    moved = walk.take(page, cursor, cursor.start)
    with writing(db):  # now, so that a long catching-up does not pass for a dead poller
        polls.record(db, site, home.clock.now())
        facts.API_TIME.put(db, page.time)
    return walk.finish(moved, cursor.start, api.max_pages - 1)


def look_again(home: Home, db: Database, client: Client, site: str) -> int:
    """Log what the polls passed over: questions that were unreadable then and, where the quota of a
    key allows it, those whose score has fallen since. Returns how many."""
    age = max(SECOND_LOOK_AGE, home.config.sites[site].min_age_minutes * 60)
    walk = Walk(home, db, client, site, facts.SECOND_LOOK, age)
    if unread := facts.UNREAD.get(db, site):
        found = client.by_ids(site, unread)
        with writing(db):
            walk.log_wanted([question for question in found.values() if question])
            # Any that the API lacks is asked about again, but the list does not grow for ever.
            facts.UNREAD.put(
                db, [id_ for id_ in unread if not found.get(id_)][-PAGE_SIZE * 5 :], site
            )
    cursor = facts.SECOND_LOOK.get(db, site)
    if home.api_key and cursor.start:
        if cursor.start < (oldest := facts.CURSOR.get(db, site).start - SECOND_LOOK_REACH):
            cursor = Cursor(oldest, True)
        if cursor.start < home.clock.now() - age:
            walk.finish(cursor, cursor.start, home.config.api.max_pages)
    return walk.polled.logged
