"""config.toml as a Config, with the checks that a type alone cannot make."""

import os
import re
import stat
from datetime import time
from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec.structs import fields, replace

from bot.config.mistakes import BACKSLASH_FIX, as_table, convert, read_toml, refuse_unknown_keys
from bot.config.settings import (
    KINDS,
    Api,
    Channel,
    Config,
    Digest,
    EmailChannel,
    Model,
    Server,
    Site,
    Storage,
    Web,
)
from bot.errors import BotError
from model.questions.sites import short_name

TEMPLATE = Path(__file__).with_name("config.toml")
OWNER_ONLY, OWNER_AND_GROUP = 0o600, 0o660
_CHANNEL_KEYS = dict.fromkeys(
    ["kind", *(key for settings in KINDS.values() for key in settings.__struct_fields__)]
)
_WEB_ADDRESS = r"https?://(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::\d{1,5})?(?:/[\w.~%/-]*)?"


def load(path: Path) -> Config:
    """The settings in the file, or the defaults if there is none."""
    if not os.path.lexists(path):  # a broken link is an error, not a wish for the defaults
        _refuse_misnamed(path)
        return parse("")
    try:
        return parse(path.read_text(encoding="utf-8-sig"))
    except UnicodeError:
        raise BotError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except BotError as error:
        raise BotError(f"{path}: {error}") from None


def _refuse_misnamed(path: Path) -> None:
    """The defaults would silently take the place of a file that an editor renamed."""
    added = [path.name + suffix for suffix in (".txt", ".rtf", path.suffix)]
    for name in (*added, f"{path.stem}.txt", path.name.capitalize(), path.name.upper()):
        if path.with_name(name).exists():
            raise BotError(f"{path.with_name(name)} is not read; rename it to {path.name}")


def write_template(path: Path) -> None:
    """Create the commented file. It may come to hold passwords, so strangers cannot read it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    shared_home = path.parent.stat().st_mode & stat.S_ISGID
    path.touch(OWNER_AND_GROUP if shared_home else OWNER_ONLY, exist_ok=False)
    path.write_bytes(TEMPLATE.read_bytes())


def secret(value: str) -> str:
    """The value itself or, for `env:NAME`, that environment variable."""
    if not value.startswith("env:"):
        return value
    name = value.removeprefix("env:")
    if not os.environ.get(name):
        raise BotError(f"the environment variable {name} is not set")
    return os.environ[name].strip()


def parse(text: str) -> Config:
    top = read_toml(text)
    refuse_unknown_keys(top, Config.__struct_fields__, "")
    sites = as_table(top.get("sites") or {"stackoverflow": {}}, "sites")
    channels = {"files": {}, **as_table(top.get("channels", {}), "channels")}
    return Config(
        sites={short_name(name): _site(name, table) for name, table in sites.items()},
        channels={name: _channel(name, table) for name, table in channels.items()},
        api=convert(top.get("api", {}), Api, "api"),
        model=_model(top.get("model", {})),
        digest=_digest(top.get("digest", {})),
        storage=convert(top.get("storage", {}), Storage, "storage"),
        web=_web(top.get("web", {})),
    )


def _lower(tags: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(tag.lower() for tag in tags)


def _site(name: str, table: object) -> Site:
    site = convert(table, Site, f"sites.{name}")
    return replace(site, tags=_lower(site.tags), exclude_tags=_lower(site.exclude_tags))


def _channel(name: str, value: object) -> Channel:
    where = f"channels.{name}"
    if not re.fullmatch(r"[\w-]+", name):
        raise BotError(f"{where}: a channel's name may have only letters, digits, _ and -")
    table = as_table(value, where)
    refuse_unknown_keys(table, _CHANNEL_KEYS, where)
    kind = str(table.get("kind", name))
    if kind not in KINDS:
        raise BotError(f"{where}.kind must be one of {', '.join(KINDS)}")
    settings = KINDS[kind]
    for field in fields(settings):
        if field.required and not table.get(field.name):
            raise BotError(f"{where}.{field.name} is missing; a channel of kind {kind} needs it")
    # Keys of another kind do no harm, and are often left behind when `kind` is changed.
    own = {key: table[key] for key in table if key in settings.__struct_fields__}
    channel = convert(own, settings, where)
    if isinstance(channel, EmailChannel):
        for address in filter(None, (channel.sender, *channel.to)):
            if not re.search(r"[^\s@<]@[^\s@>]", address):
                raise BotError(f"{where}: {address!r} is not an e-mail address")
    return replace(channel, sites=tuple(map(short_name, channel.sites)), tags=_lower(channel.tags))


def _server(value: object) -> Server:
    table = as_table(value, "model.server")
    refuse_unknown_keys(table, Server.__struct_fields__, "model.server")
    for key in ("url", "name"):
        if not table.get(key):
            raise BotError(f"model.server.{key} is missing")
    server = convert(table, Server, "model.server")
    if not re.fullmatch(_WEB_ADDRESS, server.url):
        raise BotError('model.server.url must be an address like "http://127.0.0.1:8080/v1"')
    url = server.url.rstrip("/").removesuffix("/chat/completions")
    return replace(server, url=url if urlsplit(url).path else f"{url}/v1")


def _model(value: object) -> Model:
    table = as_table(value, "model")
    model = convert({key: table[key] for key in table if key != "server"}, Model, "model")
    if "server" in table:
        model = replace(model, server=_server(table["server"]))
    if re.search(r"[\x00-\x1f]", model.path):  # as in "models\new", where \n is a line break
        raise BotError(f"model.path has a control character; {BACKSLASH_FIX}")
    return model


def _digest(table: object) -> Digest:
    digest = convert(table, Digest, "digest")
    try:
        time.fromisoformat(digest.time)
    except ValueError:
        raise BotError('digest.time must be a 24-hour time, like "08:00"') from None
    try:
        ZoneInfo(digest.zone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BotError('digest.zone must be a time zone\'s name, like "Europe/Paris"') from None
    return digest


def _web(table: object) -> Web:
    url = convert(table, Web, "web").url
    if url and not re.fullmatch(_WEB_ADDRESS, url):
        raise BotError('web.url must be an address like "https://retitle.example.org"')
    return Web(url.rstrip("/"))
