"""The kinds of channel and their settings. A key with no default is required."""

from typing import ClassVar, Literal

from msgspec import Struct

from bot.config.values import Confidence, Count, Port, Timeout


class Channel(Struct, frozen=True, kw_only=True):
    """The settings that every kind takes."""

    kind: ClassVar[str]
    sites: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    min_confidence: Confidence | None = None  # None leaves it to the kind of channel
    daily_cap: Count = 50
    reports: bool = True
    digest: bool = True
    timeout_seconds: Timeout = 20.0

    def __repr__(self) -> str:
        return f"<{self.kind} channel>"  # its settings may hold secrets


class FilesChannel(Channel, frozen=True, kw_only=True):
    kind = "files"
    daily_cap: Count = 0


class WebhookChannel(Channel, frozen=True, kw_only=True):
    kind = "webhook"
    url: str


class SlackChannel(WebhookChannel, frozen=True):
    kind = "slack"


class DiscordChannel(WebhookChannel, frozen=True):
    kind = "discord"


class ChatChannel(Channel, frozen=True, kw_only=True):
    kind = "chat"
    room: Count
    user: str
    password: str
    chat_url: str = "https://chat.stackoverflow.com"
    login_url: str = "https://stackoverflow.com"


class EmailChannel(Channel, frozen=True, kw_only=True):
    kind = "email"
    reports: bool = False
    host: str
    sender: str
    to: tuple[str, ...]
    security: Literal["starttls", "tls", "none"] = "starttls"
    port: Port | None = None  # None is the usual port for `security`
    user: str = ""
    password: str = ""


_TYPES = (FilesChannel, SlackChannel, DiscordChannel, WebhookChannel, ChatChannel, EmailChannel)
KINDS: dict[str, type[Channel]] = {settings.kind: settings for settings in _TYPES}
