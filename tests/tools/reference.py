"""Writes docs/commands.md from the commands' own help: python -m tests.tools.reference"""

import click

from bot.cli import main
from tests.fakes import ROOT

PATH = ROOT / "docs" / "commands.md"


def sections(command, parent=None, name="bot"):
    layout = {"terminal_width": 96, "max_content_width": 96, "help_option_names": []}
    context = click.Context(command, parent, name, **layout)
    if parent:
        yield f"## {context.command_path}\n\n```\n{command.get_help(context)}\n```\n"
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from sections(command.get_command(context, name), context, name)


def reference():
    return "\n".join(
        ["# Commands\n\nMade by `python -m tests.tools.reference`.\n", *sections(main)]
    )


if __name__ == "__main__":
    PATH.write_text(reference(), encoding="utf-8")
