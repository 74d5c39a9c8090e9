"""The writer's loss: weighted cross-entropy of the next token, be it a word or a verdict, and a
penalty for finding a worse title likelier than a better one (as in SimPO, Meng et al., 2024)."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from model.arrays import pad
from model.training.feeding import Arrays, Batch, Pace, aligned, gpu_memory
from model.writer.training.examples import Example
from model.writer.training.llama import Llama

LEARNING_RATE = 4e-4
# The sum of an example's weights, on average in the shipped adapter's rows. Dividing by it
# keeps the loss near that of one token, and the gradient at the size that clipping expects.
MEAN_WEIGHT = 21.0
SHARPNESS = 4.0  # the logit of a preference, for a lead of 1 in mean log probability
TOKEN_BYTES = 8_000_000  # of a GPU's memory, for each token; about twice what it needs


def _preferences(examples: Sequence[Example]) -> Arrays:
    """For each pair, a row that turns the targets' losses into the worse title's mean less the
    better one's; and the pair's share of its example."""
    count = sum(len(example.preferences) for example in examples)
    leads = np.zeros((count, sum(len(example.nodes) for example in examples)), np.float32)
    shares: list[float] = []
    first = 0
    for example in examples:
        for better, worse in example.preferences:
            lead = leads[len(shares), first:]
            lead[better], lead[worse] = -1 / len(better), 1 / len(worse)
            shares.append(1 / len(example.preferences))
        first += len(example.nodes)
    return {"leads": leads, "shares": np.array(shares, np.float32)}


class TuningObjective:
    loss_weights = {"loss": 1.0, "ranking": 0.3}

    def __init__(self, network: Llama) -> None:
        self.network = network

    def pace(self, device: torch.device) -> Pace:
        if device.type == "cuda":
            return Pace(gpu_memory(device) // TOKEN_BYTES, report_every=20, save_every=200)
        # One example keeps a CPU busy, and a step takes long enough to be worth saving.
        return Pace(0, report_every=1, save_every=1)

    def collate(self, examples: Sequence[Example]) -> Arrays:
        tokens = aligned(pad([example.tree.tokens for example in examples]))
        count, length = tokens.shape
        mask = np.tile(np.eye(length, dtype=bool), (count, 1, 1))  # padding sees only itself
        for own, example in zip(mask, examples, strict=True):
            own[: example.size, : example.size] = example.tree.visible(0, example.size)
        nodes = [i * length + node for i, example in enumerate(examples) for node in example.nodes]
        return {
            "tokens": tokens,
            "positions": aligned(pad([example.tree.positions for example in examples])),
            "mask": mask,
            "nodes": np.array(nodes, np.int64),  # in the flattened batch
            "targets": np.array([target for e in examples for target in e.targets], np.int64),
            "weights": np.array([weight for e in examples for weight in e.weights], np.float32),
        } | _preferences(examples)

    def losses(self, kind: str, batch: Batch) -> dict[str, Tensor]:
        hidden = self.network(batch["tokens"], batch["positions"], batch["mask"])
        logits = self.network.logits(hidden.flatten(0, 1)[batch["nodes"]])
        each = F.cross_entropy(logits, batch["targets"], reduction="none")
        leads = (batch["leads"] * each).sum(1)
        return {
            "loss": (each * batch["weights"]).sum() / MEAN_WEIGHT,
            "ranking": (F.softplus(-SHARPNESS * leads) * batch["shares"]).sum(),
        }

    def optimizers(self) -> list[torch.optim.Optimizer]:
        weights = self.network.parameters()
        return [torch.optim.AdamW(weights, LEARNING_RATE, (0.9, 0.99), weight_decay=0, fused=True)]
