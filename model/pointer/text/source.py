"""What a network reads of one question. Training and serving both build it here."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from model.arrays import Array, pad
from model.pointer.text.passages import Part, Passage, choose
from model.pointer.text.vocabulary import END, PAD, Vocabulary
from model.text.extract import Content
from model.text.words import FUNCTION_WORDS, SHAPES, parts, shape

MAX_TOKENS = 160  # of one question that the encoder reads
# A token's feature is one number for three things: its part of the question, its word's casing,
# and whether that word is in both the title and the rest. The title's features come first.
FEATURES_PER_PART = 2 * SHAPES
TOKEN_FEATURES = len(Part) * FEATURES_PER_PART
# The names that the stored graphs have for token ids, token features and copy spans.
INPUTS = TOKEN_IDS_INPUT, TOKEN_FEATURES_INPUT, COPY_SPANS_INPUT = ("pieces", "marks", "units")

# A word or name that can be copied: (first token, end token, word id, id of the word before).
CopySpan = tuple[int, int, int, int]
# Every question has this span over its first token, so that none is without one.
FIRST_SPAN: CopySpan = (0, 1, END, PAD)


def token_feature(part: Part, casing: int = 0, shared: bool = False) -> int:
    return part * FEATURES_PER_PART + 2 * casing + shared


@dataclass
class Source:
    """A question as numbers, and what is needed to turn the numbers back into words."""

    passages: list[Passage]
    token_ids: list[int] = field(default_factory=list)
    token_features: list[int] = field(default_factory=list)
    copy_spans: list[CopySpan] = field(default_factory=list)
    # The words outside the vocabulary, with ids that carry on from the vocabulary's.
    extra_words: dict[str, int] = field(default_factory=dict)
    # A word in lower case -> each spelling that the question has, and where.
    forms: dict[str, list[tuple[str, Part]]] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        return " ".join(passage.text for passage in self.passages)

    @cached_property
    def phrases(self) -> dict[tuple[str, str], list[str]]:
        """Two words running in the body, in lower case -> how the second is spelled there."""
        found = defaultdict(list)
        for passage in self.passages:
            if Part.TAGS < passage.part < Part.CODE:
                for first, second in pairwise(passage.words):
                    found[first.lower(), second.lower()].append(second)
        return dict(found)

    def id_of(self, word: str, vocabulary: Vocabulary) -> int | None:
        return vocabulary.ids.get(word) or self.extra_words.get(word)

    def words_of(self, ids: Sequence[int], vocabulary: Vocabulary) -> list[str]:
        known, extra = vocabulary.words, list(self.extra_words)
        return [known[i] if i < len(known) else extra[i - len(known)] for i in ids]


class SourceBuilder:
    def __init__(self, passages: list[Passage], vocabulary: Vocabulary, first: Part) -> None:
        self.source, self.vocabulary = Source(passages, copy_spans=[FIRST_SPAN]), vocabulary
        self.add_token("[CLS]", token_feature(first))

    def add_token(self, token: str, feature: int) -> None:
        self.source.token_ids.append(self.vocabulary.token_id(token))
        self.source.token_features.append(feature)

    def add_span(self, word: str, part: Part, start: int, end: int, before: int) -> int:
        """Make the tokens from `start` to `end` copyable as `word`. Returns the word's id."""
        source, key = self.source, word.lower()
        word_id = source.id_of(key, self.vocabulary)
        if word_id is None:
            word_id = source.extra_words[key] = len(self.vocabulary.words) + len(source.extra_words)
        source.copy_spans.append((start, end, word_id, before))
        source.forms.setdefault(key, []).append((word, part))
        return word_id

    def add_passage(self, passage: Passage, shared: set[str], before: int) -> int:
        """Add the passage's words after the word `before`. Returns the id of the last."""
        source, part = self.source, passage.part
        for word in passage.words:
            if word == "`":
                if passage.part == Part.PROSE:
                    part = Part.INLINE if part == Part.PROSE else Part.PROSE
                continue
            ids, starts = self.vocabulary.tokenize(word)
            at, feature = (
                len(source.token_ids),
                token_feature(part, shape(word), word.lower() in shared),
            )
            source.token_ids += ids
            source.token_features += [feature] * len(ids)
            word_id = self.add_span(word, part, at, at + len(ids), before)
            for start, end in parts(word):
                span = at + starts[start], at + starts[end]
                before = self.add_span(word[start:end], part, *span, before)
            before = word_id
        return before


def arrange(passages: list[Passage], vocabulary: Vocabulary) -> Source:
    """Lay the passages end to end, with a separator after each part."""
    builder = SourceBuilder(passages, vocabulary, Part.TITLE)
    title = {w.lower() for p in passages if p.part == Part.TITLE for w in p.words}
    rest = {w.lower() for p in passages if p.part != Part.TITLE for w in p.words}
    shared = (title & rest) - FUNCTION_WORDS
    before = PAD
    for passage, following in zip(passages, [*passages[1:], None], strict=False):
        before = builder.add_passage(passage, shared, before)
        if following is None or following.part != passage.part:
            builder.add_token("[SEP]", token_feature(passage.part))
            before = PAD
    return builder.source


def read(title: str, tags: Sequence[str], content: Content, vocabulary: Vocabulary) -> Source:
    room = MAX_TOKENS - len(Part)  # what the separators leave
    return arrange(choose(title, tags, content, room, vocabulary.token_count), vocabulary)


def collate(sources: Sequence[Source]) -> dict[str, Array]:
    """Token ids and features [B, P], and copy spans [B, U, 4], padded with zeros."""
    return {
        TOKEN_IDS_INPUT: pad([source.token_ids for source in sources]),
        TOKEN_FEATURES_INPUT: pad([source.token_features for source in sources]),
        COPY_SPANS_INPUT: pad([source.copy_spans for source in sources]),
    }
