"""The `bot` command. A command's module is imported only when it runs, to keep the others quick."""

import io
import logging
import os
import sys
from pkgutil import resolve_name
from typing import Any

import click

# name -> (where it is in this package, its line in `bot --help`)
COMMANDS = {
    "add": ("sweeping:add", "Put questions in the queue by their links."),
    "backup": ("data:backup", "Copy the database, safely while the bot runs."),
    "channels": ("channels:channels", "Test the report channels, and retry what they refused."),
    "demo": ("demo:demo", "Try the whole loop offline, on sample questions."),
    "digest": ("digest:digest", "Print the daily digest."),
    "export": ("data:export", "Export the log or the verdicts."),
    "impact": ("impact:impact", "Show what became of edited questions."),
    "import": ("importing:import_", "Store past questions from dumps and other files."),
    "init": ("data:init", "Write a commented config.toml, and print where it is."),
    "learn": ("learn:learn", "Fit the queue to your team's verdicts, or forget that."),
    "list": ("listing:list_", "Print the open queue, best first."),
    "model": ("models:model", "Get the writer, the larger and better model."),
    "poll": ("polling:poll", "Poll once, draft titles and deliver the reports."),
    "replay": ("evaluation:replay", "Score models and baselines on a file, or on the log."),
    "restore": ("data:restore", "Replace the database with a backup."),
    "review": ("review:review", "Review the queue, one card at a time."),
    "reviewers": ("reviewers:reviewers", "Say who may sign in to the web pages."),
    "run": ("polling:run", "Run the daemon: poll, report and send the digest."),
    "serve": ("serve:serve", "Serve the queue, the web tool and the digest."),
    "stand-in": ("demo:stand_in", "Serve a file of questions on loopback as the API would."),
    "status": ("status:status", "Show the bot's health."),
    "study": ("studies:study", "Run blind studies of the drafts, with several raters."),
    "suggest": ("suggest:suggest", "Draft titles for questions, code or a link."),
    "sweep": ("sweeping:sweep", "Bring old questions of any score into the queue."),
    "tidy": ("tidy:tidy", "Find the fixes that a post's body needs."),
    "train": ("training:train", "Train a model and export it."),
    "verdict": ("verdict:verdict", "Give or undo a verdict without the screen."),
}


def _import_sqlite_utils_alone() -> None:
    """It would import NumPy and pandas just to learn their types, which takes longer than all of
    `bot status`. A None in `sys.modules` makes an import fail."""
    unneeded = {"numpy", "pandas"} - sys.modules.keys()
    sys.modules.update(dict.fromkeys(unneeded))  # type: ignore[arg-type]
    try:
        import sqlite_utils  # noqa: F401
    finally:
        for name in unneeded:
            del sys.modules[name]


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin against ours
        _import_sqlite_utils_alone()
        command: click.Command = resolve_name(f"{__name__}.{COMMANDS[name][0]}")
        return command

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, line) for name, (_, line) in sorted(COMMANDS.items())])

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (BrokenPipeError, click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:
            from bot.errors import EXPECTED, describe
            from model.text.visible import one_line

            if isinstance(error, EXPECTED):
                raise click.ClickException(one_line(describe(error))) from None
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="retitle")
def main() -> None:
    """Find questions whose titles hide what is asked, and draft better ones for review.

    Start with `bot demo`. BOT_HOME holds the settings, the database and the reports.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe cannot encode every title
        sys.stdout.reconfigure(errors="replace")
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("%(message)s"))
    logging.getLogger("bot").handlers = [handler]
    logging.getLogger("bot").setLevel(logging.INFO)
