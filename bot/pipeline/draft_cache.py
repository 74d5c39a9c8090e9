"""A slow model's drafts on disk, so that a stopped run goes on where it was."""

import hashlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import msgspec

import model
from model.drafting.cluster import AnyDrafter
from model.drafting.suggestion import Suggestion
from model.questions.question import Question
from model.writer.folder import ADAPTER

if TYPE_CHECKING:
    from bot.pipeline.server_drafter import ServerDrafter

Drafted = Iterable[tuple[Question, Suggestion]]


def _digest(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).hexdigest()


def _key(question: Question) -> str:
    """Of all that a model reads."""
    return _digest(question.title, question.tags, question.body, question.site)


@cache
def _rules() -> str:
    """An upgrade can change the rules or a calibration, and keep the model's version."""
    package = Path(model.__file__).parent
    patterns = "*.py", "writer/*.json", "pointer/*.safetensors", "writer/*.safetensors"
    paths = {path for pattern in patterns for path in package.rglob(pattern)} - {ADAPTER}
    return _digest(*(path.read_bytes() for path in sorted(paths)))


class DraftCache:
    """A file of JSON lines for each model and way of drafting."""

    def __init__(
        self,
        folder: Path,
        drafter: "AnyDrafter | ServerDrafter",
        style: str,
        skip_good: bool,
        run: Sequence[Question] = (),
    ) -> None:
        """`run` is the first questions of a run that is to have a file of its own."""
        self.drafter, self.style, self.skip_good = drafter, style, skip_good
        way = _digest(
            style, skip_good, drafter.provider, drafter.refused, _rules(), *map(_key, run)
        )
        self.path = folder / f"{quote(drafter.version, safe='')}-{way}.jsonl"
        self.known: dict[str, Suggestion] = {}
        folder.mkdir(parents=True, exist_ok=True)
        for line in self.path.read_bytes().splitlines() if self.path.exists() else []:
            with suppress(msgspec.DecodeError):  # a kill may have cut it short
                key, fields = msgspec.json.decode(line)
                self.known[key] = Suggestion(**fields)

    def _keep(self, question: Question, suggestion: Suggestion) -> None:
        if not suggestion.error:  # a failure is tried again next time
            line = msgspec.json.encode([_key(question), replace(suggestion, vector=None)])
            with self.path.open("ab") as file:  # the break comes first, to end a cut line
                file.write(b"\n" + line)

    def suggest(self, questions: Iterable[Question]) -> Iterator[tuple[Question, Suggestion]]:
        """As the drafter would, in order, but only what an earlier run left undone is drafted."""
        read: deque[tuple[Question, Suggestion | None]] = deque()  # and not yet yielded

        def undone() -> Iterator[Question]:
            for question in questions:
                read.append((question, known := self.known.get(_key(question))))
                if known is None:
                    yield question

        def done() -> Iterator[tuple[Question, Suggestion]]:
            while read and (known := read[0][1]):
                yield read.popleft()[0], known

        for question, suggestion in self.drafter.suggest(undone(), self.style, self.skip_good):
            self._keep(question, suggestion)
            yield from done()
            yield read.popleft()[0], suggestion
        yield from done()

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)
