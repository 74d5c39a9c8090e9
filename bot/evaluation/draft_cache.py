"""A slow model's drafts on disk, so that a stopped replay or study goes on where it was."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec

import model
from model.drafting.drafter import Drafter
from model.drafting.suggestion import Suggestion
from model.questions.question import Question


def _digest(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).hexdigest()


def _key(question: Question) -> str:
    """Of all that a model reads."""
    return _digest(question.title, question.tags, question.body)


@cache
def _rules() -> str:
    """An upgrade can change the rules or a calibration, and keep the model's version."""
    package = Path(model.__file__).parent
    paths = sorted([*package.rglob("*.py"), *package.glob("writer/*.json")])
    return _digest(*(path.read_bytes() for path in paths))


class DraftCache:
    """A file of JSON lines for each model and way of drafting."""

    def __init__(self, folder: Path, drafter: Drafter, style: str, skip_good: bool) -> None:
        way = _digest(style, skip_good, drafter.provider, drafter.refused, _rules())
        self.path = folder / f"{drafter.version}-{way}.jsonl"
        self.known: dict[str, Suggestion] = {}
        folder.mkdir(parents=True, exist_ok=True)
        for line in self.path.read_bytes().splitlines() if self.path.exists() else []:
            with suppress(msgspec.DecodeError):  # a kill may have cut it short
                key, fields = msgspec.json.decode(line)
                self.known[key] = Suggestion(**fields)

    def __contains__(self, question: Question) -> bool:
        return _key(question) in self.known

    def __getitem__(self, question: Question) -> Suggestion:
        return self.known[_key(question)]

    def add(self, question: Question, suggestion: Suggestion) -> None:
        kept = self.known[_key(question)] = replace(suggestion, passage="", vector=None)
        if not suggestion.error:  # a failure is tried again next time
            with self.path.open("ab") as file:  # the break comes first, to end a cut line
                file.write(b"\n" + msgspec.json.encode([_key(question), kept]))
