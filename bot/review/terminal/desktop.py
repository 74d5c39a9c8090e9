"""The reviewer's editor, clipboard and browser. Over SSH, the last two are at the far end."""

import asyncio
import base64
import os
import subprocess
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pyperclip
from prompt_toolkit.output import Output

from bot.errors import BotError

PATIENCE = 0.5  # seconds for which the screen waits on the system's clipboard
WATCH_EVERY = 0.1  # seconds between looks at the file that is in the editor


def _over_ssh() -> bool:
    return "SSH_CONNECTION" in os.environ


def _copy_locally(text: str) -> bool:
    """True once the text has been read back, since a clipboard tool can fail in silence."""
    confirmed = threading.Event()

    def copy_and_check() -> None:
        with suppress(pyperclip.PyperclipException, OSError, UnicodeError):
            pyperclip.copy(text)
            if pyperclip.paste() == text:
                confirmed.set()

    thread = threading.Thread(target=copy_and_check, daemon=True)
    thread.start()
    thread.join(PATIENCE)
    return confirmed.is_set()


def copy(name: str, text: str, terminal: Output) -> str:
    """Copy the text, and say no more than is known. A terminal never answers OSC 52."""
    terminal.write_raw(f"\x1b]52;c;{base64.b64encode(text.encode()).decode()}\a")
    terminal.flush()
    if not _over_ssh() and _copy_locally(text):
        return f"{name.capitalize()} copied."
    return f"Asked your terminal to copy the {name}."


def browse(url: str) -> bool:
    """False if the reviewer's browser is out of reach."""
    graphical = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    return bool(graphical) and not _over_ssh() and webbrowser.open(url)


def _as_saved(path: Path, opened: str) -> str | None:
    """None if there is no file, as there may not be in the middle of a save."""
    try:
        text = path.read_text("utf-8-sig", "replace")
    except FileNotFoundError:
        return None
    return text if opened.endswith("\n") else text.removesuffix("\n")  # editors add one


async def edit(text: str, on_save: Callable[[str], None]) -> None:
    """Run the reviewer's editor. Each save is passed on at once, in case the terminal dies."""
    usual = "notepad" if sys.platform == "win32" else "vi"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or usual
    with TemporaryDirectory(prefix="retitle-") as folder:
        path = Path(folder) / "body.md"
        path.write_text(text, "utf-8", "replace")
        first = last = _as_saved(path, text)
        process = subprocess.Popen(f'{editor} "{path}"', shell=True)  # as git runs it
        status = None
        while status is None:
            await asyncio.sleep(WATCH_EVERY)
            status, saved = process.poll(), _as_saved(path, text)
            if saved is not None and saved != last:
                on_save(last := saved)
    if status and last == first:
        raise BotError(f"the editor ({editor}) ended with status {status}; set EDITOR")
