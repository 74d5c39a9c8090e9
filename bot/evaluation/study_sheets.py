"""A study's items as a sheet for raters, and their answers back from it."""

from pathlib import Path
from typing import IO

from bot.errors import BotError
from bot.reports.sheets import write_csv
from model.evaluation.study import PROTOCOLS, Item
from model.questions.readers.files import as_text, lines, open_bytes
from model.questions.readers.tables import csv_rows


def write_sheet(file: IO[str], protocol: str, items: list[Item]) -> None:
    """Without the link or the systems, which would give away which title is whose."""
    titles = ["title"] if protocol == "rating" else ["title_a", "title_b"]
    rows = (
        item | {"item": number} | dict(zip(titles, item["titles"], strict=True))
        for number, item in enumerate(items, 1)
    )
    write_csv(file, ["item", "tags", "body", *titles, *PROTOCOLS[protocol]], rows)


def read_sheet(path: Path, protocol: str, count: int) -> dict[int, dict[str, str]]:
    """Answers by item index. Rows left blank are passed over; any other fault refuses the sheet."""
    criteria, found = PROTOCOLS[protocol], {}
    with open_bytes(path) as file:
        for where, row in csv_rows(lines(as_text(file), path), path, {"item"}):
            if not isinstance(row, dict):
                raise BotError(f"{path}, {where}: {row}")
            number, *given = (
                row.get(n, "").strip().lower().removesuffix(".0") for n in ("item", *criteria)
            )
            if not any(given):
                continue
            if not number.isdecimal() or not 1 <= int(number) <= count or int(number) - 1 in found:
                raise BotError(
                    f"{path}, {where}: item must be from 1 to {count}, each at most once"
                )
            for (name, (_, choices)), answer in zip(criteria.items(), given, strict=True):
                if answer not in choices:
                    raise BotError(f"{path}, {where}: {name} must be one of {', '.join(choices)}")
            found[int(number) - 1] = dict(zip(criteria, given, strict=True))
    if not found:
        raise BotError(f"{path} has no answers under {', '.join(criteria)}")
    return found
