"""The training loop: resumable, and shared among processes when started by torchrun."""

import os
import signal
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.optim import ZeroRedundancyOptimizer

from model.nets.network import Network
from model.question import Question
from model.training.corpus import Pools
from model.training.examples import Example
from model.training.loss import WEIGHTS, Teacher, losses
from model.training.recipes import Recipe, Stage, position

CHECKPOINT = "checkpoint.pt"
CHECKPOINT_EVERY = 100  # steps
REPORT_EVERY = 20
SHOWN = ("words", "diagnosis", "titles words", "judged words", "judged merit", "judged ranking")
BATCH_PIECES = 1800  # padded pieces and words in one forward pass, sized for a CPU's cache
Task = Callable[[Question, Random], Example]


def choose_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device("cpu")


def _has_bf16(device: torch.device) -> bool:
    return device.type == "cuda" or bool(torch.cpu._is_avx512_bf16_supported())


def _optimizers(network: Network) -> list[torch.optim.Optimizer]:
    """Muon for the decoder's matrices, AdamW for the rest, gently where it is pre-trained."""
    matrices: list[nn.Parameter] = []
    pretrained: list[nn.Parameter] = []
    rest: list[nn.Parameter] = []
    for name, weight in network.named_parameters():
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


def _batches(examples: list[Example], limit: int) -> Iterator[list[Example]]:
    batch: list[Example] = []
    for example in sorted(examples, key=lambda e: -len(e.source.pieces) - len(e.words)):
        if batch and len(batch) * (len(batch[0].source.pieces) + len(batch[0].words)) > limit:
            yield batch
            batch = []
        batch.append(example)
    if batch:
        yield batch


class Trainer:
    def __init__(
        self,
        network: Network,
        pools: Pools,
        tasks: dict[str, Task],
        folder: Path,
        teacher: Teacher | None = None,
    ) -> None:
        torch.set_flush_denormal(True)  # attention underflows often, and CPUs are slow at that
        self.device = choose_device()
        self.network = network.to(self.device)
        self.pools, self.tasks, self.folder, self.teacher = pools, tasks, folder, teacher
        self.rank = int(os.environ.get("RANK", 0))
        self.world = int(os.environ.get("WORLD_SIZE", 1))
        if self.world > 1:
            dist.init_process_group("nccl" if self.device.type == "cuda" else "gloo")
        self.optimizers = _optimizers(network)
        self.rates = [group["lr"] for group in self._groups()]
        self.step = 0
        self.drawn: Counter[str] = Counter()
        self.orders: dict[str, tuple[int, list[int]]] = {}
        self.stopping = False

    def _groups(self) -> list[dict[str, Any]]:
        return [group for optimizer in self.optimizers for group in optimizer.param_groups]

    def resume(self, saved: dict[str, Any]) -> None:
        self.network.load_state_dict(saved["network"])
        for optimizer, state in zip(self.optimizers, saved["optimizers"], strict=True):
            optimizer.load_state_dict(state)
        self.step, self.drawn = saved["step"], Counter(saved["drawn"])

    def save(self) -> None:
        for optimizer in self.optimizers:
            if isinstance(optimizer, ZeroRedundancyOptimizer):
                optimizer.consolidate_state_dict()
        if self.rank == 0:
            saved = {
                "settings": asdict(self.network.settings),
                "network": self.network.state_dict(),
                "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
                "step": self.step,
                "drawn": dict(self.drawn),
            }
            torch.save(saved, self.folder / "checkpoint.partial")
            (self.folder / "checkpoint.partial").replace(self.folder / CHECKPOINT)

    def _draw(self, name: str, count: int) -> list[Example]:
        """This process's share of the pool's next examples, in an order fixed for each epoch."""
        pool, examples = self.pools[name], []
        for n in range(self.drawn[name], self.drawn[name] + count):
            epoch, at = divmod(n, len(pool))
            if self.orders.get(name, (-1,))[0] != epoch:
                order = Random(f"{name}{epoch}").sample(range(len(pool)), len(pool))
                self.orders[name] = epoch, order
            if n % self.world == self.rank:
                question = pool[self.orders[name][1][at]]
                examples.append(self.tasks[name](question, Random(f"{name}{n}")))
        self.drawn[name] += count
        return examples

    def _backward(self, stage: Stage) -> dict[str, float]:
        mix = {name: count for name, count in stage.mix.items() if self.pools.get(name)}
        drawn = {name: self._draw(name, count) for name, count in mix.items()}
        titles = drawn.pop("titles", [])
        judged = drawn.pop("judged", [])  # apart, since each also has drafts to decode
        bodies = [example for examples in drawn.values() for example in examples]
        limit = BATCH_PIECES * (16 if self.device.type == "cuda" else 1)
        encoder = getattr(self.network, "encoder", nn.Module())
        learning = [weight for weight in encoder.parameters() if weight.requires_grad]
        totals: dict[str, float] = defaultdict(float)
        # Jumbled titles would only teach the encoder to ignore word order.
        for examples, shown in ((titles, "titles"), (judged, "judged"), (bodies, "")):
            for weight in learning:
                weight.requires_grad_(examples is not titles)
            for batch in _batches(examples, limit):
                with torch.autocast(self.device.type, torch.bfloat16, _has_bf16(self.device)):
                    found = losses(self.network, batch, self.teacher)
                loss = torch.stack([WEIGHTS[name] * value for name, value in found.items()]).sum()
                torch.autograd.backward(loss / sum(mix.values()))
                for name, value in found.items():
                    totals[f"{shown} {name}".strip()] += value.item() / len(examples)
        return totals

    def _share_gradients(self) -> None:
        """Sum gradients over the processes, and agree on whether any was asked to stop."""
        weights = [weight for weight in self.network.parameters() if weight.requires_grad]
        flags = [float(self.stopping), *(float(w.grad is not None) for w in weights)]
        agreed = torch.tensor(flags, device=self.device)
        dist.all_reduce(agreed)
        self.stopping = bool(agreed[0])
        used = [weight for weight, flag in zip(weights, agreed[1:], strict=True) if flag]
        grads = [torch.zeros_like(w) if w.grad is None else w.grad for w in used]
        flat = torch.cat([grad.flatten().bfloat16() for grad in grads])
        dist.all_reduce(flat)
        for weight, grad in zip(used, flat.float().split([w.numel() for w in used]), strict=True):
            weight.grad = grad.view_as(weight)

    def train_step(self, recipe: Recipe) -> dict[str, float]:
        stage, rate = position(recipe, self.step)
        torch.manual_seed(self.step * self.world + self.rank)
        totals = self._backward(stage)
        if self.world > 1:
            self._share_gradients()
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for group, full in zip(self._groups(), self.rates, strict=True):
            group["lr"] = full * rate
        for optimizer in self.optimizers:
            optimizer.step()
        self.network.zero_grad()
        self.step += 1
        return totals

    def run(self, recipe: Recipe) -> bool:
        """Train to the recipe's end. False if a signal stopped it first; either way it is saved."""
        asked: list[int] = []
        stops = (signal.SIGINT, signal.SIGTERM)
        handlers = [signal.signal(s, lambda number, _: asked.append(number)) for s in stops]
        self.network.train()
        steps = sum(stage.steps for stage in recipe)
        recent: list[dict[str, float]] = []
        since = time.monotonic()
        while self.step < steps and not self.stopping:
            self.stopping = bool(asked)
            recent.append(self.train_step(recipe))
            if self.rank == 0 and (self.step % REPORT_EVERY == 0 or self.step == steps):
                pace = (time.monotonic() - since) / len(recent)
                means = (
                    f"{k} {sum(r[k] for r in recent) / len(recent):.3f}"
                    for k in SHOWN
                    if k in recent[-1]
                )
                print(
                    f"step {self.step}/{steps}",
                    *means,
                    f"{pace:.2f} s/step",
                    sep="  ",
                    file=sys.stderr,
                )
                recent, since = [], time.monotonic()
            if self.step % CHECKPOINT_EVERY == 0:
                self.save()
        self.save()
        if self.world > 1:
            dist.destroy_process_group()
        for number, handler in zip(stops, handlers, strict=True):
            signal.signal(number, handler)
        return self.step >= steps
