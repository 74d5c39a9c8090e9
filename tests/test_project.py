"""The package as it is installed, deployed and documented."""

import ast
import os
import re
import subprocess
import sys
import zipfile

import pytest

from tests.fakes import ROOT
from tests.tools import reference


def test_the_command_reference_is_current():
    assert reference.PATH.read_text("utf-8") == reference.reference(), (
        "python -m tests.tools.reference"
    )


def test_links_between_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


@pytest.mark.parametrize(
    ("package", "banned"),
    [("model", {"bot", "storage", "requests"}), ("storage", {"bot", "model"})],
)
def test_packages_import_only_downwards(package, banned):
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                name = getattr(node, "module", None) or node.names[0].name
                assert name.partition(".")[0] not in banned, path


def test_the_wheel_alone_runs_the_demo(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    script = "import model, bot.cli; print(model.__file__); bot.cli.main(['demo'])"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    shown = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert shown.startswith(str(tmp_path)) and "generated: How to" in shown
