"""What every channel's sender has in common, and the ways in which a send can fail."""

from importlib import import_module

from bot.config import Channel
from bot.errors import BotError
from bot.home import Home
from bot.reports.message import Message


class Throttled(BotError):
    def __init__(self, seconds: float) -> None:
        super().__init__("the service asked for a pause")
        self.seconds = seconds


class Refused(BotError):
    """This message will never be taken; others may be."""


class Broken(BotError):
    """No message will be taken until the operator acts."""


class Sender:
    """`send` may also raise any other BotError or OSError, for a failure that is worth a retry."""

    pause = 0.0  # seconds between messages

    def __init__(self, home: Home, name: str) -> None:
        self.home, self.name = home, name
        self.channel: Channel = home.config.channels[name]

    def send(self, message: Message) -> None:
        raise NotImplementedError


def sender_for(home: Home, name: str) -> Sender:
    """The sender of a configured channel. Only the transports in use are imported."""
    kind = home.config.channels[name].kind
    transport = import_module(f"bot.channels.transports.{kind}")
    sender: Sender = getattr(transport, f"{kind.capitalize()}Sender")(home, name)
    return sender
