"""The reviewer's clipboard and browser, which may be at the far end of an SSH connection."""

import base64
import os
import shutil
import subprocess
import sys
import threading
import webbrowser

from prompt_toolkit.output import Output

_COPIERS = (["pbcopy"], ["wl-copy"], ["xclip", "-selection", "clipboard"])


def is_local() -> bool:
    graphical = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    return bool(graphical) and "SSH_CONNECTION" not in os.environ


def copy(text: str, terminal: Output) -> None:
    """OSC 52 asks the terminal itself; some local terminals ignore it, so a tool is asked too."""
    terminal.write_raw(f"\x1b]52;c;{base64.b64encode(text.encode()).decode()}\a")
    terminal.flush()
    if is_local() and (command := next((c for c in _COPIERS if shutil.which(c[0])), None)):
        quiet = {"input": text.encode(), "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        threading.Thread(target=subprocess.run, args=[command], kwargs=quiet, daemon=True).start()


def browse(url: str) -> bool:
    return is_local() and webbrowser.open(url)
