"""The teacher's network: BART, with heads that diagnose a title and grade a draft."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from model.pointer.nets.encoder import EncoderLayer, attend, split_heads
from model.questions.faults import LABELS

BEGIN, BLANK, STOP = range(3)  # BART's <s>, <pad> and </s>
OPENING = (STOP, BEGIN)  # how the decoder starts every text
HEAD_WIDTH = 64
POSITIONS = 256


@dataclass(frozen=True)
class Shape:
    tokens: int = 50264
    width: int = 1024
    layers: int = 12


@dataclass
class Memory:
    """What the decoder reads of B prompts. `cache` is for writing one token at a time."""

    cross: list[tuple[Tensor, ...]]  # each layer's keys and values
    mask: Tensor  # [B, 1, 1, P]
    cache: Tensor | None = None  # [layers, 2, B * K, H, T, d]


class Layer(EncoderLayer):
    """BERT's layer. In the decoder it also attends to the prompt."""

    def __init__(self, width: int, decoding: bool) -> None:
        super().__init__(width, HEAD_WIDTH, eps=1e-5)
        if decoding:
            self.cross_query = nn.Linear(width, width)
            self.cross_memory = nn.Linear(width, 2 * width)
            self.cross_out = nn.Linear(width, width)
            self.cross_norm = nn.LayerNorm(width)

    def write(self, x: Tensor, memory: Memory, index: int, at: int) -> Tensor:
        """x is [B, K, T, D]: whole texts, or with a cache the token at position `at`."""
        query, key, value = self.split(self.qkv(x).flatten(0, 1), 3)
        if memory.cache is not None:
            keys, values = memory.cache[index, :, :, :, : at + 1]
            keys[:, :, at:], values[:, :, at:] = key, value
            # The fused kernels work on tiles of many queries, and here there is one.
            own = ((query * HEAD_WIDTH**-0.5) @ keys.mT).softmax(-1) @ values
        else:
            own = F.scaled_dot_product_attention(query, key, value, is_causal=True)
        x = self.attention_norm(x + self.drop(self.out(own.transpose(1, 2).reshape_as(x))))
        query = split_heads(self.cross_query(x).flatten(1, 2), self.heads)
        key, value = memory.cross[index]
        found = self.cross_out(attend(query, key, value, memory.mask)).view_as(x)
        return self.feed(self.cross_norm(x + self.drop(found)))


class Stack(nn.Module):
    def __init__(self, shape: Shape, decoding: bool) -> None:
        super().__init__()
        self.positions = nn.Embedding(POSITIONS, shape.width)
        nn.init.normal_(self.positions.weight, std=0.02)
        self.norm = nn.LayerNorm(shape.width)
        self.layers = [Layer(shape.width, decoding) for _ in range(shape.layers)]
        self.blocks = nn.ModuleList(self.layers)

    def forward(self, tokens: Tensor, at: int = 0) -> Tensor:
        x = self.norm(tokens + self.positions.weight[at : at + tokens.shape[-2]])
        return F.dropout(x, 0.1, self.training)


class Bart(nn.Module):
    def __init__(self, settings: Shape) -> None:
        super().__init__()
        self.settings = settings
        self.tokens = nn.Embedding(settings.tokens, settings.width)
        self.encoder, self.decoder = Stack(settings, False), Stack(settings, True)
        self.diagnose = nn.Linear(settings.width, len(LABELS))
        self.critic = nn.Linear(settings.width, 1)
        nn.init.normal_(self.tokens.weight, std=0.05)

    def encode(self, prompts: Tensor) -> tuple[Tensor, Memory]:
        """The diagnosis as logits [B, labels], and the memory."""
        x = self.encoder(self.tokens(prompts))
        mask = ((prompts == BLANK) * -1e4).to(x.dtype)[:, None, None]
        for layer in self.encoder.layers:
            x = layer(x, mask)
        cross = [layer.split(layer.cross_memory(x), 2) for layer in self.decoder.layers]
        # The mean state is small, so the head would be slow to learn without the norm.
        pooled = F.layer_norm((x * (prompts != BLANK)[..., None]).mean(1), x.shape[2:])
        return self.diagnose(pooled).float(), Memory(cross, mask)

    def decode(self, tokens: Tensor, memory: Memory, at: int = 0) -> tuple[Tensor, Tensor]:
        """tokens [B, K, T] -> logits of the next token, and the grade logit of the text so far."""
        x = self.decoder(self.tokens(tokens), at)
        for index, layer in enumerate(self.decoder.layers):
            x = layer.write(x, memory, index, at)
        return F.linear(x, self.tokens.weight), self.critic(x)[..., 0].float()

    def load_pretrained(self, weights: dict[str, Tensor]) -> None:
        state = self.state_dict() | {"tokens.weight": weights["model.decoder.embed_tokens.weight"]}
        names = {
            "qkv": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
            "out": ["self_attn.out_proj"],
            "attention_norm": ["self_attn_layer_norm"],
            "cross_query": ["encoder_attn.q_proj"],
            "cross_memory": ["encoder_attn.k_proj", "encoder_attn.v_proj"],
            "cross_out": ["encoder_attn.out_proj"],
            "cross_norm": ["encoder_attn_layer_norm"],
            "up": ["fc1"],
            "down": ["fc2"],
            "output_norm": ["final_layer_norm"],
        }
        for name in state:
            match name.split("."):
                case [stack, "positions", _]:  # BART never uses its first two
                    state[name] = weights[f"model.{stack}.embed_positions.weight"][2:][:POSITIONS]
                case [stack, "norm", kind]:
                    state[name] = weights[f"model.{stack}.layernorm_embedding.{kind}"]
                case [stack, "blocks", i, ours, kind]:
                    theirs = (f"model.{stack}.layers.{i}.{part}.{kind}" for part in names[ours])
                    state[name] = torch.cat([weights[part] for part in theirs])
        self.load_state_dict(state)
