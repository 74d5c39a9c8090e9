"""Code2Que's attention, coverage and copy mechanisms, shared by every network."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from model.pointer.nets.encoder import padding_bias
from model.pointer.settings import Settings


class Pointed(NamedTuple):
    """B questions, K beams, T steps, U copy spans, V vocabulary words."""

    probabilities: Tensor  # [B, K * T, V + U]: over the vocabulary, then the question's own words
    repetition: Tensor  # [B, K * T]: the coverage loss, sum of min(attention, coverage)
    coverage: Tensor  # [B * K, U]


class Pointer(nn.Module):
    def __init__(self, settings: Settings, memory_width: int, input_width: int) -> None:
        super().__init__()
        self.settings = settings
        width, additive = settings.width, settings.attention_width
        self.keys = nn.Linear(memory_width, additive)
        self.query = nn.Linear(width, additive, bias=False)
        self.covered = nn.Parameter(torch.randn(additive) * 0.3)
        self.score = nn.Parameter(torch.randn(additive) * additive**-0.5)
        self.mix = nn.Linear(width + memory_width, width)
        self.words = nn.Linear(width, settings.words)
        self.gate = nn.Linear(width + memory_width + input_width, 1)

    def forward(
        self,
        inputs: Tensor,  # [B, K * T, E]
        states: Tensor,  # [B, K * T, D]
        memory: Tensor,  # [B, U, M]
        keys: Tensor,  # [B, U, A]
        ids: Tensor,  # [B, U]
        coverage: Tensor,  # [B * K, U]
        steps: int,
        prior: Tensor | None = None,  # [B, K * T, U], added to the attention scores
    ) -> Pointed:
        batch, spans = ids.shape
        bias = padding_bias(ids)[:, None] + (0 if prior is None else prior)
        biases = bias.expand(-1, states.shape[1], -1).reshape(batch, -1, steps, spans).unbind(2)
        queries = self.query(states).unflatten(1, (-1, steps)).unbind(2)
        coverage = coverage.reshape(batch, -1, spans)
        attentions, repeats = [], []
        for query, step_bias in zip(queries, biases, strict=True):
            hidden = keys[:, None] + query[:, :, None]  # [B, K, U, A]
            if self.settings.coverage:
                hidden = hidden + coverage[..., None].to(keys.dtype) * self.covered.to(keys.dtype)
            attention = (
                (torch.tanh(hidden) * self.score.to(keys.dtype)).sum(-1) + step_bias
            ).softmax(-1)
            attentions.append(attention)
            repeats.append(torch.minimum(attention, coverage).sum(-1))
            coverage = coverage + attention
        attention = torch.stack(attentions, 2).flatten(1, 2)  # [B, K * T, U]
        context = attention @ memory
        seen = torch.cat([states, context if self.settings.attention else context * 0], -1)
        probabilities = F.pad(self.words(self.mix(seen)).float().softmax(-1), (0, spans))
        if self.settings.copy:
            copy = self.gate(torch.cat([seen, inputs], -1)).float().sigmoid()
            targets = ids[:, None].expand_as(attention)
            probabilities = (probabilities * (1 - copy)).scatter_add(2, targets, attention * copy)
        return Pointed(probabilities, torch.stack(repeats, 2).flatten(1), coverage.flatten(0, 1))
