"""The training objective, the same for every network."""

from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from model.nets.network import Encoded, Network
from model.settings import CASING
from model.text.source import INPUTS, collate, pad
from model.text.vocabulary import PAD, RESTORE
from model.training.critique import critique_losses
from model.training.examples import IGNORE, Example

WEIGHTS = {"words": 1.0, "coverage": 0.1, "casing": 0.3, "diagnosis": 0.3, "topic": 1.0}
WEIGHTS |= {"merit": 0.5, "kept": 0.5, "ranking": 0.3}
Teacher = Callable[[list[str]], Tensor]  # titles -> the vectors that their questions should get


def encode(network: Network, examples: Sequence[Example]) -> Encoded:
    device = next(network.parameters()).device
    arrays = collate([example.source for example in examples])
    pieces, marks, units = (torch.from_numpy(arrays[name]).to(device) for name in INPUTS)
    if pieces.shape[1] > 32:  # bf16 kernels are fastest on multiples of 16
        pieces, marks = (F.pad(x, (0, -x.shape[1] % 16)) for x in (pieces, marks))
    return network.encode(pieces, marks, units)


def losses(
    network: Network, examples: Sequence[Example], teacher: Teacher | None = None
) -> dict[str, Tensor]:
    """Each part of the loss, summed over the examples."""
    encoded = encode(network, examples)
    device = encoded.vector.device
    words = torch.from_numpy(pad([example.words for example in examples])).to(device)
    decoded = network.decode(words[:, None, :-1], encoded.memory, encoded.state)
    targets = words[:, 1:]
    real = targets != PAD
    share = real / real.sum(1, keepdim=True).clamp(min=1)  # every title weighs the same
    chosen = decoded.written.probabilities.gather(2, targets[..., None])[..., 0]
    shapes = torch.from_numpy(pad([example.shapes for example in examples])).to(device)
    casing = F.cross_entropy(decoded.notes[..., CASING].float().mT, shapes, reduction="none")
    found = {"words": -((chosen + 1e-9).log() * share).sum(), "casing": (casing * share).sum()}
    if network.settings.coverage:
        found["coverage"] = (decoded.written.repetition * share).sum()
    if any(example.label != IGNORE for example in examples):
        labels = torch.tensor([example.label for example in examples], device=device)
        found["diagnosis"] = F.cross_entropy(encoded.diagnosis.float(), labels, reduction="sum")
    if teacher and examples[0].words[0] != RESTORE:
        wanted = teacher([example.title for example in examples])
        distance = 1 - F.cosine_similarity(encoded.vector.float(), wanted.float())
        found["topic"] = (distance * real.any(1)).sum()
    if any(example.drafts for example in examples):
        found |= critique_losses(network, encoded, examples)
    return found
