"""The userscript, which fills in a site's edit form from a link of bot/review/edit_link.py."""

from importlib.metadata import version
from importlib.resources import files

_PARTS = ("link.js", "form.js", "panel.js", "main.js")


def userscript_source() -> str:
    """Its version is "1." and the release, so that it is above the "1" of the first script."""
    folder = files(__name__)
    header = (folder / "header.js").read_text("utf-8").format(release=version("retitle"))
    code = "\n".join((folder / name).read_text("utf-8") for name in _PARTS)
    return f'{header}\n(() => {{\n"use strict";\n\n{code}}})();\n'
