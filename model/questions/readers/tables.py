"""JSON Lines, saved API pages, and CSV."""

import csv
import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from model.errors import ModelError
from model.questions.readers.files import MAX_ROW, Rows
from model.questions.readers.rows import Skip, field_name

HEADER_WITHIN = 20  # lines


class ApiItem(dict[str, Any]):
    """A row out of an API page, whose titles and names are entity-encoded."""


def _unwrap(where: str, value: Any) -> Rows:
    if isinstance(value, dict) and "error_id" in value:
        yield where, Skip("a saved API error, not a page of questions")
    elif isinstance(value, dict) and isinstance(value.get("items"), list):
        for n, item in enumerate(value["items"], 1):
            yield f"{where} item {n}".strip(), ApiItem(item) if isinstance(item, dict) else item
    elif isinstance(value, list):
        for n, item in enumerate(value, 1):
            yield from _unwrap(f"{where} item {n}".strip(), item)
    else:
        yield where, value


def _document(lines: Iterator[str], name: object) -> Rows:
    parts, size = [], 0
    for line in lines:
        parts.append(line)
        if (size := size + len(line)) > MAX_ROW:
            raise ModelError(f"{name} is one JSON value of over {MAX_ROW:,} characters; use JSONL")
    try:
        yield from _unwrap("", json.loads("".join(parts)))
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{name} is not valid JSON: {error}") from None


def json_rows(lines: Iterator[str], name: object) -> Rows:
    """A value on each line or, if the first line only opens one, a value over the whole file."""
    first = True
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if first and line.rstrip()[-1] in "[{,":
            yield from _document(chain(["\n" * (number - 1), line], lines), name)
            return
        first = False
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            yield f"line {number}", Skip("not valid JSON")
        else:
            yield from _unwrap(f"line {number}", value)


def csv_rows(lines: Iterator[str], name: object, wanted: set[str]) -> Rows:
    """Rows under the first line that names one of the `wanted` columns."""
    csv.field_size_limit(MAX_ROW)
    headers = (
        (number, mark, [field_name(cell) for cell in next(csv.reader([line], delimiter=mark), [])])
        for number, line in enumerate(islice(lines, HEADER_WITHIN), 1)
        for mark in ",;\t|"
    )
    found = next((header for header in headers if wanted.intersection(header[2])), None)
    if not found:
        raise ModelError(f"{name} has no header with a column named {' or '.join(sorted(wanted))}")
    skipped, mark, header = found
    reader = csv.reader(lines, delimiter=mark, strict=True, skipinitialspace=True)
    start = skipped + 1
    try:
        for cells in reader:
            where, start = f"line {start}", skipped + reader.line_num + 1
            if not any(cell.strip() for cell in cells) or header == [
                field_name(c[:40]) for c in cells
            ]:
                continue
            if any(cell.strip() for cell in cells[len(header) :]):
                yield where, Skip("more cells than the header has columns")
            else:
                row: dict[str, str] = {}
                for column, cell in zip(header, cells, strict=False):
                    row.setdefault(column, cell)  # in a join, the question's columns come first
                yield where, row
    except csv.Error as error:
        raise ModelError(f"{name}, line {start}: broken quoting ({error})") from None


def explorer_rows(lines: Iterator[str], name: object) -> Rows:
    """A Data Explorer export, which repeats a question for each of its answers."""
    seen = set()
    for where, row in csv_rows(lines, name, {"title", "body", "code", "postlink"}):
        question_id = row.get("id") if isinstance(row, dict) else None
        yield where, Skip("repeats an earlier question") if question_id in seen else row
        if question_id:
            seen.add(question_id)
