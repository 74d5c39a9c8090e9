"""Commands for blind studies."""

from pathlib import Path
from random import Random
from typing import Any

import click

from bot.cli.common import EXISTING, json_option, print_json, print_table, say
from bot.cli.evaluation import drafters, file_or_log, models_option
from bot.home import Home

rater_option = click.option("--rater", required=True, metavar="NAME")


@click.group()
def study() -> None:
    """Run blind studies of the drafts, with several raters."""


@study.command()
@click.argument("name")
@click.argument("file", required=False, type=EXISTING)
@click.option(
    "--protocol",
    type=click.Choice(["pairwise", "rating", "overall"]),
    default="pairwise",
    show_default=True,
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
    from model.evaluation.study import draw, items
    from storage import studies

    home = Home.from_environment()
    questions = file_or_log(home, file)
    Random(seed).shuffle(questions)
    rows = draw(protocol, questions, drafters(home, models), size, reported)
    with home.connect() as db:
        studies.create(db, name, protocol, items(protocol, rows, seed))
    say(f"Drew {len(rows)} questions. Next: bot study rate {name} --rater NAME")


@study.command()
@click.argument("name")
@rater_option
def rate(name: str, rater: str) -> None:
    """Rate in the terminal. Ctrl-C stops, and the same command resumes."""
    from bot.reports.wording import one_line
    from model.evaluation.study import PROTOCOLS
    from storage import studies

    with Home.from_environment().connect() as db:
        protocol, items = studies.load(db, name)
        done = {rating["item"] for rating in studies.ratings(db, name) if rating["rater"] == rater}
        left = [i for i in Random(rater).sample(range(len(items)), len(items)) if i not in done]
        for number, i in enumerate(left, len(done) + 1):
            item = items[i]
            click.echo(
                f"\n── {number} of {len(items)} ── {one_line(item['tags'])}\n{item['body']}\n"
            )
            for label, title in zip(
                ["Title"] if protocol == "rating" else "ab", item["titles"], strict=True
            ):
                click.echo(f"{label}: {one_line(title)}")
            answers = {
                criterion: click.prompt(ask, type=click.Choice(choices, case_sensitive=False))
                for criterion, (ask, choices) in PROTOCOLS[protocol].items()
            }
            studies.rate(db, name, i, rater, "person", answers)
    say(f"{rater} has rated all {len(items)} items.")


@study.command()
@click.argument("name")
@click.argument("sheet", type=click.File("w", encoding="utf-8"))
def export(name: str, sheet: Any) -> None:
    """Write a blind CSV sheet for a rater to fill in."""
    from bot.evaluation.study_sheets import write_sheet
    from model.evaluation.study import PROTOCOLS
    from storage import studies

    with Home.from_environment().connect() as db:
        protocol, items = studies.load(db, name)
    write_sheet(sheet, protocol, items)
    for criterion, (ask, choices) in PROTOCOLS[protocol].items():
        say(f"{criterion}: {ask} ({', '.join(choices)})")


@study.command("import")
@click.argument("name")
@click.argument("sheet", type=EXISTING)
@rater_option
@click.option(
    "--kind", type=click.Choice(["person", "model"]), required=True, help="What the rater is."
)
def import_(name: str, sheet: Path, rater: str, kind: str) -> None:
    """Read a rater's filled sheet."""
    from bot.evaluation.study_sheets import read_sheet
    from storage import studies
    from storage.database import writing

    with Home.from_environment().connect() as db, writing(db):
        protocol, items = studies.load(db, name)
        answered = read_sheet(sheet, protocol, len(items))
        for item, answers in answered.items():
            studies.rate(db, name, item, rater, kind, answers)
    say(f"Stored {len(answered)} of {len(items)} items for {rater}.")


@study.command()
@click.argument("name")
@json_option
def report(name: str, as_json: bool) -> None:
    """Print the results, with 95% intervals and the raters' agreement."""
    from bot.evaluation.replay_report import with_interval
    from model.evaluation.study import tables
    from storage import studies

    with Home.from_environment().connect() as db:
        rows = tables(*studies.load(db, name), studies.ratings(db, name))
    if not rows:
        raise click.ClickException(f"nobody has rated {name} yet")
    for row in rows:
        if as_json:
            print_json(row)
            continue
        by = "model-labelled" if row["rated_by"] == "model" else "rated by people"
        alpha = "" if row["alpha"] is None else f", agreement α {row['alpha']}"
        click.echo(
            "{criterion} of {system}: {items} items, {raters} rating".format(**row)
            + f", {by}{alpha}"
        )
        figures = {key: value for key, value in row.items() if isinstance(value, dict)}
        print_table(
            [
                (
                    "",
                    key + " %" * (key != "mean"),
                    with_interval(v["mean"], v["interval"], 1 + (key == "mean")),
                )
                for key, v in figures.items()
            ]
        )
