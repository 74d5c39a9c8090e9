"""What training, export and search ask of a network."""

from typing import NamedTuple

from torch import Tensor, nn

from model.pointer.nets.pointer import Pointed
from model.pointer.settings import Settings


class Encoded(NamedTuple):
    diagnosis: Tensor  # [B, labels], logits
    vector: Tensor  # [B, D], for finding related questions
    memory: list[Tensor]  # each [B, ...]; fixed while a title is written
    state: list[Tensor]  # each [B, ...]; follows its beam


class Decoded(NamedTuple):
    pointed: Pointed
    word_logits: Tensor  # [B, K * T, WORD_LOGITS], about each word just read
    state: list[Tensor]  # each [B * K, ...]


class Network(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings

    def encode(self, token_ids: Tensor, token_features: Tensor, copy_spans: Tensor) -> Encoded:
        raise NotImplementedError

    def decode(self, words: Tensor, memory: list[Tensor], state: list[Tensor]) -> Decoded:
        """`words` is [B, K, T]: whole titles in training (K = 1), one word a beam in search."""
        raise NotImplementedError


def average(weights: Tensor, values: Tensor) -> Tensor:
    """Means of values [B, N, D] over the rows that weights [B, Q, N] selects; zero for none."""
    weights = weights.float()
    return (weights / weights.sum(-1, keepdim=True).clamp(min=1)) @ values
