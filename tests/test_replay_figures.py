"""What a replay may claim from its questions, and how it words that."""

import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.drafting.manifest import SHIPPED
from model.evaluation.statistics import p_value
from model.questions.readers import read_questions
from model.training.seen import write_record
from tests.fakes import DRAFT, question, write_jsonl


def row(number, **fields):
    body = f"{question(number).body}<p>Case {number}.</p>"
    return {"title": f"List problem {number}", "body": body, "tags": ["python"]} | fields


@pytest.mark.parametrize(("n", "p"), [(1, 1), (3, 0.25), (6, 0.0312), (40, 0.0001)])
def test_winning_every_question_is_as_unlikely_as_tossing_only_heads_or_only_tails(n, p):
    assert p_value(np.arange(1.0, n + 1)) == p


@given(st.lists(st.integers(-100, 100), min_size=1, max_size=9))
def test_p_is_never_less_than_the_questions_allow_and_ignores_ties_and_sides(gaps):
    p = p_value(np.array(gaps))
    assert round(2 / 2 ** len(gaps), 4) <= p <= 1
    assert p_value(-np.array([*gaps, 0])) == p


@pytest.mark.parametrize("n", [2, 4, 8])
def test_equal_systems_are_told_apart_at_most_one_time_in_twenty(n):
    random = np.random.default_rng(1)
    false_alarms = sum(p_value(random.normal(size=n)) < 0.05 for _ in range(400))
    assert false_alarms <= 30  # 20 are expected, give or take 4


def test_three_questions_get_no_interval_and_no_verdict(bot, tmp_path):
    file = write_jsonl(tmp_path / "q.jsonl", [row(n, reference=DRAFT) for n in range(3)])
    model, unchanged, *_ = bot("replay", file, "--json").rows
    assert model["intervals"]["rouge_l"] == [0, 100]
    assert unchanged["paired"]["p"] == 0.25
    assert unchanged["paired"]["interval"] == [-100, 100]
    printed = bot("replay", file).stdout
    assert "Too few questions" in printed
    assert "to 100.0" not in printed


def test_a_replay_says_when_training_used_up_its_references(bot, tmp_path):
    file = write_jsonl(tmp_path / "q.jsonl", [row(1, reference=DRAFT), row(2)])
    tuned = shutil.copytree(SHIPPED, tmp_path / "tuned")
    write_record(tuned, list(read_questions(file))[:1], [])
    printed = bot("replay", file, "--model", tuned).stdout
    assert "cannot show whether training helped" in " ".join(printed.split())
    assert "No corrected title" not in bot("replay", file).stdout


def test_the_report_says_what_it_counts_and_shows_only_real_drafts(bot, tmp_path):
    rows = [row(1, reference=DRAFT), row(2, reference=DRAFT), row(3)]
    rows.append({"title": "A question with no body", "body": "", "reference": DRAFT})
    page = tmp_path / "a.html"
    printed = bot("replay", write_jsonl(tmp_path / "q.jsonl", rows), "--html", page).stdout
    for report in (printed, page.read_text()):
        words = " ".join(report.split())
        assert "all 4 questions that the model read, not only the 3" in words
        assert "1 of 4" in words
        assert "25%" in words
    assert page.read_text().count("<dt>Generated</dt>") == 2
    assert "Not shown: 1 with no draft" in page.read_text()
