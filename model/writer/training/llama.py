"""The base model in torch, frozen, with a low-rank adapter beside each of its matrices.

The base's weights are buffers that are never saved, so a checkpoint holds the adapter alone.
Shapes: B examples, T tokens, H heads.
"""

from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn

from model.writer.folder import Config
from model.writer.weights import ADAPTER_SCALE

RANK = 16


def _frozen(weight: Tensor) -> Tensor:
    return nn.Buffer(weight, persistent=False)


class Adapted(nn.Module):
    """A linear layer whose matrix is W + ADAPTER_SCALE * B A. Only A and B learn."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        outputs, inputs = weight.shape
        self.weight = _frozen(weight)
        self.a = nn.Parameter(torch.empty(RANK, inputs).uniform_(-1, 1) / inputs**0.5)
        self.b = nn.Parameter(torch.zeros(outputs, RANK))  # so that it starts as the base

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x, self.weight) + F.linear(F.linear(x, self.a), ADAPTER_SCALE * self.b)


class Norm(nn.Module):
    def __init__(self, weight: Tensor, epsilon: float) -> None:
        super().__init__()
        self.weight, self.epsilon = _frozen(weight), epsilon

    def forward(self, x: Tensor) -> Tensor:
        normed = F.rms_norm(x, x.shape[-1:], eps=self.epsilon) * self.weight
        return normed.to(self.weight.dtype)


def _rotated(x: Tensor, angles: Tensor) -> Tensor:
    """Rotary positions: turn each pair of channels by an angle that grows with the position."""
    first, second = x.chunk(2, -1)
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).to(x.dtype)


class Layer(nn.Module):
    def __init__(self, config: Config, base: dict[str, Tensor], index: int) -> None:
        super().__init__()

        def stacked(*names: str) -> Tensor:
            return torch.cat([base.pop(f"model.layers.{index}.{name}.weight") for name in names])

        self.config = config
        self.attention_norm = Norm(stacked("input_layernorm"), config.rms_norm_eps)
        self.qkv = Adapted(stacked("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"))
        self.out = Adapted(stacked("self_attn.o_proj"))
        self.mlp_norm = Norm(stacked("post_attention_layernorm"), config.rms_norm_eps)
        self.gate_up = Adapted(stacked("mlp.gate_proj", "mlp.up_proj"))
        self.down = Adapted(stacked("mlp.down_proj"))

    def _attend(self, x: Tensor, angles: Tensor, mask: Tensor) -> Tensor:
        heads, shared = self.config.num_attention_heads, self.config.num_key_value_heads
        every_head = self.qkv(x).unflatten(-1, (-1, self.config.head_size)).transpose(1, 2)
        query, key, value = every_head.split([heads, shared, shared], 1)  # [B, H, T, head size]
        attended = F.scaled_dot_product_attention(
            _rotated(query, angles), _rotated(key, angles), value, mask, enable_gqa=shared < heads
        )
        return self.out(attended.transpose(1, 2).flatten(2))

    def forward(self, x: Tensor, angles: Tensor, mask: Tensor) -> Tensor:
        x = x + self._attend(self.attention_norm(x), angles, mask)
        gate, up = self.gate_up(self.mlp_norm(x)).chunk(2, -1)
        return x + self.down(F.silu(gate) * up)


class Llama(nn.Module):
    def __init__(self, folder: Path, dtype: torch.dtype) -> None:
        """`folder` holds the base's config.json and model.safetensors."""
        super().__init__()
        config = Config.read(folder / "config.json")
        base = {name: w.to(dtype) for name, w in load_file(folder / "model.safetensors").items()}
        self.embeddings = _frozen(base["model.embed_tokens.weight"].clone())
        self.layers = nn.ModuleList(Layer(config, base, i) for i in range(config.num_hidden_layers))
        self.norm = Norm(base["model.norm.weight"].clone(), config.rms_norm_eps)
        pairs = config.head_size // 2
        self.angle_rates = _frozen(config.rope_theta ** -(torch.arange(pairs) / pairs))

    def forward(self, tokens: Tensor, positions: Tensor, mask: Tensor) -> Tensor:
        """Hidden states [B, T, width]. `mask` [B, T, T] says which tokens each one attends to."""
        angles = positions[:, None, :, None] * self.angle_rates
        x = self.embeddings[tokens].float()  # the layers' outputs add up in full precision
        for layer in self.layers:
            x = layer(x, angles, mask[:, None])
        return self.norm(x)

    def logits(self, hidden: Tensor) -> Tensor:
        return F.linear(hidden, self.embeddings).float()
