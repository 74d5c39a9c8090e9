"""Prepare examples on the CPU's cores, ahead of the device that learns from them."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from model.arrays import Array
from model.hardware import cores

Item = TypeVar("Item")
Result = TypeVar("Result")
Arrays = dict[str, Array]
Batch = dict[str, Tensor]


class Pace(NamedTuple):
    """What suits a network on a device. None of it changes what is learned."""

    tokens: int  # in one forward pass, with padding; a pass takes at least one example
    report_every: int  # steps
    save_every: int


def gpu_memory(device: torch.device) -> int:
    return int(torch.cuda.get_device_properties(device).total_memory)


def choose_device() -> torch.device:
    if torch.cuda.is_available():
        torch.backends.cuda.enable_cudnn_sdp(False)  # it compiles a kernel for every new shape
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device("cpu")


def has_bf16(device: torch.device) -> bool:
    return device.type == "cuda" or bool(torch.cpu._is_avx512_bf16_supported())


def fast_arithmetic(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, has_bf16(device))


def aligned(ids: Array, filler: int = 0) -> Array:
    """Lengthen the rows to a multiple of 16, on which bf16 is fastest."""
    return np.pad(ids, ((0, 0), (0, -ids.shape[1] % 16)), constant_values=filler)


def to_device(arrays: Arrays, device: torch.device) -> Batch:
    return {name: torch.from_numpy(a).to(device, non_blocking=True) for name, a in arrays.items()}


def prepared(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Each item's result, in order. Forked workers do it, where a GPU leaves the cores free."""
    forking = torch.cuda.is_available() and hasattr(os, "fork")
    workers = max(cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 1, 0) if forking else 0
    dataset: Any = items
    collate: Any = work
    yield from DataLoader(
        dataset,
        batch_size=None,
        collate_fn=collate,
        num_workers=workers,
        multiprocessing_context="fork" if workers else None,
    )


def chunks(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
