"""CSV with any usual separator, and with notes above its header."""

import csv
from collections.abc import Callable, Iterator
from itertools import chain, islice

from model.errors import FileError
from model.questions.readers.fields import CONTENT_FIELDS, field_of, plain_name
from model.questions.readers.files import MAX_ROW, Rows
from model.questions.readers.skipped import Skip

HEADER_WITHIN = 20  # lines
_SEPARATORS = ",;\t|"
_LONGEST_HEADER = 20_000  # characters

Fit = Callable[[list[str]], int]  # how well some plain names suit a header; 0 if not at all


def _names(line: str, separator: str) -> list[str]:
    cells = csv.reader([line[:_LONGEST_HEADER]], delimiter=separator, skipinitialspace=True)
    return [plain_name(cell) for cell in next(cells, [])]


def question_columns(names: list[str]) -> int:
    fields = {field_of(name) for name in names} - {None}
    return len(fields) if fields.intersection(CONTENT_FIELDS) else 0


def is_question_header(line: str) -> bool:
    """Strictly, since code such as `SELECT id, title, body, score FROM posts` comes close."""
    return any(
        question_columns(names := _names(line, mark)) > 1
        and (not names[0] or field_of(names[0]))  # R and pandas begin with an unnamed index
        and "".join(names).isalnum()
        for mark in _SEPARATORS
    )


def csv_rows(lines: Iterator[str], name: object, fit: Fit, wanted: str) -> Rows:
    """Rows by their columns' plain names, under whichever early line is likeliest as a header."""
    csv.field_size_limit(MAX_ROW)
    head = list(islice(lines, HEADER_WITHIN))
    candidates = [
        (_names(line, mark), number, mark)
        for number, line in enumerate(head, 1)
        for mark in _SEPARATORS
    ]
    header, above, mark = max(candidates, key=lambda c: fit(c[0]), default=([], 0, ""))
    if not fit(header):
        raise FileError(f"{name} has no header with a column named {wanted}")
    columns = {column: header.index(column) for column in header}  # in a join, the question's
    below = chain(head[above - 1 :], lines)
    reader = csv.reader(below, delimiter=mark, strict=True, skipinitialspace=True)
    start = above
    try:
        header_cells = next(reader)
        start += reader.line_num
        for cells in reader:
            where, start = f"line {start}", above + reader.line_num
            if not any(map(str.strip, cells)):
                continue
            if cells[-1] == header_cells[-1] and list(map(plain_name, cells)) == header:
                continue  # the header again, where exports were joined
            if any(map(str.strip, cells[len(header) :])):
                yield where, Skip("more cells than the header has columns")
            else:
                yield where, {column: cells[n] for column, n in columns.items() if n < len(cells)}
    except csv.Error as error:
        raise FileError(f"{name}, line {start}: broken quoting ({error})") from None
