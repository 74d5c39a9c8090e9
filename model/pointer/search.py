"""Beam search over a batch of questions at once. B questions, K beams, N candidates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from model.arrays import Array
from model.pointer.settings import CANDIDATES, WORD_LOGITS
from model.pointer.text.vocabulary import END, Vocabulary
from model.text.words import FUNCTION_WORDS, is_word

BEAMS = 4
MAX_WORDS = 26
MIN_WORDS = 3
REPEAT_PENALTY = 1.0  # for a content word's second use; a third is refused
# A beam's second choice of word needs this much lead to displace another beam, its third twice
# as much, and so on. Without it the beams end up as one title with different endings.
SIBLING_PENALTY = 2.0
REFUSED = -1e6
Step = Callable[[Array, Array], list[Array]]
Keep = Callable[[Array], Array]


@dataclass(frozen=True)
class Hypothesis:
    words: list[int]
    log_probabilities: list[float]  # of each word, then of the end
    word_logits: list[list[float]]  # of each word

    @property
    def score(self) -> float:
        return sum(self.log_probabilities) / len(self.log_probabilities)


class Search:
    def __init__(self, vocabulary: Vocabulary) -> None:
        # One more entry stands for all the words outside the vocabulary.
        words = vocabulary.words
        self.content = np.array([w not in FUNCTION_WORDS and is_word(w) for w in words] + [True])
        self.pair_bits = np.zeros(len(words) + 1, np.int64)  # what a quote or bracket flips
        for mark, bit in {'"': 1, "'": 2, "(": 4, ")": 4}.items():
            if mark in vocabulary.ids:
                self.pair_bits[vocabulary.ids[mark]] = bit

    def _penalties(self, history: Array, unclosed: Array, ids: Array) -> Array:
        """[B, K, N]: refuse stutters, repeated pairs, and an end that comes too early."""
        same = history[:, :, None] == ids[..., None]  # [B, K, N, t]
        follows = (history[..., :-1] == history[..., -1:])[:, :, None]
        content = self.content.take(ids, mode="clip")
        uses = same.sum(-1) * content
        pair = content | self.content.take(history[..., -1:], mode="clip")
        refused = same[..., -1] | (uses > 1) | (pair & (same[..., 1:] & follows).any(-1))
        length = history.shape[2] - 1
        refused |= (ids == END) & ((unclosed != 0) | (length < MIN_WORDS))[..., None]
        return refused * REFUSED - uses * REPEAT_PENALTY  # type: ignore[no-any-return]

    def run(
        self, step: Step, styles: Sequence[int], beams: Sequence[int], keep: Keep | None = None
    ) -> list[list[Hypothesis]]:
        """Each question's finished titles, best first. Each has its own style and number of beams.

        `keep` is told which rows of the batch are still being searched. It may drop the others,
        and returns the rows that the next step will take.
        """
        batch, width = len(styles), max(beams)
        spare = np.arange(width) >= np.array(beams)[:, None]  # [B, K]: beams that stay unused
        rows = np.arange(batch)[:, None]
        history = np.array(styles, np.int64)[:, None, None]  # [B, K, t]
        trail = np.zeros((batch, 1, 0, 1 + WORD_LOGITS))  # log probability; the last word's logits
        totals = np.zeros((batch, 1))
        unclosed = np.zeros((batch, 1), np.int64)
        parents = rows.astype(np.int64)
        finished: list[list[Hypothesis]] = [[] for _ in styles]
        best = np.full(batch, REFUSED / 100)
        active = np.ones(batch, bool)
        questions = np.arange(batch)  # the question in each row
        for length in range(1, MAX_WORDS + 2):
            chances, ids, word_logits = step(np.ascontiguousarray(history[..., -1]), parents)
            logs = np.log(chances + 1e-30)
            scores = totals[..., None] + logs + self._penalties(history, unclosed, ids)
            ends = ids == END
            going = np.where(ends, REFUSED, scores)
            varied = going - SIBLING_PENALTY * np.arange(CANDIDATES) * (length > 2)
            picked = np.argsort(-varied.reshape(batch, -1), axis=1, kind="stable")[:, :width]
            totals = np.where(spare, REFUSED, going.reshape(batch, -1)[rows, picked])
            worst = totals.min(1, where=~spare, initial=np.inf)
            floor = np.maximum(worst, REFUSED / 2) if length <= MAX_WORDS else REFUSED / 2
            done = ends & (floor < scores.T).T & active[:, None, None]
            for b, k, n in zip(*done.nonzero(), strict=True):
                word_logs = [*trail[b, k, :, 0].tolist(), float(logs[b, k, n])]
                logits_of_words = [*trail[b, k, 1:, 1:].tolist(), word_logits[b, k].tolist()]
                finished[questions[b]].append(
                    Hypothesis(history[b, k, 1:].tolist(), word_logs, logits_of_words)
                )
                best[b] = max(best[b], scores[b, k, n] / length)
            # Stop where the best open beam trails even if its next three words were certain.
            active &= totals.max(1) / (length + 3) > best
            if not active.any():
                break
            beam, rank = np.divmod(picked, CANDIDATES)
            words = ids[rows, beam, rank]
            parents = rows * history.shape[1] + beam
            history = np.concatenate([history[rows, beam], words[..., None]], 2)
            latest = np.concatenate([logs[rows, beam, rank][..., None], word_logits[rows, beam]], 2)
            trail = np.concatenate([trail[rows, beam], latest[:, :, None]], 2)
            unclosed = unclosed[rows, beam] ^ self.pair_bits.take(words, mode="clip")
            if keep and not active.all():
                kept = keep(active)
                history, trail, totals = history[kept], trail[kept], totals[kept]
                unclosed, parents, best = unclosed[kept], parents[kept], best[kept]
                active, questions, spare = active[kept], questions[kept], spare[kept]
                batch, rows = len(kept), rows[: len(kept)]
        return [sorted(found, key=lambda h: -h.score) for found in finished]
