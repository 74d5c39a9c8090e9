import csv
import json
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.demo import SAMPLES
from model.evaluation.metrics import rouge_l
from model.evaluation.replay import METRICS, scores
from model.evaluation.statistics import share
from model.text.overlap import tokens
from storage import studies
from tests.fakes import DRAFT, ROOT, question, samples, seed, write_jsonl

words = st.lists(st.sampled_from("abcd"), min_size=1, max_size=8)


def test_scores_worked_out_by_hand():
    found = dict(zip(METRICS, scores("sort a list in C#", ["Sort the list in C++?"]), strict=True))
    assert (found["rouge_l"], found["rouge_1"], found["rouge_2"]) == (60, 60, 25)
    assert found["bleu_1"] == pytest.approx(60)
    assert found["bleu_2"] == pytest.approx(100 * (3 / 5 * 2 / 5) ** 0.5)
    assert scores("", ["anything"]) == [0] * 7
    assert share(8, 10)["interval"] == [49.0, 94.3]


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


def test_replay_of_the_log_uses_verdicts_and_changes_nothing(bot, home, db):
    seed(home, db, question(1)), seed(home, db, question(2))
    bot("verdict", 1, "accept")
    before = list(db.iterdump())
    rows = bot("replay", "--model", "current", "--model", "shipped", "--json").rows
    assert [(row["system"], row["n"]) for row in rows[:2]] == [("current", 1), ("shipped", 1)]
    assert rows[1]["paired"]["p"] == 1 and list(db.iterdump()) == before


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


def test_a_pairwise_study_is_blind_and_unshuffled_in_the_report(bot, home, db, tmp_path):
    bot("study", "create", "s", SAMPLES, "--size", 12)
    bot("study", "export", "s", tmp_path / "sheet.csv")
    with (tmp_path / "sheet.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    asked = {one.title for one in samples()}
    for row in rows:
        draft, other = "ba" if row["title_a"] in asked else "ab"
        row |= {"clearness": draft, "fitness": other, "willingness": "tie"}
    assert {row["clearness"] for row in rows} == {"a", "b"}
    with (tmp_path / "sheet.csv").open("w", encoding="utf-8") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    for rater in ("m1", "m2"):
        bot("study", "import", "s", tmp_path / "sheet.csv", "--rater", rater, "--kind", "model")
    clear, fit, willing = bot("study", "report", "s", "--json").rows
    assert (clear["win"]["mean"], fit["lose"]["mean"], willing["tie"]["mean"]) == (100, 100, 100)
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
