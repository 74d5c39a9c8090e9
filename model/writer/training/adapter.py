"""An adapter's file: each matrix as integers, with one scale for each of its RANK directions."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from model.errors import ModelError
from model.writer.training.llama import Llama

COMPACT = torch.int8  # as the shipped adapter is stored
FINE = torch.int16  # a short run moves a weight by less than int8 would keep


def save_adapter(network: Llama, path: Path, dtype: torch.dtype) -> None:
    tensors = {}
    for name, weight in network.state_dict().items():
        largest = weight.abs().amax(1 if name.endswith(".a") else 0, keepdim=True)
        scale = largest.clamp(min=1e-9) / torch.iinfo(dtype).max
        tensors[name] = (weight / scale).round().to(dtype).cpu()
        tensors[f"{name}_scale"] = scale.cpu()
    path.write_bytes(save(tensors))


def load_adapter(network: Llama, path: Path) -> None:
    try:
        saved = load_file(path)
        weights = {name: saved[name] * saved[f"{name}_scale"] for name in network.state_dict()}
        network.load_state_dict(weights)
    except (SafetensorError, KeyError, RuntimeError):
        raise ModelError(f"{path} is damaged, or is not an adapter for this base") from None
