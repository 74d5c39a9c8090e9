"""Options and output that several commands share."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from bot.home import Home
    from model.questions.question import Question

T = TypeVar("T")
EXISTING = click.Path(exists=True, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="One JSON object a line.")


def current_home() -> "Home":
    from bot.home import Home

    return Home.from_environment()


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


def say(text: str) -> None:
    """To stderr, which carries everything that is not a command's result."""
    click.echo(text, err=True)


def print_json(value: Any) -> None:
    click.echo(json.dumps(value))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    from model.text.visible import visible

    rows = [[visible(cell).replace("\n", " ") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def progress(items: Iterable[T], doing: str, total: int | None = None) -> Iterable[T]:
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, doing, total, leave=False, unit=" questions", delay=0.5)


def read_files(paths: Iterable[Path], site: str = "", code: bool = False) -> Iterator["Question"]:
    """Every file's questions; `-` is standard input. Skipped rows are named after each file."""
    from bot.reports.wording import one_line
    from model.questions.readers import Skipped, read_questions, read_stream

    for path in paths:
        skipped = Skipped()
        if str(path) == "-":
            yield from read_stream(sys.stdin.buffer, skipped)
        else:
            yield from progress(read_questions(path, skipped, site, code), path.name)
        for line in skipped.lines():
            say(one_line(f"{path}: {line}"))
