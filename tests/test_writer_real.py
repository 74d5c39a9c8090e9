"""The real writer: built from the hub's weights by `bot model get`, and drafting.

It takes a download and a few minutes. Outside CI, a writer in BOT_MODELS spares both.
"""

import os
import shutil
import subprocess
import sys

import pytest

from model.drafting.drafter import Drafter
from model.drafting.prepare import prepare
from model.questions.question import Question
from model.writer import store
from tests.fakes import ROOT
from tests.test_closing import SHOPPING

FOUND = store.installed()  # before tests move BOT_MODELS
ALREADY_BUILT = None if os.environ.get("CI") or store.is_older(FOUND) else FOUND

VAGUE = Question(
    "Please help, my code is not working!!!",
    "<p>I load a CSV file with pandas and want to sort the DataFrame by its <code>date</code> "
    "column, but the dates are sorted as strings, so 10/1/2020 comes before 2/1/2020.</p>"
    "<pre><code>df = pd.read_csv('sales.csv')\ndf = df.sort_values('date')</code></pre>"
    "<p>How can I sort them in date order?</p>",
    ("python", "pandas"),
)
CLEAR = Question(
    "How do I undo the last Git commit without losing my changes?",
    "<p>I committed too early and have not pushed. I would like to undo that Git commit but keep "
    "the changes in my working tree. Which command does this?</p>",
    ("git",),
)


@pytest.fixture(scope="module")
def writer(tmp_path_factory):
    if ALREADY_BUILT:
        yield Drafter(ALREADY_BUILT, "cpu")
        return
    models = tmp_path_factory.mktemp("models")
    command = [sys.executable, "-m", "bot", "model", "get", "--no-cuda"]
    subprocess.run(command, cwd=ROOT, env=os.environ | {"BOT_MODELS": str(models)}, check=True)
    yield Drafter(next(models.glob("writer-*")), "cpu")
    shutil.rmtree(models, ignore_errors=True)


def test_it_mends_a_vague_title_and_leaves_a_clear_one(writer):
    (_, vague), (_, clear) = writer.suggest([VAGUE, CLEAR], skip_good=True)
    best = vague.titles[0].lower()
    assert vague.report and vague.faults and "sort" in best and "date" in best
    assert not clear.report and not clear.titles and clear.needs_work < 0.2
    alone = writer.suggest_one(VAGUE)
    assert (alone.titles, alone.confidence) == (vague.titles, vague.confidence)


def test_it_warns_of_a_question_that_should_be_closed(writer):
    (_, shopping), (_, vague) = writer.suggest([SHOPPING, VAGUE], skip_good=True)
    assert shopping.surely_close and shopping.close_reason != "details"
    assert vague.close_chance < 0.2


def test_it_titles_a_body_alone(writer):
    assert "commit" in writer.suggest_one(Question(body=CLEAR.body, tags=CLEAR.tags)).titles[0]


def test_it_expects_a_main_tag_only_where_that_is_missing(writer):
    body = (
        "<p>My PHP script prints nothing when the form is sent. How do I read the field?</p>"
        "<pre><code>&lt;?php\n$name = $_POST['name'];\necho $name;\n?&gt;</code></pre>"
    )
    generator = writer.generator
    questions = [Question(body=body, tags=tags) for tags in (("forms",), ("forms", "php"))]
    lacking, whole = generator.generate(
        [generator.to_input(prepare(q), "") for q in questions], False
    )
    assert (lacking.tag, whole.tag) == ("php", "") and lacking.tag_chance > 0.5
