"""Commands that poll."""

import logging
import os
import signal
import threading
import time
from contextlib import ExitStack, closing

import click
from click.core import ParameterSource

from bot.cli.common import seconds
from bot.cli.serve import announced_server, serve_options
from bot.home import Home
from bot.pipeline import daemon
from bot.pipeline.jobs import WRITER_SECONDS, Jobs

STOP_SECONDS = 3.5
logger = logging.getLogger("bot")

since_option = click.option(
    "--since", callback=seconds, metavar="AGE", help="Look back at least this far, like 3h."
)


def _stop_on_signals(stopping: threading.Event) -> None:
    """A job that cannot stop in time, such as one that waits for a busy database, is cut off.
    That is as safe as a crash is: all work is done in transactions."""

    def cut_off() -> None:
        stopping.wait()
        time.sleep(STOP_SECONDS)
        logger.info("stopped")
        os._exit(0)

    threading.Thread(target=cut_off, daemon=True).start()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())


@click.command()
@since_option
@click.option("--serve", is_flag=True, help="Serve the web pages too, with the same writer.")
@serve_options
@click.pass_context
def run(
    context: click.Context, since: float | None, serve: bool, host: str, port: int, reviewer: str
) -> None:
    """Run the daemon: poll, report, follow outcomes and send the digest."""
    for name in ("host", "port", "reviewer"):
        if not serve and context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name} needs --serve")
    stamped = logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S")
    logger.handlers[0].setFormatter(stamped)
    home = Home.from_environment()
    with home.lock(), ExitStack() as pages:
        _stop_on_signals(home.clock.stopping)
        jobs = Jobs(home)
        if serve:
            from bot.web.models import Models  # the daemon alone does without the web's modules

            models = Models(home, jobs.drafting)
            pages.enter_context(announced_server(home, host, port, reviewer, models))
        daemon.run(jobs, since)
    logger.info("stopped")


@click.command()
@since_option
@click.option(
    "--writer-time",
    callback=seconds,
    default=f"{WRITER_SECONDS}s",
    show_default=True,
    metavar="TIME",
    help="How long the writer may draft. The rest goes out with the small model's drafts.",
)
def poll(since: float | None, writer_time: float) -> None:
    """Poll once, draft titles and deliver the reports."""
    home = Home.from_environment()
    with home.lock(), closing(Jobs(home)) as jobs:
        jobs.once(since, writer_time)
