"""The train command."""

from importlib.util import find_spec
from pathlib import Path

import click

from bot.cli.common import EXISTING, FOLDER, say
from bot.cli.files import read_files
from bot.home import Home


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
    type=click.Choice(["continue", "minilm", "paper"]),
    default="continue",
    show_default=True,
    help="Go on from a model, repeat the shipped model's recipe, or train Code2Que.",
)
@click.option("--from", "start", type=FOLDER, help="continue: the model. Default: the shipped one.")
@click.option(
    "--accepted", is_flag=True, help="continue: also learn the titles that people chose in the log."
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
    preset: str,
    start: Path | None,
    accepted: bool,
    steps: int | None,
    language: str | None,
    without: tuple[str, ...],
    threshold: int | None,
    embedding_width: int | None,
) -> None:
    """Train a model and export it. The same command resumes a run that was stopped."""
    if preset != "paper" and (language or without or threshold or embedding_width):
        raise click.UsageError("the options marked `paper` need --preset paper")
    if preset != "continue" and (start or accepted):
        raise click.UsageError("--from and --accepted need --preset continue")
    if preset == "minilm" and (len(files) != 1 or not files[0].is_dir()):
        raise click.UsageError("--preset minilm takes one folder of *-train.jsonl.xz files")
    if not files and not accepted:
        raise click.UsageError(
            "give FILES to train on" + ", or --accepted" * (preset == "continue")
        )
    if not all(map(find_spec, ("torch", "onnxscript", "safetensors"))):
        raise click.ClickException('training needs the train extra: pip install ".[train]"')
    from bot.evaluation.references import with_references
    from model.drafting.manifest import SHIPPED
    from model.pointer.training import run, shipped

    job = run.Run(out, steps)
    if preset == "minilm":
        shipped.from_minilm(job, files[0])
    elif preset == "paper":
        # Copy and coverage are both made of attention.
        off = ("attention", "copy", "coverage") if "attention" in without else without
        shape = dict.fromkeys(off, False) | {"embedding_width": embedding_width or 300}
        run.code2que(
            job, read_files(files), run.PaperOptions(language or "", threshold or 2, shape)
        )
    else:
        questions = list(read_files(files))
        if accepted:
            with Home.from_environment().connect() as db:
                questions += [question for question in with_references(db) if question.references]
        run.continue_from(job, start or SHIPPED, questions)
    say(f"Done. Compare it: bot replay --model current --model {out}")
