"""JSON Lines, JSON arrays, saved API pages, and the layouts in which pandas writes a table."""

import json
import re
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import Any

from model.errors import FileError
from model.questions.readers.fields import TEXT_FIELDS, field_of
from model.questions.readers.files import MAX_ROW, Rows
from model.questions.readers.origin import ApiItem
from model.questions.readers.skipped import Skip

_WRAPPERS = ("items", "data", "questions", "posts", "rows", "results")
_NOT_DATA = ("//", "```")  # a comment, or the fence around text copied from a page
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)  # allows a raw tab in a string


def _text_values(value: dict[str, Any]) -> list[Any]:
    return [part for name, part in value.items() if field_of(name) in TEXT_FIELDS]


def _inner_rows(value: dict[str, Any]) -> list[Any] | None:
    """The rows of an object that is a whole table, or None if it is itself a row."""
    texts, parts = _text_values(value), list(value.values())
    if texts and isinstance(texts[0], dict) and all(isinstance(part, dict) for part in parts):
        return [{name: column.get(n) for name, column in value.items()} for n in texts[0]]
    if texts and isinstance(texts[0], list) and all(isinstance(part, list) for part in parts):
        return [dict(zip(value, cells, strict=True)) for cells in zip_longest(*parts)]
    if texts:
        return None
    rows = next((value[name] for name in _WRAPPERS if isinstance(value.get(name), list)), None)
    if rows is None:  # perhaps rows by their number or id
        return parts if parts and all(isinstance(part, dict) for part in parts) else None
    if isinstance(value.get("columns"), list) and all(isinstance(row, list) for row in rows):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in rows]
    if "items" in value:
        return [ApiItem(row) if isinstance(row, dict) else row for row in rows]
    return list(rows)


def _unwrap(where: str, value: Any) -> Rows:
    if isinstance(value, dict) and "error_id" in value:
        yield where, Skip("a saved API error, not a page of questions")
    elif isinstance(value, list):
        for number, item in enumerate(value, 1):
            yield from _unwrap(f"{where} item {number}".strip(), item)
    elif isinstance(value, dict) and (rows := _inner_rows(value)) is not None:
        for number, row in enumerate(rows, 1):
            yield f"{where} item {number}".strip(), row
    else:
        yield where, value


def _rows_in(where: str, text: str) -> list[tuple[str, Any]]:
    """Takes several values in a row, as appending pages to one file leaves them."""
    rows: list[tuple[str, Any]] = []
    end = 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        value, end = _DECODER.raw_decode(text, gap.end())
        rows += _unwrap(where, value)
    return rows


def _document(lines: Iterator[str], name: object) -> Rows:
    parts, size = [], 0
    for line in lines:
        parts.append(line)
        if (size := size + len(line)) > MAX_ROW:
            raise FileError(f"{name} is one JSON value of over {MAX_ROW:,} characters; use JSONL")
    try:
        yield from _rows_in("", "".join(parts))
    except (ValueError, RecursionError) as error:
        raise FileError(f"{name} is not valid JSON: {error}") from None


def json_rows(lines: Iterator[str], name: object) -> Rows:
    """Values on each line or, if the first line only opens one, values over the whole file."""
    lines = ("\n" if line.startswith(_NOT_DATA) else line for line in lines)
    first = True
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            rows = _rows_in(f"line {number}", line)
        except (ValueError, RecursionError):
            if first and (line.rstrip()[-1] in "[{," or line.lstrip()[0] == "["):
                yield from _document(chain(["\n" * (number - 1), line], lines), name)
                return
            rows = [(f"line {number}", Skip("not valid JSON"))]
        first = False
        yield from rows
