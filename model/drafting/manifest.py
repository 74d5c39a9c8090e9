"""What all model folders share: a `model.json` that says what they hold, and checksums."""

import json
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from model.errors import ModelError

SHIPPED = Path(__file__).parent.parent / "weights"
MANIFEST = "model.json"
INSTALLED_WRITER = re.compile("writer-[0-9a-f]{8}")  # as `bot model get` names its folder


def checksum(path: Path) -> int:
    value = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            value = zlib.crc32(chunk, value)
    return value


def damaged(path: Path) -> ModelError:
    if path.parent == SHIPPED:
        cure = "reinstall Retitle"
    elif INSTALLED_WRITER.fullmatch(path.parent.name):
        cure = "run `bot model get`"
    else:
        cure = "copy or train the model again"
    return ModelError(f"the model file {path} is damaged; {cure}")


def too_new(folder: Path) -> ModelError:
    return ModelError(f"the model in {folder} needs a newer Retitle; upgrade it")


@contextmanager
def reading_manifest(folder: Path) -> Iterator[Any]:
    """Yield the manifest's JSON. A missing file or field inside the block is a clear error."""
    try:
        yield json.loads((folder / MANIFEST).read_bytes())
    except OSError as error:
        if isinstance(error, FileNotFoundError) and INSTALLED_WRITER.fullmatch(folder.name):
            raise damaged(folder / MANIFEST) from None
        raise ModelError(f"cannot read the model file {error.filename}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError):
        raise damaged(folder / MANIFEST) from None


def holds_writer(folder: Path) -> bool:
    if any(folder.glob("*.weights")):  # only a writer has these, and its manifest may be damaged
        return True
    with reading_manifest(folder) as saved:
        return "kind" in saved and bool(saved["kind"] == "writer")


def verify(folder: Path, checksums: Mapping[str, int]) -> None:
    """Make sure that every file is as it was written."""
    for name, expected in checksums.items():
        if not (folder / name).exists() or checksum(folder / name) != expected:
            raise damaged(folder / name)
