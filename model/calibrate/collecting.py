"""The writer's raw outputs in a file, so that fits and rules can be tried without the network.

Each line is a `RawOutput` with the number of the `row` that it is for. A stopped run goes on where
it was.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from tqdm import tqdm

from model.drafting.batching import in_batches
from model.drafting.prepare import prepare
from model.questions.question import Question
from model.writer.generator import Writer
from model.writer.outputs import RawDraft, RawOutput
from model.writer.search import Prompt


def as_line(row: int, output: RawOutput) -> bytes:
    states = {
        part: b64encode(state.astype(np.float16).tobytes()).decode()
        for part, state in output.states.items()
    }
    return json.dumps({"row": row} | asdict(output) | {"states": states}).encode() + b"\n"


def load(path: Path) -> dict[int, RawOutput]:
    """The outputs by row, leaving out a last line that is still being written."""
    outputs = {}
    for saved in map(json.loads, path.read_bytes().split(b"\n")[:-1]):
        drafts = [RawDraft(**draft) for draft in saved["drafts"]]
        states = {
            part: np.frombuffer(b64decode(x), np.float16) for part, x in saved["states"].items()
        }
        outputs[saved["row"]] = RawOutput(
            saved["labels"],
            drafts,
            saved["tag"],
            saved["tag_chance"],
            states,
            saved.get("preview", 0),
        )
    return outputs


def collect(
    writer: Writer,
    questions: Mapping[int, Question],
    path: Path,
    read: Callable[[list[Prompt]], list[RawOutput]],
    style: str = "",
) -> dict[int, RawOutput]:
    """Add the rows that the file lacks, and return all that it then has."""

    def work(rows: Sequence[int]) -> list[RawOutput]:
        return read([writer.to_input(prepare(questions[row]), style) for row in rows])

    with path.open("a+b") as file:
        file.truncate(path.read_bytes().rfind(b"\n") + 1)  # a line that a kill cut short
        done = load(path)
        remaining = [row for row in questions if row not in done]
        made = in_batches(work, remaining, writer.batch_size, workers=1)
        for row, output in tqdm(made, total=len(remaining), unit="question", disable=None):
            file.write(as_line(row, output))
            file.flush()
    return load(path)
