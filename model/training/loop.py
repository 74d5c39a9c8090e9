"""The training loop: resumable, and shared among processes when started by torchrun."""

import gc
import signal
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.distributed.optim import ZeroRedundancyOptimizer

from model.errors import ModelError
from model.training.curriculum import Curriculum, MicroBatch, Objective
from model.training.feeding import choose_device, fast_arithmetic, prepared, to_device
from model.training.run import CHECKPOINT, announce, rank, world_size
from model.training.schedules import learning_rate_scale, total_steps


class Trainer:
    """It goes on from the checkpoint in `folder`, if there is one."""

    def __init__(self, objective: Objective, folder: Path) -> None:
        torch.set_flush_denormal(True)  # attention underflows often, and CPUs are slow at that
        self.device = choose_device()
        self.objective, self.folder = objective, folder
        self.network = objective.network.to(self.device)
        self.rank, self.world = rank(), world_size()
        if self.world > 1:
            dist.init_process_group("nccl" if self.device.type == "cuda" else "gloo")
        self.optimizers = objective.optimizers()
        self.rates = [group["lr"] for group in self._groups()]
        self.pace = objective.pace(self.device)
        self.step = 0
        self.signalled = self.stopping = False  # this process was asked to stop; any was
        folder.mkdir(parents=True, exist_ok=True)
        if (folder / CHECKPOINT).exists():
            self._resume(torch.load(folder / CHECKPOINT, map_location="cpu", mmap=True))

    def _groups(self) -> list[dict[str, Any]]:
        return [group for optimizer in self.optimizers for group in optimizer.param_groups]

    def _resume(self, saved: dict[str, Any]) -> None:
        self.network.load_state_dict(saved["network"])
        for optimizer, state in zip(self.optimizers, saved["optimizers"], strict=True):
            optimizer.load_state_dict(state)
        self.step = saved["step"]
        announce(f"resuming after step {self.step}")

    def save(self) -> None:
        for optimizer in self.optimizers:
            if isinstance(optimizer, ZeroRedundancyOptimizer):
                optimizer.consolidate_state_dict()
        if self.rank == 0:
            saved = {
                "network": self.network.state_dict(),
                "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
                "step": self.step,
            }
            torch.save(saved, self.folder / "checkpoint.partial")
            (self.folder / "checkpoint.partial").replace(self.folder / CHECKPOINT)

    def _backward(self, micro_batches: list[MicroBatch], total: int) -> dict[str, Tensor]:
        means: dict[str, Any] = defaultdict(float)
        weights = self.objective.loss_weights
        batches = [to_device(micro.arrays, self.device) for micro in micro_batches]
        for micro, batch in zip(micro_batches, batches, strict=True):
            with fast_arithmetic(self.device):
                found = self.objective.losses(micro.kind, batch)
            loss = torch.stack([weights[name] * value for name, value in found.items()]).sum()
            torch.autograd.backward(loss / total)
            for name, value in found.items():
                means[f"{micro.kind} {name}".strip()] += value.detach() / micro.of_kind
        return means

    def _sum_gradients(self) -> None:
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

    def _optimize(
        self, micro_batches: list[MicroBatch], total: int, rate: float
    ) -> dict[str, Tensor]:
        torch.manual_seed(self.step * self.world + self.rank)
        means = self._backward(micro_batches, total)
        self.stopping = self.signalled
        if self.world > 1:
            self._sum_gradients()
        norm = nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for group, full in zip(self._groups(), self.rates, strict=True):
            group["lr"] = full * rate
        if norm.isfinite():  # one overflow would spoil every weight
            for optimizer in self.optimizers:
                optimizer.step()
        self.network.zero_grad()
        self.step += 1
        return means

    def _report(self, recent: list[dict[str, Tensor]], steps: int, since: float) -> None:
        found = {name: [step[name] for step in recent if name in step] for name in recent[-1]}
        means = [f"{name} {torch.stack(values).mean():.3f}" for name, values in found.items()]
        pace = f"{(time.monotonic() - since) / len(recent):.3f} s/step"
        announce("  ".join([f"step {self.step}/{steps}", *means, pace]))

    def _on_signal(self, *_: object) -> None:
        if not self.signalled:
            announce("stopping after this step")
        self.signalled = True

    def run(self, curriculum: Curriculum, until: int | None = None) -> None:
        """Train to step `until`, or to the recipe's end, and save. A signal stops it, saved."""
        steps = total_steps(curriculum.recipe)
        remaining = range(self.step, steps if until is None else until)
        stops = (signal.SIGINT, signal.SIGTERM)
        handlers = [signal.signal(number, self._on_signal) for number in stops]
        try:
            self._train(curriculum, remaining, steps)
        finally:
            for number, handler in zip(stops, handlers, strict=True):
                signal.signal(number, handler)
        if self.step < remaining.stop:
            raise ModelError(f"stopped at step {self.step}; run the same command to resume")

    def _train(self, curriculum: Curriculum, remaining: range, steps: int) -> None:
        self.network.train()
        gc.freeze()  # the pools are large, and no collection will ever free them
        recent, since = [], time.monotonic()
        limit = self.pace.tokens
        work = partial(curriculum.micro_batches, self.objective, limit, self.rank, self.world)
        for micro_batches, total in prepared(work, remaining):
            rate = learning_rate_scale(curriculum.recipe, self.step)
            recent.append(self._optimize(micro_batches, total, rate))
            last = self.stopping or self.step == remaining.stop
            if last or self.step % self.pace.report_every == 0:
                self._report(recent, steps, since)
                recent, since = [], time.monotonic()
            if last or self.step % self.pace.save_every == 0:
                self.save()
            if last:
                break


def fit(objective: Objective, curriculum: Curriculum, folder: Path) -> bool:
    """Train or resume, to the recipe's end. True in the one process that should export."""
    trainer = Trainer(objective, folder)
    trainer.run(curriculum)
    if trainer.world > 1:
        dist.destroy_process_group()
    return trainer.rank == 0
