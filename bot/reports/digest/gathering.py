"""The digest's figures."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from sqlite_utils import Database

from bot.clock import duration
from bot.config import Config
from bot.config.settings import SERVER_PREFIX
from bot.errors import BotError
from bot.home import Home
from bot.reports import health
from bot.reports.impact.comparing import Comparison, gather_headline
from bot.stackexchange.policy import permitted
from bot.stackexchange.tags import follows
from model.drafting.manifest import reading_manifest
from model.errors import ModelError
from model.text.overlap import is_close
from storage import figures, outbox, polls, verdicts
from storage.figures import Funnel, Given
from storage.log import Entry
from storage.verdicts import OF_THE_QUESTION, REASONS, Action, Reason

DAY = 86400
TREND_DAYS = 30
BEST, MISSES = 5, 3
Rate = tuple[int, int]  # so many, of so many
BESIDE = "alternative"  # stands for our own drafts on the cards that a server's draft led


@dataclass(frozen=True)
class Miss:
    entry: Entry
    why: str


@dataclass(frozen=True)
class Rejected:
    selector: int  # the question should not have been reported
    generator: int  # the draft was poor
    close: int = 0  # of the selector's
    duplicate: int = 0


@dataclass(frozen=True)
class Tally:
    """A period's verdicts, by what became of the draft."""

    unchanged: int = 0
    edited: int = 0
    retyped: int = 0
    without_draft: int = 0  # a title written where there was no draft
    rejected: int = 0


@dataclass(frozen=True)
class Digest:
    """It waits in the outbox as JSON, so a new field needs a default. Periods are keyed by days."""

    day: str
    healthy: bool
    health: list[tuple[str, str]]
    open: int
    best: list[Entry]
    funnel: dict[str, Funnel]
    acceptance: dict[str, dict[str, dict[str, Rate]]]  # drafts used: by fault or model, then period
    rejected: Rejected
    trend: list[Rate]  # accepted of reviewed, on each local date up to `day`
    misses: list[Miss]
    verdicts: dict[str, Tally] = field(default_factory=dict)
    alarm: str = "POLLER NOT WORKING"  # in the subject, unless healthy
    problems: list[str] = field(default_factory=list)
    name: str = "digest"
    models: dict[str, str] = field(default_factory=dict)  # what people call each version
    impact: Comparison | None = None

    @property
    def trend_dates(self) -> list[date]:
        last = date.fromisoformat(self.day)
        return [last - timedelta(days) for days in reversed(range(len(self.trend)))]

    def permitted(self, config: Config) -> "Digest":
        """As it may be shown now, which may be stricter than when it was gathered."""
        misses = [Miss(permitted(miss.entry, config), miss.why) for miss in self.misses]
        return replace(self, best=[permitted(entry, config) for entry in self.best], misses=misses)


def local_time(home: Home, at: float) -> datetime:
    return datetime.fromtimestamp(at, ZoneInfo(home.config.digest.zone))


def _fate(given: Given) -> str:
    """The field of `Tally` that a verdict counts in."""
    if given.action is Action.REJECT:
        return "rejected"
    if given.action is Action.ACCEPT:
        return "unchanged"
    if not given.draft:
        return "without_draft"
    return "edited" if is_close(given.title, given.draft) else "retyped"


def _drafts_used(given: Sequence[Given], group: Callable[[Given], str]) -> dict[str, Rate]:
    judged = [one for one in given if one.draft and one.reason not in OF_THE_QUESTION]
    used = Counter(group(one) for one in judged if _fate(one) in ("unchanged", "edited"))
    return {name: (used[name], count) for name, count in Counter(map(group, judged)).most_common()}


def _by_model(given: Sequence[Given]) -> dict[str, Rate]:
    """A card that a server's draft led counts twice: for that draft, and for ours beside it."""
    counted = []
    for one in given:
        if one.model.startswith(SERVER_PREFIX):
            chosen, other = (BESIDE, one.model) if one.alternative else (one.model, BESIDE)
            counted += [replace(one, model=chosen), replace(one, model=other, action=Action.REJECT)]
        else:
            counted.append(one)
    return _drafts_used(counted, lambda one: one.model)


def _trend(home: Home, given: Sequence[Given], today: date) -> list[Rate]:
    dated = [((today - local_time(home, one.at).date()).days, one) for one in given]
    reviewed = Counter(age for age, _ in dated)
    accepted = Counter(age for age, one in dated if one.action is not Action.REJECT)
    return [(accepted[age], reviewed[age]) for age in reversed(range(TREND_DAYS))]


def _gaps(home: Home, db: Database) -> str:
    now, longest_normal = home.clock.now(), health.stale_after(home, db)
    spans = (
        later - earlier
        for site in home.config.sites
        for earlier, later in pairwise([*polls.good_times(db, site, now - DAY, now), now])
    )
    gaps = [span for span in spans if span > longest_normal]
    return f"{len(gaps)} in 24 h, the longest {duration(max(gaps))}" if gaps else "none in 24 h"


def _held_back(home: Home, db: Database) -> list[tuple[str, str]]:
    """A health line for each channel whose settings kept reports from it."""
    lines, since = [], home.clock.now() - DAY
    for name, channel in home.config.channels.items():
        unsent = [e for e in figures.reports_not_queued(db, name, since) if follows(db, channel, e)]
        if not unsent:
            continue
        unsure = sum(not channel.is_sure_enough(e.confidence, e.surest) for e in unsent)
        sent = outbox.reports_between(db, name, since - since % DAY, since + 2 * DAY)
        may_be_capped = bool(channel.daily_cap) and sent >= channel.daily_cap
        if may_be_capped:
            why = "min_confidence or daily_cap" if unsure else "daily_cap"
            lines.append(("Held back", f"{len(unsent):,} from {name} in 24 h, by its {why}"))
        elif unsure:
            lines.append(("Held back", f"{unsure:,} from {name} in 24 h, by its min_confidence"))
    return lines


def _model_names(home: Home, status: health.Status, given: Sequence[Given]) -> dict[str, str]:
    names = {status.serving.small: "Small model", status.writer.version: "Writer"}
    # A home that only sweeps has no record of what serves.
    for find, name in ((home.small_folder, "Small model"), (home.writer_folder, "Writer")):
        with suppress(ModelError, BotError):
            if folder := find():
                with reading_manifest(folder) as manifest:
                    names[manifest["version"]] = name
    versions = dict.fromkeys(one.model for one in given if one.draft)
    if on_server := [version for version in versions if version.startswith(SERVER_PREFIX)]:
        names |= {version: version.removeprefix(SERVER_PREFIX) for version in on_server}
        names[BESIDE], versions[BESIDE] = "Retitle's alternative", None
    others = [version for version in versions if not version or version not in names]
    for number, version in enumerate(others, 1):
        names[version] = f"Earlier model {number}" if len(others) > 1 else "Earlier model"
    return {version: names[version] for version in versions}


def _miss(db: Database, entry: Entry) -> Miss:
    verdict = verdicts.standing(db, entry.id)
    judged = replace(entry, titles=[verdict.draft]) if verdict and verdict.draft else entry
    return Miss(judged, REASONS[verdict.reason] if verdict and verdict.reason else "rolled back")


def _alarm(status: health.Status) -> str:
    if not status.polling.started:
        return "not started"
    return "POLLER NOT WORKING" if status.polling.problem else "REPORTS STUCK"


def gather(home: Home, db: Database) -> Digest:
    now, status = home.clock.now(), health.status(home, db)
    today = local_time(home, now).date()
    recent = figures.verdicts_since(db, now - (TREND_DAYS + 1) * DAY)
    given = {days: [one for one in recent if one.at >= now - days * DAY] for days in (1, 7, 30)}
    blamed = Counter(one.reason.blames_draft for one in given[7] if one.reason)
    reasons = Counter(one.reason for one in given[7])
    return Digest(
        day=today.isoformat(),
        healthy=status.healthy,
        health=[
            *health.status_lines(status, now),
            ("Gaps", _gaps(home, db)),
            *_held_back(home, db),
        ],
        open=status.backlog["open"],
        best=figures.best_open(db, now, BEST),
        funnel={str(days): figures.funnel(db, now - days * DAY) for days in (1, 7)},
        acceptance={
            "fault": {str(d): _drafts_used(given[d], lambda one: one.fault) for d in (7, 30)},
            "model": {str(d): _by_model(given[d]) for d in (7, 30)},
        },
        rejected=Rejected(
            blamed[False], blamed[True], reasons[Reason.CLOSE], reasons[Reason.DUPLICATE]
        ),
        trend=_trend(home, recent, today),
        misses=[_miss(db, entry) for entry in figures.worst_misses(db, now - 7 * DAY, MISSES)],
        verdicts={str(days): Tally(**Counter(map(_fate, found))) for days, found in given.items()},
        alarm="" if status.healthy else _alarm(status),
        problems=status.problems,
        models=_model_names(home, status, given[30]),
        impact=gather_headline(db, now),
    ).permitted(home.config)
