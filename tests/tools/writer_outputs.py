"""Save the writer's raw outputs, so that calibration and rules can be tried without the network.

    python -m tests.tools.writer_outputs MODEL QUESTIONS.jsonl[.xz] OUT.jsonl [--rows ROWS.txt]

Each line of OUT is a `RawOutput` with the `row` (from 0) and `question_id` that it is for. Rows
that OUT has already are skipped, so a stopped run goes on where it was. `load` reads them back.
"""

import argparse
import json
import lzma
from dataclasses import asdict
from pathlib import Path

from model.drafting.batching import in_batches
from model.drafting.prepare import prepare
from model.questions.question import Question
from model.writer.generator import Writer
from model.writer.outputs import RawDraft, RawOutput


def load(path):
    """{row: RawOutput}, leaving out a last line that is still being written."""
    outputs = {}
    for saved in map(json.loads, path.read_text("utf-8").split("\n")[:-1]):
        drafts = [RawDraft(**draft) for draft in saved["drafts"]]
        outputs[saved["row"]] = RawOutput(
            saved["labels"], drafts, saved["tag"], saved["tag_chance"]
        )
    return outputs


def read_rows(path):
    """One question for each line, so that row numbers are line numbers."""
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as file:
        return [
            Question(row.get("title", ""), row["body"], tuple(row["tags"]), row.get("question_id"))
            for row in map(json.loads, file)
        ]


def save(writer, questions, rows, out, style=""):
    def work(batch):
        inputs = [writer.to_input(prepare(questions[row]), style) for row in batch]
        return writer.generate(inputs, skip_good=False)

    with out.open("a+b") as file:
        file.truncate(out.read_bytes().rfind(b"\n") + 1)  # a line that a kill cut short
        done = load(out)
        remaining = [row for row in rows if row not in done]
        for row, output in in_batches(work, remaining, writer.batch_size, workers=1):
            saved = {"row": row, "question_id": questions[row].question_id} | asdict(output)
            file.write(json.dumps(saved).encode() + b"\n")
            file.flush()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "questions", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--rows", type=Path, help="row numbers, in the order to take them")
    parser.add_argument("--style", default="")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()
    questions = read_rows(given.questions)
    rows = map(int, given.rows.read_text().split()) if given.rows else range(len(questions))
    writer = Writer(given.model, given.device, given.threads)
    save(writer, questions, rows, given.out, given.style)


if __name__ == "__main__":
    main()
