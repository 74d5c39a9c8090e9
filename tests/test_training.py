import json
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from model.drafting.confidence import Calibration
from model.drafting.manifest import SHIPPED
from model.errors import ModelError
from model.pointer.folder import open_folder
from model.pointer.settings import Settings
from model.pointer.text.paper import code_tokens
from model.pointer.text.vocabulary import Vocabulary
from model.pointer.training import calibration, paper, run
from model.pointer.training.examples import Tasks
from model.pointer.training.objective import TitleObjective
from model.questions.question import Question
from model.questions.readers import read_questions
from model.training import corpus, schedules
from model.training.curriculum import Curriculum
from model.training.loop import Trainer
from model.training.run import Fingerprint, Run
from model.training.schedules import Stage
from model.training.seen import trained_on, write_record
from tests.fakes import ROOT, question, samples, seed, write_jsonl
from tests.torchrun import torchrun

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
    seen, other = paper.Pair(asked, list("aabb"), asked), paper.Pair(asked, list("cdcd"), asked)
    vocabulary = paper.learn_vocabulary([seen, other], 1)
    clone = paper.Pair(asked, list("baba"), asked)
    assert paper.without_clones([clone, other], [seen], np.eye(7), vocabulary) == [other]


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path):
    vocabulary, recipe = Vocabulary.load(SHIPPED), (Stage(4, {"bodies": 3}, (1.0, 0.5)),)
    settings = Settings(30522, len(vocabulary.words), "default", 64, 64, 8, 1, 1)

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
    options = "--preset paper --steps 30 --embedding-width 16 --without coverage".split()
    torchrun("-m", "bot", "train", data, *options, "--out", out)
    settings = open_folder(out).settings
    assert (settings.embedding_width, settings.copy, settings.coverage) == (16, True, False)
    found = bot("suggest", out / "validation.jsonl", "--model", out, "--json").rows
    assert len(found) == 3 and all(row["titles"][0].startswith("How to print") for row in found)
    learned = trained_on(out)
    assert sum(map(learned, read_questions(data))) == 54  # all but the validation and test pairs
    assert not any(map(learned, read_questions(out / "validation.jsonl")))
    assert "Already finished" in bot("train", data, *options, "--out", out).stderr
    other = bot("train", data, *options, "--without", "copy", "--out", out, status=1)
    assert "other options" in other.stderr


def test_a_run_on_accepted_titles_is_served_and_never_overwritten(tmp_path, bot, home, db, api):
    def choose(number):
        api.add([question(number)])
        seed(home, db, question(number))
        bot("verdict", number, "edit", "--title", "How to drop repeated items from a list?")

    def files():
        return {file.name: file.stat().st_mtime_ns for file in out.iterdir()}

    choose(1)
    out = tmp_path / "own"
    train = ("train", "--accepted", "--out", out, "--steps", 2)
    said = bot(*train).stderr
    assert "1 faulty" in said
    advised = next(line for line in said.splitlines() if "bot study create" in line)
    unseen = question(9, body=f"{question(9).body}<p>Another case.</p>")
    seed(home, db, unseen)
    assert "Drew 1 " in bot(*advised.split()[1:]).stderr
    assert open_folder(out).version != open_folder(SHIPPED).version
    row = json.dumps({"title": "List problem", "body": question(1).body})
    (found,) = bot("suggest", "--model", out, "--json", input=row).rows
    assert "list" in found["titles"][0]
    assert trained_on(out)(question(1))

    written = files()
    again = bot(*train).stderr
    assert "Already finished" in again and "Done" not in again
    assert "a model, with other options" in bot(*train, "--steps", 3, status=1).stderr
    assert "another starting model" in bot(*train, "--from", out, status=1).stderr
    choose(2)
    assert "other questions or titles" in bot(*train, status=1).stderr
    assert files() == written
    (out / "run.json").unlink()  # as earlier releases left their folders
    assert "already holds a model" in bot(*train, status=1).stderr


def test_an_export_that_fails_leaves_no_model_and_no_files(tmp_path):
    with pytest.raises(OSError), Run(tmp_path).exporting() as folder:
        (folder / "model.json").write_text("{}")
        raise OSError("the disk is full")
    assert not any(tmp_path.iterdir())


def test_two_runs_never_share_a_folder(tmp_path):
    first, second = (Fingerprint("continue", "", data, "") for data in "ab")
    refused = pytest.raises(ModelError, match="another run")
    with Run(tmp_path).claimed(first, []), refused, Run(tmp_path).claimed(second, []):
        pass
    assert json.loads((tmp_path / "run.json").read_text())["questions"] == "a"


def test_a_training_question_is_known_in_another_file_and_after_an_edit(tmp_path):
    assert not trained_on(tmp_path)(question(1))
    rows = [question(1, body="<p>Is <code>a &amp; b</code> fast?</p>"), Question("Only a title")]
    write_record(tmp_path, rows, ())
    learned = trained_on(tmp_path)
    assert learned(Question("Retitled", "is a & b\r\nfast?"))
    assert learned(question(1, body="Rewritten"))
    assert not learned(question(1, body="Rewritten", site="superuser"))
    assert not learned(Question("Another title"))


def test_without_torch_the_help_works_and_the_extra_is_named(tmp_path):
    without_torch = "import sys; sys.modules['torch'] = None; from bot.cli import main; main()"

    def train(*arguments):
        command = [sys.executable, "-c", without_torch, "train", *arguments]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)

    assert "writer-base" in train("--help").stdout
    assert "needs the train extra" in train("--accepted", "--out", tmp_path).stderr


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
