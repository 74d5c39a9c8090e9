"""The tables of config.toml, with their keys and defaults. Channels have a module of their own."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from bot.config.channels import Channel
from bot.config.values import LARGEST, Confidence, Duration, Timeout
from model.drafting.rules import REFUSED_WORDS


class Site(Struct, frozen=True):
    tags: tuple[str, ...] = ()
    exclude_tags: tuple[str, ...] = ()
    max_score: Annotated[int, Meta(le=LARGEST)] = 0
    min_age_minutes: Duration = 10.0
    drafts: bool | None = None  # None follows the site's own policy on generated text
    threshold: Confidence | None = None  # None leaves it to the model


class Api(Struct, frozen=True):
    poll_minutes: Annotated[float, Meta(ge=1, le=LARGEST)] = 2.0
    first_poll_hours: Duration = 1.0
    max_pages: Annotated[int, Meta(ge=1, le=LARGEST)] = 50
    timeout_seconds: Timeout = 30.0
    key_in_url: bool = False


class Model(Struct, frozen=True):
    path: str = ""
    writer: bool = True
    device: Literal["auto", "cpu", "cuda"] = "auto"
    refused_words: tuple[str, ...] = REFUSED_WORDS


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

    def drafts_allowed(self, site: str) -> bool:
        """Whether the site's drafts may be shown."""
        return self.site(site).drafts is not False
