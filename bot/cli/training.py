"""The train command."""

from pathlib import Path

import click

from bot import training
from bot.cli.common import EXISTING, FOLDER
from bot.cli.files import read_files
from bot.home import Home
from bot.training import CONTINUE, MINILM, PAPER, PRESETS, WRITER, WRITER_BASE, WRITER_CORRECTIONS
from model.pointer.training.paper_options import PaperOptions
from model.training.run import Run


def _check(request: training.Request, has_paper_options: bool) -> None:
    preset, files = request.preset, request.files
    goes_on = preset in (None, CONTINUE, WRITER)
    if has_paper_options and preset != PAPER:
        raise click.UsageError("the options marked `paper` need --preset paper")
    if request.accepted and not goes_on:
        raise click.UsageError("--accepted needs --preset continue or writer")
    if request.start and not goes_on and preset != WRITER_CORRECTIONS:
        raise click.UsageError("--from needs --preset continue, writer or writer-corrections")
    is_folder = len(files) == 1 and files[0].is_dir()
    if preset in (MINILM, WRITER_BASE, WRITER_CORRECTIONS) and not is_folder:
        raise click.UsageError(f"--preset {preset} takes one folder of *-train.jsonl.xz files")
    if not files and not request.accepted:
        or_accepted = ", or --accepted" if goes_on else ""
        raise click.UsageError(f"give FILES to train on{or_accepted}")


@click.command()
@click.argument("files", nargs=-1, type=EXISTING)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The new model's folder.",
)
@click.option(
    "--preset",
    type=click.Choice(PRESETS),
    help="continue and writer go on from the small model and from the writer. writer-base and "
    "minilm repeat their recipes. writer-corrections teaches the writer from its own graded "
    "drafts. Those three take the research data's folder as FILES. paper trains Code2Que. "
    "Default: go on from the one that serves.",
)
@click.option(
    "--from", "start", type=FOLDER, help="The model to go on from. Default: the shipped one."
)
@click.option(
    "--accepted", is_flag=True, help="Also learn the titles that people chose in the log."
)
@click.option("--steps", type=click.IntRange(1), help="Stretch or shrink the preset's schedule.")
@click.option(
    "--language",
    type=click.Choice(["python", "java", "javascript", "c#", "sql"]),
    help="paper: default all.",
)
@click.option(
    "--without",
    multiple=True,
    type=click.Choice(["attention", "copy", "coverage"]),
    help="paper: repeatable.",
)
@click.option(
    "--threshold", type=click.IntRange(1), help="paper: least count of a word. Default: 2."
)
@click.option("--embedding-width", type=click.IntRange(8, 2000), help="paper: default 300.")
def train(
    files: tuple[Path, ...],
    out: Path,
    preset: str | None,
    start: Path | None,
    accepted: bool,
    steps: int | None,
    language: str | None,
    without: tuple[str, ...],
    threshold: int | None,
    embedding_width: int | None,
) -> None:
    """Train a model and export it. The same command resumes a run that was stopped."""
    paper = PaperOptions(
        language or "",
        threshold or PaperOptions.threshold,
        embedding_width or PaperOptions.embedding_width,
        without,
    )
    request = training.Request(files, Run(out, steps), preset, start, accepted, paper)
    _check(request, any([language, without, threshold, embedding_width]))
    training.train(Home.from_environment(), request, read_files)
