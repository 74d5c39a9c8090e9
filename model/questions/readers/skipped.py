"""What a read left out or had to guess, counted by kind."""

from collections import Counter, defaultdict
from collections.abc import Iterator

PLACES_NAMED = 5
FILES_NAMED = 20
NOT_A_QUESTION = "not a question"


class Skip(Exception):
    """Why a row cannot be used."""


class Skipped:
    """The rows, values and files that a read left out, with the place of the first few."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()  # by message, in which {} stands for "3 rows"
        self._places: defaultdict[str, list[str]] = defaultdict(list)
        self._files: list[str] = []
        self.file = ""  # the one being read, within a folder

    def add(self, reason: str, where: str) -> None:
        self.note(f"skipped {{}}: {reason}", where)

    def note(self, message: str, where: str) -> None:
        self._counts[message] += 1
        if where and len(places := self._places[message]) < PLACES_NAMED:
            places.append(f"{self.file} {where}".strip())

    def add_file(self, reason: str) -> None:
        self._files.append(f"skipped a file: {reason}")

    def lines(self) -> Iterator[str]:
        for message, count in self._counts.items():
            places = self._places[message]
            named = ", ".join([*places, "..."] if count > len(places) else places)
            line = message.replace("{}", "1 row" if count == 1 else f"{count:,} rows", 1)
            yield f"{line} ({named})" if places else line
        yield from self._files[:FILES_NAMED]
        if len(self._files) > FILES_NAMED:
            yield f"skipped {len(self._files) - FILES_NAMED:,} more files"
