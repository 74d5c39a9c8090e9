"""Tuning the writer, on a tiny base."""

import json
import lzma
import os
import signal
import sys
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from model.drafting.loading import open_generator
from model.questions.faults import LABELS
from model.questions.question import Question
from model.training import corpus, schedules
from model.training.feeding import to_device
from model.training.seen import trained_on
from model.writer import store
from model.writer.build import build
from model.writer.folder import ADAPTER, read_manifest
from model.writer.prompt import body_text
from model.writer.search import make_prompt
from model.writer.tokens import Layout
from model.writer.training import recipes, tuning
from model.writer.training.adapter import FINE, load_adapter, save_adapter
from model.writer.training.examples import make_example
from model.writer.training.llama import Llama
from model.writer.training.objective import MEAN_WEIGHT, TuningObjective
from model.writer.training.rows import Branch, Row, corrected_rows, research_rows
from tests.fakes import question, seed, write_jsonl
from tests.test_readers_cases import CASES
from tests.tiny_writer import TITLE, install_tiny_writer, tiny_base
from tests.torchrun import torchrun

# The toy task: the body's last word decides the title. All are words of the tiny tokenizer.
TITLES = {"error": "Why does this error not do what it should", "story": "Why does python paste it"}
GRADED = {TITLE: "lose", "Why not": "tie"}
# The command, with the tiny base in place of the real one.
TINY_BOT = """
import sys
from pathlib import Path
from bot.cli import main
from model.writer import store
store.base_model = lambda say: Path(sys.argv[1])
main(sys.argv[2:])
"""


def toy(word, number=0):
    body = f"<p>{number} python paste {word}</p>"
    return {"title": "long", "body": body, "tags": ["python"], "reference": TITLES[word]}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return tiny_base(tmp_path_factory.mktemp("base"))


@pytest.fixture(autouse=True)
def tiny(base, monkeypatch):
    monkeypatch.setattr(store, "base_model", lambda say: base)
    monkeypatch.setattr(tuning, "ADAPTER", base / ADAPTER.name)
    torch.set_num_threads(1)


@pytest.fixture
def data(tmp_path):
    return write_jsonl(tmp_path / "toy.jsonl", [toy(word, n) for word in TITLES for n in range(4)])


@pytest.fixture
def network(base):
    network = Llama(base, torch.float32)
    load_adapter(network, base / ADAPTER.name)
    return network


@pytest.fixture
def research(tmp_path, monkeypatch):
    """A folder of research data, and the labels that go with it."""
    code = f"<p>a story</p><pre>{'python paste long ' * 4}</pre>"
    asked = [toy(word, n) | {"reference": None} for n in range(4) for word in TITLES]
    asked = [row | {"question_id": n, "score": 0} for n, row in enumerate(asked, 1)]
    labels = [
        {"question_id": n, "verdict": "bad", "fault": "story", "reference": TITLES["error"]}
        for n in range(1, len(asked), 2)
    ]
    labels += [{"question_id": 2, "verdict": "good"}]
    files = {
        "questions-train": asked,
        "labels-train": labels[:1],
        "titles": labels[1:],
        "drafts": [{"question_id": 1, "grades": {"Why not": "lose"}, "correction": "Why python"}],
        "corrections": [
            {"question_id": n, "needed": True, "grades": GRADED, "correction": TITLES["story"]}
            for n in (4, 6)
        ],
        "edits-train": [toy("story", 9), toy("story", 8) | {"title": TITLES["story"] + " not"}],
        "sotitle-train": [toy("story") | {"title": None, "body": f"{n}{code}"} for n in range(4)],
    }
    (folder := tmp_path / "research").mkdir()
    for name, rows in files.items():
        plain = write_jsonl(folder / name, rows)
        (folder / f"{name}.jsonl.xz").write_bytes(lzma.compress(plain.read_bytes()))
    monkeypatch.setattr(corpus, "OWN_LABELS", folder)
    return folder


def drafts(folder, row):
    """What the served network writes, before the rules pass over it."""
    writer = open_generator(folder, "cpu", 1)
    prompt = make_prompt(writer.layout, body_text(row["body"]), row["tags"], row["title"], "better")
    return writer.generate([prompt], False)[0]


def test_it_learns_a_toy_task_and_the_result_is_served(tmp_path, bot, data, monkeypatch):
    monkeypatch.setattr(recipes, "FURTHER_RATE", 10.0)
    monkeypatch.setattr(recipes, "FURTHER_BATCH", 2)
    out = tmp_path / "tuned"
    bot("train", data, "--preset", "writer", "--out", out, "--steps", 120)
    for word, title in TITLES.items():
        assert drafts(out, toy(word, 7)).drafts[0].title == title
    (found,) = bot("suggest", "--model", out, "--json", input=json.dumps(toy("story", 7))).rows
    assert found["model"] == read_manifest(out).version
    assert any(title.startswith(TITLES["story"]) for title in found["titles"])
    saved = torch.load(out / "checkpoint.pt")["network"]
    assert {name.rpartition(".")[2] for name in saved} == {"a", "b"}


def test_a_stopped_run_resumes_with_the_titles_it_began_with(
    tmp_path, bot, home, db, api, monkeypatch
):
    def choose(number):
        asked = question(number, body=f"<p>List {number}</p>")
        api.add([asked])
        seed(home, db, asked)
        bot("verdict", number, "edit", "--title", "How to drop repeated items from a list?")

    def interrupted(*arguments):
        os.kill(os.getpid(), signal.SIGINT)
        return losses(*arguments)

    choose(1)
    train = ("train", "--accepted", "--preset", "writer", "--steps", 3, "--out")
    bot(*train, tmp_path / "whole")
    with monkeypatch.context() as patch:
        losses = TuningObjective.losses
        patch.setattr(TuningObjective, "losses", interrupted)
        assert "stopped at step 1" in bot(*train, tmp_path / "broken", status=1).stderr
    other = bot(*train, tmp_path / "broken", "--steps", 4, status=1)
    assert "a stopped run, with other options" in other.stderr
    choose(2)
    assert "resuming after step 1" in bot(*train, tmp_path / "broken").stderr
    assert read_manifest(tmp_path / "broken") == read_manifest(tmp_path / "whole")
    assert not trained_on(tmp_path / "broken")(question(2))


def test_two_processes_go_on_from_a_tuned_writer_as_one_does(tmp_path, bot, base, data):
    earlier = write_jsonl(tmp_path / "earlier.jsonl", [toy("error", 50)])
    bot("train", earlier, "--preset", "writer", "--out", tmp_path / "first")
    train = ("train", data, "--from", tmp_path / "first", "--steps", 2, "--out")
    bot(*train, tmp_path / "one")
    torchrun("--no-python", sys.executable, "-c", TINY_BOT, base, *train, tmp_path / "two")

    def weights(name):
        saved = torch.load(tmp_path / name / "checkpoint.pt")["network"]
        return torch.cat([weight.flatten() for weight in saved.values()])

    moves = [weights(name) - weights("first") for name in ("one", "two")]
    assert torch.cosine_similarity(*moves, 0) > 0.99
    assert drafts(tmp_path / "two", toy("error")).drafts[0].title == TITLE
    learned = trained_on(tmp_path / "two")
    assert [learned(Question(body=toy("error", n)["body"])) for n in (50, 0, 7)] == [1, 1, 0]


def test_the_plain_command_trains_the_model_that_serves(tmp_path, bot, data, make_home):
    make_home('[model]\npath = "../out"')  # which is not there yet
    install_tiny_writer(tmp_path / "models")
    assert "Tuning the writer" in bot("train", data, "--out", tmp_path / "out").stderr
    assert read_manifest(tmp_path / "out").version.startswith("writer-")

    # These stop at the folder's guard, once they have said what they would train.
    small = bot("train", data, "--preset", "continue", "--out", tmp_path / "out", status=1)
    assert "The writer drafts the titles here" in small.stderr
    dump = tmp_path / "Posts.xml"
    dump.write_text('<posts><row Id="1" PostTypeId="1" Score="1" Title="Why?" Body="So."/></posts>')
    plain = bot("train", dump, "--out", tmp_path / "out", status=1).stderr
    assert "Training the small model" in plain and "with --preset writer;" in plain
    asked = bot("train", dump, "--preset", "writer", "--out", tmp_path / "out", status=1).stderr
    assert "no large language model" in asked and "other questions" in asked
    feed = bot("train", CASES / "feed.xml", "--out", tmp_path / "out", status=1).stderr
    assert "Tuning the writer" in feed and "dump" not in feed


@pytest.mark.parametrize("preset", ["writer", "continue"])
def test_no_imported_question_is_taken_for_an_accepted_one(tmp_path, bot, preset):
    bot("import", write_jsonl(tmp_path / "old.jsonl", [toy("error") | {"id": 1}]), "--no-index")
    refused = bot("train", "--accepted", "--preset", preset, "--out", tmp_path / "out", status=1)
    assert "nothing to train on" in refused.stderr


def test_a_writer_without_a_sound_adapter_cannot_go_on(tmp_path, bot, base, data):
    build(base, base / ADAPTER.name, tmp_path / "start")
    train = ("train", data, "--from", tmp_path / "start", "--out", tmp_path / "out")
    assert "has no adapter.safetensors" in bot(*train, status=1).stderr
    (tmp_path / "start" / ADAPTER.name).write_bytes(ADAPTER.read_bytes())
    assert "not an adapter for this base" in bot(*train, status=1).stderr


def test_each_source_of_the_research_data_teaches_its_branches(research):
    rows = list(research_rows(research))
    assert rows[0].question.label == "story" and rows[0].has_all_tags
    assert rows[0].branches == [
        Branch("better", "Why not", 0.0, "lose"),
        Branch("better", TITLES["error"], 1.0),
        Branch("best", TITLES["error"], 0.4),
        Branch("better", "Why python", 0.5, "ready"),
    ]
    assert rows[1].branches == [Branch("asked", "long", 0.5)]  # its title was good
    styles = [[branch.style for branch in row.branches] for row in rows[5:8]]
    assert styles == [["short", "asked"], ["light", "asked"], ["asked"]]


def test_the_recipe_from_the_base_teaches_the_diagnosis(tmp_path, bot, research, monkeypatch):
    monkeypatch.setattr(recipes, "BASE_BATCH", 2)
    monkeypatch.setattr("model.writer.training.objective.LEARNING_RATE", 4e-3)
    out = tmp_path / "tuned"
    bot("train", research, "--preset", "writer-base", "--out", out, "--steps", 30)
    labels = dict(zip(LABELS, drafts(out, toy("error", 7)).labels, strict=True))
    assert max(labels, key=labels.get) == "story"  # the base finds every title vague
    assert load_file(out / ADAPTER.name)["layers.0.qkv.a"].dtype == torch.int8


def test_a_correction_is_written_and_the_drafts_are_only_graded(research):
    first, _ = corrected_rows(research)
    assert first.branches == [
        Branch("better", TITLES["story"], 1.0, "ready"),
        Branch("better", TITLE, 0.0, "lose"),
        Branch("better", "Why not", 0.0, "tie"),
    ]


@torch.no_grad()
def test_ranking_penalises_a_worse_title_that_is_likelier(base, network):
    layout, objective = Layout(base / "tokenizer.json"), TuningObjective(network)

    def penalty(*pairs):
        asked = Question("long title", "<p>python error</p>", ("python",))
        graded = ([Branch("better", a, 0, "win"), Branch("better", b, 0, "lose")] for a, b in pairs)
        examples = [make_example(layout, Row(asked, each, ranked=True)) for each in graded]
        batch = to_device(objective.collate(examples), torch.device("cpu"))
        return objective.losses("", batch)["ranking"].item()

    right, wrong = (TITLE, "python paste"), ("python paste", TITLE)  # the base writes TITLE
    assert penalty(right) < 0.1 and penalty(wrong) > 2
    assert penalty(right, wrong) == pytest.approx(penalty(right) + penalty(wrong), rel=1e-4)


def test_the_writer_learns_from_its_corrected_drafts(tmp_path, bot, base, research, monkeypatch):
    monkeypatch.setattr(recipes, "CORRECTIONS_MIX", {recipes.ROWS: 2, recipes.REPEATED: 1})
    monkeypatch.setattr("model.writer.training.objective.LEARNING_RATE", 1e-2)
    build(base, base / ADAPTER.name, start := tmp_path / "start")
    (start / ADAPTER.name).write_bytes((base / ADAPTER.name).read_bytes())
    assert drafts(start, toy("story", 1)).drafts[0].title != TITLES["story"]
    command = ("train", research, "--preset", "writer-corrections", "--from", start)
    bot(*command, "--out", tmp_path / "out", "--steps", 60)
    assert drafts(tmp_path / "out", toy("story", 1)).drafts[0].title == TITLES["story"]
    assert "Already finished" in bot(*command, "--out", tmp_path / "out", "--steps", 60).stderr


@given(st.integers(1, 200_000))
def test_the_rate_from_the_base_never_climbs_again(rows):
    recipe = recipes.from_base(rows)
    steps = range(schedules.WARM_UP, schedules.total_steps(recipe))
    rates = [schedules.learning_rate_scale(recipe, step) for step in steps]
    assert rates == sorted(rates, reverse=True)
    assert schedules.total_steps(recipe[:2]) * recipes.BASE_BATCH >= rows


@torch.no_grad()
def test_a_branch_sees_no_other_branch_and_no_other_example(base, network):
    layout, objective = Layout(base / "tokenizer.json"), TuningObjective(network)

    def loss(*rows):
        arrays = objective.collate([make_example(layout, row) for row in rows])
        return objective.losses("", to_device(arrays, torch.device("cpu")))["loss"].item()

    asked = Question("long title", "<p>python error</p>", ("python",))
    blind = Branch("best", "Why python", 1.0)
    branches = [Branch("better", "Why not", 1.0, "win"), Branch("better", "Why so", 1.0), blind]
    apart = [Row(asked, [branch]) for branch in branches]
    assert loss(Row(asked, branches)) == pytest.approx(sum(map(loss, apart)), rel=1e-4)
    assert loss(*apart) == pytest.approx(sum(map(loss, apart)), rel=1e-4)
    assert loss(Row(replace(asked, title="other"), [blind])) == pytest.approx(loss(apart[2]), 1e-4)


@torch.no_grad()
def test_the_served_network_gives_a_title_the_chance_that_tuning_does(tmp_path, base, network):
    save_adapter(network, tmp_path / ADAPTER.name, FINE)
    build(base, tmp_path / ADAPTER.name, tmp_path)
    row = toy("error")
    served = drafts(tmp_path, row).drafts[0]
    asked = Question(row["title"], row["body"], tuple(row["tags"]))
    layout, objective = Layout(base / "tokenizer.json"), TuningObjective(network)
    example = make_example(layout, Row(asked, [Branch("better", served.title, MEAN_WEIGHT)]))
    batch = to_device(objective.collate([example]), torch.device("cpu"))
    assert objective.losses("", batch)["loss"] == pytest.approx(-sum(served.log_probs), rel=0.05)
