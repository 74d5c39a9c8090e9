"""Open a file, compressed or not, as a stream of bytes or of lines."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeAlias

from model.errors import FileError
from model.questions.readers.skipped import Skipped

MAX_ROW = 16_000_000  # characters in one line or one row
BUFFER = 1 << 16  # bytes; also how much of a file is looked at to tell what it is
_COMPRESSED = (".gz", ".xz", ".bz2")
_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    b"BZh": bz2.open,
}
# Windows code pages for the languages that Stack Overflow has sites in. Offered more, the detector
# takes short English or Spanish files for Korean or Czech.
_CODE_PAGES = ["cp1252", "cp1251", "cp932"]
_NOT_UTF8 = re.compile("[\udc80-\udcff]")  # such bytes, as "surrogateescape" keeps them

Stream: TypeAlias = "io.BufferedReader[Any]"
Rows = Iterator[tuple[str, Any]]  # where in the file; the row's fields, or the Skip that it earned


def unpacked_name(path: Path) -> Path:
    """`posts.jsonl` for itself and for `posts.jsonl.xz`."""
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path


def format_suffix(path: Path) -> str:
    return unpacked_name(path).suffix.lower()


@contextmanager
def naming_faults(name: object) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise FileError(f"cannot read {name}: {cause}") from None


def unpacked(file: IO[bytes]) -> Stream:
    """Compression is told from the first bytes, as `curl` saves the API's gzip under any name."""
    stream = io.BufferedReader(file, BUFFER)  # type: ignore[type-var]
    for signature, unpack in _UNPACKERS.items():
        if stream.peek().startswith(signature):
            return io.BufferedReader(unpack(stream), BUFFER)
    return stream


@contextmanager
def open_bytes(path: Path) -> Iterator[Stream]:
    with naming_faults(path), path.open("rb", buffering=0) as file:
        yield unpacked(file)


def is_utf16(stream: Stream) -> bool:
    return stream.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def _code_page(sample: str) -> str:
    from charset_normalizer import from_bytes  # slow to import, and most files do without

    foreign = "\n".join(filter(_NOT_UTF8.search, sample.split("\n")))[:BUFFER]
    match = from_bytes(foreign.encode(errors="surrogateescape"), cp_isolation=_CODE_PAGES).best()
    return match.encoding if match else "utf-8"


def lines(stream: Stream, name: object, skipped: Skipped | None = None) -> Iterator[str]:
    """Only lines that are not Unicode are read in a code page: a stray byte garbles no others."""
    head = stream.peek().decode(errors="surrogateescape")
    codec = ("utf-16", "replace") if is_utf16(stream) else ("utf-8-sig", "surrogateescape")
    read_line, code_page = partial(io.TextIOWrapper(stream, *codec).readline, MAX_ROW + 1), ""
    for number, line in enumerate(iter(read_line, ""), 1):
        if len(line) > MAX_ROW:
            raise FileError(f"{name} has a line of over {MAX_ROW:,} characters")
        if number == 1 and "\0" in line[:80]:
            raise FileError(f"{name} is not text in a known encoding; save it as UTF-8")
        if not line.isascii() and _NOT_UTF8.search(line):
            code_page = code_page or _code_page(f"{line}\n{head}")
            line = line.encode(errors="surrogateescape").decode(code_page, "replace")
            if skipped:
                skipped.note(
                    f"read {{}} with bytes that are not UTF-8 as {code_page}", f"line {number}"
                )
        yield line
