"""Continue the small model, or train the paper's, into a folder that the bot can serve."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from random import Random

import torch
from safetensors.torch import load_file

from model.drafting.confidence import Calibration
from model.errors import ModelError
from model.pointer.features import UNJUDGED
from model.pointer.folder import WEIGHTS, open_folder, write_manifest
from model.pointer.nets.bilstm import BiLstm
from model.pointer.nets.network import Network
from model.pointer.nets.transformer import Transformer
from model.pointer.text.vocabulary import Vocabulary
from model.pointer.training import paper, recipes
from model.pointer.training.examples import Tasks
from model.pointer.training.export import export
from model.pointer.training.objective import TitleObjective
from model.pointer.training.paper_options import PaperOptions
from model.pointer.training.quantize import unpacked
from model.questions.question import Question
from model.training import corpus, schedules
from model.training.curriculum import Curriculum, Task
from model.training.loop import fit
from model.training.run import Fingerprint, Run, announce, content, digest

NETWORKS = {"default": Transformer, "paper": BiLstm}


def load_network(folder: Path) -> Network:
    """A served model's weights, back in torch."""
    settings = open_folder(folder).settings
    network = NETWORKS[settings.preset](settings)
    network.load_state_dict(unpacked(load_file(folder / WEIGHTS)))
    return network


def digest_pools(pools: corpus.Pools) -> str:
    return digest((name, content(question)) for name, pool in pools.items() for question in pool)


def write_graphs(network: Network, curriculum: Curriculum, folder: Path) -> None:
    pools, tasks, _ = curriculum
    names = [name for name in ("faulty", "sound", "bodies", "edits", "code") if name in pools]
    samples = [tasks[name](q, Random(0)) for name in names for q in pools[name][:16]]
    export(network, samples, folder)


def write_rest(
    network: Network, vocabulary: Vocabulary, calibration: Calibration, folder: Path
) -> None:
    """All that a model's folder needs beside the graphs."""
    vocabulary.save(folder)
    calibration.save(folder)
    write_manifest(folder, network.settings)


def continue_from(run: Run, start: Path, questions: Iterable[Question]) -> None:
    network, vocabulary = load_network(start), Vocabulary.load(start)
    if network.settings.preset != "default":
        raise ModelError(f"{start} is a paper model; only default models can be continued")
    pools = corpus.own_pools(questions)
    sizes = {name: len(pool) for name, pool in pools.items()}
    recipe = schedules.scaled(recipes.continuing(sizes), run.steps)
    version = open_folder(start).version
    fingerprint = Fingerprint("continue", version, digest_pools(pools), digest(recipe))
    with run.claimed(fingerprint, corpus.every_question(pools), start):
        announce(", ".join(f"{size:,} {name}" for name, size in sizes.items()))
        curriculum = Curriculum(pools, Tasks(vocabulary).by_pool(), recipe)
        if fit(TitleObjective(network), curriculum, run.folder):
            with run.exporting() as folder:
                write_graphs(network, curriculum, folder)
                write_rest(network, vocabulary, Calibration.load(start), folder)


def code2que(run: Run, questions: Iterable[Question], options: PaperOptions) -> None:
    pairs = paper.mine(questions, options.language)
    train, validation, test = paper.divide(pairs)
    vocabulary = paper.learn_vocabulary(train, options.threshold)
    settings = options.settings(vocabulary.compiled.get_vocab_size(), len(vocabulary.words))
    recipe = schedules.scaled(recipes.PAPER, run.steps)
    data = digest(content(pair.question) for pair in pairs)
    fingerprint = Fingerprint("paper", "", data, digest([recipe, settings, options.threshold]))
    with run.claimed(fingerprint, (q for pair in train for q in (pair.question, pair.original))):
        announce(f"{len(train):,} code")
        torch.manual_seed(0)
        network = BiLstm(settings)
        tasks: dict[str, Task] = {"code": partial(paper.code_example, vocabulary, settings.copy)}
        curriculum = Curriculum({"code": [pair.question for pair in train]}, tasks, recipe)
        if fit(TitleObjective(network), curriculum, run.folder):
            with run.exporting() as folder:
                write_graphs(network, curriculum, folder)
                write_rest(network, vocabulary, UNJUDGED, folder)
                kept = paper.without_clones(test, train, network.tokens.weight.numpy(), vocabulary)
                announce(f"{len(test) - len(kept)} of {len(test)} test pairs were clones")
                paper.write_pairs(validation, folder / "validation.jsonl")
                paper.write_pairs(kept, folder / "test.jsonl")
