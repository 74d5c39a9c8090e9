"""config.toml on disk, and the secrets that are kept out of it."""

import os
import stat
from pathlib import Path

from bot.config.parsing import parse
from bot.config.settings import Config
from bot.errors import BotError

TEMPLATE = Path(__file__).with_name("config.toml")
OWNER_ONLY, OWNER_AND_GROUP = 0o600, 0o660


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
