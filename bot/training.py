"""What `bot train` does: choose the model to train, gather its questions, and say what came of it.

torch is imported only once a run starts.
"""

import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from bot.errors import BotError
from bot.evaluation.references import with_references
from bot.home import Home
from model.drafting.manifest import SHIPPED, holds_writer
from model.errors import ModelError
from model.evaluation.statistics import FEWEST
from model.pointer.training.paper_options import PaperOptions
from model.questions.question import Question
from model.questions.readers import is_dump
from model.training.run import AlreadyFinished, Run, announce
from model.training.seen import trained_on
from model.writer import store

CONTINUE, MINILM, PAPER = "continue", "minilm", "paper"
WRITER, WRITER_BASE, WRITER_CORRECTIONS = "writer", "writer-base", "writer-corrections"
PRESETS = (CONTINUE, WRITER, WRITER_BASE, WRITER_CORRECTIONS, MINILM, PAPER)
Reader = Callable[[Iterable[Path]], Iterable[Question]]

_DUMP_TERMS = (
    "A dump downloaded since mid-2024 comes on condition that it trains no large language model, "
    "and the writer is one."
)
_WRITER_SERVES = (
    "The writer drafts the titles here, so a small model serves only for `--fast`, for related "
    "questions and when the writer is behind. Tune the writer with --preset writer, or set "
    "model.writer = false."
)


@dataclass(frozen=True)
class Request:
    files: Sequence[Path]
    run: Run
    preset: str | None  # None: that of the model in `start`, or of the one that serves
    start: Path | None
    accepted: bool
    paper: PaperOptions


def _writer_serves(home: Home) -> bool:
    try:
        return home.writer_folder() is not None
    except ModelError:  # model.path may name the folder that this run will make
        return store.installed() is not None


def _has_dump(paths: Sequence[Path]) -> bool:
    files = (file for path in paths for file in (path.rglob("*") if path.is_dir() else [path]))
    return any(is_dump(file) for file in files if file.is_file())


def _choose_preset(home: Home, request: Request) -> str:
    if request.start and holds_writer(request.start):
        return WRITER_CORRECTIONS if request.preset == WRITER_CORRECTIONS else WRITER
    if request.start and request.preset in (WRITER, WRITER_CORRECTIONS):
        raise BotError(
            f"{request.start} holds no writer; leave out --preset {request.preset}, or --from"
        )
    if request.preset:
        return request.preset
    if request.start or not _writer_serves(home):
        return CONTINUE
    if _has_dump(request.files):
        announce(f"Training the small model. {_DUMP_TERMS}")
        return CONTINUE
    announce("Tuning the writer, which serves here. --preset continue trains the small model.")
    return WRITER


def _chosen_titles(home: Home, run: Run) -> list[Question]:
    """Reviewers go on while a run is stopped, so it resumes with the titles that it began with."""
    with home.connect() as db:
        chosen = [question for question in with_references(db) if question.references]
    if run.resuming and (earlier := list(filter(trained_on(run.folder), chosen))):
        if later := len(chosen) - len(earlier):
            announce(f"leaving out the titles chosen since this run began: {later:,}")
        return earlier
    return chosen


def _own_questions(home: Home, request: Request, read: Reader) -> list[Question]:
    questions = list(read(request.files))
    if request.accepted:
        chosen = _chosen_titles(home, request.run)
        announce(f"titles chosen in the log, without imported questions: {len(chosen):,}")
        questions += chosen
    return questions


def _train_writer(home: Home, request: Request, preset: str, read: Reader) -> None:
    from model.writer.training import tuning

    if _has_dump(request.files):
        announce(f"{_DUMP_TERMS} Go on only if the terms of your download allow it.")
    if preset == WRITER_BASE:
        tuning.tune_from_base(request.run, request.files[0])
    elif preset == WRITER_CORRECTIONS:
        tuning.tune_on_corrections(request.run, request.start, request.files[0])
    else:
        tuning.tune_further(request.run, request.start, _own_questions(home, request, read))


def _train_pointer(home: Home, request: Request, preset: str, read: Reader) -> None:
    from model.pointer.training import run, shipped

    if preset == PAPER:
        run.code2que(request.run, read(request.files), request.paper)
    elif preset == MINILM:
        shipped.from_minilm(request.run, request.files[0])
    else:
        if _writer_serves(home):
            announce(_WRITER_SERVES)
        questions = _own_questions(home, request, read)
        run.continue_from(request.run, request.start or SHIPPED, questions)


def _how_to_compare(preset: str, out: Path) -> str:
    """A replay leaves out what a model has learned, so the training questions cannot judge it."""
    models = f"--model current --model {shlex.quote(str(out))}"
    if preset == PAPER:
        return f"Compare it: bot replay {shlex.quote(str(out / 'test.jsonl'))} {models}"
    return (
        "Compare it on questions that it has not learned.\n"
        f"Now, by rating drafts blind:\n  bot study create NAME --protocol rating {models}\n"
        f"On a file that you held back:\n  bot replay FILE {models}\n"
        f"Once people have written {FEWEST} or more new titles:\n  bot replay {models}"
    )


def train(home: Home, request: Request, read: Reader) -> None:
    """Train, resume, or find the run finished. `read` gives the questions of files."""
    if not all(map(find_spec, ("torch", "onnxscript"))):
        raise BotError('training needs the train extra: pip install ".[train]"')
    preset, out = _choose_preset(home, request), request.run.folder
    trainer = _train_writer if preset.startswith(WRITER) else _train_pointer
    try:
        trainer(home, request, preset, read)
    except AlreadyFinished:
        announce(f"Already finished: {out} holds the model that this command makes.")
    else:
        announce(f"Done. {_how_to_compare(preset, out)}")
    announce(f"To serve it, set model.path in config.toml to {out.resolve()}")
