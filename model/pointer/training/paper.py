"""Code2Que's corpus: its filters, its vocabularies, and clone removal."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np
from tokenizers import Tokenizer, models

from model.errors import ModelError
from model.evaluation.selection import code_only
from model.pointer.text.paper import language_of, pair_tokens, read_code
from model.pointer.text.vocabulary import ASKER, SPECIAL, Vocabulary
from model.pointer.training.examples import Example, example
from model.pointer.training.lexicon import learn_forms
from model.questions.question import Question
from model.text.extract import extract
from model.text.words import split

CLONE_SIMILARITY = 0.8
HELD_OUT = 3000  # pairs for validation, and as many for the test; a twentieth each if fewer


@dataclass(frozen=True)
class Pair:
    question: Question  # its code, its language as the one tag, and its title as the reference
    tokens: list[str]
    original: Question


def mine(questions: Iterable[Question], language: str = "") -> list[Pair]:
    pairs = []
    for question in questions:
        if (not language or language in question.tags) and (tokens := pair_tokens(question)):
            tags = (language or language_of(question.tags),)
            code = replace(code_only(question), tags=tags)
            pairs.append(Pair(code, [token.lower() for token in tokens], question))
    if not pairs:
        raise ModelError("no question passes the paper's filters; see docs/reproducing.md")
    return pairs


def divide(pairs: list[Pair]) -> tuple[list[Pair], list[Pair], list[Pair]]:
    """Train, validation and test."""
    pairs, n = Random(0).sample(pairs, len(pairs)), min(HELD_OUT, len(pairs) // 20)
    return pairs[2 * n :], pairs[:n], pairs[n : 2 * n]


def learn_vocabulary(pairs: list[Pair], threshold: int) -> Vocabulary:
    """Tokens and words seen at least `threshold` times."""
    titles = [pair.question.references[0] for pair in pairs]

    def common(items: Iterable[str]) -> list[str]:
        return [item for item, count in Counter(items).most_common() if count >= threshold]

    tokens = ["[PAD]", "[UNK]", "[CLS]", *common(t for pair in pairs for t in pair.tokens)]
    tokenizer = Tokenizer(models.WordLevel({t: i for i, t in enumerate(tokens)}, unk_token="[UNK]"))
    words = [*SPECIAL, *common(word for title in titles for word in split(title.lower()))]
    return Vocabulary(words, learn_forms((title, 1) for title in titles), tokenizer)


def code_example(vocabulary: Vocabulary, copy: bool, question: Question, _: Random) -> Example:
    source = read_code(question.tags, extract(question.body), vocabulary)
    if not copy:
        source.extra_words.clear()  # so that words outside the vocabulary are unknown
    return example(vocabulary, source, split(question.references[0]), ASKER)


def without_clones(
    test: list[Pair], train: list[Pair], embeddings: np.ndarray, vocabulary: Vocabulary
) -> list[Pair]:
    """A snippet's vector is the sum of its tokens' embeddings, here scaled to length 1."""

    def vectors(pairs: list[Pair]) -> np.ndarray:
        ids = ([vocabulary.token_id(t) for t in pair.tokens] for pair in pairs)
        sums = np.stack([embeddings[row].sum(0) for row in ids])
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))

    known = vectors(train)
    distances = (np.sqrt(max(2 - 2 * (known @ vectors([pair])[0]).max(), 0)) for pair in test)
    return [pair for pair, d in zip(test, distances, strict=True) if 1 - d <= CLONE_SIMILARITY]


def write_pairs(pairs: list[Pair], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for question in (pair.question for pair in pairs):
            row = {"body": question.body, "tags": question.tags, "link": question.link}
            file.write(json.dumps(row | {"reference": question.references[0]}) + "\n")
