"""Open a model folder with the generator that its manifest asks for."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from model.drafting.generator import Generator
from model.drafting.manifest import reading_manifest, too_new

# A folder's kind -> its generator, by name, so that only the one in use is imported.
GENERATORS = {
    "default": "model.pointer.generator:SmallGenerator",
    "paper": "model.pointer.generator:PaperGenerator",
    "writer": "model.writer.generator:Writer",
}


def generator_class(folder: Path) -> Any:
    with reading_manifest(folder) as saved:
        # A pointer network's folder gives its kind as a preset.
        name = GENERATORS.get(saved["kind"] if "kind" in saved else saved["settings"]["preset"])
    if name is None:
        raise too_new(folder)
    return resolve_name(name)


def open_generator(folder: Path, device: str, threads: int) -> Generator[Any, Any]:
    generator: Generator[Any, Any] = generator_class(folder)(folder, device, threads)
    return generator
