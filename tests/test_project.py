"""The package as it is installed, deployed and documented."""

import os
import re
import subprocess
import sys
import zipfile

from bot.cli import COMMANDS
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


def test_the_help_lists_every_command_and_each_one_loads(bot):
    shown = bot("--help").stdout
    for name in COMMANDS:
        assert f"\n  {name} " in shown and f" {name} [OPTIONS]" in bot(name, "--help").stdout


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
