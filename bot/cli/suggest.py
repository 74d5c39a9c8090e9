from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from bot.cli.common import FOLDER, json_option, print_json, ray_option, tags_in
from bot.cli.files import read_files
from bot.home import Home
from bot.pipeline.suggesting import Answer, Suggester
from bot.reports.wording import fault_text, server_model
from model.drafting.suggestion import STYLES
from model.questions.question import Question
from model.text.visible import one_line


def _fetch(home: Home, link: str) -> Question:
    from bot.pipeline.sweeping import fetch_link  # only a link needs the slow HTTP stack

    return fetch_link(home, link)


def _describe(answer: Answer) -> Iterator[str]:
    asked, made = answer.question, answer.suggestion
    yield one_line(f"{asked.question_id or ''} {asked.title or '(no title)'}")
    for title in made.titles:
        yield f"  generated: {title}"
    if name := server_model(made.model):
        yield f"  the first is by {name}"
    if reason := made.error or made.abstained:
        yield f"  no draft:  {one_line(reason)}"
    elif asked.title:
        fault = fault_text(made.faults) if made.faults or made.report else "No fault found"
        decision = "would be reported" if made.report else "would not be reported"
        yield f"  {fault}; {decision} (confidence {made.confidence:.0%})"
    if made.tag:
        yield f"  add tag:   {made.tag}"
    for near in answer.related:
        yield f"  related:   {near.title} {near.link}"


@click.command()
@click.argument("file", default="-")
@click.option("--tags", metavar="A,B", help="Tags for rows that have none, such as a language.")
@click.option("--title", default="", help="The title for a body or a code file that has none.")
@click.option(
    "--style",
    type=click.Choice(STYLES),
    help="The writer's: an editor's rewrite, a short one, from the body alone, or a touch-up.",
)
@click.option("--fast", is_flag=True, help="Use the small model, even if there is a writer.")
@click.option("--model", metavar="FOLDER", help="A model folder, or `server` for [model.server].")
@ray_option
@json_option
def suggest(
    file: str,
    tags: str | None,
    title: str,
    style: str | None,
    fast: bool,
    model: str | None,
    ray: str,
    as_json: bool,
) -> None:
    """Draft titles for a file of questions, a code file, standard input or a link.

    If the writer is stopped midway, the same command goes on from there.
    """
    if fast and model:
        raise click.UsageError("--fast and --model each choose the model; give one")
    folder = FOLDER(model) if model and model != "server" else None
    home, failed = Home.from_environment(), 0
    is_link = file.startswith(("http://", "https://"))
    questions = [_fetch(home, file)] if is_link else read_files([Path(file)], code=True)
    default_tags = tuple(tags_in(tags or ""))
    filled = (replace(q, tags=q.tags or default_tags, title=q.title or title) for q in questions)
    suggester = Suggester(home, home.small_folder() if fast else folder, ray)
    for answer in suggester.suggest(filled, style or "", with_server=model == "server"):
        failed += bool(answer.suggestion.error)
        if as_json:
            print_json(answer.as_json())
        else:
            click.echo("\n".join(_describe(answer)))
    if failed:
        raise click.ClickException(f"the model failed on {failed} of the questions")
