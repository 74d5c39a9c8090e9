"""What a network reads of one question. Training and serving both build it here."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from model.pointer.text.passages import Part, Passage, choose
from model.pointer.text.vocabulary import END, PAD, Vocabulary
from model.text.extract import Content
from model.text.words import FUNCTION_WORDS, parts, shape

ROOM = 160  # pieces of one question that the encoder reads
MARKS = len(Part) * 8  # a piece's mark: its part, its casing, and whether the title shares it
INPUTS = ("pieces", "marks", "units")


@dataclass
class Source:
    """Pieces feed the encoder. Units, which are whole words and names, are what can be copied."""

    passages: list[Passage]
    pieces: list[int] = field(default_factory=list)
    marks: list[int] = field(default_factory=list)
    # (first piece, end piece, word id, id of the word before)
    units: list[tuple[int, int, int, int]] = field(default_factory=list)
    own: dict[str, int] = field(default_factory=dict)  # words outside the vocabulary -> id
    forms: dict[str, list[tuple[str, Part]]] = field(default_factory=dict)

    def id_of(self, word: str, vocabulary: Vocabulary) -> int | None:
        return vocabulary.ids.get(word) or self.own.get(word)

    def words_of(self, ids: Sequence[int], vocabulary: Vocabulary) -> list[str]:
        known, own = vocabulary.words, list(self.own)
        return [known[i] if i < len(known) else own[i - len(known)] for i in ids]


class SourceBuilder:
    def __init__(self, passages: list[Passage], vocabulary: Vocabulary, first: Part) -> None:
        self.source, self.vocabulary = Source(passages), vocabulary
        self.add_boundary("[CLS]", first)
        self.source.units.append((0, 1, END, PAD))  # so that even an empty question has a unit

    def add_unit(self, word: str, part: Part, start: int, end: int, before: int) -> int:
        key = word.lower()
        word_id = self.source.id_of(key, self.vocabulary)
        if word_id is None:
            word_id = self.source.own[key] = len(self.vocabulary.words) + len(self.source.own)
        self.source.units.append((start, end, word_id, before))
        self.source.forms.setdefault(key, []).append((word, part))
        return word_id

    def add_boundary(self, name: str, part: Part) -> None:
        self.source.pieces.append(self.vocabulary.piece(name))
        self.source.marks.append(part * 8)

    def add_passage(self, passage: Passage, echoes: set[str], before: int) -> int:
        part = passage.part
        for word in passage.words:
            if word == "`":
                if passage.part == Part.PROSE:
                    part = Part.INLINE if part == Part.PROSE else Part.PROSE
                continue
            ids, starts = self.vocabulary.pieces(word)
            at = len(self.source.pieces)
            self.source.pieces += ids
            self.source.marks += [part * 8 + shape(word) * 2 + (word.lower() in echoes)] * len(ids)
            word_id = self.add_unit(word, part, at, at + len(ids), before)
            for start, end in parts(word):
                span = at + starts[start], at + starts[end]
                before = self.add_unit(word[start:end], part, *span, before)
            before = word_id
        return before


def arrange(passages: list[Passage], vocabulary: Vocabulary) -> Source:
    builder = SourceBuilder(passages, vocabulary, Part.TITLE)
    title = {w.lower() for p in passages if p.part == Part.TITLE for w in p.words}
    rest = {w.lower() for p in passages if p.part != Part.TITLE for w in p.words}
    echoes = (title & rest) - FUNCTION_WORDS
    before = PAD
    for passage, following in zip(passages, [*passages[1:], None], strict=False):
        before = builder.add_passage(passage, echoes, before)
        if following is None or following.part != passage.part:
            builder.add_boundary("[SEP]", passage.part)
            before = PAD
    return builder.source


def read(title: str, tags: Sequence[str], content: Content, vocabulary: Vocabulary) -> Source:
    return arrange(choose(title, tags, content, ROOM - len(Part), vocabulary.cost), vocabulary)


def pad(rows: Sequence[Sequence[Any]], filler: int = 0) -> NDArray[np.int64]:
    padded = np.full((len(rows), max(map(len, rows)), *np.shape(rows[0][0])), filler, np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded


def collate(sources: Sequence[Source]) -> dict[str, NDArray[np.int64]]:
    """pieces and marks [B, P], and units [B, U, 4], padded with zeros."""
    return {name: pad([getattr(source, name) for source in sources]) for name in INPUTS}
