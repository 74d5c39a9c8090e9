"""Reading the files that commands are given."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from bot.cli.common import progress, say
from model.questions.question import Question
from model.questions.readers import Skipped, read_questions, read_stream
from model.text.visible import one_line


def read_files(
    paths: Iterable[Path], site: str = "", code: bool = False, markdown: bool = False
) -> Iterator[Question]:
    """Every file's questions; `-` is standard input. Skipped rows are named after each file."""
    for path in paths:
        skipped = Skipped()
        if str(path) == "-":
            yield from read_stream(sys.stdin.buffer, skipped, markdown)
        else:
            yield from progress(read_questions(path, skipped, site, code, markdown), path.name)
        for line in skipped.lines():
            say(one_line(f"{path}: {line}"))
