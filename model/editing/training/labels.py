"""The model-labelled needs of posts, and the examples that they teach.

A label holds places in its post and none of the post's text. `blocks` has line numbers, from 1.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from model.editing import blocks, inline, noise, spelling
from model.editing.classifier import Example
from model.editing.fix import Change, Kind
from model.editing.layout import Post
from model.editing.sentences import words
from model.editing.todo import grammar_example
from model.editing.wording import own_words

NEEDS = Path(__file__).parents[2] / "labels" / "needs.jsonl.xz"
Taught = Iterator[tuple[Example, bool]]


@dataclass(frozen=True)
class Labelled:
    post: Post
    needs: dict[str, Any]

    def texts(self, field: str) -> list[str]:
        return [self.post.markdown[start:end] for start, end, *_ in self.needs[field]]

    @property
    def loose(self) -> set[int]:
        return {n - 1 for first, last in self.needs["blocks"] for n in range(first, last + 1)}

    def formatted(self) -> Post:
        """The post as the later finders see it, with its blocks made."""
        loose = self.loose
        return self.post.with_code(line for line in self.post.filled if line.number in loose)


def teach_blocks(labelled: Labelled) -> Taught:
    loose = labelled.loose
    for line, example in blocks.examples(labelled.post):
        yield example, line.number in loose


def teach_inline(labelled: Labelled) -> Taught:
    post, wanted = labelled.formatted(), set(labelled.texts("inline"))
    for candidate, example in inline.examples(post, post.paragraphs()):
        yield example, candidate.text in wanted


def teach_noise(labelled: Labelled) -> Taught:
    post = labelled.formatted()
    places = {n for start, end in labelled.needs["noise"] for n in range(start, end)}
    for found, example in noise.examples(post, post.paragraphs()):
        start = found.paragraph.start + found.start
        shown = [start + n for n, char in enumerate(found.text) if char.isalnum()] or [start]
        yield example, sum(place in places for place in shown) >= 0.8 * len(shown)


def teach_spelling(labelled: Labelled) -> Taught:
    post = labelled.formatted()
    rights = (right for _, _, right in labelled.needs["typos"])
    wanted = {(a.lower(), b.lower()) for a, b in zip(labelled.texts("typos"), rights, strict=True)}
    names = "|".join(rf"(?<!\w){re.escape(text)}(?!\w)" for text in labelled.texts("inline"))
    for paragraph in post.paragraphs():
        # A plain word that is code stays in view, since the inline finder often misses one.
        code = [
            Change(paragraph.start + found.start(), paragraph.start + found.end(), "", Kind.INLINE)
            for found in re.finditer(names, paragraph.text)
            if found[0] and not found[0].isalpha()
        ]
        text = own_words(paragraph, code)
        for candidate, example in spelling.examples(text, words(text), post):
            old = text[candidate.word.start : candidate.end].lower()
            is_wanted = (old, candidate.new) in wanted
            # Nobody lists the typos of a sentence that is to be deleted.
            place = paragraph.start + candidate.word.start
            if is_wanted or not any(a <= place < b for a, b in labelled.needs["noise"]):
                yield example, is_wanted


def teach_grammar(labelled: Labelled) -> Taught:
    yield grammar_example(labelled.formatted().paragraphs()), labelled.needs["grammar"] == "heavy"


TEACHERS = {
    "blocks": teach_blocks,
    "inline": teach_inline,
    "noise": teach_noise,
    "spelling": teach_spelling,
    "grammar": teach_grammar,
}
