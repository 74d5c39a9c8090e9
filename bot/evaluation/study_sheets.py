"""A study's items as a sheet for raters, and their answers back from it."""

from pathlib import Path
from typing import IO

from bot.evaluation.study_protocols import PROTOCOLS, RATING
from bot.reports.sheets import write_csv
from model.errors import FileError
from model.questions.readers import values
from model.questions.readers.csv_tables import csv_rows
from model.questions.readers.fields import NO_VALUE
from model.questions.readers.files import lines, open_bytes
from model.questions.readers.formats import refuse_other_formats
from storage.studies import Item


def write_sheet(file: IO[str], protocol: str, items: list[Item]) -> None:
    """Without the link or the systems, which would give away which title is whose."""
    titles = ["title"] if protocol == RATING else ["title_a", "title_b"]
    rows = (
        vars(item) | {"item": number} | dict(zip(titles, item.titles, strict=True))
        for number, item in enumerate(items, 1)
    )
    write_csv(file, ["item", "tags", "body", *titles, *PROTOCOLS[protocol]], rows)


def _answer(cell: str) -> str:
    """A cell as one of the choices is spelled, though a spreadsheet may have made 4 into 4,0."""
    try:
        return str(values.whole(cell))
    except values.Unreadable:
        return "" if cell.strip() in NO_VALUE else cell.strip().lower()


def read_sheet(path: Path, protocol: str, count: int) -> dict[int, dict[str, str]]:
    """Answers by item index. Rows left blank are passed over; any other fault refuses the sheet."""
    criteria, found = PROTOCOLS[protocol], {}
    with open_bytes(path) as stream:
        refuse_other_formats(stream, path)
        rows = csv_rows(lines(stream, path), path, lambda names: "item" in names, "item")
        for where, row in rows:
            if not isinstance(row, dict):
                raise FileError(f"{path}, {where}: {row}")
            number, *given = (_answer(row.get(name, "")) for name in ("item", *criteria))
            if not any(given):
                continue
            if not number.isdecimal() or not 1 <= int(number) <= count or int(number) - 1 in found:
                raise FileError(
                    f"{path}, {where}: item must be from 1 to {count}, each at most once"
                )
            for (name, (_, choices)), answer in zip(criteria.items(), given, strict=True):
                if answer not in choices:
                    raise FileError(f"{path}, {where}: {name} must be one of {', '.join(choices)}")
            found[int(number) - 1] = dict(zip(criteria, given, strict=True))
    if not found:
        raise FileError(f"{path} has no answers under {', '.join(criteria)}")
    return found
