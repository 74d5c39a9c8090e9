"""CSV that is safe to open in a spreadsheet."""

import csv
import json
from collections.abc import Iterable, Sequence
from typing import IO, Any

from model.text.visible import visible


def cell(value: Any) -> Any:
    """A leading quote keeps a spreadsheet from running text as a formula."""
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    text = visible(value)
    return "'" + text if text.lstrip()[:1] in tuple("=+-@＝＋－＠") else text


def write_csv(file: IO[str], columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> None:
    file.write("\ufeff")  # without it, Excel does not read UTF-8
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([cell(row.get(column, "")) for column in columns] for row in rows)
