"""The replay command."""

from datetime import UTC, datetime
from pathlib import Path

import click

from bot.cli.common import (
    EXISTING,
    NEW_FILE,
    json_option,
    print_json,
    print_table,
    progress,
    ray_option,
    say,
)
from bot.cli.files import read_files
from bot.evaluation import replay_report, replaying
from bot.evaluation.models import open_models
from bot.home import Home
from model.drafting.suggestion import STYLES
from model.evaluation.selection import FILTERS, HIDING
from model.questions.question import Question

models_option = click.option(
    "--model",
    "models",
    multiple=True,
    metavar="FOLDER",
    help="A model folder, `current`, `writer`, `small`, `shipped` or `server`; repeat it to"
    " compare. Default: current.",
)


def read_if_given(file: Path | None) -> list[Question] | None:
    return list(read_files([file])) if file else None


def _print(done: replaying.Replay, as_json: bool) -> None:
    notes = "\n".join([replay_report.what_was_measured(done), *replay_report.cautions(done)])
    if as_json:
        say(notes)
        for row in done.as_json():
            print_json(row)
        return
    click.echo("\n".join(map(click.wrap_text, notes.splitlines())) + "\n")
    print_table(list(replay_report.systems(done).items()))
    for table in replay_report.tables(done.results):
        click.echo(f"\n{table.heading}")
        print_table(table.rows)
        for line in table.legend:
            click.echo(click.wrap_text(" ".join(line.split())))


@click.command()
@click.argument("file", required=False, type=EXISTING)
@models_option
@click.option("--style", type=click.Choice(STYLES), help="The writer's, as in `bot suggest`.")
@click.option(
    "--labels", type=EXISTING, help="Join this label file on question_id, and keep its rows."
)
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(list(FILTERS)),
    help="Keep only such rows; repeat it to narrow further.",
)
@click.option(
    "--from",
    "start",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="DATE",
    help="Only rows asked since.",
)
@click.option("--hide", type=click.Choice(list(HIDING)), help="What the systems may not read.")
@click.option(
    "--corpus", type=EXISTING, help="What TF-IDF retrieves from. Default: the other rows."
)
@click.option("--html", type=NEW_FILE, help="Also write a self-contained report.")
@ray_option
@json_option
def replay(
    file: Path | None,
    models: tuple[str, ...],
    style: str | None,
    labels: Path | None,
    only: tuple[str, ...],
    start: datetime | None,
    hide: str | None,
    corpus: Path | None,
    html: Path | None,
    ray: str,
    as_json: bool,
) -> None:
    """Score models and baselines on a file, or on the log. A writer's replay resumes."""
    home = Home.from_environment()
    opened = open_models(home, models, progress, style or "", ray)
    since = start.replace(tzinfo=UTC).timestamp() if start else None
    plan = replaying.Plan(labels, only, since, hide or "", read_if_given(corpus))
    done = replaying.replay(replaying.rows_of(home, read_if_given(file), opened), opened, plan)
    _print(done, as_json)
    if html:
        report = replay_report.html_report(done, file.name if file else "the log")
        html.write_text(report, encoding="utf-8")
