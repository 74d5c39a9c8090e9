"""A model folder: one file of weights, the ONNX graphs that read it, and a manifest."""

import hashlib
import json
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path

from model.errors import ModelError
from model.pointer.settings import Settings

SHIPPED = Path(__file__).parent.parent / "weights"
FORMAT = 1
WEIGHTS = "weights.safetensors"
MANIFEST = "model.json"
CONFIDENCE = "confidence.json"
PRECISIONS = ("int8", "float")
GRAPHS = tuple(f"{part}-{kind}.onnx" for part in ("encode", "step") for kind in PRECISIONS)
FILES = (WEIGHTS, "vocabulary.json", "tokenizer.json", *GRAPHS)


@dataclass(frozen=True)
class Manifest:
    version: str
    settings: Settings
    checksums: dict[str, int]


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return checksum


def write_manifest(folder: Path, settings: Settings) -> None:
    checksums = {name: _checksum(folder / name) for name in (*FILES, CONFIDENCE)}
    digest = hashlib.sha256(repr([checksums[WEIGHTS], checksums[CONFIDENCE]]).encode()).hexdigest()
    manifest = Manifest(f"{settings.preset}-{digest[:8]}", settings, checksums)
    text = json.dumps({"format": FORMAT} | asdict(manifest), indent=2)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


def open_folder(folder: Path) -> Manifest:
    """Read the manifest, and make sure that every file is as it was written."""
    cure = "reinstall Retitle" if folder == SHIPPED else "copy or train the model again"
    try:
        saved = json.loads((folder / MANIFEST).read_bytes())
        if saved["format"] > FORMAT:
            raise ModelError(f"the model in {folder} needs a newer Retitle; upgrade it")
        manifest = Manifest(saved["version"], Settings(**saved["settings"]), saved["checksums"])
        for name, checksum in manifest.checksums.items():
            if _checksum(folder / name) != checksum:
                raise ModelError(f"the model file {folder / name} is damaged; {cure}")
    except OSError as error:
        raise ModelError(f"cannot read the model file {error.filename}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError):
        raise ModelError(f"the model file {folder / MANIFEST} is damaged; {cure}") from None
    return manifest
