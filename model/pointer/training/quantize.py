"""Weights as 8-bit integers, and the layers that read them in an exported graph."""

import copy
from collections.abc import Callable

import torch
from torch import Tensor, nn

from model.pointer.nets.network import Network

SMALL = 10_000  # weights; smaller matrices stay float
Range = tuple[float, float]


def _round(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Integers, and one scale for each row."""
    scale = weight.detach().abs().amax(1).clamp(min=1e-8) / 127
    return (weight.detach() / scale[:, None]).round().to(torch.int8), scale


class PackedEmbedding(nn.Module):
    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        rows, scale = _round(embedding.weight)
        self.rows, self.scale = nn.Buffer(rows), nn.Buffer(scale[:, None].clone())

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.rows) * nn.functional.embedding(ids, self.scale)


class PackedLinear(nn.Module):
    """With `integer`, inputs are rounded too: over a fixed range if given, else call by call."""

    def __init__(self, linear: nn.Linear, integer: bool, seen: Range | None) -> None:
        super().__init__()
        rows, scale = _round(linear.weight)
        self.columns, self.scale = nn.Buffer(rows.T.contiguous()), nn.Buffer(scale)
        self.bias, self.integer, self.fixed = linear.bias, integer, seen is not None
        if integer and seen:
            step = max(seen[1] - seen[0], 1e-6) / 255
            self.step = nn.Buffer(torch.tensor(step))
            self.zero = nn.Buffer(torch.tensor(round(-seen[0] / step), dtype=torch.uint8))

    def forward(self, x: Tensor) -> Tensor:
        if not self.integer:
            product = x @ (self.columns * self.scale)
            return product if self.bias is None else product + self.bias
        name = "DynamicQuantizeMatMul"
        inputs = [x, self.columns, self.scale, None, self.bias]
        if self.fixed:
            rounded = torch.onnx.ops.symbolic(
                "QuantizeLinear", [x, self.step, self.zero], dtype=torch.uint8, shape=x.shape
            )
            name = "MatMulIntegerToFloat"
            inputs = [rounded, self.columns, self.step, self.scale, self.zero, None, self.bias]
        shape = (*x.shape[:-1], self.columns.shape[1])
        return torch.onnx.ops.symbolic(
            f"com.microsoft::{name}", inputs, dtype=x.dtype, shape=shape, version=1
        )


def input_ranges(network: Network, run: Callable[[], object]) -> dict[str, Range]:
    """The range of values that each linear layer receives while `run` runs."""
    ranges: dict[str, Range] = {}
    names = {module: name for name, module in network.named_modules()}

    def watch(module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        low, high = ranges.get(names[module], (0.0, 0.0))
        ranges[names[module]] = min(low, inputs[0].min().item()), max(high, inputs[0].max().item())

    hooks = [m.register_forward_pre_hook(watch) for m in names if isinstance(m, nn.Linear)]
    with torch.no_grad():
        run()
    for hook in hooks:
        hook.remove()
    return ranges


def packed(network: Network, integer: bool, ranges: dict[str, Range]) -> Network:
    network = copy.deepcopy(network)
    for name, module in list(network.named_modules()):
        if isinstance(module, nn.Linear) and module.weight.numel() > SMALL:
            network.set_submodule(name, PackedLinear(module, integer, ranges.get(name)))
        elif isinstance(module, nn.Embedding) and module.num_embeddings > 256:
            network.set_submodule(name, PackedEmbedding(module))
    return network


def unpacked(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """A packed network's state, as the float state of the network that it came from."""
    state = {}
    for name, weight in weights.items():
        module, _, kind = name.rpartition(".")
        if kind in ("rows", "columns"):
            weight = weight * weights[f"{module}.scale"]
            state[f"{module}.weight"] = weight.T if kind == "columns" else weight
        elif kind != "scale":
            state[name] = weight
    return state
