"""The model commands."""

from contextlib import suppress
from pathlib import Path

import click

from bot.cli.common import FOLDER, say
from bot.errors import BotError
from model.writer import store


@click.group()
def model() -> None:
    """Install the writer, the larger and better model."""


@model.command()
@click.argument("folder", required=False, type=FOLDER)
@click.option(
    "--cuda/--no-cuda",
    default=None,
    help="Also build the 16-bit weights (3.6 GB) for a GPU. Default: if there is an NVIDIA driver.",
)
def get(folder: Path | None, cuda: bool | None) -> None:
    """Download the base model (3.4 GB) and build the writer (2 GB) in BOT_MODELS.

    With no internet, give a FOLDER with the base model's config.json, tokenizer.json and
    model.safetensors. The same command resumes a download, and mends a damaged writer. After an
    upgrade, the older writer serves until this has built the new one.
    """
    from bot.home import Home

    click.echo(f"The writer is ready in {store.get(folder, cuda, say)}")
    with suppress(BotError):  # a config that cannot be read may name any of them
        for old in store.older():
            if not Home.from_environment().names_model(old):
                say(f"It replaces {old}; delete that once no other installation uses it.")


COMMANDS = [model]
