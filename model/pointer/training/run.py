"""One training run, from files to a model folder that the bot can serve."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import torch
import torch.distributed as dist
from safetensors.torch import load_file

from model.drafting.confidence import Calibration
from model.drafting.manifest import MANIFEST
from model.errors import ModelError
from model.pointer.features import UNJUDGED
from model.pointer.folder import WEIGHTS, open_folder, write_manifest
from model.pointer.nets.bilstm import BiLstm
from model.pointer.nets.network import Network
from model.pointer.nets.transformer import Transformer
from model.pointer.settings import Settings
from model.pointer.text.vocabulary import Vocabulary
from model.pointer.training import paper, recipes
from model.pointer.training.examples import Tasks
from model.pointer.training.export import export
from model.pointer.training.objective import TitleObjective
from model.pointer.training.quantize import unpacked
from model.questions.question import Question
from model.training import corpus, schedules
from model.training.curriculum import Curriculum, Task
from model.training.loop import CHECKPOINT, Trainer

NETWORKS = {"default": Transformer, "paper": BiLstm}


@dataclass(frozen=True)
class Run:
    folder: Path
    steps: int | None = None

    def __post_init__(self) -> None:
        if (self.folder / MANIFEST).exists() and not (self.folder / CHECKPOINT).exists():
            raise ModelError(f"{self.folder} already holds a model; give --out a new folder")
        self.folder.mkdir(parents=True, exist_ok=True)

    def fit(self, network: Network, vocabulary: Vocabulary, curriculum: Curriculum) -> bool:
        """Train or resume, then export. True in the one process that should finish the folder."""
        pools, tasks, recipe = curriculum
        trainer = Trainer(TitleObjective(network), self.folder)
        if trainer.rank == 0:
            vocabulary.save(self.folder)
            sizes = (f"{len(rows):,} {name}" for name, rows in pools.items())
            print(", ".join(sizes), file=sys.stderr)
        trainer.run(Curriculum(pools, tasks, schedules.scaled(recipe, self.steps)))
        if trainer.world > 1:
            dist.destroy_process_group()
        if trainer.rank == 0:
            self.export(network, pools, tasks)
        return trainer.rank == 0

    def export(self, network: Network, pools: corpus.Pools, tasks: dict[str, Task]) -> None:
        print("exporting to ONNX", file=sys.stderr)
        names = [name for name in ("faulty", "sound", "bodies", "edits", "code") if name in pools]
        samples = [tasks[name](q, Random(0)) for name in names for q in pools[name][:16]]
        export(network, samples, self.folder)

    def finish(self, network: Network, confidence: Calibration) -> None:
        confidence.save(self.folder)
        write_manifest(self.folder, network.settings)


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


def continue_from(run: Run, start: Path, questions: Iterable[Question]) -> None:
    network, vocabulary = load_network(start), Vocabulary.load(start)
    if network.settings.preset != "default":
        raise ModelError(f"{start} is a paper model; only default models can be continued")
    pools = corpus.own_pools(questions)
    recipe = recipes.continuing({name: len(rows) for name, rows in pools.items()})
    if run.fit(network, vocabulary, Curriculum(pools, Tasks(vocabulary).by_pool(), recipe)):
        run.finish(network, Calibration.load(start))


def code2que(run: Run, questions: Iterable[Question], options: PaperOptions) -> None:
    train, validation, test = paper.divide(paper.mine(questions, options.language))
    vocabulary = paper.learn_vocabulary(train, options.threshold)
    sizes = vocabulary.compiled.get_vocab_size(), len(vocabulary.words)
    settings = Settings(*sizes, "paper", 256, 300, 256, encoder_layers=2, decoder_layers=1)
    settings = replace(settings, **options.shape)
    torch.manual_seed(0)
    network = BiLstm(settings)
    tasks: dict[str, Task] = {"code": partial(paper.code_example, vocabulary, settings.copy)}
    pools = {"code": [pair.question for pair in train]}
    if run.fit(network, vocabulary, Curriculum(pools, tasks, recipes.PAPER)):
        kept = paper.without_clones(test, train, network.tokens.weight.numpy(), vocabulary)
        print(f"{len(test) - len(kept)} of {len(test)} test pairs were clones", file=sys.stderr)
        paper.write_pairs(validation, run.folder / "validation.jsonl")
        paper.write_pairs(kept, run.folder / "test.jsonl")
        run.finish(network, UNJUDGED)
