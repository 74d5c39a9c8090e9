import csv
import json
import lzma
import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from bot.demo import SAMPLES
from bot.evaluation.replay_report import with_interval
from bot.pipeline.outcomes import record_sighting
from bot.review.handover import Edit
from bot.review.session import ReviewSession
from model.drafting.drafter import Drafter
from model.drafting.manifest import SHIPPED
from model.evaluation.metrics import rouge_l
from model.evaluation.replay import METRICS, scores
from model.evaluation.statistics import share
from model.text.overlap import tokens
from model.training.seen import write_record
from storage import log, studies
from storage.queue import View
from tests.fakes import DRAFT, ROOT, question, samples, seed, write_jsonl
from tests.tiny_writer import TITLE, install_tiny_writer

words = st.lists(st.sampled_from("abcd"), min_size=1, max_size=8)


def test_scores_worked_out_by_hand():
    found = dict(zip(METRICS, scores("sort a list in C#", ["Sort the list in C++?"]), strict=True))
    assert (found["rouge_l"], found["rouge_1"], found["rouge_2"]) == (60, 60, 25)
    assert found["bleu_1"] == pytest.approx(60)
    assert found["bleu_2"] == pytest.approx(100 * (3 / 5 * 2 / 5) ** 0.5)
    assert scores("", ["anything"]) == [0] * 7
    assert share(8, 10).interval == [49.0, 94.3]


@given(words, words)
def test_rouge_l_is_symmetric_and_full_only_for_equals(a, b):
    assert rouge_l(a, b) == rouge_l(b, a)
    assert (rouge_l(a, b) == 100) == (a == b)


def test_the_scorer_reproduces_a_published_figure():
    path = ROOT.parent / "shared" / "data" / "sotitle-dev.jsonl.xz"
    if not path.exists():
        pytest.skip("the research data is not beside this checkout")
    rows = [json.loads(line) for line in lzma.decompress(path.read_bytes()).splitlines()]
    total = sum(rouge_l(tokens(row["peer"]), tokens(row["reference"])) for row in rows)
    assert round(total / len(rows), 2) == 29.32


def test_replay_compares_the_model_baselines_and_peers(bot, tmp_path):
    rows = [
        {
            "title": f"<b>List problem {n}",
            "body": question(n).body + str(n),
            "reference": DRAFT,
            "peer": DRAFT,
            "tags": ["python"],
            "score": 0,
        }
        for n in range(6)
    ]
    result = bot(
        "replay", write_jsonl(tmp_path / "a.jsonl", rows), "--json", "--html", tmp_path / "a.html"
    )
    found = {row["system"]: row for row in result.rows}
    assert list(found) == ["model", "unchanged", "first-sentence", "tf-idf", "peer"]
    assert found["peer"]["rouge_l"] == found["peer"]["by_language"]["python"]["bleu_4"] == 100
    assert found["unchanged"]["paired"]["rouge_l"] < 0 and found["unchanged"]["paired"]["p"] < 0.05
    assert found["model"]["selector"]["invented"]["count"] == 0
    page = (tmp_path / "a.html").read_text()
    assert "&lt;b&gt;List" in page and "<svg" in page and "src=" not in page


def own_body(number):
    return question(number, body=f"{question(number).body}<p>Case {number}.</p>")


def test_replay_of_the_log_leaves_out_drafts_and_training_rows(bot, home, db, tmp_path):
    titles = [DRAFT, f"{DRAFT} Quickly", "Keeping one of each item", "Keeping one of each thing"]
    for number in range(1, 7):
        seed(home, db, own_body(number))
    for number, title in enumerate(titles, 1):
        ReviewSession(home, db, View(reviewer="ada")).approve(number, Edit(title))
    record_sighting(db, log.get(db, 5), replace(own_body(5), title=DRAFT), 0)
    tuned = shutil.copytree(SHIPPED, tmp_path / "tuned")
    write_record(tuned, [own_body(4)], [])
    before, page = list(db.iterdump()), tmp_path / "a.html"
    arguments = ["replay", "--model", "current", "--model", tuned]
    current, other, *_ = bot(*arguments, "--json", "--html", page).rows
    assert [(row["system"], row["n"]) for row in (current, other)] == [("current", 1), ("tuned", 1)]
    assert other["paired"]["p"] == 1 and list(db.iterdump()) == before
    reasons = "trained_on accepted_draft adopted_draft edited_draft no_reference"
    assert current["left_out"] == dict.fromkeys(reasons.split(), 1)
    for report in (bot(*arguments).stdout, page.read_text()):
        assert report.count("Left out 1: ") == 5 and "trained on" in report
    alone = write_jsonl(tmp_path / "q.jsonl", [{"title": "Renamed", "body": own_body(4).body}])
    assert "trained on all 1" in bot(*arguments, alone, status=1).stderr
    assert (
        "trained on all 1" in bot("study", "create", "s", alone, "--model", tuned, status=1).stderr
    )


def test_a_log_of_accepted_drafts_alone_is_not_scored(bot, home, db):
    seed(home, db, question(1))
    ReviewSession(home, db, View(reviewer="ada")).approve(1, Edit(DRAFT))
    assert "a draft that a reviewer accepted" in bot("replay", status=1).stderr


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_report_of_a_file_without_references_says_so_and_fits_a_phone(bot, tmp_path):
    rows = [
        {"title": f"Title {'x' * 60} {score}", "body": own_body(score).body, "score": score}
        for score in (7, 0, 2, -1)
    ]
    page = tmp_path / "a.html"
    model = bot("replay", write_jsonl(tmp_path / "q.jsonl", rows), "--json", "--html", page).rows[0]
    assert list(model["by_score"]) == ["below 0", "0", "1 to 4", "5 or more"]
    assert (model["hidden"], model["own_titles"]) == ("title", 4)
    assert with_interval(-0.01, [-0.04, 0.3]) == "0.0 (0.0 to 0.3)"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        phone = browser.new_page(viewport={"width": 360, "height": 640})
        phone.goto(page.as_uri())
        text = phone.inner_text("main")
        assert phone.evaluate("document.documentElement.scrollWidth") == 360
    assert "the asker's own title" in text and "Reference" not in text
    assert all(text.count(f"{row['title']}\n") == 1 for row in rows)


@pytest.fixture
def drafted(monkeypatch):
    """The questions that models were given, a list for each call."""
    calls, suggest = [], Drafter.suggest

    def counting(self, questions, *options):
        calls.append(questions := list(questions))
        return suggest(self, questions, *options)

    monkeypatch.setattr(Drafter, "suggest", counting)
    return calls


def test_a_writers_replay_resumes_and_keeps_its_styles_apart(bot, home, tmp_path, drafted):
    rows = [{"title": "List problem", "body": own_body(n).body, "reference": TITLE} for n in (1, 2)]
    file = write_jsonl(tmp_path / "q.jsonl", rows)
    assert "bot model get" in bot("replay", file, "--model", "writer", status=1).stderr
    assert "bot model get" in bot("replay", file, "--style", "short", status=1).stderr
    install_tiny_writer(tmp_path / "models")
    drafted.clear()
    whole = bot("replay", file, "--json").rows
    assert whole[0]["model"].startswith("writer") and whole[0]["rouge_l"] > 0
    (cache,) = (home.folder / "cache").iterdir()
    cache.write_bytes(cache.read_bytes()[:-20])  # as a kill would leave it
    assert bot("replay", file, "--json").rows == bot("replay", file, "--json").rows == whole
    both = bot(
        "replay", file, "--model", "writer", "--model", "small", "--style", "short", "--json"
    )
    assert [row["style"] for row in both.rows[:2]] == ["short", ""]
    assert list(map(len, drafted)) == [2, 1, 0, 2, 2] and not home.database.exists()


def test_a_study_drafts_in_batches_and_stops_at_its_size(bot, db, drafted, drafter):
    bot("study", "create", "s", SAMPLES, "--size", 8, "--reported")
    asked = [one for batch in drafted for one in batch]
    assert len(drafted[0]) == len(studies.load(db, "s").items) == 8
    reports = [made.report for _, made in drafter.suggest(asked)]
    assert sum(reports) == 8 and reports[-1]
    drafted.clear()
    assert "exists already" in bot("study", "create", "s", SAMPLES, status=1).stderr and not drafted


def test_replay_joins_labels(bot, tmp_path):
    first, second = (asked.question_id for asked in samples()[:2])
    labels = [
        {"question_id": first, "verdict": "bad", "fault": "vague", "reference": DRAFT},
        {"question_id": second, "verdict": "good"},
    ]
    model = bot(
        "replay", SAMPLES, "--labels", write_jsonl(tmp_path / "l.jsonl", labels), "--json"
    ).rows[0]
    assert (
        model["n"],
        model["selector"]["coverage"]["of"],
        model["selector"]["bad_reported"]["of"],
    ) == (1, 2, 1)


def test_labels_that_match_no_question_are_named_as_the_cause(bot, tmp_path):
    asked = {"id": 1, "title": "Help", "body": "Why?", "link": "https://superuser.com/q/70000101"}
    file = write_jsonl(tmp_path / "q.jsonl", [asked])
    labels = write_jsonl(tmp_path / "l.jsonl", [{"id": 1, "verdict": "good"}])
    assert "no label in" in bot("replay", file, "--labels", labels, status=1).stderr


def test_a_pairwise_study_is_blind_and_unshuffled_in_the_report(bot, home, db, tmp_path):
    bot("study", "create", "s", SAMPLES, "--size", 12)
    bot("study", "export", "s", tmp_path / "sheet.csv")
    with (tmp_path / "sheet.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    asked = {one.title for one in samples()}
    for row in rows:
        draft, other = "ba" if row["title_a"] in asked else "ab"
        if row["title_a"] == row["title_b"]:  # the model left a good title as it was
            draft = other = "tie"
        row |= {"clearness": draft, "fitness": other, "willingness": "tie"}
    assert {row["clearness"] for row in rows} >= {"a", "b"}
    with (tmp_path / "sheet.csv").open("w", encoding="utf-8") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    for rater in ("m1", "m2"):
        bot("study", "import", "s", tmp_path / "sheet.csv", "--rater", rater, "--kind", "model")
    clear, fit, willing = bot("study", "report", "s", "--json").rows
    differ = round(100 * sum(row["title_a"] != row["title_b"] for row in rows) / len(rows), 2)
    assert (clear["win"]["mean"], fit["lose"]["mean"]) == (differ, differ) and differ > 50
    assert willing["tie"]["mean"] == 100
    assert clear["alpha"] == 1 and "model-labelled" in bot("study", "report", "s").stdout
    (tmp_path / "bad.csv").write_text("item,clearness,fitness,willingness\n1,a,a,a\n2,a,yes,a")
    result = bot(
        "study", "import", "s", tmp_path / "bad.csv", "--rater", "x", "--kind", "person", status=1
    )
    assert "line 3: fitness" in result.stderr and len(studies.ratings(db, "s")) == 24


def test_a_rating_study_resumes(bot, home):
    bot("study", "create", "s", SAMPLES, "--protocol", "rating", "--size", 2)
    bot("study", "rate", "s", "--rater", "ada", input="5\n1\n", status=1)
    assert "2 of 4" in bot("study", "rate", "s", "--rater", "ada", input="5\n1\n" * 3).stdout
    rows = bot("study", "report", "s", "--json").rows
    assert [(r["criterion"], r["system"], r["mean"]["mean"], r["high"]["mean"]) for r in rows] == [
        ("naturalness", "asker", 5, 100),
        ("naturalness", "model", 5, 100),
        ("relevance", "asker", 1, 0),
        ("relevance", "model", 1, 0),
    ]
