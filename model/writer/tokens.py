"""The writer's token layout: one trunk, with a branch for each style of title.

    Question:\\n{body}\\nTags: a, b\\n
      ├ Best title: …\\n        an editor's title, from the body alone
      ├ Asked as: …\\n          what a well-received asker would write
      └ Title: {asker's}\\n     the next token is the diagnosis
          ├ Better title: …\\n  the next token is the grade against the asker's title
          ├ Short title: …\\n   a rewrite as the site's editors make them
          └ Light edit: …\\n    their touch-ups

Each piece is tokenised on its own, so that branches can share what comes before them.
"""

from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer

from model.questions.faults import LABELS

BEGIN = 1  # the base model's start-of-text token
MAX_BODY_TOKENS = 720
OPENING_TOKENS = 28  # of the trunk, which a preview reads before the tags and the title
MAX_LINE_TOKENS = 48  # of a title, or of the tags
MAX_LINE_CHARACTERS = 5_000  # more than those tokens can hold; spares tokenising the rest

CUES = {
    "better": "Better title:",
    "short": "Short title:",
    "light": "Light edit:",
    "best": "Best title:",
    "asked": "Asked as:",
}
BLIND_STYLES = ("best", "asked")  # these branch off before the asker's title

# A diagnosis or a grade is the first token of a word. Most labels are their own word.
_LABEL_WORDS = {"tag-prefix": "prefix", "bare-error": "error", "pasted": "paste", "run-on": "long"}
_GRADE_WORDS = {"lose": "worse", "tie": "same", "win": "better", "ready": "excellent"}
GRADES = tuple(_GRADE_WORDS)


class Layout:
    """Turns the pieces of a question into token ids, given the base model's tokenizer.json."""

    def __init__(self, tokenizer: Path) -> None:
        self.tokenizer = Tokenizer.from_file(tokenizer).compile()
        (self.newline,) = self.encode("\n")
        self.body_ending = [self.newline, *self.encode("Tags:")]
        self.cues = {style: self.encode(cue) for style, cue in CUES.items()}
        # In the order of LABELS and of GRADES.
        self.labels = {name: self.encode(" " + _LABEL_WORDS.get(name, name))[0] for name in LABELS}
        self.grades = {name: self.encode(" " + word)[0] for name, word in _GRADE_WORDS.items()}
        commas = (i for piece, i in self.tokenizer.get_vocab().items() if piece.endswith(","))
        self.tag_endings = {self.newline, *commas}

    def encode(self, text: str) -> list[int]:
        """Any text, in which the likes of "<|im_end|>" are only text."""
        text = text.encode(errors="replace").decode()  # the tokenizer refuses lone surrogates
        return self.tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids

    def decode(self, tokens: Sequence[int]) -> str:
        return " ".join(self.tokenizer.decode(tokens).split())

    def line(self, text: str) -> list[int]:
        """What follows a cue: a space, the text on one line, and a newline."""
        one_line = " ".join(text.split())[:MAX_LINE_CHARACTERS]
        return [*self.encode(" " + one_line)[:MAX_LINE_TOKENS], self.newline]

    def body(self, text: str) -> list[int]:
        """The start of the trunk, up to the cue of the tags. `text` is from `body_text`."""
        question = self.encode("Question:\n" + text)[:MAX_BODY_TOKENS]
        return [BEGIN, *question, *self.body_ending]

    def opening(self, body: list[int]) -> list[int]:
        """A `body` cut down to its first words."""
        return body[: -len(self.body_ending)][:OPENING_TOKENS] + self.body_ending

    def tags(self, tags: Sequence[str]) -> list[int]:
        return self.line(", ".join(tags))

    def title(self, title: str) -> list[int]:
        return self.encode("Title:") + self.line(title)
