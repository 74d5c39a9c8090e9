import click

from bot.cli.common import json_option, print_json
from bot.home import Home
from bot.learning import applying, wording


@click.command()
@click.option("--reset", is_flag=True, help="Forget it, and bring back the models' own order.")
@json_option
def learn(reset: bool, as_json: bool) -> None:
    """Fit the selection and order of cards to the team's verdicts.

    It takes effect only if it does better on verdicts that it has not seen. `bot run` and
    `bot poll` do this once a day.
    """
    home = Home.from_environment()
    with home.connect() as db:
        change = (applying.reset if reset else applying.learn)(db, home.clock.now())
    if as_json:
        print_json(wording.as_json(change))
    else:
        click.echo("\n".join(wording.lines(change)))
