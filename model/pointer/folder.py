"""A pointer network's folder: one file of weights, the ONNX graphs that read it, and a manifest."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from model.drafting.confidence import CALIBRATION
from model.drafting.manifest import MANIFEST, checksum, reading_manifest, too_new, verify
from model.pointer.settings import Settings

FORMAT = 1
WEIGHTS = "weights.safetensors"
PRECISIONS = ("int8", "float")
GRAPHS = tuple(f"{part}-{kind}.onnx" for part in ("encode", "step") for kind in PRECISIONS)
FILES = (WEIGHTS, "vocabulary.json", "tokenizer.json", *GRAPHS)


@dataclass(frozen=True)
class Manifest:
    version: str
    settings: Settings
    checksums: dict[str, int]


def write_manifest(folder: Path, settings: Settings) -> None:
    checksums = {name: checksum(folder / name) for name in (*FILES, CALIBRATION)}
    digest = hashlib.sha256(repr([checksums[WEIGHTS], checksums[CALIBRATION]]).encode()).hexdigest()
    manifest = Manifest(f"{settings.preset}-{digest[:8]}", settings, checksums)
    text = json.dumps({"format": FORMAT} | asdict(manifest), indent=2)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


def open_folder(folder: Path) -> Manifest:
    """Read the manifest, and make sure that every file is as it was written."""
    with reading_manifest(folder) as saved:
        if saved["format"] > FORMAT:
            raise too_new(folder)
        manifest = Manifest(saved["version"], Settings(**saved["settings"]), saved["checksums"])
        verify(folder, manifest.checksums)
    return manifest
