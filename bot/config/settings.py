"""The tables of config.toml as types, with their defaults. A key with no default is required."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from model.drafting.rules import REFUSED_WORDS

LARGEST = 10**9  # far past any sensible setting, and still safe to add to a date
SERVER_PREFIX = "server:"  # of the version of a model on the operator's server

Count = Annotated[int, Meta(ge=0, le=LARGEST)]
Duration = Annotated[float, Meta(ge=0, le=LARGEST)]
Timeout = Annotated[float, Meta(ge=0.1, le=LARGEST)]
Confidence = Annotated[float, Meta(ge=0, le=1)]
Port = Annotated[int, Meta(ge=0, le=65535)]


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

    def is_sure_enough(self, confidence: float, surest: bool) -> bool:
        """`surest` is whether a report is in the surer half of its model's."""
        if self.min_confidence is None:
            return surest or self.kind == "files"
        return confidence >= self.min_confidence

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


class Site(Struct, frozen=True):
    tags: tuple[str, ...] = ()
    exclude_tags: tuple[str, ...] = ()
    max_score: Annotated[int, Meta(le=LARGEST)] = 0
    min_age_minutes: Duration = 10.0
    drafts: bool | None = None  # None follows the site's own policy on generated text
    threshold: Confidence | None = None  # None leaves it to the model
    max_pending_edits: Count = 5


class Api(Struct, frozen=True):
    poll_minutes: Annotated[float, Meta(ge=1, le=LARGEST)] = 2.0
    first_poll_hours: Duration = 1.0
    max_pages: Annotated[int, Meta(ge=1, le=LARGEST)] = 50
    timeout_seconds: Timeout = 30.0
    key_in_url: bool = False


class Server(Struct, frozen=True):
    url: str  # that `/chat/completions` is added to
    name: str
    key: str = ""
    daily_cap: Count = 2000  # questions in a UTC day; 0 means no cap
    private_sites: bool = False
    parallel: Annotated[int, Meta(ge=1, le=64)] = 4
    timeout_seconds: Timeout = 60.0
    max_tokens: Annotated[int, Meta(ge=1, le=LARGEST)] = 1024

    @property
    def version(self) -> str:
        """What its drafts are stored under."""
        return SERVER_PREFIX + self.name

    def __repr__(self) -> str:
        return f"<{self.version}>"  # without the key


class Model(Struct, frozen=True):
    path: str = ""
    writer: bool = True
    device: Literal["auto", "cpu", "cuda"] = "auto"
    refused_words: tuple[str, ...] = REFUSED_WORDS
    server: Server | None = None


class Digest(Struct, frozen=True):
    time: str = "08:00"
    zone: str = "UTC"


class Storage(Struct, frozen=True):
    keep_bodies_days: Duration = 0.0


class Web(Struct, frozen=True):
    url: str = ""  # the public address of `bot serve`, with no slash at the end


class Config(Struct, frozen=True):
    sites: dict[str, Site]
    channels: dict[str, Channel]
    api: Api
    model: Model
    digest: Digest
    storage: Storage
    web: Web

    @property
    def first_site(self) -> str:
        """Where a question that names no site is taken to be from."""
        return next(iter(self.sites))

    def site(self, name: str) -> Site:
        """A site's settings: the first site's for no name, the defaults for an unlisted one."""
        return self.sites.get(name or self.first_site, Site())
