"""One training run, from files to a model folder that the bot can serve."""

import gc
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import torch
from safetensors.torch import load_file

from model.confidence import UNJUDGED, Confidence
from model.errors import ModelError
from model.folder import MANIFEST, WEIGHTS, open_folder, write_manifest
from model.nets.bilstm import BiLstm
from model.nets.network import Network
from model.nets.transformer import Transformer
from model.question import Question
from model.settings import Settings
from model.text.vocabulary import Vocabulary
from model.training import corpus, lexicon, paper, pretrained, recipes
from model.training.calibration import calibrate
from model.training.examples import Tasks
from model.training.export import export
from model.training.loop import CHECKPOINT, Task, Trainer, choose_device
from model.training.loss import Teacher
from model.training.quantize import unpacked

NETWORKS = {"default": Transformer, "paper": BiLstm}


@dataclass(frozen=True)
class Run:
    folder: Path
    steps: int | None = None

    def saved(self) -> dict[str, Any] | None:
        path = self.folder / CHECKPOINT
        if path.exists():
            return dict(torch.load(path, map_location="cpu"))
        if (self.folder / MANIFEST).exists():
            raise ModelError(f"{self.folder} already holds a model; give --out a new folder")
        return None


@dataclass(frozen=True)
class PaperOptions:
    language: str = ""
    threshold: int = 2
    shape: dict[str, Any] = field(default_factory=dict)  # changes to Settings


def load_network(folder: Path) -> Network:
    """A served model's weights, back in torch."""
    settings = open_folder(folder).settings
    network = NETWORKS[settings.preset](settings)
    network.load_state_dict(unpacked(load_file(folder / WEIGHTS)))
    return network


def _tasks(vocabulary: Vocabulary) -> dict[str, Task]:
    tasks = Tasks(vocabulary)
    editing = {"edits": tasks.edit, "judged": tasks.correct}
    rewriting = dict.fromkeys(("faulty", "sound"), tasks.rewrite)
    return {"titles": tasks.restore, "bodies": tasks.summarise, **editing, **rewriting}


def _fit(
    run: Run,
    network: Network,
    vocabulary: Vocabulary,
    pools: corpus.Pools,
    tasks: dict[str, Task],
    recipe: recipes.Recipe,
    teacher: Teacher | None = None,
) -> bool:
    """Train or resume, then export. True in the one process that should finish the folder."""
    saved = run.saved()
    if saved and Settings(**saved["settings"]) != network.settings:
        raise ModelError(f"{run.folder} holds a run with other data or options; use a new --out")
    run.folder.mkdir(parents=True, exist_ok=True)
    trainer = Trainer(network, pools, tasks, run.folder, teacher)
    if saved:
        trainer.resume(saved)
    if trainer.rank == 0:
        vocabulary.save(run.folder)
        print(", ".join(f"{len(rows):,} {name}" for name, rows in pools.items()), file=sys.stderr)
    gc.freeze()  # the pools are large, and no collection will ever free them
    if not trainer.run(recipes.scaled(recipe, run.steps)):
        raise ModelError(f"stopped at step {trainer.step}; run the same command to resume")
    if trainer.rank == 0:
        print("exporting to ONNX", file=sys.stderr)
        names = [name for name in pools if name != "titles"]
        samples = [tasks[name](q, Random(0)) for name in names for q in pools[name][:16]]
        export(network, samples, run.folder)
    return trainer.rank == 0


def _finish(run: Run, network: Network, confidence: Confidence) -> None:
    confidence.save(run.folder)
    write_manifest(run.folder, network.settings)


def from_minilm(run: Run, data: Path) -> None:
    """The shipped model's recipe."""
    pools = corpus.research_pools(data)
    if run.saved():
        vocabulary = Vocabulary.load(run.folder)
    else:
        edited = [q for q in pools["faulty"] + pools["sound"] if q.references]
        titles = [q.references[0] for q in pools["titles"] + pools["bodies"]]
        vocabulary = lexicon.learn_vocabulary(edited, titles, pretrained.minilm_tokenizer())
    torch.manual_seed(0)
    network = pretrained.from_minilm(vocabulary)
    teacher = pretrained.minilm_teacher(vocabulary, choose_device())
    if _fit(run, network, vocabulary, pools, _tasks(vocabulary), recipes.FROM_MINILM, teacher):
        _finish(run, network, calibrate(network, vocabulary, corpus.labelled_train(data)))


def continue_from(run: Run, start: Path, questions: Iterable[Question]) -> None:
    network, vocabulary = load_network(start), Vocabulary.load(start)
    if network.settings.preset != "default":
        raise ModelError(f"{start} is a paper model; only default models can be continued")
    pools = corpus.own_pools(questions)
    recipe = recipes.continuing({name: len(rows) for name, rows in pools.items()})
    if _fit(run, network, vocabulary, pools, _tasks(vocabulary), recipe):
        _finish(run, network, Confidence.load(start))


def code2que(run: Run, questions: Iterable[Question], options: PaperOptions) -> None:
    train, validation, test = paper.divide(paper.mine(questions, options.language))
    vocabulary = paper.learn_vocabulary(train, options.threshold)
    sizes = vocabulary.compiled.get_vocab_size(), len(vocabulary.words)
    settings = Settings(*sizes, "paper", 256, 300, 256, encoder_layers=2, decoder_layers=1)
    settings = replace(settings, **options.shape)
    torch.manual_seed(0)
    network = BiLstm(settings)
    tasks: dict[str, Task] = {"code": partial(paper.code_example, vocabulary, settings.copy)}
    if _fit(run, network, vocabulary, {"code": [p.question for p in train]}, tasks, recipes.PAPER):
        kept = paper.without_clones(test, train, network.tokens.weight.numpy(), vocabulary)
        print(f"{len(test) - len(kept)} of {len(test)} test pairs were clones", file=sys.stderr)
        paper.write_pairs(validation, run.folder / "validation.jsonl")
        paper.write_pairs(kept, run.folder / "test.jsonl")
        _finish(run, network, UNJUDGED)
