"""Where the writer is kept, and how it gets there. Importing this loads no model."""

import errno
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import platformdirs

from model.drafting.manifest import INSTALLED_WRITER, MANIFEST, verify
from model.errors import ModelError
from model.writer.folder import ADAPTER, FLOAT16, inspect, read_manifest, version_of

LOCK, DOWNLOAD, STAGING = "lock", "download", "building"  # in the models folder
Say = Callable[[str], None]


def models_folder() -> Path:
    chosen = os.environ.get("BOT_MODELS")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("retitle", False)


_version = cache(version_of)  # it hashes 16 MB, and a daemon asks every few seconds


def _folder() -> Path:
    return models_folder() / _version(ADAPTER)


def _built_at(folder: Path) -> float | None:
    """None unless it holds a whole writer, in a format that this release reads."""
    try:
        inspect(folder)
        return (folder / MANIFEST).stat().st_mtime
    except (ModelError, OSError):
        return None


def older() -> list[Path]:
    """The whole writers that other releases built, the latest first."""
    try:
        others = [f for f in models_folder().iterdir() if INSTALLED_WRITER.fullmatch(f.name)]
    except OSError:
        return []
    whole = {f: at for f in others if f != _folder() and (at := _built_at(f)) is not None}
    return sorted(whole, key=lambda folder: (whole[folder], folder), reverse=True)


def installed() -> Path | None:
    """The writer that serves: this release's or, until that is whole, an older one. With no other
    to take its place, this release's is named even if it is damaged."""
    folder = _folder()
    if _built_at(folder) is None and (others := older()):
        return others[0]
    return folder if os.path.isdir(folder) else None  # noqa: PTH112 (Path's raises without access)


def is_older(folder: Path | None) -> bool:
    """Whether it is the writer that serves until `get` has built this release's."""
    return folder == installed() and folder not in (None, _folder())


def damage() -> str:
    """What is wrong with this release's writer, if its folder is there and is not whole."""
    try:
        if _folder().exists():
            inspect(_folder())
    except (ModelError, OSError) as error:
        return str(error)
    return ""


def _is_sound(folder: Path, cuda: bool) -> bool:
    try:
        manifest = read_manifest(folder)
        verify(folder, manifest.checksums)
    except (ModelError, OSError):
        return False
    return manifest.has(FLOAT16) or not cuda


@contextmanager
def _locked(say: Say) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(models_folder() / LOCK)
    try:
        models_folder().mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        say("Another process is getting the writer; waiting for it.")
        lock.acquire()
    except OSError as error:
        raise ModelError(
            f"cannot lock {lock.lock_file} ({error.strerror}). Set BOT_MODELS to a folder that "
            "you may write in, on a local disk; the writer can be copied anywhere once it is built"
        ) from None
    try:
        yield
    finally:
        lock.release()


def base_model(say: Say = lambda _: None) -> Path:
    """The base model's files, for tuning. They are downloaded once, and then kept."""
    from model.writer import base

    with _locked(say):
        return base.fetch(models_folder() / f"base-{base.REVISION[:8]}")


def _install(source: Path, folder: Path, cuda: bool) -> None:
    """Build beside the folder and rename, so that it is either whole or absent."""
    from model.writer.build import build

    staging = folder.with_name(STAGING)
    try:
        shutil.rmtree(staging, ignore_errors=True)  # left by a kill
        build(source, ADAPTER, staging / "new", cuda)
        if folder.exists():
            folder.rename(staging / "old")
        (staging / "new").rename(folder)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise ModelError(
            f"the disk of {folder.parent} is full; the writer needs {5.6 if cuda else 2} GB. "
            "Make room, or set BOT_MODELS to another folder"
        ) from None
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def get(source: Path | None = None, cuda: bool | None = None, say: Say = lambda _: None) -> Path:
    """Install the writer unless it is there, from a folder of the base's files or from the hub.
    `cuda` adds the 16-bit weights; by default, if there is a GPU. Returns the writer's folder."""
    from model.drafting.sessions import on_device

    if cuda is None:
        cuda = on_device("auto", lambda device: device.floats)
    folder = _folder()
    if _is_sound(folder, cuda):  # before the lock, since the folder may be read-only
        return folder
    from model.writer import base

    with _locked(say):
        if not _is_sound(folder, cuda):
            say(f"Checking {source}." if source else f"Getting and checking {base.REPOSITORY}.")
            download = folder.with_name(DOWNLOAD)
            files = base.check(source) if source else base.fetch(download)
            say("Building the writer; this takes a minute or two.")
            _install(files, folder, cuda)
            if not source:
                shutil.rmtree(download, ignore_errors=True)
    return folder
