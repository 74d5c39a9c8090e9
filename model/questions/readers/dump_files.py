"""Find a dump's tables in the files, folders and archives in which it is distributed."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from model.errors import FileError
from model.questions.readers.dump import Opener, dump_rows, rows_with_markdown
from model.questions.readers.files import Rows, format_suffix, open_bytes, unpacked_name
from model.questions.sites import DUMP, filed_under

POSTS, HISTORY = "posts", "posthistory"
SUFFIXES = (".xml", ".7z")
# Posts.xml, posts.xml, or stackoverflow.com-Posts.7z for a site that has an archive for each table
_TABLE = re.compile(rf"(?:(?P<site>.+)-)?(?P<table>{POSTS}|{HISTORY})(?:\.xml|\.7z)+", re.I)
_DOMAIN = re.compile(r"[a-z0-9.]+\.(?:com|net)\b")


def table_in(path: Path) -> str:
    """POSTS or HISTORY if the file's name says so."""
    match = _TABLE.fullmatch(unpacked_name(path).name)
    return match["table"].lower() if match else ""


def _prefix(path: Path) -> str:
    match = _TABLE.fullmatch(unpacked_name(path).name)
    return match and match["site"] or ""


def beside(path: Path, table: str) -> Path | None:
    """Another table of the same dump in the same folder, unpacked if there is a choice."""
    files = sorted(path.parent.iterdir(), key=lambda file: (file.suffix.lower() != ".xml", file))
    return next((f for f in files if table_in(f) == table and _prefix(f) == _prefix(path)), None)


def _dump_name(path: Path) -> str:
    """The name of a dump's archive or folder, the only place where it may name its site."""
    path = path.resolve()
    if format_suffix(path) == ".7z" and not table_in(path):
        return path.name
    return _prefix(path) or path.parent.name


def dump_site(path: Path) -> str:
    """Ids repeat across sites, so a dump of an unknown site is kept under its own name."""
    name = _dump_name(path)
    named = _DOMAIN.match(name.lower())
    return filed_under(named[0]) if named else f"{DUMP} {name}"


def _archive_tables(path: Path, stack: ExitStack) -> Iterator[tuple[str, Opener]]:
    from model.questions.readers import archive  # py7zr is slow to import

    for member in archive.members(path):
        if table := table_in(Path(member)):
            if member.lower().endswith(".7z"):
                inner = stack.enter_context(archive.unpack_member(path, member))
                names = [name for name in archive.members(inner) if name.lower().endswith(".xml")]
                yield from ((table, partial(archive.open_member, inner, name)) for name in names)
            else:
                yield table, partial(archive.open_member, path, member)


def _tables(files: Iterable[Path], stack: ExitStack) -> dict[str, Opener]:
    tables: dict[str, Opener] = {}
    for file in files:
        if format_suffix(file) != ".7z":
            tables[table_in(file) or POSTS] = partial(open_bytes, file)
            continue
        for table, opener in _archive_tables(file, stack):
            if table in tables:
                raise FileError(f"{file} holds several dumps; unpack it, and give each folder")
            tables[table] = opener
    return tables


def dump_file_rows(path: Path, whole: bool, markdown: bool) -> Rows:
    """With `whole`, or from an archive, the posts are read with the history that lies beside them.

    The history on its own gives only the retitled questions, unless it is read for `markdown`.
    """
    table, other = table_in(path), None
    if table == HISTORY and not (other := beside(path, POSTS)):
        raise FileError(f"{path} has only titles; put the dump's Posts.xml or Posts.7z beside it")
    if table == POSTS and (whole or format_suffix(path) == ".7z"):
        other = beside(path, HISTORY)
    with ExitStack() as stack:
        tables = _tables([path, other] if other else [path], stack)
        if POSTS not in tables:
            raise FileError(f"{path} holds no Posts.xml; unpack it if it holds other questions")
        if markdown and HISTORY in tables:
            yield from rows_with_markdown(str(path), tables[POSTS], tables[HISTORY])
        else:
            yield from dump_rows(str(path), tables[POSTS], tables.get(HISTORY), table == HISTORY)
