"""Is the bot doing its job? The answer comes from the database, so it is the same for everyone."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from sqlite_utils import Database

from bot.clock import ago, duration
from bot.home import Home
from bot.stackexchange import tags
from bot.stackexchange.quota import Allowance, pause_left
from model.writer import store
from storage import drafts, facts, handoff, log, outbox, polls, vectors
from storage.facts import Quota, Serving, WriterStatus
from storage.handoff import HOLDS, Role
from storage.outbox import Backlog
from storage.ranking import LEARNED, Learned, is_half_placed
from storage.states import State

LEAST_STALE_AFTER = 1800  # seconds without a good poll
STUCK_AFTER = 1800  # seconds that a report may wait for its channel
CLOCK_SLACK = 60
NOT_STARTED = "nothing has been polled yet; start `bot run`"
HALF_PLACED = "`bot learn` has cards left to move; if it was stopped, `bot run` or `bot poll` will"
GET_THE_WRITER = "`bot model get` installs the writer, which finds far more"
GET_THE_NEWER = "`bot model get` installs a newer writer; the older one serves until then"


@dataclass(frozen=True)
class SiteHealth:
    last_good_poll: float | None
    error: str  # of the latest poll


@dataclass(frozen=True)
class Polling:
    sites: dict[str, SiteHealth]
    last_good: float | None  # when every site had last been polled
    problem: str  # empty while all is well
    started: bool  # whether any poll has been tried


@dataclass(frozen=True)
class ServerHealth:
    model: str
    sent_today: int
    daily_cap: int
    failure: str


@dataclass(frozen=True)
class Status:
    polling: Polling
    poll_seconds: float
    quota: Quota
    paused_until: float
    backlog: dict[str, int]
    unindexed: int
    channels: list[Backlog]
    serving: Serving
    writer: WriterStatus
    server: ServerHealth | None
    learned: Learned
    problems: list[str]  # each makes `bot status` fail
    warnings: list[str]
    home: str

    @property
    def healthy(self) -> bool:
        return not self.problems

    @property
    def writer_serves(self) -> bool:
        return bool(self.writer.version) and not self.writer.failure

    @property
    def model(self) -> str:
        """The version of the one that serves."""
        return self.writer.version if self.writer_serves else self.serving.small

    @property
    def device(self) -> Serving | WriterStatus:
        """Its `provider` and `note` are those of the model that serves."""
        return self.writer if self.writer_serves else self.serving

    def as_json(self) -> dict[str, Any]:
        learned = {"verdicts": self.learned.verdicts, "at": self.learned.at}
        return {
            "healthy": self.healthy,
            "problems": self.problems,
            "warnings": self.warnings,
            "last_good_poll": self.polling.last_good,
            "sites": {name: asdict(site) for name, site in self.polling.sites.items()},
            "poll_seconds": self.poll_seconds,
            "quota": asdict(self.quota) if self.quota.at else None,
            "paused_until": self.paused_until,
            "backlog": self.backlog,
            "unindexed": self.unindexed,
            "undelivered": sum(channel.waiting for channel in self.channels),
            "dead_letters": sum(channel.dead for channel in self.channels),
            "channels": list(map(asdict, self.channels)),
            "model": self.model or None,
            "writer": self.writer.version or None,
            "server": asdict(self.server) if self.server else None,
            "provider": self.device.provider or None,
            "provider_note": self.device.note,
            "learned": learned if self.learned.ranking else None,
            "home": self.home,
        }


def poll_seconds(home: Home, db: Database) -> float:
    """As the poller last worked it out; before that, as it would without a key."""
    return facts.POLLER.get(db).interval or Allowance(replace(home, api_key=""), db).poll_interval()


def stale_after(home: Home, db: Database) -> float:
    return max(LEAST_STALE_AFTER, 3 * poll_seconds(home, db))


def polling(home: Home, db: Database) -> Polling:
    now = home.clock.now()
    sites = {
        site: SiteHealth(polls.last_good(db, site), polls.last_error(db, site))
        for site in home.config.sites
    }
    times = [site.last_good_poll or 0 for site in sites.values()]
    errors = [f"{name}: {site.error}" for name, site in sites.items() if site.error]
    started = any(times) or bool(errors)
    if not started:  # which is no problem for a reviewer who works on old questions alone
        only_sweeps = not facts.POLLER.get(db).interval and log.has_old_questions(db)
        problem = "" if only_sweeps else NOT_STARTED
    elif max(times) > now + CLOCK_SLACK:
        problem = "the last poll is dated after now; check the clock, and that `bot run` is running"
    elif now - min(times) > stale_after(home, db):
        problem = f"no recent poll succeeded; {errors[0] if errors else 'is `bot run` running?'}"
    else:
        problem = ""
    return Polling(sites, min(times) or None, problem, started)


def _stuck(db: Database, channel: Backlog, now: float) -> str:
    name = channel.channel
    if facts.CHANNEL.get(db, name).off:
        return f"the channel {name} is switched off; mend it, then run `bot channels retry {name}`"
    if channel.oldest is not None and now - channel.oldest > STUCK_AFTER:
        return f"messages for {name} have been stuck for {duration(now - channel.oldest)}"
    return ""


def _writer_warning(db: Database, writer: WriterStatus, now: float) -> str:
    if writer.failure:
        return f"the writer failed, so the small model's drafts go out: {writer.failure}"
    if lost := handoff.given_up(db, now - drafts.NEWS_SECONDS):
        return (
            f"the writer kept dying on {lost:,} of the last day's questions, which keep the small "
            "model's drafts; if memory was short, free some and restart `bot run`"
        )
    oldest = drafts.oldest_for_writer(db, writer.since)
    if oldest is not None and now - oldest > HOLDS[Role.WRITER].patience:
        return f"the writer is {duration(now - oldest)} behind, so the small model's drafts go out"
    return ""


def _server(home: Home, db: Database) -> ServerHealth | None:
    if not (settings := home.config.model.server):
        return None
    sent = facts.SERVER_USE.get(db).on(home.clock.now())
    failure = facts.SERVER.get(db, settings.version).failure
    return ServerHealth(settings.name, sent, settings.daily_cap, failure)


def _server_warning(server: ServerHealth | None) -> str:
    if server and server.failure:
        return f"the model server failed, so Retitle's own drafts go out: {server.failure}"
    if server and 0 < server.daily_cap <= server.sent_today:
        return "the model server's daily_cap is used up, so Retitle's drafts go out until 00:00 UTC"
    return ""


def status(home: Home, db: Database) -> Status:
    now, polled = home.clock.now(), polling(home, db)
    keyed, serving = facts.POLLER.get(db).keyed, facts.SERVING.get(db)
    channels = outbox.undelivered(db)
    stuck = [_stuck(db, c, now) for c in channels if c.channel in home.config.channels]
    problems = [polled.problem, facts.SMALL_FAILURE.get(db), *stuck]
    writer, server = facts.WRITER.get(db), _server(home, db)
    warnings = [_writer_warning(db, writer, now), _server_warning(server)]
    warnings += [f"no question has the tag {tag}" for tag in tags.unknown(db, home.config)]
    warnings += [HALF_PLACED] if is_half_placed(db) else []
    pause = pause_left(db, keyed, now)
    counted = (State.OPEN, State.UNSURE, State.PENDING, State.FAILED)
    return Status(
        polling=polled,
        poll_seconds=poll_seconds(home, db),
        quota=facts.QUOTA.get(db, facts.quota_name(keyed)),
        paused_until=now + pause if pause else 0,
        backlog={state.value: log.count(db, state) for state in counted},
        unindexed=vectors.missing(db, serving.encoder),
        channels=channels,
        serving=serving,
        writer=writer,
        server=server,
        learned=LEARNED.get(db),
        problems=list(filter(None, problems)),
        warnings=list(filter(None, warnings)),
        home=str(home.folder),
    )


def status_lines(found: Status, now: float) -> list[tuple[str, str]]:
    lines = []
    for name, site in found.polling.sites.items():
        error = f"; the latest failed: {site.error}" if site.error else ""
        lines.append(("Last good poll", f"{name}: {ago(site.last_good_poll, now)}{error}"))
    quota, pause = found.quota, found.paused_until - now
    left = f"{quota.left:,} of {quota.of or '?'} left" if quota.at else "unknown"
    lines.append(("Quota", left + (f"; paused for {duration(pause)}" if pause > 0 else "")))
    waiting = "{open:,} to review, {unsure:,} second tier, {pending:,} to draft, {failed:,} failed"
    lines.append(("Backlog", waiting.format(**found.backlog)))
    if found.learned.ranking:
        fitted = f"{found.learned.verdicts:,} verdicts, fitted {ago(found.learned.at, now)}"
        lines.append(("Learned", f"the queue follows {fitted}"))
    for channel in found.channels:
        counts = f"{channel.channel}: {channel.waiting} waiting, {channel.dead} dead"
        lines.append(("Undelivered", counts + (f" ({channel.error})" if channel.error else "")))
    if not found.channels:
        lines.append(("Undelivered", "none"))
    return lines + [("Warning", warning) for warning in found.warnings]


def why_the_older_serves() -> str:
    damage = store.damage()
    return f"an older one serves, since {damage}" if damage else GET_THE_NEWER


def model_lines(home: Home, found: Status) -> list[tuple[str, str]]:
    device = found.device
    where = f", on {device.provider}" if device.provider else ", not loaded yet"
    note = f" ({device.note})" if device.note else ""
    which = f"{'the writer' if found.writer_serves else 'the small model'}, {found.model}"
    lines = [("Model", which + where + note if found.model else "not loaded yet")]
    if home.has_older_writer():
        lines.append(("Writer", why_the_older_serves()))
    elif not (found.writer.version or found.writer.failure) and home.config.model.writer:
        ready = "installed; `bot run` takes it up by itself"
        lines.append(("Writer", ready if store.installed() else GET_THE_WRITER))
    if server := found.server:
        cap = f" of {server.daily_cap:,}" if server.daily_cap else ""
        lines.append(("Model server", f"{server.model}; {server.sent_today:,}{cap} sent today"))
    return lines
