"""The replay command."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.common import (
    EXISTING,
    NEW_FILE,
    json_option,
    print_json,
    print_table,
    progress,
    say,
)
from bot.cli.files import read_files
from bot.home import Home

if TYPE_CHECKING:
    from model.drafting.drafter import Drafter
    from model.questions.question import Question

models_option = click.option(
    "--model",
    "models",
    multiple=True,
    metavar="FOLDER",
    help="A model folder, `current` or `shipped`; repeat it to compare. Default: current.",
)


def file_or_log(home: "Home", file: Path | None) -> list["Question"]:
    from bot.evaluation.references import with_references

    if file:
        return list(read_files([file]))
    with home.connect() as db:
        return list(with_references(db))


def drafters(home: "Home", models: tuple[str, ...]) -> dict[str, "Drafter"]:
    from model.drafting.manifest import SHIPPED

    folders = {"current": home.best_folder(), "shipped": SHIPPED}
    names = [Path(model).name for model in models]
    shown = names if len(set(names)) == len(names) else models
    loaded = {
        name: home.drafter(folders.get(m, Path(m))) for name, m in zip(shown, models, strict=True)
    }
    return loaded or {"model": home.drafter(home.best_folder())}


@click.command()
@click.argument("file", required=False, type=EXISTING)
@models_option
@click.option(
    "--labels", type=EXISTING, help="Join this label file on question_id, and keep its rows."
)
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(["bad", "tidy", "rewrites", "code", "score-1-up", "paper-pairs"]),
    help="Keep only such rows; repeat it to narrow further.",
)
@click.option(
    "--from",
    "start",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="DATE",
    help="Only rows asked since.",
)
@click.option(
    "--hide", type=click.Choice(["title", "all-but-code"]), help="What the systems may not read."
)
@click.option(
    "--corpus", type=EXISTING, help="What TF-IDF retrieves from. Default: the other rows."
)
@click.option("--html", type=NEW_FILE, help="Also write a self-contained report.")
@json_option
def replay(
    file: Path | None,
    models: tuple[str, ...],
    labels: Path | None,
    only: tuple[str, ...],
    start: datetime | None,
    hide: str | None,
    corpus: Path | None,
    html: Path | None,
    as_json: bool,
) -> None:
    """Score models and baselines on a file, or on the log as first seen."""
    from bot.evaluation.replay_report import tables
    from model.evaluation import replay, selection

    home = Home.from_environment()
    loaded = drafters(home, models)
    since = start.replace(tzinfo=UTC).timestamp() if start else None
    rows = selection.select(file_or_log(home, file), labels, only, since)
    if not hide and not any(row.references for row in rows):
        say("No row has a reference, so each title is hidden and serves as one.")
        hide = "title"
    questions = list(map(selection.HIDING[hide], rows)) if hide else rows
    if not any(question.references for question in questions):
        raise click.ClickException("no row has a title or a reference to score against")
    systems = [
        replay.model_system(name, drafter, progress(questions, name))
        for name, drafter in loaded.items()
    ]
    systems += replay.other_systems(questions, rows, list(read_files([corpus])) if corpus else rows)
    results = replay.evaluate(questions, systems)
    if as_json:
        for result in results:
            print_json(result)
    else:
        for heading, table in tables(results).items():
            click.echo(f"\n{heading}")
            print_table(table)
    if html:
        from bot.reports.pages import page

        shown = {"tables": tables(results), "examples": replay.extremes(questions, systems[0])}
        source = file.name if file else "the log"
        html.write_text(
            page("replay.html", source=source, results=results, **shown), encoding="utf-8"
        )
