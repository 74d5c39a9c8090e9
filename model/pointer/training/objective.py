"""The training objective, the same for the default network and the paper's."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import Tensor, nn
from torch.distributed.optim import ZeroRedundancyOptimizer

from model.arrays import pad
from model.pointer.nets.encoder import Encoder
from model.pointer.nets.network import Encoded, Network, average
from model.pointer.settings import CASING
from model.pointer.text.source import INPUTS, TOKEN_FEATURES_INPUT, TOKEN_IDS_INPUT, collate
from model.pointer.text.vocabulary import PAD
from model.pointer.training import recipes
from model.pointer.training.examples import IGNORE, JUDGED, TITLES, Example
from model.pointer.training.graded_drafts import collate_drafts, draft_losses
from model.training.feeding import Arrays, Batch, aligned

LOSS_WEIGHTS = {
    "words": 1.0,
    "coverage": 0.1,
    "casing": 0.3,
    "diagnosis": 0.3,
    "topic": 1.0,
    "grade": 0.5,
    "kept": 0.5,
    "ranking": 0.3,
}


class TitleObjective:
    """Write, case and diagnose titles, and grade drafts.

    `topics` encodes a title as the vector that its question should get.
    """

    loss_weights = LOSS_WEIGHTS
    pace = staticmethod(recipes.pace)

    def __init__(self, network: Network, topics: Encoder | None = None) -> None:
        self.network, self.topics = network, topics

    def collate(self, examples: Sequence[Example]) -> Arrays:
        arrays = collate([example.source for example in examples])
        if arrays[TOKEN_IDS_INPUT].shape[1] > 32:
            arrays |= {
                name: aligned(arrays[name]) for name in (TOKEN_IDS_INPUT, TOKEN_FEATURES_INPUT)
            }
        arrays["words"] = pad([example.words for example in examples])
        arrays["shapes"] = pad([example.shapes for example in examples])
        if any(example.label != IGNORE for example in examples):
            arrays["labels"] = np.array([example.label for example in examples])
        if self.topics and examples[0].kind != TITLES:
            arrays["titles"] = pad([example.title_tokens for example in examples])
        return arrays | (collate_drafts(examples) if examples[0].kind == JUDGED else {})

    def encode(self, kind: str, batch: Batch) -> Encoded:
        # Jumbled titles would only teach the encoder to ignore word order.
        frozen = [
            weight
            for name, weight in self.network.named_parameters()
            if kind == TITLES and name.startswith("encoder.") and weight.requires_grad
        ]
        for weight in frozen:
            weight.requires_grad_(False)
        encoded = self.network.encode(*(batch[name] for name in INPUTS))
        for weight in frozen:
            weight.requires_grad_(True)
        return encoded

    def losses(self, kind: str, batch: Batch) -> dict[str, Tensor]:
        network, words = self.network, batch["words"]
        encoded = self.encode(kind, batch)
        decoded = network.decode(words[:, None, :-1], encoded.memory, encoded.state)
        targets = words[:, 1:]
        real = targets != PAD
        share = real / real.sum(1, keepdim=True).clamp(min=1)  # every title weighs the same
        chosen = decoded.pointed.probabilities.gather(2, targets[..., None])[..., 0]
        shapes = decoded.word_logits[..., CASING].float().mT
        casing = F.cross_entropy(shapes, batch["shapes"], reduction="none")
        found = {"words": -((chosen + 1e-9).log() * share).sum(), "casing": (casing * share).sum()}
        if network.settings.coverage:
            found["coverage"] = (decoded.pointed.repetition * share).sum()
        if "labels" in batch:
            diagnosis = encoded.diagnosis.float()
            found["diagnosis"] = F.cross_entropy(diagnosis, batch["labels"], reduction="sum")
        if self.topics and (titles := batch.get("titles")) is not None:
            wanted = average((titles != 0)[:, None], self.topics(titles, torch.zeros_like(titles)))
            distance = 1 - F.cosine_similarity(encoded.vector.float(), wanted[:, 0].float())
            found["topic"] = (distance * real.any(1)).sum()
        return found | (draft_losses(network, encoded, batch) if kind == JUDGED else {})

    def optimizers(self) -> list[torch.optim.Optimizer]:
        """Muon for the decoder's matrices, AdamW for the rest, gently where it is pre-trained."""
        matrices: list[nn.Parameter] = []
        pretrained: list[nn.Parameter] = []
        rest: list[nn.Parameter] = []
        for name, weight in self.network.named_parameters():
            if name.startswith("layers.") and weight.ndim == 2:
                matrices.append(weight)
            elif weight.requires_grad:
                old = name.startswith(("encoder.", "topic.")) and "marks" not in name
                (pretrained if old else rest).append(weight)
        groups = [{"params": pretrained, "lr": 2e-4}, {"params": rest, "lr": 1e-3}]
        optimizers: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        ]
        if matrices:
            # Muon's step is costly, so processes share it out.
            muon: Any = torch.optim.Muon
            if dist.is_initialized():
                muon = partial(ZeroRedundancyOptimizer, optimizer_class=muon)
            optimizers.append(muon(matrices, lr=1.2e-3, adjust_lr_fn="match_rms_adamw"))
        return optimizers
