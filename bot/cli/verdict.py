import click

from bot.cli.common import json_option, print_json, reviewer_option, say
from bot.home import Home
from bot.review import by_id, wording
from bot.review.handover import Handover
from storage.verdicts import Reason


def print_handover(handover: Handover) -> None:
    click.echo(handover.link or handover.old_title)
    for label, text in wording.handover_parts(handover):
        click.echo(f"  {label + ':':9}{text}")


@click.command()
@click.argument("question")
@click.argument("action", type=click.Choice(["accept", "edit", "reject", "undo"]))
@click.option("--title", help="The new title, for edit.")
@click.option(
    "--reason", type=click.Choice([reason.value for reason in Reason]), help="For reject."
)
@click.option("--fixes", is_flag=True, help="Hand over the body's fixes and any missing tag too.")
@reviewer_option
@json_option
def verdict(
    question: str,
    action: str,
    title: str | None,
    reason: str | None,
    fixes: bool,
    reviewer: str,
    as_json: bool,
) -> None:
    """Give or undo a verdict without the screen. QUESTION is any logged question's id or link."""
    if (action == "edit") != (title is not None) or (action == "reject") != (reason is not None):
        raise click.UsageError(
            "edit needs --title and reject needs --reason; nothing else takes them"
        )
    home, handover = Home.from_environment(), None
    if action == "undo":
        by_id.undo(home, question, reviewer)
    elif reason:
        by_id.reject(home, question, reviewer, Reason(reason))
    else:
        handover = by_id.approve(home, question, reviewer, title, fixes)
    if as_json:
        print_json({"action": action} | (handover.as_json() if handover else {}))
    elif handover:
        print_handover(handover)
    else:
        say("Undone." if action == "undo" else "Rejected.")
