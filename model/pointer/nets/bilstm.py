"""Code2Que's network: a two-layer BiLSTM over code tokens, and a one-layer LSTM decoder."""

import torch
from torch import Tensor, nn

from model.pointer.nets.network import Decoded, Encoded, Network, average
from model.pointer.nets.pointer import Pointer
from model.pointer.settings import WORD_LOGITS, Settings
from model.pointer.text.vocabulary import UNKNOWN
from model.questions.faults import LABELS


def _scan(lstm: nn.LSTM, x: Tensor) -> Tensor:
    """[B, P, in] -> [B, P, hidden]. The exporter would unroll the loop, so it gets ONNX's LSTM."""
    if not torch.onnx.is_in_onnx_export():
        return lstm(x)[0]
    gates = [0, 3, 1, 2]  # torch's order is i, f, c, o; ONNX's is i, o, f, c
    w, r, *biases = (
        torch.cat([weight.chunk(4)[gate] for gate in gates])[None] for weight in lstm.parameters()
    )
    states = torch.onnx.ops.symbolic(
        "LSTM",
        [x.transpose(0, 1), w, r, torch.cat(biases, 1)],
        {"hidden_size": lstm.hidden_size},
        dtype=x.dtype,
        shape=(x.shape[1], 1, x.shape[0], lstm.hidden_size),
    )
    return states[:, 0].transpose(0, 1)


class BiLstm(Network):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        width, embedding = settings.width, settings.embedding_width
        self.tokens = nn.Embedding(settings.pieces, embedding)
        self.words = nn.Embedding(settings.words, embedding)
        inputs = [embedding] + [2 * width] * (settings.encoder_layers - 1)
        self.forwards = nn.ModuleList(nn.LSTM(n, width, batch_first=True) for n in inputs)
        self.backwards = nn.ModuleList(nn.LSTM(n, width, batch_first=True) for n in inputs)
        self.bridge = nn.Linear(2 * width, 2 * width)
        self.gates = nn.Linear(embedding + width, 4 * width)
        self.pointer = Pointer(settings, 2 * width, embedding)
        self.notes = nn.Linear(width, WORD_LOGITS)  # the stored name of the word logits' head

    def encode(self, token_ids: Tensor, token_features: Tensor, copy_spans: Tensor) -> Encoded:
        real = token_ids != 0
        lengths = real.sum(1, keepdim=True)
        at = torch.arange(token_ids.shape[1], device=token_ids.device)
        mirror = torch.where(real, lengths - 1 - at, at)  # reverses the tokens, not the padding

        def pick(x: Tensor, positions: Tensor) -> Tensor:
            return x.gather(1, positions[..., None].expand(-1, -1, x.shape[2]))

        x = self.tokens(token_ids)
        for forward, backward in zip(self.forwards, self.backwards, strict=True):
            assert isinstance(forward, nn.LSTM) and isinstance(backward, nn.LSTM)
            ahead, behind = _scan(forward, x), _scan(backward, pick(x, mirror))
            x = torch.cat([ahead, pick(behind, mirror)], 2)
        final = pick(torch.cat([ahead, behind], 2), lengths - 1)[:, 0]
        hidden, cell = torch.tanh(self.bridge(final)).float().chunk(2, 1)
        memory, ids = pick(x, copy_spans[..., 0]), copy_spans[..., 2]
        # It never sees a title, so it diagnoses nothing.
        diagnosis = hidden[:, :1].expand(-1, len(LABELS)) * 0
        state = [torch.zeros_like(ids, dtype=torch.float32), hidden, cell]
        vector = average(real[:, None], ahead)[:, 0]
        return Encoded(diagnosis, vector, [ids, memory, self.pointer.keys(memory)], state)

    def decode(self, words: Tensor, memory: list[Tensor], state: list[Tensor]) -> Decoded:
        ids, spans, keys = memory
        coverage, hidden, cell = state
        inputs = self.words(
            torch.where(words < self.settings.words, words, UNKNOWN)
        )  # [B, K, T, E]
        found = []
        for x in inputs.flatten(0, 1).unbind(1):
            keep, write, show, new = self.gates(torch.cat([x, hidden], 1)).float().chunk(4, 1)
            cell = (keep + 1).sigmoid() * cell + write.sigmoid() * new.tanh()
            hidden = show.sigmoid() * cell.tanh()
            found.append(hidden)
        states = torch.stack(found, 1).reshape(words.shape[0], -1, self.settings.width)
        pointed = self.pointer(inputs.flatten(1, 2), states, spans, keys, ids, coverage, len(found))
        return Decoded(pointed, self.notes(states), [pointed.coverage, hidden, cell])
