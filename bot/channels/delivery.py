"""Empty the outbox: at least once, with back-off, and never dropping a message unseen."""

import logging

from sqlite_utils import Database

from bot.channels.sender import Broken, Refused, Throttled, sender_for
from bot.errors import EXPECTED, BotError, describe
from bot.home import Home
from bot.reports.digest import schedule
from bot.reports.digest.message import digest_message
from bot.reports.message import Message
from bot.reports.report import report, trial
from bot.stackexchange.policy import permitted
from storage import facts, log, outbox, shown_drafts
from storage.database import writing
from storage.facts import ChannelState, Pause
from storage.outbox import OutboxMessage
from storage.states import State

MAX_ATTEMPTS = 20  # with the waits below, about half a day
FIRST_WAIT, LONGEST_WAIT = 5, 3600
logger = logging.getLogger("bot")


def resume(db: Database, name: str) -> int:
    """Switch a channel back on, and queue its dead letters again."""
    with writing(db):
        facts.CHANNEL.put(db, ChannelState(), name)
        return outbox.revive(db, name)


def _settle(db: Database, queued: OutboxMessage, sent: Message | None) -> None:
    """In one transaction, since a crash before it ends sends the message again."""
    with writing(db):
        (outbox.mark_sent if sent else outbox.withdraw)(db, queued.id)
        if sent and queued.question and sent.data["titles"]:
            shown_drafts.record(db, {queued.question: sent.data["titles"][0]})


class DeliveryWorker:
    """Delivers one channel's messages, so that a slow channel holds up no other."""

    def __init__(self, home: Home, name: str) -> None:
        self.home, self.name, self.sender = home, name, sender_for(home, name)

    def _message(self, db: Database, queued: OutboxMessage) -> Message | None:
        """None if there is no longer anything to report."""
        config = self.home.config
        if queued.question is None:
            return digest_message(schedule.queued(queued.payload), config)
        entry = log.get(db, queued.question)
        # While it waited, a new draft may have warned of it, or `bot learn` moved it down.
        is_out = entry.state in (State.DROPPED, State.REJECTED, State.UNSURE)
        moot = is_out or entry.is_kept_from_channels
        return None if moot else report(permitted(entry, config), config.web.url)

    def _failed(self, db: Database, queued: OutboxMessage, error: Exception) -> None:
        now, attempts, text = self.home.clock.now(), queued.attempts, describe(error)
        channel = ChannelState()
        if isinstance(error, Broken):
            text += f"; switched off until `bot channels retry {self.name}`"
            channel = ChannelState(off=True)
        elif isinstance(error, Throttled):
            channel = ChannelState(pause=Pause(now, error.seconds))
        elif not isinstance(error, Refused) and not self.home.clock.stopping.is_set():
            channel = ChannelState(pause=Pause(now, min(FIRST_WAIT * 2**attempts, LONGEST_WAIT)))
            attempts += 1
        dead = isinstance(error, Refused) or attempts >= MAX_ATTEMPTS
        with writing(db):
            outbox.mark_failed(db, queued.id, text, attempts, dead)
            facts.CHANNEL.put(db, channel, self.name)
        logger.warning("channel %s: %s", self.name, text)

    def deliver(self) -> None:
        clock = self.home.clock
        lease = 7 * self.sender.channel.timeout_seconds  # a send to chat may make six requests
        with self.home.connect() as db:
            while not clock.stopping.is_set():
                channel = facts.CHANNEL.get(db, self.name)
                if channel.off or channel.pause.left(clock.now()):
                    return
                if not (queued := outbox.claim(db, self.name, clock.now(), lease)):
                    return
                try:
                    if message := self._message(db, queued):
                        self.sender.send(message)
                except (BotError, OSError) as error:
                    self._failed(db, queued, error)
                except Exception as error:  # its text might hold a secret
                    self._failed(db, queued, BotError(f"unexpected {type(error).__name__}"))
                else:
                    _settle(db, queued, message)
                    clock.sleep(self.sender.pause if message else 0)


def deliver_digest(home: Home) -> None:
    """Deliver to the channels that take the digest, and fail if one of them still lacks it."""
    names = [name for name, channel in home.config.channels.items() if channel.digest]
    for name in names:
        DeliveryWorker(home, name).deliver()
    with home.connect() as db:
        troubled = {backlog.channel for backlog in outbox.undelivered(db) if backlog.error}
        left = [name for name in names if name in troubled and outbox.lacks_newest_digest(db, name)]
    if left:
        raise BotError(f"messages for {', '.join(left)} are undelivered; see `bot status`")


def send_trial(home: Home, name: str) -> str:
    """Send a test message. Returns why it failed, or nothing."""
    try:
        sender_for(home, name).send(trial(home.clock.now()))
    except EXPECTED as error:
        return describe(error)
    return ""
