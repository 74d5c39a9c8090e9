"""A writer's folder: the tokenizer, a graph with its weights for each precision, and a manifest."""

import hashlib
import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from model.drafting.manifest import MANIFEST, checksum, damaged, reading_manifest, too_new
from model.errors import ModelError

ADAPTER = Path(__file__).parent / "adapter.safetensors"
FORMAT = 1  # raise it when the graph or the weights change, so that users build them again
TOKENIZER = "tokenizer.json"
INT8, FLOAT16 = "int8", "float16"  # for the CPU and for CUDA
CANDIDATES = 4  # next tokens that a graph ranks
MAX_POSITIONS = 1024  # the longest path through a question and a title is shorter


def graph_file(precision: str) -> str:
    return f"{precision}.onnx"


def weights_file(precision: str) -> str:
    return f"{precision}.weights"


def cache_names(layer: int) -> tuple[str, str]:
    """The graph's inputs for one layer's cache. Each has an output, with `new_` before it."""
    return f"keys{layer}", f"values{layer}"


@dataclass(frozen=True)
class Config:
    """The shape of a Llama, under the names that its config.json uses."""

    vocab_size: int
    hidden_size: int
    intermediate_size: int
    num_hidden_layers: int
    num_attention_heads: int
    num_key_value_heads: int
    rms_norm_eps: float
    rope_theta: float

    @property
    def head_size(self) -> int:
        return self.hidden_size // self.num_attention_heads

    @classmethod
    def read(cls, path: Path) -> "Config":
        saved = json.loads(path.read_bytes())
        return cls(**{field.name: saved[field.name] for field in fields(cls)})


@dataclass(frozen=True)
class Manifest:
    version: str
    config: Config
    checksums: dict[str, int]
    sizes: dict[str, int]

    def has(self, precision: str) -> bool:
        return graph_file(precision) in self.checksums


def version_of(adapter: Path) -> str:
    """The name of the writer that this release builds from an adapter."""
    return "writer-" + hashlib.sha256(bytes([FORMAT]) + adapter.read_bytes()).hexdigest()[:8]


def write_manifest(folder: Path, version: str, config: Config, names: list[str]) -> None:
    checksums = {name: checksum(folder / name) for name in names}
    sizes = {name: (folder / name).stat().st_size for name in names}
    manifest = asdict(Manifest(version, config, checksums, sizes))
    text = json.dumps({"kind": "writer", "format": FORMAT} | manifest, indent=2)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


def read_manifest(folder: Path) -> Manifest:
    with reading_manifest(folder) as saved:
        if saved["format"] > FORMAT:
            raise too_new(folder)
        if saved["format"] < FORMAT:
            raise ModelError(f"the writer in {folder} is from an older Retitle; build it again")
        config = Config(**saved["config"])
        return Manifest(saved["version"], config, saved["checksums"], saved["sizes"])


def inspect(folder: Path) -> Manifest:
    """The manifest, if every file has its full size. The weights are not read."""
    manifest = read_manifest(folder)
    for name, size in manifest.sizes.items():
        path = folder / name
        if not path.exists() or path.stat().st_size != size:
            raise damaged(path)
    return manifest
