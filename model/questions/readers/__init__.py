"""Questions from every kind of file that Retitle takes, streamed in flat memory."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO

from model.errors import FileError
from model.questions.question import Question
from model.questions.readers import dump_files
from model.questions.readers.feeds import is_feed
from model.questions.readers.files import Rows, format_suffix, naming_faults, open_bytes, unpacked
from model.questions.readers.formats import CSV, JSON, MARKDOWN, stream_rows
from model.questions.readers.rows import to_question, within_limits
from model.questions.readers.skipped import Skip
from model.questions.readers.skipped import Skipped as Skipped
from model.questions.sites import PRIVATE, filed_under

REMEMBERED = 100_000  # questions among which a repeat is noticed: twice a Data Explorer export
_DATA = (*JSON, *CSV, ".parquet", *dump_files.SUFFIXES)
_ABOUT_A_FOLDER = ("readme", "license", "licence", "changelog")
_NO_BODY = "read {} with a title but no body; the API sends bodies only with filter=withbody"


def _questions(rows: Rows, site: str, skipped: Skipped, joined: bool = False) -> Iterator[Question]:
    recent: OrderedDict[tuple[str, int], None] = OrderedDict()
    for where, row in rows:
        if isinstance(row, Skip):
            skipped.add(str(row), where)
            continue
        try:
            question = within_limits(to_question(row, site, False, skipped, where))
        except Skip as skip:
            skipped.add(str(skip), where)
            continue
        if joined and question.question_id:
            if (question.site, question.question_id) in recent:
                skipped.add("repeats an earlier question", where)
                continue
            recent[question.site, question.question_id] = None
            if len(recent) > REMEMBERED:
                recent.popitem(last=False)
        if not question.body:
            skipped.note(_NO_BODY, "")
        yield question


def is_dump(path: Path) -> bool:
    """Feeds are XML too."""
    if format_suffix(path) != ".xml":
        return format_suffix(path) in dump_files.SUFFIXES
    with open_bytes(path) as stream:
        return not is_feed(stream)


def _file_questions(
    path: Path,
    site: str,
    skipped: Skipped,
    markdown: bool,
    code: bool = False,
    in_folder: bool = False,
) -> Iterator[Question]:
    if is_dump(path):
        rows = dump_files.dump_file_rows(path, whole=in_folder or markdown, markdown=markdown)
        yield from _questions(rows, site or dump_files.dump_site(path), skipped)
        return
    # Every private site counts its ids from 1, so an export that names none is told by its place.
    export = f"{PRIVATE} {site or '/'.join(path.resolve().parts[-2:])}"
    with open_bytes(path) as stream:
        rows, joined = stream_rows(
            stream, path, format_suffix(path), code, skipped, markdown and not in_folder
        )
        for question in _questions(rows, site, skipped, joined):
            yield replace(question, site=export) if question.site == PRIVATE else question


def _related_questions(
    file: Path, site: str, skipped: Skipped, markdown: bool, has_data: bool
) -> Iterator[Question]:
    """The questions of a file in a folder. Raises FileError at once if it is something else."""
    suffix = format_suffix(file)
    is_about = suffix in MARKDOWN and (has_data or file.stem.lower() in _ABOUT_A_FOLDER)
    is_other_table = suffix == ".xml" and not dump_files.table_in(file) and is_dump(file)
    if not is_about and not is_other_table:
        questions = _file_questions(file, site, skipped, markdown, in_folder=True)
        first = list(islice(questions, 2))
        # A data set's description has a title too, but only one, and no body or id.
        if len(first) > 1 or any(question.body or question.question_id for question in first):
            return chain(first, questions)
    raise FileError(f"{file} holds no questions")


def _folder_questions(
    folder: Path, site: str, skipped: Skipped, markdown: bool
) -> Iterator[Question]:
    with naming_faults(folder):
        files = sorted(file for file in folder.iterdir() if not file.name.startswith("."))
    has_data = any(format_suffix(file) in _DATA for file in files)
    for file in files:
        if file.is_dir() and not file.is_symlink():
            yield from _folder_questions(file, site, skipped, markdown)
            continue
        posts = dump_files.beside(file, dump_files.POSTS) if dump_files.table_in(file) else None
        if posts and posts != file:
            continue  # the history, which is read with the posts, or their packed copy
        skipped.file = file.name
        try:
            questions = _related_questions(file, site, skipped, markdown, has_data)
        except FileError as error:
            if posts:  # damaged, rather than unrelated
                raise
            skipped.add_file(str(error))
        else:
            yield from questions


def _at_least_one(
    questions: Iterator[Question], name: object, skipped: Skipped
) -> Iterator[Question]:
    if not (first := next(questions, None)):
        raise FileError("; ".join([f"{name} holds no questions", *skipped.lines()]))
    yield first
    yield from questions


def read_questions(
    path: Path,
    skipped: Skipped | None = None,
    site: str = "",
    code: bool = False,
    markdown: bool = False,
) -> Iterator[Question]:
    """A file's or a folder's questions. With `code`, a file in no known format is one's code.

    With `markdown`, plain text is one's Markdown, and a dump's history is read for its posts'.
    """
    skipped, site = skipped or Skipped(), filed_under(site)
    if path.is_dir():
        return _at_least_one(_folder_questions(path, site, skipped, markdown), path, skipped)
    return _at_least_one(_file_questions(path, site, skipped, markdown, code), path, skipped)


def read_stream(
    stream: IO[bytes], skipped: Skipped | None = None, markdown: bool = False
) -> Iterator[Question]:
    """Standard input: JSON, CSV, Markdown, or else code, unless `markdown` says it is a post."""
    name, skipped = "standard input", skipped or Skipped()
    with naming_faults(name):
        rows, joined = stream_rows(unpacked(stream), name, "", True, skipped, markdown)
        yield from _at_least_one(_questions(rows, "", skipped, joined), name, skipped)
