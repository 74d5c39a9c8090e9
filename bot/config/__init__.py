"""config.toml, checked so that each error names the key and the fix."""

import os
import re
import tomllib
from dataclasses import dataclass, field, fields
from datetime import time
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from bot.errors import BotError
from model.drafting.rules import REFUSED_WORDS
from model.questions.sites import short_name

T = TypeVar("T")
KINDS = {  # each kind of channel, with the keys that it needs
    "files": (),
    "slack": ("url",),
    "discord": ("url",),
    "webhook": ("url",),
    "chat": ("room", "user", "password"),
    "email": ("host", "sender", "to"),
}


def _key(default: Any, least: float = 0, most: float = float("inf"), among: Any = ()) -> Any:
    return field(default=default, metadata={"least": least, "most": most, "among": among})


@dataclass(frozen=True)
class Site:
    tags: tuple[str, ...] = ()
    exclude_tags: tuple[str, ...] = ()
    max_score: int = _key(0, least=-float("inf"))
    min_age_minutes: float = 10.0
    drafts: bool = True


@dataclass(frozen=True)
class Api:
    poll_minutes: float = _key(2.0, least=1)
    first_poll_hours: float = 1.0
    max_pages: int = _key(50, least=1)
    timeout_seconds: float = _key(30.0, least=0.1)
    key_in_url: bool = False


@dataclass(frozen=True)
class Model:
    path: str = ""
    device: str = _key("auto", among=("auto", "cpu", "cuda"))
    refused_words: tuple[str, ...] = REFUSED_WORDS


@dataclass(frozen=True)
class Digest:
    time: str = "08:00"
    zone: str = "UTC"


@dataclass(frozen=True)
class Storage:
    keep_bodies_days: float = 0.0


@dataclass(frozen=True)
class Channel:
    kind: str = _key("", among=tuple(KINDS))
    sites: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    min_confidence: float = _key(0.0, most=1)
    daily_cap: int = 50
    reports: bool = True
    digest: bool = True
    timeout_seconds: float = _key(20.0, least=0.1)
    url: str = field(default="", repr=False)
    room: int = 0
    chat_url: str = "https://chat.stackoverflow.com"
    login_url: str = "https://stackoverflow.com"
    user: str = ""
    password: str = field(default="", repr=False)
    host: str = ""
    port: int = _key(587, most=65535)
    security: str = _key("starttls", among=("starttls", "tls", "none"))
    sender: str = ""
    to: tuple[str, ...] = ()


@dataclass(frozen=True)
class Config:
    sites: dict[str, Site]
    channels: dict[str, Channel]
    api: Api
    model: Model
    digest: Digest
    storage: Storage

    @property
    def first_site(self) -> str:
        """Where a question that names no site is taken to be from."""
        return next(iter(self.sites))

    def drafts_allowed(self, site: str) -> bool:
        return self.sites.get(site or self.first_site, Site()).drafts


_TYPES: dict[type, tuple[tuple[type, ...], str]] = {
    bool: ((bool,), "true or false"),
    int: ((int,), "a whole number"),
    float: ((int, float), "a number"),
    str: ((str,), 'text in quotes, like "this"'),
    tuple: ((list,), 'a list of quoted words, like ["a", "b"]'),
}


def _known(table: Any, names: list[str], where: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise BotError(f"{where} must be a table; start it with the line [{where}]")
    for name in table.keys() - names if names else ():
        near = get_close_matches(name, names, 1)
        fix = f"did you mean {near[0]}?" if near else f"use one of {', '.join(names)}"
        raise BotError(f"{f'{where}.{name}'.lstrip('.')} is not a setting; {fix}")
    return table


def _section(kind: type[T], table: Any, where: str) -> T:
    known = {item.name: item for item in fields(kind)}  # type: ignore[arg-type]
    values = {}
    for name, value in _known(table, list(known), where).items():
        types, wanted = _TYPES[type(known[name].default)]
        rules = known[name].metadata
        least, most = rules.get("least", 0), rules.get("most", 1e9)
        if type(value) not in types or (list in types and {type(v) for v in value} - {str}):
            raise BotError(f"{where}.{name} must be {wanted}")
        if int in types and not least <= value <= min(most, 1e9):
            limit = f"at most {min(most, 1e9):g}" if value > least else f"at least {least:g}"
            raise BotError(f"{where}.{name} must be {limit}")
        if rules.get("among") and value not in rules["among"]:
            raise BotError(f"{where}.{name} must be one of {', '.join(rules['among'])}")
        if name in ("tags", "exclude_tags", "sites"):
            value = [short_name(item) if name == "sites" else item.lower() for item in value]
        values[name] = tuple(value) if list in types else value
    return kind(**values)


def _channel(name: str, table: Any) -> Channel:
    where = f"channels.{name}"
    if not re.fullmatch(r"[\w-]+", name):
        raise BotError(f"{where}: a channel's name may have only letters, digits, _ and -")
    kind = _known(table, [], where).get("kind", name)
    defaults = {"daily_cap": 0} if kind == "files" else {"reports": kind != "email"}
    channel = _section(Channel, defaults | table | {"kind": kind}, where)
    for key in KINDS[channel.kind]:
        if not getattr(channel, key):
            raise BotError(f"{where}.{key} is missing; a channel of kind {kind} needs it")
    for address in filter(None, (channel.sender, *channel.to)):
        if not re.search(r"[^\s@<]@[^\s@>]", address):
            raise BotError(f"{where}: {address!r} is not an e-mail address")
    return channel


def _check_digest(digest: Digest) -> Digest:
    try:
        time.fromisoformat(digest.time)
    except ValueError:
        raise BotError('digest.time must be a 24-hour time, like "08:00"') from None
    try:
        ZoneInfo(digest.zone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BotError('digest.zone must be a time zone\'s name, like "Europe/Paris"') from None
    return digest


def parse(text: str) -> Config:
    top = _known(tomllib.loads(text), [item.name for item in fields(Config)], "")
    sites = _known(top.get("sites") or {"stackoverflow": {}}, [], "sites")
    channels: dict[str, Any] = {"files": {}} | _known(top.get("channels", {}), [], "channels")
    return Config(
        {short_name(name): _section(Site, table, f"sites.{name}") for name, table in sites.items()},
        {name: _channel(name, table) for name, table in channels.items()},
        _section(Api, top.get("api", {}), "api"),
        _section(Model, top.get("model", {}), "model"),
        _check_digest(_section(Digest, top.get("digest", {}), "digest")),
        _section(Storage, top.get("storage", {}), "storage"),
    )


def load(path: Path) -> Config:
    try:
        return parse(path.read_text(encoding="utf-8-sig") if path.exists() else "")
    except UnicodeError:
        raise BotError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except (BotError, tomllib.TOMLDecodeError) as error:
        raise BotError(f"{path}: {error}") from None


def secret(value: str) -> str:
    """The value itself or, for `env:NAME`, that environment variable."""
    if not value.startswith("env:"):
        return value
    if not os.environ.get(value[4:]):
        raise BotError(f"the environment variable {value[4:]} is not set")
    return os.environ[value[4:]].strip()
