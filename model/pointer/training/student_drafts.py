"""Draft titles with a network that is still in training, so that its mistakes can be graded."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import torch

from model.arrays import Array
from model.pointer.nets.network import Network
from model.pointer.search import BEAMS, Hypothesis, Search
from model.pointer.text.render import render
from model.pointer.text.source import INPUTS, TOKEN_IDS_INPUT, collate
from model.pointer.text.vocabulary import EDITOR, Vocabulary
from model.pointer.training.examples import source_of
from model.pointer.training.export import StepGraph
from model.questions.question import Question
from model.training.feeding import Arrays, chunks, fast_arithmetic, prepared, to_device

BATCH = 1024  # questions
DRAFTS = 4


@torch.no_grad()
def _search(network: Network, search: Search, arrays: Arrays) -> list[list[Hypothesis]]:
    device = next(network.parameters()).device
    batch, graph = to_device(arrays, device), StepGraph(network)
    with fast_arithmetic(device):
        _, _, memory, state = network.encode(*(batch[name] for name in INPUTS))

        def step(words: Array, parents: Array) -> list[Array]:
            nonlocal state
            given = to_device({"words": words, "parents": parents}, device)
            best, chosen, word_logits, *state = graph(**given, memory=memory, state=state)
            return [tensor.cpu().numpy() for tensor in (best, chosen, word_logits.float())]

        size = len(batch[TOKEN_IDS_INPUT])
        return [found[:DRAFTS] for found in search.run(step, [EDITOR] * size, [BEAMS] * size)]


def _inputs(vocabulary: Vocabulary, questions: Sequence[Question]) -> Arrays:
    return collate([source_of(question, vocabulary) for question in questions])


def _rendered(
    vocabulary: Vocabulary, searched: Sequence[tuple[Question, list[Hypothesis]]]
) -> list[Question]:
    drafted = []
    for question, found in searched:
        source = source_of(question, vocabulary)
        drafts = [render(made.words, made.word_logits, source, vocabulary) for made in found]
        drafted.append(replace(question, graded=dict.fromkeys(drafts, 0.0)))
    return [question for question in drafted if question.graded]


def draft_titles(
    network: Network, vocabulary: Vocabulary, questions: Sequence[Question]
) -> Iterator[Question]:
    """Each question with the network's drafts, best first, as the keys of `graded`."""
    search = Search(vocabulary)
    inputs = prepared(partial(_inputs, vocabulary), chunks(questions, BATCH))
    found = [made for arrays in inputs for made in _search(network.eval(), search, arrays)]
    searched = list(zip(questions, found, strict=True))
    for drafted in prepared(partial(_rendered, vocabulary), chunks(searched, BATCH)):
        yield from drafted
