"""Open a file, compressed or not, as a stream of text."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from model.errors import ModelError

MAX_ROW = 16_000_000  # characters in one line or one row
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}

Rows = Iterator[tuple[str, Any]]  # where in the file; the row's fields, or the Skip that it earned


def format_suffix(path: Path) -> str:
    """`.jsonl` for `posts.jsonl` and for `posts.jsonl.xz`."""
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()


@contextmanager
def naming_faults(name: object) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise ModelError(f"{name} is not UTF-8 text; save it as UTF-8") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise ModelError(
            f"cannot read {name}: {getattr(error, 'strerror', None) or error}"
        ) from None


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    with naming_faults(path), _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
        yield file


def as_text(file: IO[bytes]) -> IO[str]:
    return io.TextIOWrapper(file, encoding="utf-8-sig")


def lines(text: IO[str], name: object) -> Iterator[str]:
    while line := text.readline(MAX_ROW + 1):
        if len(line) > MAX_ROW:
            raise ModelError(f"{name} has a line of over {MAX_ROW:,} characters")
        if "\0" in line[:4]:
            raise UnicodeError
        yield line
