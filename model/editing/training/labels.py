"""The model-labelled needs of posts, and the examples that they teach.

A label holds places in its post and none of the post's text. `blocks` has line numbers, from 1.
A post has all its needs listed, or verdicts on some fixes that an earlier model proposed, or both.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from model.editing import blocks, inline, noise, spelling
from model.editing.classifier import Example, linear_score
from model.editing.fix import Change, Kind
from model.editing.layout import Post, Role
from model.editing.sentences import words
from model.editing.todo import grammar_example
from model.editing.wording import own_words

NEEDS = Path(__file__).parents[2] / "labels" / "needs.jsonl.xz"
CHECKS = NEEDS.with_name("needs-checked.jsonl.xz")
SHORT_BLOCK = 4  # lines
Place = tuple[str, int, int, str]  # a model, where its fix starts and ends, and any new word
Taught = Iterator[tuple[Example, bool]]


@dataclass(frozen=True)
class Labelled:
    post: Post
    needs: dict[str, Any]  # empty if the post has only checks
    checks: dict[Place, bool] = field(default_factory=dict)

    def places(self, need: str) -> list[Any]:
        return list(self.needs.get(need, ()))

    def texts(self, need: str) -> list[str]:
        return [self.post.markdown[start:end] for start, end, *_ in self.places(need)]

    @property
    def loose(self) -> set[int]:
        return {n - 1 for first, last in self.places("blocks") for n in range(first, last + 1)}

    def formatted(self) -> Post:
        """The post as the later finders see it, with its blocks made."""
        loose = self.loose
        return self.post.with_code(line for line in self.post.filled if line.number in loose)

    def taught(self, place: Place, example: Example, is_needed: bool) -> Taught:
        """A verdict on this very fix outranks the list of needs, which misses some."""
        if place in self.checks or self.needs:
            yield example, self.checks.get(place, is_needed)


def unindented(post: Post) -> Labelled:
    """The post as if its asker had not indented the short blocks, which label themselves."""
    groups = groupby(post.filled, lambda line: line.role)
    listings = (list(lines) for role, lines in groups if role is Role.INDENTED)
    short = {line.number for lines in listings if len(lines) <= SHORT_BLOCK for line in lines}
    texts = (re.sub(r"\A {4}", "", x.text) if x.number in short else x.text for x in post.lines)
    spoiled = Post("\n".join(texts), post.title, post.tags)
    checks = {}
    for line in spoiled.filled if short else ():
        is_loose = line.number in short
        # Askers indent some prose and leave out some code, so such lines teach nothing.
        if linear_score("lines", blocks.line_cues(line.text.strip())) * (is_loose - 0.5) > -0.5:
            checks["blocks", line.start, line.end, ""] = is_loose
    return Labelled(spoiled, {}, checks)


def teach_blocks(labelled: Labelled) -> Taught:
    loose = labelled.loose
    for line, example in blocks.examples(labelled.post):
        yield from labelled.taught(
            ("blocks", line.start, line.end, ""), example, line.number in loose
        )


def teach_inline(labelled: Labelled) -> Taught:
    post, wanted = labelled.formatted(), set(labelled.texts("inline"))
    for found, example in inline.examples(post, post.paragraphs()):
        place = "inline", found.paragraph.start + found.start, found.paragraph.start + found.end, ""
        yield from labelled.taught(place, example, found.text in wanted)


def teach_noise(labelled: Labelled) -> Taught:
    post = labelled.formatted()
    places = {n for start, end in labelled.places("noise") for n in range(start, end)}
    for found, example in noise.examples(post, post.paragraphs()):
        start = found.paragraph.start + found.start
        shown = [start + n for n, char in enumerate(found.text) if char.isalnum()] or [start]
        is_needed = sum(place in places for place in shown) >= 0.8 * len(shown)
        yield from labelled.taught(
            ("noise", start, start + len(found.text), ""), example, is_needed
        )


def teach_spelling(labelled: Labelled) -> Taught:
    post = labelled.formatted()
    rights = (right for _, _, right in labelled.places("typos"))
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
            start, end = paragraph.start + candidate.word.start, paragraph.start + candidate.end
            is_needed = (post.markdown[start:end].lower(), candidate.new) in wanted
            # Nobody lists the typos of a sentence that is to be deleted.
            if is_needed or not any(a <= start < b for a, b in labelled.places("noise")):
                yield from labelled.taught(
                    ("spelling", start, end, candidate.new), example, is_needed
                )


def teach_grammar(labelled: Labelled) -> Taught:
    if labelled.needs:
        yield (
            grammar_example(labelled.formatted().paragraphs()),
            labelled.needs["grammar"] == "heavy",
        )


TEACHERS = {
    "blocks": teach_blocks,
    "inline": teach_inline,
    "noise": teach_noise,
    "spelling": teach_spelling,
    "grammar": teach_grammar,
}
