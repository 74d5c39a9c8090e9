"""Questions from every kind of file that Retitle takes, streamed in flat memory."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from model.errors import ModelError
from model.questions.question import MAX_BODY, Question
from model.questions.readers.dump import HISTORY, POSTS, dump_rows
from model.questions.readers.files import (
    Rows,
    as_text,
    format_suffix,
    lines,
    naming_faults,
    open_bytes,
)
from model.questions.readers.rows import Skip, to_question, within_limits
from model.questions.readers.tables import ApiItem, explorer_rows, json_rows
from model.questions.sites import short_name
from model.text.code import LANGUAGES

_JSON, _CSV = (".json", ".jsonl", ".ndjson"), (".csv", ".tsv")
_DOMAIN = re.compile(r"[a-z0-9.]+\.(?:com|net)\b")


class Skipped:
    """The rows that a read left out, by reason, with the place of the first few."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.places: dict[str, list[str]] = {}

    def add(self, reason: str, where: str) -> None:
        if reason not in self.counts and len(self.counts) >= 10:
            reason = "other faults"
        self.counts[reason] += 1
        if where and self.counts[reason] <= 5:
            self.places.setdefault(reason, []).append(where)

    def lines(self) -> Iterator[str]:
        for reason, count in self.counts.items():
            places = self.places.get(reason, [])
            named = f" ({', '.join(places)}{', ...' * (count > len(places))})" if places else ""
            yield f"skipped {count:,} {'row' if count == 1 else 'rows'}: {reason}{named}"


def _code_rows(text: Iterator[str], name: object, suffix: str) -> Rows:
    code = io.StringIO()
    for line in text:
        code.write(line)
        if code.tell() > MAX_BODY:
            raise ModelError(f"{name} is read as code, and has over {MAX_BODY:,} characters")
    yield "", {"code": code.getvalue(), "tags": LANGUAGES.get(suffix)}


def _text_rows(file: IO[bytes], name: object, suffix: str, code: bool) -> Rows:
    text = lines(as_text(file), name)
    if suffix in _CSV:
        return explorer_rows(text, name)
    head = [line for _, line in zip(range(5), text, strict=False)]
    text = chain(head, text)
    is_json = suffix not in LANGUAGES and re.match(r'\s*(?:\[\s*)?\{\s*"', "".join(head))
    if suffix in _JSON or is_json:
        return json_rows(text, name)
    if not code:
        raise ModelError(f"cannot tell the format of {name}; use .jsonl, .json, .csv, .xml or .7z")
    return _code_rows(text, name, suffix)


def _archive_rows(path: Path) -> Rows:
    from model.questions.readers.archive import members, open_member  # py7zr is slow to import

    names = members(path)
    if POSTS not in names:
        raise ModelError(f"{path} holds no {POSTS}")
    history = partial(open_member, path, names[HISTORY]) if HISTORY in names else None
    return dump_rows(str(path), partial(open_member, path, names[POSTS]), history)


def _file_rows(path: Path, code: bool) -> Rows:
    suffix = format_suffix(path)
    if path.is_dir() and (path / POSTS).exists():
        history = partial(open_bytes, path / HISTORY) if (path / HISTORY).exists() else None
        yield from dump_rows(str(path), partial(open_bytes, path / POSTS), history)
    elif path.is_dir():
        for file in sorted(f for f in path.iterdir() if format_suffix(f) in _JSON + _CSV):
            yield from ((f"{file.name} {where}", row) for where, row in _file_rows(file, code))
    elif suffix == ".7z":
        yield from _archive_rows(path)
    elif path.name.startswith(HISTORY):
        posts = path.with_name(path.name.replace(HISTORY, POSTS))
        yield from dump_rows(str(path), partial(open_bytes, posts), partial(open_bytes, path), True)
    elif suffix == ".xml":
        yield from dump_rows(str(path), partial(open_bytes, path), None)
    else:
        with open_bytes(path) as stream:
            yield from _text_rows(stream, path, suffix, code)


def _questions(rows: Rows, name: object, site: str, skipped: Skipped | None) -> Iterator[Question]:
    skipped = skipped or Skipped()
    found = False
    for where, row in rows:
        if isinstance(row, Skip):
            skipped.add(str(row), where)
            continue
        try:
            yield within_limits(to_question(row, site, isinstance(row, ApiItem)))
            found = True
        except Skip as skip:
            skipped.add(str(skip), where)
    if not found:
        raise ModelError("; ".join([f"{name} holds no questions", *skipped.lines()]))


def dump_name(path: Path) -> str:
    """The name of a dump's archive or folder, the only place where it may name its site."""
    path = path.resolve()
    if (path / POSTS).exists() or format_suffix(path) == ".7z":
        return path.name
    return path.parent.name if format_suffix(path) == ".xml" else ""


def read_questions(
    path: Path, skipped: Skipped | None = None, site: str = "", code: bool = False
) -> Iterator[Question]:
    """With `code`, a file in no known format is one question's code."""
    if not site and (named := _DOMAIN.match(dump_name(path))):
        site = named[0]
    return _questions(_file_rows(path, code), path, short_name(site), skipped)


def read_stream(stream: IO[bytes], skipped: Skipped | None = None) -> Iterator[Question]:
    """Standard input: JSON, or else code."""
    name = "standard input"
    with naming_faults(name):
        yield from _questions(_text_rows(stream, name, "", True), name, "", skipped)
