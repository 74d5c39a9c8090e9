"""Stream one member of a 7z archive without unpacking it to disk."""

import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import py7zr
from py7zr.io import NullIO, Py7zIO, WriterFactory

from model.errors import FileError
from model.questions.readers.files import Stream, naming_faults


class _Pipe(NullIO, WriterFactory):
    def __init__(self, file: IO[bytes]) -> None:
        self.file = file

    def write(self, data: bytes | bytearray) -> int:
        return self.file.write(data)

    def create(self, filename: str) -> Py7zIO:
        return self


@contextmanager
def _opened(path: Path) -> Iterator[py7zr.SevenZipFile]:
    try:
        with naming_faults(path), py7zr.SevenZipFile(path) as archive:
            yield archive
    except (py7zr.exceptions.ArchiveError, py7zr.exceptions.PasswordRequired):
        raise FileError(f"{path} is damaged, encrypted or not a 7z archive") from None


def members(path: Path) -> list[str]:
    with _opened(path) as archive:
        return archive.getnames()


@contextmanager
def open_member(path: Path, name: str) -> Iterator[Stream]:
    reading, writing = os.pipe()

    def unpack() -> None:
        with os.fdopen(writing, "wb") as pipe, _opened(path) as archive:
            archive.extract(targets=[name], factory=_Pipe(pipe))

    with (
        ThreadPoolExecutor(1) as pool,
        naming_faults(path),
        os.fdopen(reading, "rb") as pipe,
    ):
        unpacking = pool.submit(unpack)
        try:
            yield pipe
        except FileError:
            if unpacking.done():
                unpacking.result()  # a damaged archive explains a dump that is cut short
            raise
        unpacking.result()


@contextmanager
def unpack_member(path: Path, name: str) -> Iterator[Path]:
    """A temporary copy. An archive within an archive needs one, since its index is at its end."""
    with TemporaryDirectory() as folder:
        copy = Path(folder, Path(name).name)
        with open_member(path, name) as member, copy.open("wb") as file:
            shutil.copyfileobj(member, file)
        yield copy
