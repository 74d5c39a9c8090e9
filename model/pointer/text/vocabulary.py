"""The words that a model may write unprompted, their usual casing, and its tokenizer."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from tokenizers import Tokenizer

# A title starts with the token of the style to write in.
SPECIAL = ("<pad>", "<unknown>", "<end>", "<editor>", "<asker>", "<edit>", "<restore>")
PAD, UNKNOWN, END, EDITOR, ASKER, EDIT, RESTORE = range(len(SPECIAL))

_ATOM = re.compile(r"[^\W_]+|\S")  # a run of letters and digits, or one other character
_MAX_ATOM_TOKENS = 6  # for one atom; the rest of a long name tells the encoder little

Tokenized = tuple[tuple[int, ...], dict[int, int]]


class Vocabulary:
    """`words` holds plain English and punctuation only, so a name can only ever be copied."""

    def __init__(self, words: list[str], forms: dict[str, list[str]], tokenizer: Tokenizer) -> None:
        self.words = words
        self.ids = {word: i for i, word in enumerate(words)}
        self.forms = forms  # lower case -> spellings seen inside titles, commonest first
        self.tokenizer = tokenizer
        tokenizer.padding = tokenizer.truncation = None
        self.compiled = tokenizer.compile()
        self.tokenize: Callable[[str], Tokenized] = lru_cache(maxsize=20_000)(self._tokenize)

    def _tokenize(self, word: str) -> Tokenized:
        """The word's token ids, and the token index wherever an atom starts or ends."""
        ids: list[int] = []
        starts = {}
        for atom in _ATOM.finditer(word):
            starts[atom.start()] = len(ids)
            found = self.compiled.encode(atom.group(), add_special_tokens=False).ids
            ids += found[:_MAX_ATOM_TOKENS] or [self.token_id("[UNK]")]
            starts[atom.end()] = len(ids)
        return tuple(ids), starts

    def token_id(self, token: str) -> int:
        return self.compiled.token_to_id(token) or self.compiled.token_to_id("[UNK]") or 0

    def token_count(self, word: str) -> int:
        return len(self.tokenize(word)[0])

    def save(self, folder: Path) -> None:
        saved = {"words": self.words, "forms": self.forms}
        (folder / "vocabulary.json").write_text(json.dumps(saved), encoding="utf-8")
        (folder / "tokenizer.json").write_text(self.tokenizer.to_str(), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        saved = json.loads((folder / "vocabulary.json").read_bytes())
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        return cls(saved["words"], saved["forms"], tokenizer)
