"""The import rules that docs/architecture.md states."""

import ast
import subprocess
import sys

import pytest

from tests.fakes import ROOT

# Each part of a package may import those before it, or joined to it by a plus.
LAYERS = {
    "bot": "errors clock deadline http config home entries backups stackexchange reports channels "
    "learning pipeline review evaluation training demo web cli __main__",
    "model": "errors arrays hardware questions+text drafting editing evaluation training "
    "pointer writer server calibrate",
}
PAPERS_FILTERS = "model.pointer.text.paper."  # a replay can select rows as the paper did
# Only these may import the library.
HOMES = {
    "torch": (
        "model.training",
        "model.pointer.nets",
        "model.pointer.training",
        "model.writer.training",
    ),
    "onnxruntime": ("model.drafting.sessions", "model.pointer", "model.writer"),
    "ray": ("model.drafting.cluster",),
    "stackapi": ("bot.stackexchange.client",),
    "click": ("bot.cli",),
    "flask": ("bot.web",),
    "prompt_toolkit": ("bot.review.terminal",),
    "requests": ("bot",),
    "transformers": (),
}


def imports():
    """Every (importing module, imported name) in the source."""
    for package in ("bot", "model", "storage"):
        for path in (ROOT / package).rglob("*.py"):
            module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                    yield from ((module, prefix + alias.name) for alias in node.names)


def test_packages_and_their_parts_import_only_downwards():
    upward = []
    for module, name in imports():
        (package, part), (target, *inner) = module.split(".")[:2], name.split(".")
        if target in ("bot", "model", "storage") and package not in (target, "bot"):
            upward.append((module, name))
        elif target == package and package in LAYERS:
            rank = {p: n for n, tier in enumerate(LAYERS[package].split()) for p in tier.split("+")}
            if rank[inner[0]] > rank[part] and not name.startswith(PAPERS_FILTERS):
                upward.append((module, name))
    assert upward == []


def test_the_two_models_do_not_import_each_other():
    pairs = {(".".join(m.split(".")[:2]), ".".join(n.split(".")[:2])) for m, n in imports()}
    assert not pairs & {("model.pointer", "model.writer"), ("model.writer", "model.pointer")}


def test_each_library_stays_in_its_home():
    strays = [
        (module, name)
        for module, name in imports()
        if (homes := HOMES.get(name.partition(".")[0])) is not None and not module.startswith(homes)
    ]
    assert not strays


def test_sql_stays_in_storage():
    sources = (path for path in (ROOT / "bot").rglob("*.py"))
    assert not [path for path in sources if "db.execute(" in path.read_text("utf-8")]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], "sqlite_utils numpy requests"),
        (["list"], "numpy pandas requests jinja2 lxml"),
        (["status"], "numpy pandas requests jinja2 lxml"),
        (["learn"], "onnxruntime torch scipy sklearn"),
        (["review", "--help"], "onnxruntime torch"),
        (["run", "--help"], "torch nltk model.evaluation ray"),
        (["serve", "--help"], "torch nltk model.evaluation ray"),
    ],
)
def test_commands_load_only_what_they_need(arguments, unwanted):
    script = f"""
import sys, bot.cli
try:
    bot.cli.main({arguments!r})
finally:
    print("loaded:", *sorted(set({unwanted.split()!r}) & set(sys.modules)))"""
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True
    )
    assert result.stdout.endswith("loaded:\n"), result.stdout + result.stderr
