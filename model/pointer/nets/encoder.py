"""A BERT encoder with the layout of MiniLM, plus an embedding for each token's feature."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from model.pointer.text.source import MAX_TOKENS, TOKEN_FEATURES

HEAD_WIDTH = 32
FEATURE_GAIN = 4  # the features' embedding starts from zero, and this lets it catch up


def split_heads(x: Tensor, heads: int) -> Tensor:
    return x.unflatten(-1, (heads, -1)).transpose(1, 2)  # [B, T, D] -> [B, H, T, D / H]


def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    if torch.is_autocast_enabled("cpu"):  # the CPU's fused kernel is several times slower in bf16
        scores = (query * query.shape[-1] ** -0.5) @ key.transpose(2, 3)
        mixed = (scores if mask is None else scores.add_(mask.to(scores.dtype))).softmax(-1) @ value
    else:
        mixed = F.scaled_dot_product_attention(query, key, value, mask)
    return mixed.transpose(1, 2).flatten(2)


def padding_bias(ids: Tensor) -> Tensor:
    """[B, T]: what to add to attention scores so that padding gets none."""
    return (ids == 0).float() * -1e4


class EncoderLayer(nn.Module):
    def __init__(self, width: int, head_width: int = HEAD_WIDTH, eps: float = 1e-12) -> None:
        super().__init__()
        self.heads = width // head_width
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width, eps)
        self.up = nn.Linear(width, 4 * width)
        self.down = nn.Linear(4 * width, width)
        self.output_norm = nn.LayerNorm(width, eps)
        self.drop = nn.Dropout(0.1)

    def split(self, x: Tensor, parts: int) -> tuple[Tensor, ...]:
        return tuple(split_heads(part, self.heads) for part in x.chunk(parts, -1))

    def feed(self, x: Tensor) -> Tensor:
        return self.output_norm(x + self.drop(self.down(F.gelu(self.up(x)))))

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        query, key, value = self.split(self.qkv(x), 3)
        x = self.attention_norm(x + self.drop(self.out(attend(query, key, value, mask))))
        return self.feed(x)


class Encoder(nn.Module):
    def __init__(self, tokens: int, width: int, layers: int) -> None:
        super().__init__()
        # Stored weights go by these names: `pieces` embeds token ids, and `marks` their features.
        self.pieces = nn.Embedding(tokens, width)
        self.positions = nn.Embedding(MAX_TOKENS, width)
        self.marks = nn.Embedding(TOKEN_FEATURES, width)
        nn.init.zeros_(self.marks.weight)
        self.norm = nn.LayerNorm(width, eps=1e-12)
        self.layers = nn.ModuleList(EncoderLayer(width) for _ in range(layers))
        self.pieces.requires_grad_(False)  # most tokens are too rare in training to be relearned

    def forward(self, token_ids: Tensor, token_features: Tensor) -> Tensor:
        positions = self.positions(torch.arange(token_ids.shape[1], device=token_ids.device))
        x = self.norm(self.pieces(token_ids) + positions)
        x = x + FEATURE_GAIN * self.marks(token_features)
        mask = padding_bias(token_ids)[:, None, None].expand(-1, 1, x.shape[1], -1)
        for layer in self.layers:
            x = layer(x, mask)
        return x

    def load_bert(self, weights: dict[str, Tensor]) -> None:
        """Take the weights of a BERT checkpoint of the same shape."""
        positions = weights["embeddings.position_embeddings.weight"]
        state = {
            "pieces.weight": weights["embeddings.word_embeddings.weight"],
            "positions.weight": positions[: self.positions.num_embeddings]
            + weights["embeddings.token_type_embeddings.weight"][0],
            "marks.weight": self.marks.weight,
        }
        names = {
            "qkv": ["attention.self.query", "attention.self.key", "attention.self.value"],
            "out": ["attention.output.dense"],
            "attention_norm": ["attention.output.LayerNorm"],
            "up": ["intermediate.dense"],
            "down": ["output.dense"],
            "output_norm": ["output.LayerNorm"],
        }
        for kind in ("weight", "bias"):
            state[f"norm.{kind}"] = weights[f"embeddings.LayerNorm.{kind}"]
            for i in range(len(self.layers)):
                for ours, theirs in names.items():
                    found = [weights[f"encoder.layer.{i}.{name}.{kind}"] for name in theirs]
                    state[f"layers.{i}.{ours}.{kind}"] = torch.cat(found)
        self.load_state_dict(state)
