"""Commands for blind studies."""

from pathlib import Path
from typing import IO

import click

from bot.cli.common import EXISTING, json_option, print_json, print_table, progress, say
from bot.cli.evaluation import models_option, read_if_given
from bot.evaluation import studies
from bot.evaluation.models import open_models
from bot.evaluation.replay_report import with_interval
from bot.evaluation.study_drawing import Design
from bot.evaluation.study_protocols import PROTOCOLS, RATING
from bot.evaluation.study_results import MEAN, StudyResult
from bot.home import Home
from model.text.visible import one_line
from storage.studies import Answers, Item, Study

rater_option = click.option("--rater", required=True, metavar="NAME")


@click.group()
def study() -> None:
    """Run blind studies of the drafts, with several raters."""


@study.command()
@click.argument("name")
@click.argument("file", required=False, type=EXISTING)
@click.option(
    "--protocol", type=click.Choice(list(PROTOCOLS)), default="pairwise", show_default=True
)
@click.option("--size", type=click.IntRange(1), default=50, show_default=True, help="Questions.")
@click.option("--reported", is_flag=True, help="Only questions that the first model would report.")
@models_option
@click.option("--seed", default=0, show_default=True)
def create(
    name: str,
    file: Path | None,
    protocol: str,
    size: int,
    reported: bool,
    models: tuple[str, ...],
    seed: int,
) -> None:
    """Draw a study's questions from a file, or from the log."""
    home, design = Home.from_environment(), Design(protocol, size, reported, seed)
    opened = open_models(home, models, progress)
    drawn, trained_on = studies.create(home, name, read_if_given(file), opened, design)
    if trained_on:
        say(f"Left out {trained_on:,} that a model here was trained on.")
    say(f"Drew {drawn} questions. Next: bot study rate {name} --rater NAME")


def _ask(rated: Study, item: Item, number: int) -> Answers:
    click.echo(f"\n── {number} of {len(rated.items)} ── {one_line(item.tags)}\n{item.body}\n")
    labels = ["Title"] if rated.protocol == RATING else ["a", "b"]
    for label, title in zip(labels, item.titles, strict=True):
        click.echo(f"{label}: {one_line(title)}")
    return {
        criterion: click.prompt(question, type=click.Choice(choices, case_sensitive=False))
        for criterion, (question, choices) in PROTOCOLS[rated.protocol].items()
    }


@study.command()
@click.argument("name")
@rater_option
def rate(name: str, rater: str) -> None:
    """Rate in the terminal. Ctrl-C stops, and the same command resumes."""
    rated = studies.rate(Home.from_environment(), name, rater, _ask)
    say(f"{rater} has rated all {len(rated.items)} items.")


@study.command()
@click.argument("name")
@click.argument("sheet", type=click.File("w", encoding="utf-8"))
def export(name: str, sheet: IO[str]) -> None:
    """Write a blind CSV sheet for a rater to fill in."""
    exported = studies.export_sheet(Home.from_environment(), name, sheet)
    for criterion, (question, choices) in PROTOCOLS[exported.protocol].items():
        say(f"{criterion}: {question} ({', '.join(choices)})")


@study.command("import")
@click.argument("name")
@click.argument("sheet", type=EXISTING)
@rater_option
@click.option(
    "--kind", type=click.Choice(["person", "model"]), required=True, help="What the rater is."
)
def import_(name: str, sheet: Path, rater: str, kind: str) -> None:
    """Read a rater's filled sheet."""
    stored, total = studies.import_sheet(Home.from_environment(), name, sheet, rater, kind)
    say(f"Stored {stored} of {total} items for {rater}.")


def _print(result: StudyResult) -> None:
    by = "model-labelled" if result.rated_by == "model" else "rated by people"
    alpha = "" if result.alpha is None else f", agreement α {result.alpha}"
    rated = f"{result.items} items, {result.raters} rating"
    click.echo(f"{result.criterion} of {result.system}: {rated}, {by}{alpha}")
    rows = []
    for name, figure in result.figures.items():
        label, digits = (name, 2) if name == MEAN else (f"{name} %", 1)
        rows.append(["", label, with_interval(figure.mean, figure.interval, digits)])
    print_table(rows)


@study.command()
@click.argument("name")
@json_option
def report(name: str, as_json: bool) -> None:
    """Print the results, with 95% intervals and the raters' agreement."""
    for result in studies.report(Home.from_environment(), name):
        if as_json:
            print_json(result.as_json())
        else:
            _print(result)
