"""Whether a question should be closed: the heads, and how they are fitted."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.calibrate.__main__ import fit_needed, fit_preview, fit_writer_closing
from model.calibrate.closing import Example, fit_head
from model.calibrate.posts import Post, Sets, sample
from model.calibrate.regression import auc
from model.drafting.closing import ON_EVERY_SITE, chance_of_each, shape
from model.drafting.drafter import Drafter
from model.drafting.heads import load_head
from model.drafting.manifest import MANIFEST, SHIPPED
from model.drafting.prepare import prepare
from model.questions.question import Question
from model.writer import generator
from model.writer.folder import ADAPTER, version_of
from tests.tiny_writer import tiny_writer

SHOPPING = Question(
    "which laptop is best for programming",
    "<p>I want to buy a laptop for college. Which brand is the best one? Please suggest.</p>",
    ("laptop",),
    site="stackoverflow",
)
DEBUGGING = Question(
    "python problem",
    "<p>I read a file of prices and add them up, and expect 12.5, but the last line fails.</p>"
    "<pre><code>total = 0\nwith open('prices.txt') as file:\n    for line in file:\n"
    "        total += line.strip()\nprint(total)</code></pre><p>This is the error:</p>"
    "<pre><code>TypeError: unsupported operand type(s) for +=: 'int' and 'str'</code></pre>"
    "<p>Each line holds one number. Why is <code>line</code> a string?</p>",
    ("python",),
    site="stackoverflow",
)
SPANISH = Question("Ordenar una lista", "<p>Como puedo ordenar una lista de los nombres?</p>")


def test_shopping_is_warned_of_and_a_full_account_of_an_error_is_not(drafter):
    shopping, debugging = map(drafter.suggest_one, (SHOPPING, DEBUGGING))
    assert shopping.surely_close and shopping.close_reason != "details"
    assert not debugging.surely_close and debugging.close_chance < 0.1


@pytest.mark.parametrize("site", ["hardwarerecs", "superuser", "es.stackoverflow"])
def test_another_site_gets_no_warning_and_no_reason_that_is_stack_overflows_own(drafter, site):
    made = drafter.suggest_one(replace(SHOPPING, site=site))
    assert not made.surely_close and made.close_reason in ON_EVERY_SITE
    assert 0 < made.close_chance < 0.5
    assert drafter.suggest_one(replace(SPANISH, site=site)).close_chance is None


def test_stack_overflow_closes_what_is_not_in_english(drafter):
    made = drafter.suggest_one(SPANISH)
    assert made.abstained and made.surely_close and made.close_reason == "language"


@pytest.mark.parametrize("missing", ["title", "body"])
def test_half_a_question_gets_no_chance(drafter, missing):
    made = drafter.suggest_one(replace(SHOPPING, **{missing: ""}))
    assert (made.close_chance, made.close_reason, made.surely_close) == (None, "", False)


def test_another_small_model_serves_without_the_head(drafter, tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "trained")
    manifest = json.loads((folder / MANIFEST).read_text())
    (folder / MANIFEST).write_text(json.dumps(manifest | {"version": "default-00000000"}))
    made = Drafter(folder).suggest_one(DEBUGGING)
    assert made.close_chance is None and made.titles == drafter.suggest_one(DEBUGGING).titles


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return tiny_writer(tmp_path_factory.mktemp("writer"))


def test_the_shipped_heads_are_for_the_shipped_adapter_alone(tiny):
    assert all(
        load_head(p, version_of(ADAPTER))
        for p in (generator.CLOSING, generator.NEEDED, generator.PREVIEW)
    )
    made = Drafter(tiny).suggest_one(SHOPPING)
    assert made.titles and made.close_chance is None and not made.surely_close


def test_a_head_fitted_to_a_writers_saved_outputs_is_served(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(generator, "CLOSING", shutil.copy(generator.CLOSING, tmp_path))
    posts = [
        Post(replace(question, title=f"{question.title} {n}"), question is SHOPPING, reason)
        for n in range(10)
        for question, reason in ((SHOPPING, "opinion"), (DEBUGGING, ""))
    ]
    writer = generator.Writer(tiny)
    saved = tmp_path / f"states-{writer.version}.jsonl"
    fit_writer_closing(Sets(posts, [], posts, posts), writer, tmp_path)
    whole = saved.read_bytes()
    saved.write_bytes(whole[:-100])  # as a kill would leave it
    fit_writer_closing(Sets(posts, [], posts, posts), writer, tmp_path)
    assert saved.read_bytes() == whole
    shopping, debugging = (made for _, made in Drafter(tiny).suggest([SHOPPING, DEBUGGING]))
    assert shopping.close_chance > 0.8 > 0.2 > debugging.close_chance
    assert shopping.close_reason == "opinion"


def test_a_head_fitted_to_the_needed_edits_tells_them_apart(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(generator, "NEEDED", shutil.copy(generator.NEEDED, tmp_path))
    labelled = [
        (replace(question, title=f"{question.title} {n}"), question is SHOPPING)
        for n in range(10)
        for question in (SHOPPING, DEBUGGING)
    ]
    fit_needed(labelled, generator.Writer(tiny), tmp_path)
    shopping, debugging = (made for _, made in Drafter(tiny).suggest(q for q, _ in labelled[:2]))
    assert shopping.features["head"] > 1 > -1 > debugging.features["head"]


def test_a_preview_stops_the_titles_that_the_whole_reading_finds_good(tiny, tmp_path, monkeypatch):
    for name in ("NEEDED", "PREVIEW"):
        monkeypatch.setattr(generator, name, shutil.copy(getattr(generator, name), tmp_path))
    labelled = [
        (replace(question, title=f"{question.title} {n}"), question is SHOPPING)
        for n in range(10)
        for question in (SHOPPING, DEBUGGING)
    ]
    writer = generator.Writer(tiny)
    fit_preview([q for q, _ in labelled], fit_needed(labelled, writer, tmp_path), writer, tmp_path)
    questions = [labelled[0][0], labelled[1][0], replace(DEBUGGING, title="")]
    elsewhere = replace(labelled[1][0], title="Which oven bakes the crispest loaves?")
    monkeypatch.setattr(generator, "CLEAR_IN_PREVIEW", 2)
    writer = generator.Writer(tiny)
    prompts = [writer.to_input(prepare(q), "") for q in (labelled[1][0], elsewhere)]
    assert [bool(output.states) for output in writer.generate(prompts, True)] == [False, True]
    monkeypatch.setattr(generator, "CLEAR_IN_PREVIEW", 0.5)
    whole, swept = ([s for _, s in Drafter(tiny).suggest(questions, "", skip)] for skip in (0, 1))
    assert all(made.titles for made in whole)
    assert [made.titles for made in swept] == [whole[0].titles, [], whole[2].titles]
    assert 0 < swept[1].needs_work < 0.5 and not swept[1].error


def test_suggest_prints_both_fields(bot, tmp_path):
    path = tmp_path / "question.json"
    path.write_text(json.dumps({"title": SHOPPING.title, "body": SHOPPING.body}))
    (row,) = bot("suggest", path, "--json").rows
    assert row["close_chance"] > 0.5 and row["close_reason"]


@given(st.text(), st.text("<>`/preacod \n(;"))
def test_any_text_has_a_shape(title, body):
    found = shape(prepare(Question(title, body)))
    assert np.isfinite(found).all() and found.shape == shape(prepare(DEBUGGING)).shape


def made_up(count, seed):
    """The first input decides the closing, and the second the reason."""
    random = np.random.default_rng(seed)
    inputs = random.normal(3, 1, (count, 8))
    closed = random.random(count) < 1 / (1 + np.exp(12 - 3 * inputs[:, 0]))
    reasons = np.where(closed, np.where(inputs[:, 1] > 3, "broad", "opinion"), "")
    posts = [Post(Question(question_id=i), closed[i], reasons[i]) for i in range(count)]
    return posts, [{"x": row} for row in inputs]


def test_a_head_fitted_to_a_sample_gives_the_chances_of_the_whole(tmp_path):
    posts, inputs = made_up(4000, seed=0)
    examples = [Example(post, inputs[post.question.question_id]) for post in sample(posts, 900)]
    fitted, cross_validated = fit_head("toy", {"x": 2.0}, examples, examples[:300], examples)
    fitted.save(tmp_path / "head")
    head = load_head(tmp_path / "head", "toy")
    posts, inputs = made_up(4000, seed=1)
    each = [chance_of_each(head, row) for row in inputs]
    chances, closed = np.array([sum(c.values()) for c in each]), np.array([p.closed for p in posts])
    assert chances.mean() == pytest.approx(closed.mean(), abs=0.03)
    assert auc(chances, closed) == pytest.approx(cross_validated, abs=0.03)
    assert closed[chances >= head.settings["sure"]].mean() == pytest.approx(0.8, abs=0.1)
    named = [p.reason == max(c, key=c.get) for p, c in zip(posts, each, strict=True) if p.closed]
    assert np.mean(named) > 0.9


def test_a_larger_sample_begins_with_the_smaller_and_counts_for_all():
    posts, _ = made_up(300, seed=0)
    few, all_ = sample(posts, 30), sample(posts, 1000)
    assert [post.question for post in few] == [post.question for post in all_[:30]]
    assert len(all_) == 300 and sum(post.weight for post in few) == pytest.approx(300)
