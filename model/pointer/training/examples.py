"""Turn a question into a training example, in each of the ways the model should master."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random

from nltk.stem import PorterStemmer

from model.pointer.text.passages import Part, Passage
from model.pointer.text.source import Source, arrange, read
from model.pointer.text.vocabulary import (
    ASKER,
    EDIT,
    EDITOR,
    END,
    PAD,
    RESTORE,
    UNKNOWN,
    Vocabulary,
)
from model.questions.faults import LABELS
from model.questions.question import Question
from model.text.extract import Content, extract
from model.text.visible import visible
from model.text.words import FUNCTION_WORDS, content_words, is_word, parts, shape, split

MAX_WORDS = 30
MAX_TITLE_TOKENS = 24
IGNORE = -100
TITLES, JUDGED = "titles", "judged"  # kinds of example that are batched apart
_VAGUE = ("{}", "{}", "{} not working", "{} problem", "Issue with {}", "{} error", "Help with {}")


@dataclass
class Example:
    source: Source
    words: list[int]  # the style, the title's words, the end mark
    shapes: list[int]  # casing of each of those but the last
    label: int = IGNORE
    title_tokens: list[int] = field(default_factory=list)  # the title as the encoder reads it
    drafts: list[tuple[list[int], float]] = field(default_factory=list)  # (words as above, grade)
    corrects: bool = False  # whether the title is the least correction of the first draft

    @property
    def kind(self) -> str:
        return TITLES if self.words[0] == RESTORE else JUDGED if self.drafts else ""

    @property
    def size(self) -> int:
        return len(self.source.token_ids) + len(self.words)


def source_of(question: Question, vocabulary: Vocabulary, code_only: bool = False) -> Source:
    content, tags = extract(question.body), question.tags
    if code_only and content.code:
        content, tags = Content([block for block in content.blocks if block.code]), tags[:1]
    return read(visible(question.title), tags, content, vocabulary)


def example(
    vocabulary: Vocabulary, source: Source, words: list[str], style: int, label: str = ""
) -> Example:
    """A title as word ids. Only editors' titles teach casing, and not by their first word."""
    ids, shapes = [style], [IGNORE]
    for whole in words:
        written = [whole]
        if source.id_of(whole.lower(), vocabulary) is None and "-" in whole:
            halves = [whole[start:end] for start, end in parts(whole)[:2]]
            if "-".join(halves) == whole and all(
                source.id_of(h.lower(), vocabulary) for h in halves
            ):
                written = halves
        for word in written:
            shapes.append(shape(word) if style == EDITOR and len(ids) > 1 else IGNORE)
            ids.append(source.id_of(word.lower(), vocabulary) or UNKNOWN)
    ids, shapes = [*ids[:MAX_WORDS], END], shapes[:MAX_WORDS]
    title_tokens = vocabulary.compiled.encode(" ".join(words)).ids[:MAX_TITLE_TOKENS]
    return Example(source, ids, shapes, LABELS.index(label) if label else IGNORE, title_tokens)


class Tasks:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        stemmer = PorterStemmer()
        families = defaultdict(list)
        for word in vocabulary.words[:2500]:
            families[stemmer.stem(word)].append(word)
        self.relatives = {word: family for family in families.values() for word in family}

    def restore(self, question: Question, random: Random) -> Example:
        """Rebuild a title from its content words, jumbled and inflected: cheap grammar."""
        words = split(visible(question.references[0]))
        kept = []
        for word in words:
            key = word.lower()
            if is_word(word) and key not in FUNCTION_WORDS:
                if key in self.relatives and random.random() < 0.3:
                    word = random.choice(self.relatives[key])
                if key not in self.vocabulary.ids or random.random() > 0.08:
                    kept.append(word)
            elif not is_word(word) and key not in self.vocabulary.ids:
                kept.append(word)
        reach = random.choice((2, 5, 50))
        order = sorted(enumerate(kept[:20]), key=lambda pair: pair[0] + random.random() * reach)
        passage = Passage(Part.PROSE, "", [word for _, word in order if len(word) < 40])
        return example(self.vocabulary, arrange([passage], self.vocabulary), words, RESTORE)

    def _from_body(
        self, question: Question, random: Random, style: int, code_only: bool = False
    ) -> Example:
        source = source_of(question, self.vocabulary, code_only)
        title = visible(random.choice(question.references))
        return example(
            self.vocabulary, source, split(title), style, question.label if question.title else ""
        )

    def summarise(self, question: Question, random: Random) -> Example:
        """Write a person's title from the body, or from the code alone."""
        return self._from_body(replace(question, title=""), random, ASKER, random.random() < 0.1)

    def distil(self, question: Question, random: Random) -> Example:
        """Write one of the teacher's titles, and tell any good drafts from the bad."""
        made = self._from_body(question, random, EDITOR)
        for draft, grade in question.graded.items():
            made.drafts.append(
                (example(self.vocabulary, made.source, split(draft), EDITOR).words, grade)
            )
        return made

    def correct(self, question: Question, random: Random) -> Example:
        """Write a judge's correction of the first draft, and learn which words it kept."""
        return replace(self.distil(question, random), corrects=True)

    def edit(self, question: Question, random: Random) -> Example:
        """Repeat an edit that a person made on the site."""
        return self._from_body(question, random, EDIT)

    def rewrite(self, question: Question, random: Random) -> Example:
        """The product's own task. A sound title is often hidden or spoiled, to be rebuilt."""
        if not question.references:
            source = source_of(question, self.vocabulary)
            untitled = example(self.vocabulary, source, [], EDITOR, question.label)
            return replace(untitled, words=[EDITOR, PAD])  # it teaches the diagnosis alone
        luck = random.random()
        if luck < 0.1:
            question = replace(question, title="")
        elif luck < 0.3 and question.label == "good":
            words = [w for w in split(question.title) if content_words(w)]
            picked = sorted(random.sample(range(len(words)), min(len(words), random.randint(2, 4))))
            spoiled = random.choice(_VAGUE).format(" ".join(words[i] for i in picked))
            question = replace(question, title=spoiled, label="")
        return self._from_body(question, random, EDITOR, code_only=luck < 0.02)

    def by_pool(self) -> dict[str, Callable[[Question, Random], Example]]:
        tasks = {"titles": self.restore, "edits": self.edit, "judged": self.correct}
        tasks |= dict.fromkeys(("bodies", "synthetic"), self.summarise)
        tasks |= dict.fromkeys(("faulty", "corrected", "sound"), self.rewrite)
        return tasks | dict.fromkeys(("teacher_labels", "student_drafts"), self.distil)
