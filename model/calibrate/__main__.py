"""Fit the heads and the calibration, write them into the package, and print their figures."""

import argparse
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from model.calibrate import posts
from model.calibrate.closing import Example, figures, fit_head
from model.calibrate.collecting import collect
from model.calibrate.fitting import fit_diagnosis, fit_small_scale, fit_writer
from model.calibrate.judged import read_rows
from model.calibrate.posts import Post, Sets, sample
from model.calibrate.regression import Basis, auc, out_of_fold
from model.drafting.closing import closing, shape
from model.drafting.confidence import logit
from model.drafting.heads import Head, Inputs
from model.drafting.manifest import SHIPPED
from model.drafting.prepare import prepare
from model.hardware import cores
from model.pointer import generator as small_model
from model.questions.question import Question
from model.questions.readers.labels import key
from model.training.logistic import fit_matrix
from model.writer import generator as writer_model
from model.writer.calibration import CLEAR_IN_PREVIEW, DIAGNOSIS, FOLDER
from model.writer.generator import Writer
from model.writer.tokens import OPENING_TOKENS

# Chosen by cross-validation on the training posts
SMALL_SPREADS = {"vector": 1.0, "diagnosis": 0.7, "shape": 1.5}
WRITER_SPREADS = {"body_end": 1.4, "heading": 1.4, "shape": 1.0}
NEEDED_SPREADS, NEEDED_RIDGE = {"title_end": 1.0, "heading": 0.5}, 0.5
PREVIEW_RIDGE = 0.1
# The sizes of samples, where reading every post would take long
REAL_POSTS, WRITER_POSTS, WRITER_POSTS_ELSEWHERE = 4200, 1200, 240


def fit_closing(
    version: str,
    spreads: Mapping[str, float],
    read: Callable[[list[Question]], list[Inputs]],
    sets: Sets,
    path: Path,
) -> None:
    def examples(some: Sequence[Post]) -> list[Example]:
        pairs = zip(some, read([post.question for post in some]), strict=True)
        return [Example(post, x | {"shape": shape(prepare(post.question))}) for post, x in pairs]

    train, real, elsewhere, dev = map(examples, sets)
    head, cross_validated = fit_head(version, spreads, train, real, elsewhere)
    head.save(path)
    print(f"{version}: AUC {cross_validated:.3f} by cross-validation on {len(train)} posts")
    print("  It warns from a chance of", head.settings["sure"])
    for name, measured in (("Development", dev), ("Other sites", elsewhere)):
        said = [closing(prepare(post.question), head, inputs) for post, inputs in measured]
        print(f"  {name}:", figures([post for post, _ in measured], said))


def fit_small_closing(sets: Sets) -> None:
    small = small_model.SmallGenerator(SHIPPED, "cpu", cores())

    def read(questions: list[Question]) -> list[Inputs]:
        sources = (small.to_input(prepare(question), "").source for question in questions)
        encoded = (small.runtime.encode([source]) for source in sources)
        return [small_model.head_inputs(e.diagnosis[0], e.vectors[0]) for e in encoded]

    sets = sets._replace(real=sample(sets.real, REAL_POSTS))
    fit_closing(small.version, SMALL_SPREADS, read, sets, small_model.CLOSING)


def writers_states(
    writer: Writer, outputs: Path, questions: list[Question], preview: bool = False
) -> list[Inputs]:
    rows = [key(replace(q, question_id=None)) for q in questions]  # ids recur on other sites
    name = f"first-{OPENING_TOKENS}" if preview else "states"
    read = writer.skim_openings if preview else writer.skim
    path = outputs / f"{name}-{writer.version}.jsonl"
    saved = collect(writer, dict(zip(rows, questions, strict=True)), path, read)
    return [saved[row].states for row in rows]


def fit_writer_closing(sets: Sets, writer: Writer, outputs: Path) -> None:
    train = sample(sets.train, WRITER_POSTS)
    sets = Sets(train, [], sample(sets.elsewhere, WRITER_POSTS_ELSEWHERE), sets.dev)
    read = partial(writers_states, writer, outputs)
    fit_closing(writer.version, WRITER_SPREADS, read, sets, writer_model.CLOSING)


def fit_needed(labelled: Sequence[tuple[Question, bool]], writer: Writer, outputs: Path) -> Head:
    states = writers_states(writer, outputs, [question for question, _ in labelled])
    basis, needed = Basis(states, NEEDED_SPREADS), [flag for _, flag in labelled]
    x, y = basis.project(states), np.array(needed, float)
    weights = basis.unproject(fit_matrix(x, y, ridge=NEEDED_RIDGE)[None])
    (head := Head(writer.version, weights, {})).save(writer_model.NEEDED)
    found = auc(out_of_fold(x, y, NEEDED_RIDGE).tolist(), needed)
    print(f"An edit is needed: AUC {found:.3f} by cross-validation on {len(needed)} posts")
    return head


def fit_preview(questions: list[Question], needed: Head, writer: Writer, outputs: Path) -> None:
    """It learns what the other head says of the whole question, and so needs no labels."""
    y = np.array([needed.chances(x)[0] for x in writers_states(writer, outputs, questions)])
    states = writers_states(writer, outputs, questions, preview=True)
    basis = Basis(states, NEEDED_SPREADS)
    x = basis.project(states)
    weights = basis.unproject(fit_matrix(x, y, ridge=PREVIEW_RIDGE)[None])
    Head(writer.version, weights, {}).save(writer_model.PREVIEW)
    stopped = out_of_fold(x, y, PREVIEW_RIDGE) < logit(CLEAR_IN_PREVIEW)
    print(f"The preview stops {stopped.mean():.0%} by cross-validation,", end=" ")
    print(f"and {y[stopped].sum() / y.sum():.1%} of the needed edits with them")


def fit_confidence() -> None:
    rows = read_rows()
    diagnosis = fit_diagnosis(rows)
    (FOLDER / DIAGNOSIS).write_text(json.dumps(diagnosis, indent=2) + "\n", encoding="utf-8")
    fit_writer(rows, diagnosis).save(FOLDER)
    print("COMMON_SCALE =", fit_small_scale(rows))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m model.calibrate", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, help="the folder of the data sets; fits the small model's head")
    add("--dump", type=Path, action="append", help="another site's data dump; may be repeated")
    add("--writer", type=Path, help="the writer's folder; fits its heads too")
    add("--outputs", type=Path, default=".", help="a folder that keeps what the writer read")
    given = parser.parse_args()
    if (given.data or given.dump or given.writer) and not (given.data and given.dump):
        parser.error("a head needs both --data and --dump")
    fit_confidence()
    if given.data:
        sets = posts.read_sets(given.data, given.dump)
        fit_small_closing(sets)
        if given.writer:
            writer = Writer(given.writer, threads=cores())
            fit_writer_closing(sets, writer, given.outputs)
            labelled = posts.read_needed(given.data)
            needed = fit_needed(labelled, writer, given.outputs)
            fit_preview([question for question, _ in labelled], needed, writer, given.outputs)


if __name__ == "__main__":
    main()
