"""A writer's folder that an earlier release built or tuned must open whole.

`released/writers-aa2de21.tar.xz` was written by that commit, from a narrower `tiny_writer`: `built`
with both precisions, `tuned` by `bot train` on a toy task, and their `base`. `outputs.json` has
what that commit then drafted. It has no confidence, since the calibration is not in the folder.
"""

import json
import math
import tarfile

import pytest

from model.drafting.drafter import Drafter
from model.questions.readers import read_questions
from model.training.seen import trained_on
from model.writer import search, store
from model.writer.generator import Writer
from model.writer.search import make_prompt
from tests.fakes import ROOT

EACH_GRAPH = pytest.mark.parametrize(
    ("name", "device"), [("built", "cpu"), ("built", "cpu-float"), ("tuned", "cpu")]
)


@pytest.fixture
def old(tmp_path):
    with tarfile.open(ROOT / "tests" / "released" / "writers-aa2de21.tar.xz") as archive:
        for member in archive:
            path = tmp_path / member.name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())
    return tmp_path


def released_outputs(old, name, device):
    return json.loads((old / "outputs.json").read_text())[f"{name} {device}"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@EACH_GRAPH
def test_it_suggests_what_it_did_and_is_left_unchanged(old, name, device, monkeypatch):
    monkeypatch.setattr(search, "MARGIN", math.inf)  # that release kept the unlikeliest beams too
    before = contents(old / name)
    suggested = Drafter(old / name, device).suggest(read_questions(old / "questions.jsonl"))
    assert [
        {"titles": list(found.titles), "faults": list(found.faults), "model": found.model}
        for _, found in suggested
    ] == released_outputs(old, name, device)["suggestions"]
    assert contents(old / name) == before


@EACH_GRAPH
def test_its_network_gives_the_chances_that_it_did(old, name, device):
    writer = Writer(old / name, device)
    prompt = make_prompt(writer.layout, "python paste story", ["python"], "long", "better")
    (output,) = writer.generate([prompt], skip_good=False)
    before = released_outputs(old, name, device)
    assert output.labels == pytest.approx(before["labels"], abs=0.02)
    assert output.drafts[0].log_probs == pytest.approx(before["log_probs"], abs=0.02)
    assert output.drafts[0].grades == pytest.approx(before["grades"], abs=0.02)


def test_the_folder_that_bot_model_get_built_still_serves(old, bot):
    store.models_folder().mkdir()
    (old / "built").rename(store.models_folder() / "writer-e6b33406")  # that release's name for it
    served = bot("suggest", old / "questions.jsonl", "--json").rows
    before = released_outputs(old, "built", "cpu")["suggestions"]
    assert [row["titles"] for row in served] == [row["titles"] for row in before]


def test_training_goes_on_from_the_tuned_one(old, bot, monkeypatch):
    monkeypatch.setattr(store, "base_model", lambda say: old / "base")
    learned, new, _ = read_questions(old / "questions.jsonl")
    more = old / "more.jsonl"
    more.write_text((old / "questions.jsonl").read_text().splitlines()[1])
    bot("train", more, "--from", old / "tuned", "--steps", 1, "--out", old / "further")
    assert list(map(trained_on(old / "tuned"), [learned, new])) == [True, False]
    assert list(map(trained_on(old / "further"), [learned, new])) == [True, True]
    assert Drafter(old / "further").suggest_one(learned).titles[0] == "Why does python paste it"
