"""The default network: MiniLM reads tokens, and a small transformer writes whole words."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from model.pointer.nets.encoder import Encoder, attend, padding_bias, split_heads
from model.pointer.nets.network import Decoded, Encoded, Network, average
from model.pointer.nets.pointer import Pointer
from model.pointer.settings import Settings
from model.pointer.text.source import FEATURES_PER_PART
from model.pointer.text.vocabulary import UNKNOWN
from model.questions.faults import LABELS
from model.text.words import SHAPES

HEAD_WIDTH = 64
MATCH_WIDTH = 128
POSITIONS = 40  # words of a title


class DecoderLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = width // HEAD_WIDTH
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.out = nn.Linear(width, width, bias=False)
        self.cross_query = nn.Linear(width, width, bias=False)
        self.cross_memory = nn.Linear(width, 2 * width, bias=False)
        self.cross_out = nn.Linear(width, width, bias=False)
        self.up = nn.Linear(width, width * 8 // 3, bias=False)
        self.down = nn.Linear(width * 8 // 3, width, bias=False)
        self.drop = nn.Dropout(0.1)
        for output in (self.out, self.cross_out, self.down):
            nn.init.zeros_(output.weight)

    def forward(
        self, x: Tensor, steps: int, past: list[Tensor], memory: list[Tensor], mask: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        own = self.qkv(self.norms[0](x)).reshape(-1, steps, 3 * self.heads, HEAD_WIDTH)
        query, key, value = own.transpose(1, 2).chunk(3, 1)  # each [B * K, H, T, d]
        key, value = torch.cat([past[0], key], 2), torch.cat([past[1], value], 2)
        causal = None
        if steps > 1:
            causal = x.new_full((steps, key.shape[2]), -1e4).triu(past[0].shape[2] + 1)
        x = x + self.drop(self.out(attend(query, key, value, causal).reshape_as(x)))
        # A question's beams are just more queries here, so its memory is never tiled.
        query = split_heads(self.cross_query(self.norms[1](x)), self.heads)
        x = x + self.drop(self.cross_out(attend(query, memory[0], memory[1], mask)))
        return x + self.drop(self.down(F.gelu(self.up(self.norms[2](x))))), [key, value]


class Transformer(Network):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        width = settings.width
        self.encoder = Encoder(settings.pieces, width, settings.encoder_layers)
        self.diagnose = nn.Sequential(
            nn.Linear(2 * width, width // 2), nn.GELU(), nn.Linear(width // 2, len(LABELS))
        )
        self.topic = nn.Linear(width, width)
        self.spelling_norm = nn.LayerNorm(width)
        self.memory_norm = nn.LayerNorm(width)
        self.words = nn.Embedding(settings.words, width)
        self.positions = nn.Embedding(POSITIONS, width)
        self.recall = nn.Linear(width, width, bias=False)
        self.layers = nn.ModuleList(DecoderLayer(width) for _ in range(settings.decoder_layers))
        self.norm = nn.LayerNorm(width)
        self.match_keys = nn.Linear(width, MATCH_WIDTH)
        self.match_query = nn.Linear(width, MATCH_WIDTH)
        self.follow = nn.Linear(width, 1)
        self.pointer = Pointer(settings, width, width)
        self.pointer.words.weight = self.words.weight
        self.casing = nn.Linear(width, SHAPES)
        self.critic = nn.Sequential(nn.Linear(width, 128), nn.GELU(), nn.Linear(128, 2))
        nn.init.eye_(self.topic.weight)
        nn.init.constant_(self.spelling_norm.weight, 0.3)
        nn.init.normal_(self.words.weight, std=0.05)
        nn.init.normal_(self.positions.weight, std=0.02)

    def encode(self, token_ids: Tensor, token_features: Tensor, copy_spans: Tensor) -> Encoded:
        states = self.encoder(token_ids, token_features)  # [B, P, D]
        start, end, ids, before = copy_spans.unbind(-1)
        at = torch.arange(token_ids.shape[1], device=token_ids.device)
        inside = (at >= start[..., None]) & (at < end[..., None])  # [B, U, P]
        spelled = states + self.spelling_norm(self.encoder.pieces(token_ids))
        memory = self.memory_norm(average(inside, spelled).float())
        real = token_ids != 0
        in_title = real & (token_features < FEATURES_PER_PART)
        pooled = average(torch.stack([real, in_title], 1), states)
        cross = [
            split_heads(half, self.settings.width // HEAD_WIDTH)
            for layer in self.layers
            for half in layer.cross_memory(memory).chunk(2, -1)  # type: ignore[operator]
        ]
        match_keys = self.match_keys(memory).transpose(1, 2) * MATCH_WIDTH**-0.5
        # Each cache starts with one slot of zeros, so that no tensor is ever empty.
        empty = torch.zeros_like(cross[0][:, :, :1])
        return Encoded(
            self.diagnose(pooled.flatten(1)),
            self.topic(pooled[:, 0]),
            [ids, before, memory, self.pointer.keys(memory), match_keys, *cross],
            [torch.zeros_like(ids, dtype=torch.float32), *[empty] * len(cross)],
        )

    def decode(self, words: Tensor, memory: list[Tensor], state: list[Tensor]) -> Decoded:
        ids, before, spans, keys, match_keys, *cross = memory
        coverage, *cache = state
        steps = words.shape[2]
        at = torch.arange(steps, device=words.device) + (cache[0].shape[2] - 1)
        known = torch.where(words < self.settings.words, words, UNKNOWN)
        inputs = ((self.words(known) + self.positions(at)) * 10).flatten(1, 2)  # [B, K * T, D]
        last = words.flatten(1)[..., None]
        # What the encoder made of the word just written stands in for a name's embedding.
        x = inputs = inputs + self.recall(average(last == ids[:, None], spans))
        mask = padding_bias(ids)[:, None, None].expand(-1, 1, x.shape[1], -1)
        kept: list[Tensor] = []
        for i, layer in enumerate(self.layers):
            x, past = layer(x, steps, cache[2 * i : 2 * i + 2], cross[2 * i : 2 * i + 2], mask)
            kept += past
        x = self.norm(x)
        # Besides matching by meaning, the pointer may simply go on along the span it is copying.
        prior = self.match_query(x) @ match_keys + self.follow(x) * (last == before[:, None])
        pointed = self.pointer(inputs, x, spans, keys, ids, coverage, steps, prior)
        word_logits = torch.cat([self.casing(x), self.critic(x)], -1)
        return Decoded(pointed, word_logits, [pointed.coverage, *kept])
