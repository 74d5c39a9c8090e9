"""Empty the outbox: at least once, with back-off, and never dropping a letter unseen."""

import json
import logging
from importlib import import_module

from sqlite_utils import Database

from bot.channels.sender import Broken, Refused, Sender, Throttled
from bot.entries import permitted
from bot.errors import BotError, describe
from bot.home import Home
from bot.reports.digest_message import digest_message
from bot.reports.message import Message
from bot.reports.report import report
from storage import facts, log, outbox
from storage.database import writing
from storage.outbox import Letter

MAX_ATTEMPTS = 20  # with the waits below, about half a day
FIRST_WAIT, LONGEST_WAIT = 5, 3600
_SENDERS = {
    "files": "files.Files",
    "slack": "webhooks.Slack",
    "discord": "webhooks.Discord",
    "webhook": "webhooks.Webhook",
    "chat": "chat.Chat",
    "email": "mail.Mail",
}
logger = logging.getLogger("bot")


def sender_for(home: Home, name: str) -> Sender:
    module, kind = _SENDERS[home.config.channels[name].kind].split(".")
    sender: Sender = getattr(import_module(f"bot.channels.{module}"), kind)(home, name)
    return sender


def resume(db: Database, name: str) -> int:
    """Switch a channel back on, and queue its dead letters again."""
    with writing(db):
        facts.put(db, f"channel {name}", {})
        return outbox.revive(db, name)


class Courier:
    """Delivers one channel's letters, so that a slow channel holds up no other."""

    def __init__(self, home: Home, name: str) -> None:
        self.home, self.name, self.sender = home, name, sender_for(home, name)

    def _message(self, db: Database, letter: Letter) -> Message | None:
        if letter.question is None:
            return digest_message(json.loads(letter.payload), self.home.config)
        entry = log.get(db, letter.question)
        moot = entry.state in ("dropped", "rejected")
        return None if moot else report(permitted(entry, self.home.config))

    def _failed(self, db: Database, letter: Letter, error: Exception) -> None:
        now, attempts, text = self.home.clock.now(), letter.attempts, describe(error)
        state, channel = "waiting", {}
        if isinstance(error, Broken):
            text += f"; switched off until `bot channels retry {self.name}`"
            channel = {"not_before": float("inf")}
        elif isinstance(error, Throttled):
            channel = {"not_before": now + error.seconds}
        elif isinstance(error, Refused):
            state = "dead"
        elif not self.home.clock.stopping.is_set():
            channel = {"not_before": now + min(FIRST_WAIT * 2**attempts, LONGEST_WAIT)}
            attempts += 1
            state = "dead" if attempts >= MAX_ATTEMPTS else "waiting"
        with writing(db):
            outbox.settle(db, letter.id, state=state, attempts=attempts, not_before=0, error=text)
            facts.put(db, f"channel {self.name}", channel)
        logger.warning("channel %s: %s", self.name, text)

    def deliver(self) -> None:
        clock = self.home.clock
        lease = 5 * self.sender.channel.timeout_seconds  # a chat login takes four requests
        with self.home.connect() as db:
            while not clock.stopping.is_set():
                if facts.get(db, f"channel {self.name}", {}).get("not_before", 0) > clock.now():
                    return
                if not (letter := outbox.claim(db, self.name, clock.now(), lease)):
                    return
                try:
                    if message := self._message(db, letter):
                        self.sender.send(message)
                except (BotError, OSError) as error:
                    self._failed(db, letter, error)
                except Exception as error:  # its text might hold a secret
                    self._failed(db, letter, BotError(f"unexpected {type(error).__name__}"))
                else:
                    outbox.settle(db, letter.id, state="sent" if message else "withdrawn", error="")
                    clock.sleep(self.sender.pause if message else 0)


def deliver_now(home: Home, names: list[str]) -> None:
    """Deliver these channels' letters, and fail if any is left."""
    for name in names:
        Courier(home, name).deliver()
    with home.connect() as db:
        left = [
            c["channel"] for c in outbox.undelivered(db) if c["channel"] in names and c["error"]
        ]
    if left:
        raise BotError(f"messages for {', '.join(left)} are undelivered; see `bot status`")
