"""Which channels a report goes to."""

from sqlite_utils import Database

from bot.config import Channel, Config
from bot.stackexchange.tags import follows
from storage import outbox
from storage.log import Entry

DAY = 86400


def _takes(db: Database, channel: Channel, entry: Entry) -> bool:
    return channel.is_sure_enough(entry.confidence, entry.surest) and follows(db, channel, entry)


def enqueue_report(db: Database, config: Config, entry: Entry, now: float) -> None:
    if entry.is_kept_from_channels:
        return
    outbox.reinstate(db, entry.id, now - DAY)  # a warning may have stopped an earlier report
    today = now - now % DAY
    for name, channel in config.channels.items():
        cap = channel.daily_cap
        capped = cap and outbox.reports_between(db, name, today, today + DAY) >= cap
        if _takes(db, channel, entry) and not capped:
            outbox.enqueue(db, name, f"{entry.site}-{entry.question_id}", now, question=entry.id)
