"""The base model: where it comes from, and how to tell that it is the right one."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import hf_hub_url, try_to_load_from_cache

from model.errors import ModelError
from model.writer.download import DownloadError, download

REPOSITORY = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
REVISION = "31b70e2e869a7173562077fd711b654946d38674"


class Pinned(NamedTuple):
    size: int
    sha256: str


FILES = {
    "config.json": Pinned(908, "994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea"),
    "tokenizer.json": Pinned(
        2_104_556, "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"
    ),
    "model.safetensors": Pinned(
        3_422_777_952, "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8"
    ),
}


def _is_pinned(path: Path, name: str) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == FILES[name].sha256


def check(folder: Path) -> Path:
    """Return the folder, if it holds exactly the files that the adapter was tuned on."""
    for name in FILES:
        if not (folder / name).is_file():
            raise ModelError(f"{folder} has no {name}; it needs {', '.join(FILES)} of {REPOSITORY}")
        if not _is_pinned(folder / name, name):
            raise ModelError(
                f"{folder / name} is damaged, or is not that of {REPOSITORY} at revision "
                f"{REVISION}; delete it and download it again"
            )
    return folder


def _download(name: str, folder: Path) -> None:
    partial = folder / f"{name}.partial"
    try:
        download(hf_hub_url(REPOSITORY, name, revision=REVISION), partial, FILES[name].size)
    except DownloadError as error:
        raise ModelError(
            f"cannot download {name} of {REPOSITORY}: {error}. What has arrived is kept for the "
            "next run; with no internet, give `bot model get` a folder that holds the files"
        ) from None
    if not _is_pinned(partial, name):
        partial.unlink()
        raise ModelError(f"the download of {name} was damaged and is deleted; run this again")
    partial.rename(folder / name)


def fetch(folder: Path) -> Path:
    """A checked folder of FILES: the Hugging Face cache's if it has them all, or else this one,
    after downloading what it lacks. Only one process at a time may use `folder`."""
    cached = [try_to_load_from_cache(REPOSITORY, name, revision=REVISION) for name in FILES]
    if all(isinstance(path, str) for path in cached):
        return check(Path(str(cached[0])).parent)
    folder.mkdir(parents=True, exist_ok=True)
    for name in FILES:
        if not (folder / name).exists() or not _is_pinned(folder / name, name):
            (folder / name).unlink(missing_ok=True)
            _download(name, folder)
    return folder
