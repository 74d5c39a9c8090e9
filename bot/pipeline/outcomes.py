"""Find out what became of questions on their site. Whatever a check does, a later one can undo."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from sqlite_utils import Database

from bot.home import Home
from bot.stackexchange.client import ApiError, Client
from model.drafting.rules import is_cosmetic, without_status
from model.questions.question import Question
from model.questions.sites import is_public
from model.text.overlap import is_close
from storage import bodies, drafts, log, outbox, outcomes, readings, verdicts
from storage.database import writing
from storage.log import Entry
from storage.outcomes import Sighting
from storage.readings import Reading
from storage.states import WAITING, State

HOUR, DAY = 3600, 86400
CHECK_AFTER = (HOUR, DAY, 3 * DAY, 7 * DAY, 30 * DAY)  # since it was first seen, or reviewed
CONFIRM_AFTER = 600  # seconds for which a question must stay missing to count as deleted
T = TypeVar("T")


def _likeness(title: str, titles: Sequence[str], chosen: str) -> str:
    """How near a title on the site is to our drafts, or to the one that a reviewer chose."""
    if any(is_cosmetic(title, draft) for draft in titles):
        return "draft"
    ours = [*titles, chosen] if chosen else titles
    near = any(is_cosmetic(title, other) or is_close(title, other) for other in ours)
    return "close" if near else "other"


def _sighting(entry: Entry, live: Question, chosen: str) -> Sighting:
    title, answered = without_status(live.title), live.answer_count > 0
    if title.split() == without_status(entry.title).split():
        return Sighting(live.closed, answered, "", "", entry.rolled_back or bool(entry.retitled))
    return Sighting(live.closed, answered, title, _likeness(title, entry.titles, chosen), False)


def _next_check(db: Database, entry: Entry, now: float, dropping: bool) -> float | None:
    since = verdicts.given_at(db, entry.id) or entry.seen_at
    times = [since + age for age in CHECK_AFTER if since + age > now]
    if dropping:  # however old the card, a drop is looked at again
        times.append(now + HOUR)
    if since > now:  # by a fast clock
        times.append(now + DAY)
    if end := readings.next_span_end(db, entry.id, now):
        times.append(end)
    may_come_back = entry.state is State.DROPPED and entry.deleted
    return min(times, default=now + 30 * DAY if may_come_back else None)


def _record_absence(db: Database, entry: Entry, now: float) -> bool:
    """True if that took the card out of those that reviewers are shown."""
    since = now if entry.missing_since is None else entry.missing_since
    if entry.deleted or now - since >= CONFIRM_AFTER:
        outcomes.drop(db, entry.id, "deleted")
        for at in {since, now}:
            readings.record_deleted(db, entry.id, at)
        outcomes.record_deleted(db, entry.id, now, _next_check(db, entry, now, not entry.deleted))
        return False
    outcomes.record_missing(db, entry.id, now, now + CONFIRM_AFTER)
    return entry.state in WAITING and entry.missing_since is None


def record_sighting(db: Database, entry: Entry, live: Question, now: float) -> bool:
    """True if the card was dropped."""
    verdict = verdicts.standing(db, entry.id)
    seen = _sighting(entry, live, verdict.title if verdict else "")
    why = "closed" if seen.closed else "retitled" if seen.retitled else ""
    dropped = bool(why) and outcomes.drop(db, entry.id, why)
    if not why and outcomes.reopen(db, entry):
        drafts.publish_missed(db, entry.id, now)
        outbox.reinstate(db, entry.id, now - DAY)
    entry = log.get(db, entry.id)
    figures = (live.answer_count, live.score or 0, live.view_count)
    readings.record(db, entry.id, Reading(*figures, seen.closed, bool(seen.retitled)), now)
    outcomes.record(db, entry.id, seen, now, _next_check(db, entry, now, dropped))
    changed = bool(live.body) and live.body.split() != bodies.get(db, entry.id).split()
    if entry.state in WAITING and live.body and (changed or set(live.tags) != set(entry.tags)):
        bodies.revise(db, entry.id, live.body, live.tags)
    if live.markdown or changed:  # fixes must not be made to the source of an older body
        bodies.store_markdown(db, entry.id, live.markdown)
    return dropped


def by_public_site(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    """The API knows no private site, and is not told of one."""
    by_site = defaultdict(list)
    for entry in entries:
        if is_public(entry.site):
            by_site[entry.site].append(entry)
    return by_site


def for_each_site(entries: Sequence[Entry], ask: Callable[[str, list[Entry]], T]) -> list[T]:
    """Raises if a site failed, after doing the rest."""
    results, failures = [], []
    for site, group in by_public_site(entries).items():
        try:
            results.append(ask(site, group))
        except ApiError as error:
            failures.append(error)
    if failures:
        raise failures[0]
    return results


def check(home: Home, db: Database, client: Client, entries: Sequence[Entry]) -> int:
    """Ask the sites about these entries. Returns how many cards turned out to be dealt with."""

    def check_site(site: str, group: list[Entry]) -> int:
        found = client.by_ids(site, [entry.question_id for entry in group])
        gone, now = 0, home.clock.now()
        with writing(db):
            for entry in log.get_many(db, [e.id for e in group if e.question_id in found]):
                if live := found[entry.question_id]:
                    gone += record_sighting(db, entry, live, now)
                else:
                    gone += _record_absence(db, entry, now)
                if abs(now - client.time) > DAY:
                    # One clock is wrong: measure nothing by ours, and do not let it end the checks.
                    readings.forget(db, entry.id, now)
                    outcomes.check_by(db, entry.id, now + CHECK_AFTER[-1])
        return gone

    return sum(for_each_site(entries, check_site))
