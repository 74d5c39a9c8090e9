"""Which channels a report goes to."""

from sqlite_utils import Database

from bot.config import Channel, Config
from storage import outbox
from storage.log import Entry


def takes(channel: Channel, entry: Entry) -> bool:
    return (
        channel.reports
        and entry.confidence >= (channel.min_confidence or 0)
        and (not channel.sites or entry.site in channel.sites)
        and (not channel.tags or not set(channel.tags).isdisjoint(entry.tags))
    )


def enqueue_report(db: Database, config: Config, entry: Entry, now: float) -> None:
    for name, channel in config.channels.items():
        cap = channel.daily_cap
        if takes(channel, entry) and not (
            cap and outbox.reports_since(db, name, now - now % 86400) >= cap
        ):
            outbox.enqueue(db, name, f"{entry.site}-{entry.question_id}", now, question=entry.id)
