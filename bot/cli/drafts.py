"""Commands that run the model on questions of your own."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bot.cli.common import (
    EXISTING,
    FOLDER,
    current_home,
    json_option,
    print_json,
    progress,
    read_files,
    say,
    tags_in,
)

if TYPE_CHECKING:
    from bot.home import Home
    from model.questions.question import Question


def _fetch(home: "Home", link: str) -> "Question":
    from bot.stackexchange.client import Client
    from model.questions.sites import parse_link

    if not (linked := parse_link(link)):
        raise click.ClickException(
            "that is not a question's link, like https://stackoverflow.com/q/123"
        )
    with home.connect() as db:
        question = Client(home, db).by_ids(linked[0], [linked[1]], body=True).get(linked[1])
    if not question:
        raise click.ClickException(f"{linked[0]} has no question {linked[1]}; it may be deleted")
    return question


def _describe(found: dict[str, Any]) -> Iterable[str]:
    from bot.reports.wording import fault_text, one_line

    yield one_line(f"{found['question_id'] or ''} {found['title'] or '(no title)'}")
    for title in found["titles"]:
        yield f"  generated: {title}"
    if reason := found.get("error") or found["abstained"]:
        yield f"  no draft:  {one_line(reason)}"
    elif found["title"]:
        fault = fault_text(found["faults"]) if found["faults"] else "No fault found"
        decision = "would be reported" if found["report"] else "would not be reported"
        yield f"  {fault}; {decision} (confidence {found['confidence']:.0%})"
    for near in found["related"]:
        yield f"  related:   {near['title']} {near['link']}"


@click.command()
@click.argument("file", default="-")
@click.option("--tags", metavar="A,B", help="Tags for rows that have none, such as a language.")
@click.option("--model", type=FOLDER, help="A model folder, instead of the configured one.")
@json_option
def suggest(file: str, tags: str | None, model: Path | None, as_json: bool) -> None:
    """Draft titles for a file of questions, a code file, standard input or a link."""
    from dataclasses import replace

    from bot.pipeline.suggesting import Suggester

    home, failed = current_home(), 0
    is_link = file.startswith(("http://", "https://"))
    questions = [_fetch(home, file)] if is_link else read_files([Path(file)], code=True)
    default_tags = tuple(tags_in(tags or ""))
    tagged = (replace(question, tags=question.tags or default_tags) for question in questions)
    for found in Suggester(home, model).suggest(tagged):
        failed += "error" in found
        if as_json:
            print_json(found)
        else:
            click.echo("\n".join(_describe(found)))
    if failed:
        raise click.ClickException(f"the model failed on {failed} of the questions")


@click.command("import")
@click.argument("files", nargs=-1, type=EXISTING)
@click.option("--site", default="", help="Default: from the links, or the dump's name.")
@click.option("--no-index", is_flag=True, help="Leave the related-question index for later.")
def import_(files: tuple[Path, ...], site: str, no_index: bool) -> None:
    """Store past questions, for related questions, replays and training.

    They never enter the review queue. With no FILES, only the index is brought up to date.
    """
    from bot.pipeline.importing import store
    from bot.pipeline.related import Index
    from model.questions.readers import dump_name
    from storage import vectors

    home = current_home()
    with home.connect() as db:
        for file in files:
            read, added = store(home, db, read_files([file], site), dump_name(file))
            say(f"{file}: imported {added:,} questions; {read - added:,} were stored already")
        if not no_index:
            steps = (one for size in Index(home.drafter()).catch_up(db) for one in range(size))
            count = sum(1 for _ in progress(steps, "indexing", vectors.missing(db)))
            say(f"indexed {count:,} questions")


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="There is no login: mind who can reach it.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
def serve(host: str, port: int) -> None:
    """Serve the web tool: titles and related questions for pasted code, and the digest."""
    from bot.web.server import Server

    with Server(current_home(), host, port) as server:
        say(f"Serving on {server.url}")
        server.serve_forever()


COMMANDS = [suggest, import_, serve]
