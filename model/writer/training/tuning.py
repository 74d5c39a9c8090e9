"""Tune the writer's adapter, and build a folder that the bot can serve."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from random import Random

import torch

from model.drafting.sessions import on_device
from model.errors import ModelError
from model.questions.question import Question
from model.training.curriculum import Curriculum
from model.training.feeding import choose_device, has_bf16
from model.training.loop import fit
from model.training.run import Fingerprint, Run, announce, content, digest
from model.training.schedules import Recipe, scaled, total_steps
from model.writer import store
from model.writer.base import REVISION
from model.writer.build import build
from model.writer.folder import ADAPTER, TOKENIZER, version_of
from model.writer.tokens import Layout
from model.writer.training import recipes
from model.writer.training.adapter import COMPACT, FINE, load_adapter, save_adapter
from model.writer.training.examples import Example, make_example
from model.writer.training.llama import Llama
from model.writer.training.objective import TuningObjective
from model.writer.training.rows import Row, corrected_rows, own_rows, research_rows

Pools = dict[str, list[Row]]


def _adapter_in(folder: Path) -> Path:
    """A tuned writer keeps its adapter. That of `bot model get` is in the package."""
    if (kept := folder / ADAPTER.name).exists():
        return kept
    if folder.resolve().name == version_of(ADAPTER):
        return ADAPTER
    raise ModelError(f"{folder} has no {ADAPTER.name}, so its tuning cannot go on")


def _example(layout: Layout, row: Row, _: Random) -> Example:
    return make_example(layout, row)


def _tune(run: Run, pools: Pools, recipe: Recipe, adapter: Path | None, dtype: torch.dtype) -> None:
    """With no adapter to start from, start from the base. The new one is stored as `dtype`."""
    base, device = store.base_model(announce), choose_device()
    announce(f"{len(pools[recipes.ROWS]):,} rows, {total_steps(recipe):,} steps")
    torch.manual_seed(0)  # every process must start with the same adapter
    network = Llama(base, torch.bfloat16 if has_bf16(device) else torch.float32)
    if adapter:
        load_adapter(network, adapter)
    task = partial(_example, Layout(base / TOKENIZER))
    curriculum = Curriculum(pools, dict.fromkeys(pools, task), recipe)
    if fit(TuningObjective(network), curriculum, run.folder):
        with run.exporting() as folder:
            save_adapter(network, folder / ADAPTER.name, dtype)
            network.to("meta")  # frees the base's memory for the build
            cuda = on_device("auto", lambda serving: serving.floats)
            build(base, folder / ADAPTER.name, folder, cuda)


def _digest_rows(rows: list[Row]) -> str:
    """Without `ranked`, which the preset decides, so that stopped runs keep their fingerprint."""
    return digest((content(r.question), [r.branches, r.has_all_tags, r.code_only]) for r in rows)


def tune_further(run: Run, start: Path | None, questions: Iterable[Question]) -> None:
    """Go on from the writer in `start`, or from the shipped adapter."""
    adapter = _adapter_in(start) if start else ADAPTER
    rows = own_rows(questions)
    recipe = scaled(recipes.further(len(rows)), run.steps)
    fingerprint = Fingerprint("writer", version_of(adapter), _digest_rows(rows), digest(recipe))
    with run.claimed(fingerprint, (row.question for row in rows), start):
        if not torch.cuda.is_available():
            announce("torch finds no GPU; on a CPU a step can take a minute or more")
        _tune(run, {recipes.ROWS: rows}, recipe, adapter, FINE)


def tune_from_base(run: Run, data: Path) -> None:
    """The shipped adapter's recipe."""
    rows = list(research_rows(data))
    recipe = scaled(recipes.from_base(len(rows)), run.steps)
    fingerprint = Fingerprint("writer-base", REVISION, _digest_rows(rows), digest(recipe))
    with run.claimed(fingerprint, (row.question for row in rows)):
        if not torch.cuda.is_available():
            announce("torch finds no GPU, and this recipe takes days on a CPU")
        pools = {recipes.ROWS: rows, recipes.REPEATED: recipes.repeated(rows)}
        _tune(run, pools, recipe, None, COMPACT)


def tune_on_corrections(run: Run, start: Path | None, data: Path) -> None:
    """Teach the writer in `start`, or the shipped one, from its own corrected drafts."""
    adapter = _adapter_in(start) if start else ADAPTER
    rows, earlier = corrected_rows(data), recipes.repeated(list(research_rows(data)))
    recipe = scaled(recipes.on_corrections(len(rows)), run.steps)
    learned = _digest_rows(rows + earlier)
    fingerprint = Fingerprint("writer-corrections", version_of(adapter), learned, digest(recipe))
    with run.claimed(fingerprint, (row.question for row in rows + earlier), start):
        if not torch.cuda.is_available():
            announce("torch finds no GPU, and this recipe takes hours on a CPU")
        _tune(run, {recipes.ROWS: rows, recipes.REPEATED: earlier}, recipe, adapter, COMPACT)
