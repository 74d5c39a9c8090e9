"""Is the bot doing its job?"""

from typing import Any

from sqlite_utils import Database

from bot.home import Home
from bot.reports.wording import ago, duration
from storage import facts, log, outbox, polls, vectors

POLLING_SHARE = 0.4  # of the quota; the rest is for further pages, outcomes and reviewers


def poll_interval(home: Home) -> float:
    quota = 10_000 if home.api_key else 300
    affordable = 86400 * len(home.config.sites) / (quota * POLLING_SHARE)
    return max(home.config.api.poll_minutes * 60, affordable)


def stale_after(home: Home) -> float:
    return max(1800, 3 * poll_interval(home))


def last_good_poll(home: Home, db: Database) -> tuple[float | None, bool]:
    """When every site had last been polled, and whether that is recent."""
    oldest = min(polls.last_good(db, site) or 0 for site in home.config.sites) or None
    return oldest, oldest is not None and home.clock.now() - oldest <= stale_after(home)


def status(home: Home, db: Database) -> dict[str, Any]:
    last, healthy = last_good_poll(home, db)
    backlog = outbox.undelivered(db)
    model = facts.get(db, "model", {})
    return {
        "healthy": healthy,
        "last_good_poll": last,
        "sites": {
            site: {"last_good_poll": polls.last_good(db, site), "error": polls.last_error(db, site)}
            for site in home.config.sites
        },
        "poll_seconds": poll_interval(home),
        "quota": facts.get(db, "quota"),
        "paused_until": facts.get(db, "not_before", 0),
        "backlog": {
            state: log.count(db, state) for state in ("open", "unsure", "pending", "failed")
        },
        "unindexed": vectors.missing(db),
        "undelivered": sum(channel["waiting"] for channel in backlog),
        "dead_letters": sum(channel["dead"] for channel in backlog),
        "channels": backlog,
        "model": model.get("version"),
        "provider": model.get("provider"),
        "provider_note": model.get("note", ""),
        "home": str(home.folder),
    }


def status_lines(found: dict[str, Any], now: float) -> list[tuple[str, str]]:
    lines = []
    for site, polled in found["sites"].items():
        error = f"; the latest failed: {polled['error']}" if polled["error"] else ""
        lines.append(("Last good poll", f"{site}: {ago(polled['last_good_poll'], now)}{error}"))
    quota = found["quota"]
    left = f"{quota['left']:,} of {quota['of'] or '?'} left" if quota else "unknown"
    pause = found["paused_until"] - now
    lines.append(("Quota", left + (f"; paused for {duration(pause)}" if pause > 0 else "")))
    waiting = "{open:,} to review, {unsure:,} second tier, {pending:,} to draft, {failed:,} failed"
    lines.append(("Backlog", waiting.format(**found["backlog"])))
    for channel in found["channels"]:
        counts = "{channel}: {waiting} waiting, {dead} dead".format(**channel)
        lines.append(
            ("Undelivered", counts + (f" ({channel['error']})" if channel["error"] else ""))
        )
    if not found["channels"]:
        lines.append(("Undelivered", "none"))
    return lines
