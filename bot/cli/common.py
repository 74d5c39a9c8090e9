"""Options and output that several commands share."""

import getpass
import json
import re
import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from model.text.visible import visible

T = TypeVar("T")
EXISTING = click.Path(exists=True, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="One JSON object a line.")
reviewer_option = click.option(
    "--reviewer",
    envvar="BOT_REVIEWER",
    default=lambda: login_name(),
    callback=lambda _context, _option, name: _as_the_home_spells(name),
    metavar="NAME",
    help="Default: BOT_REVIEWER, or your login name.",
)
ray_option = click.option(
    "--ray", default="", metavar="ADDRESS", help="Draft on this Ray cluster: HOST:PORT, or auto."
)
unsure_option = click.option(
    "--unsure", is_flag=True, help="The second tier: surely unclear titles with no trusted draft."
)


def _as_the_home_spells(name: str) -> str:
    from bot.home import Home  # commands that need no home import this module too
    from storage.reviewers import known_as

    home = Home.from_environment()
    if not home.database.exists():
        return name
    with home.connect() as db:
        return known_as(db, name)


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run as a user who has no name
        return "reviewer"


@contextmanager
def tidy_exit_on_signals() -> Iterator[None]:
    """Let `finally` and `with` blocks run at SIGTERM, and when the terminal closes."""
    known = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    fatal = [number for number in known if signal.getsignal(number) is signal.SIG_DFL]

    def handle_with(handler: Any) -> None:
        for number in fatal:
            signal.signal(number, handler)

    def leave(number: int, _frame: object) -> None:
        handle_with(signal.SIG_IGN)  # a closing terminal and its shell each send one
        sys.exit(128 + number)

    handle_with(leave)
    try:
        yield
    finally:
        handle_with(signal.SIG_DFL)


def on_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def seconds(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    units = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
    if not (match := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])", text)):
        raise click.BadParameter("use a number and s, m, h, d or w, like 3h")
    return float(match[1]) * units[match[2]]


def tags_in(text: str) -> list[str]:
    """Tags as people write them: `a,b`, `a b` or `[a][b]`."""
    return re.findall(r"[^][,\s]+", text.lower())


def queue_tags(text: str) -> list[str]:
    return [] if text == "all" else tags_in(text)


def say(text: str) -> None:
    """To stderr, which carries everything that is not a command's result."""
    click.echo(text, err=True)


def print_json(value: Any) -> None:
    click.echo(json.dumps(value))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    rows = [[visible(cell).replace("\n", " ") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def progress(items: Iterable[T], doing: str, total: int | None = None) -> Iterable[T]:
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, doing, total, leave=False, unit=" questions", delay=0.5)
