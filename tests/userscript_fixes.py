"""Runs the userscript's applyFixes in Node.js."""

import json
import re
import subprocess
from contextlib import contextmanager
from dataclasses import asdict
from importlib.resources import files

from model.text.markdown import to_html

SERVE = """
require("readline").createInterface({input: process.stdin}).on("line", (line) => {
  console.log(JSON.stringify(applyFixes(...JSON.parse(line))));
});
"""
UNTOUCHABLE = re.compile(r"<(pre|code|kbd|blockquote|a|span)\b.*?</\1>|<img[^>]*>", re.DOTALL)


@contextmanager
def fix_applier():
    """Gives a function from Markdown and fixes to the new Markdown and the ids applied."""
    script = (files("bot") / "web/static/apply-fixes.js").read_text("utf-8") + SERVE
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(["node", "-e", script], **pipes) as node:

        def apply(markdown, fixes):
            print(json.dumps([markdown, [asdict(f) for f in fixes]]), file=node.stdin, flush=True)
            reply = json.loads(node.stdout.readline())
            return reply["text"], reply["applied"]

        yield apply


def untouchable(markdown):
    """The code, quotations, links, images and formulas, as a Markdown parser finds them."""
    return [found.group() for found in UNTOUCHABLE.finditer(to_html(markdown.rstrip("\n") + "\n"))]
