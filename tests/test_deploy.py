"""The files in deploy/, as far as they can be checked with no running systemd or Docker."""

import getpass
import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from bot.cli.polling import run
from tests.fakes import ROOT

DEPLOY = ROOT / "deploy"


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_the_unit_verifies_with_the_gpu_drop_in(tmp_path):
    name = "retitle.service"
    unit = (DEPLOY / name).read_text()
    (tmp_path / name).write_text(unit.replace("/opt/retitle/bin/bot", sys.executable))
    (tmp_path / f"{name}.d").mkdir()
    shutil.copy(DEPLOY / "gpu.conf", tmp_path / f"{name}.d")
    result = subprocess.run(
        ["systemd-analyze", "verify", tmp_path / name], capture_output=True, text=True
    )
    assert result.returncode == 0 and "retitle" not in result.stderr


def test_the_unit_and_the_image_run_the_daemon_with_the_pages():
    unit, image = ((DEPLOY / name).read_text() for name in ("retitle.service", "Dockerfile"))
    in_unit = re.search(r"^ExecStart=\S+ (.*)", unit, re.MULTILINE)[1].split()
    in_image = json.loads(re.search(r"^CMD (.*)", image, re.MULTILINE)[1])
    for command, *options in (in_unit, in_image):
        assert command == run.name
        assert run.make_context(command, options).params["serve"]


@pytest.mark.parametrize(
    ("variables", "name"),
    [
        ({}, getpass.getuser()),
        ({"SUDO_USER": "bob"}, "bob"),
        ({"SUDO_USER": "bob", "BOT_REVIEWER": "Ada L"}, "Ada L"),
    ],
)
def test_each_reviewer_enters_the_container_under_their_own_name(tmp_path, variables, name):
    (tmp_path / "docker").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "docker").chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.defpath}"} | variables
    shown = subprocess.check_output([DEPLOY / "bot", "review"], env=environment, text=True)
    compose = ["compose", "-f", str(DEPLOY / "compose.yaml"), "exec"]
    assert shown.splitlines() == [
        *compose,
        "-e",
        f"BOT_REVIEWER={name}",
        "retitle",
        "bot",
        "review",
    ]


def test_no_pattern_repeats_a_group_possessively():
    """Debian 12's Python, like all before 3.11.5, matches `(?:x)*+` wrongly. Use `(?>(?:x)*)`."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")
    files = [path for name in ("bot", "model", "storage") for path in (ROOT / name).rglob("*.py")]
    assert [path for path in files if possessive.search(path.read_text("utf-8"))] == []
