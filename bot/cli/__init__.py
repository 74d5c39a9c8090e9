"""The `bot` command. Each command imports what it needs when it runs, to keep the rest quick."""

import io
import logging
import os
import sys
from typing import Any

import click

from bot.cli import drafts, evaluation, models, operating, polling, reviewing, studies, training


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (BrokenPipeError, click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:
            from bot.errors import EXPECTED, describe
            from bot.reports.wording import one_line

            if isinstance(error, EXPECTED):
                raise click.ClickException(one_line(describe(error))) from None
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="retitle")
def main() -> None:
    """Find questions whose titles hide what is asked, and draft better ones for review.

    Start with `bot demo`. BOT_HOME holds the settings, the database and the reports.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads only spin against ours
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe cannot encode every title
        sys.stdout.reconfigure(errors="replace")
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("%(message)s"))
    logging.getLogger("bot").handlers = [handler]
    logging.getLogger("bot").setLevel(logging.INFO)


for module in (drafts, evaluation, models, operating, polling, reviewing, studies, training):
    for command in module.COMMANDS:
        main.add_command(command)
