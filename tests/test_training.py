import json
import socket
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from model.drafting.confidence import Calibration
from model.drafting.manifest import SHIPPED
from model.pointer.folder import open_folder
from model.pointer.text.paper import code_tokens
from model.pointer.text.vocabulary import Vocabulary
from model.pointer.training import calibration, paper, run
from model.pointer.training.examples import Tasks
from model.pointer.training.objective import TitleObjective
from model.questions.question import Question
from model.training import corpus, schedules
from model.training.curriculum import Curriculum
from model.training.loop import Trainer
from model.training.schedules import Stage
from tests.fakes import ROOT, question, samples, seed, write_jsonl

CODE = (
    "<pre>for row in rows_{0}:  # each row\n    print(row.name_{0}, 'text', 12, total(row))</pre>"
)


def pairs(count):
    return [
        {
            "title": f"How to print name_{i} of rows?",
            "body": CODE.format(i),
            "tags": ["python"],
            "score": 1,
        }
        for i in range(count)
    ]


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "x = f('a # b', 3.5)  # note"),
        ("java", 'x = f("a // b", 0xFF) // note'),
        ("javascript", "x = /* note */ f('a', 1)"),
        ("c#", 'x = f("a", 1m) /* never closed'),
        ("sql", "x = f('a -- b', 1) -- note"),
    ],
)
def test_comments_go_and_literals_become_placeholders(language, code):
    assert code_tokens(code, language) == ["x", "=", "f", "(", "STRING", ",", "NUMBER", ")"]


def test_the_papers_filters():
    good = {
        "title": "How to print these rows?",
        "body": CODE.format(0),
        "tags": ("python",),
        "score": 1,
    }
    spoilers = [
        {"score": 0},
        {"title": "Printing all these rows"},
        {"tags": ("go",)},
        {"body": "<pre>x</pre>"},
    ]
    mined = paper.mine(Question(**good | change) for change in [{}, *spoilers])
    assert [pair.question.references for pair in mined] == [("How to print these rows?",)]


def test_clones_are_removed_from_the_test_set():
    asked = Question(references=("How to do it?",))
    seen, other = paper.Pair(asked, list("aabb")), paper.Pair(asked, list("cdcd"))
    vocabulary = paper.learn_vocabulary([seen, other], 1)
    clone = paper.Pair(asked, list("baba"))
    assert paper.without_clones([clone, other], [seen], np.eye(7), vocabulary) == [other]


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path):
    vocabulary, recipe = Vocabulary.load(SHIPPED), (Stage(4, {"bodies": 3}, (1.0, 0.5)),)
    settings = run.Settings(30522, len(vocabulary.words), "default", 64, 64, 8, 1, 1)

    pools = {"bodies": [corpus.own_title(asked) for asked in samples()]}

    def trained(name, until=None):
        torch.manual_seed(0)
        trainer = Trainer(TitleObjective(run.Transformer(settings)), tmp_path / name)
        started = trainer.step
        trainer.run(Curriculum(pools, Tasks(vocabulary).by_pool(), recipe), until)
        return started, trainer.network.state_dict()

    trained("broken", until=2)
    started, resumed = trained("broken")
    assert started == 2
    torch.testing.assert_close(resumed, trained("whole")[1])


def test_two_processes_train_the_papers_model_and_the_bot_serves_it(tmp_path, bot):
    data, out = write_jsonl(tmp_path / "pairs.jsonl", pairs(60)), tmp_path / "paper"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = (
        f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    )
    train = f"-m bot train {data} --preset paper --out {out} --steps 30"
    train += " --embedding-width 16 --without coverage"
    subprocess.run([sys.executable, *torchrun.split(), *train.split()], cwd=ROOT, check=True)
    settings = open_folder(out).settings
    assert (settings.embedding_width, settings.copy, settings.coverage) == (16, True, False)
    found = bot("suggest", out / "validation.jsonl", "--model", out, "--json").rows
    assert len(found) == 3 and all(row["titles"][0].startswith("How to print") for row in found)


def test_training_continues_from_the_shipped_model_on_accepted_titles(tmp_path, bot, home, db):
    seed(home, db, question(1))
    bot("verdict", 1, "edit", "--title", "How to drop repeated items from a list?")
    result = bot("train", "--accepted", "--out", tmp_path / "own", "--steps", 2)
    assert "1 faulty" in result.stderr
    assert open_folder(tmp_path / "own").version != open_folder(SHIPPED).version
    row = json.dumps({"title": "List problem", "body": question(1).body})
    (found,) = bot("suggest", "--model", tmp_path / "own", "--json", input=row).rows
    assert "list" in found["titles"][0]


def test_training_never_overwrites_a_model(tmp_path, bot):
    (tmp_path / "model.json").write_text("{}")
    data = write_jsonl(tmp_path / "pairs.jsonl", pairs(3))
    assert "already holds a model" in bot("train", data, "--out", tmp_path, status=1).stderr


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(1, 4)), min_size=1, max_size=4))
def test_the_steps_draw_each_example_once(shapes):
    recipe = tuple(Stage(steps, {"pool": count}, (1.0, 1.0)) for steps, count in shapes)
    steps = range(sum(stage.steps for stage in recipe))
    drawn = [n for step in steps for n in schedules.draws(recipe, step)["pool"]]
    assert drawn == list(range(sum(steps * count for steps, count in shapes)))


def test_confidence_is_the_chance_that_a_faulty_title_is_beaten():
    rows = [
        (Question(label=label, graded={"draft": corpus.GRADES[grade]}), "draft", features)
        for features, outcomes in (
            ({"bias": 1.0, "sign": 1.0}, ["vague ready"] * 3 + ["good ready"]),
            ({"bias": 1.0, "sign": -1.0}, ["vague win", "vague tie", "vague lose", "good tie"]),
        )
        for label, grade in map(str.split, outcomes * 200)
    ]
    confidence = Calibration(calibration.weigh(rows), 0.5, 0.5)
    chances = [confidence.confidence({"bias": 1.0, "sign": sign}) for sign in (1.0, -1.0)]
    assert chances == pytest.approx([0.75, 0.25], abs=0.02)
