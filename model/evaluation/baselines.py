"""Titles that need no model."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from model.questions.question import Question
from model.text.extract import extract
from model.text.overlap import tokens


def first_sentence(question: Question) -> str:
    found = extract(question.body).sentences
    return found[0].replace("`", "")[:150] if found else ""


def _terms(question: Question) -> Counter[str]:
    text = extract(question.body).with_heading(question.title, question.tags)
    return Counter(tokens(text[:20_000]))


class TfIdf:
    """Cosine retrieval with logarithmic term counts."""

    def __init__(self, corpus: Sequence[Question]) -> None:
        self.corpus = corpus
        postings = defaultdict(list)
        for row, question in enumerate(corpus):
            for term, count in _terms(question).items():
                postings[term].append((row, 1 + math.log(count)))
        self.index = {}
        squares = np.zeros(len(corpus))
        for term, found in postings.items():
            rows, weights = (np.array(column) for column in zip(*found, strict=True))
            rarity = math.log(1 + len(corpus) / len(found))
            squares[rows] += (weights * rarity) ** 2
            self.index[term] = rows, weights * rarity**2
        self.lengths = np.sqrt(squares).clip(min=1e-9)

    def scores(self, question: Question) -> np.ndarray:
        scores = np.zeros(len(self.corpus))
        for term, count in _terms(question).items():
            if term in self.index:
                rows, weights = self.index[term]
                scores[rows] += weights * (1 + math.log(count))
        return np.asarray(scores / self.lengths)

    def title(self, question: Question, original: Question) -> str:
        """The title of the nearest question, other than the original itself."""
        for row in np.argsort(-self.scores(question))[:20]:
            near = self.corpus[int(row)]
            if near.body != original.body:
                return near.references[0] if near.references else near.title
        return ""
