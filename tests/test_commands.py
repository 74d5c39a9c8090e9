"""suggest, import, demo and the related questions, as scripts use them."""

import json
from copy import copy

import numpy as np

from bot.demo import SAMPLES
from bot.pipeline import nearest
from bot.pipeline.related import Index
from storage import vectors
from tests.fakes import question, samples, write_jsonl

CODE = "with open(path) as file:\n    rows = list(csv.reader(file))\n"


def test_the_demo_prints_its_queue_and_leaves_nothing(bot, tmp_path):
    assert bot("demo").stdout.count("generated: ") >= 8
    assert not (tmp_path / "home").exists()


def test_suggest_answers_every_row_in_order(bot):
    rows = bot("suggest", SAMPLES, "--json").rows
    assert [row["question_id"] for row in rows] == [asked.question_id for asked in samples()]
    assert rows[0].keys() >= {"titles", "faults", "confidence", "report"}
    assert any(row["titles"] and not row["report"] for row in rows)


def test_suggest_from_a_body_a_code_file_stdin_or_a_link(bot, tmp_path, api):
    api.add([question(1)])
    (tmp_path / "rows.py").write_text(CODE)
    asked = [
        bot("suggest", "--json", input=json.dumps({"body": question(1).body})),
        bot("suggest", "https://stackoverflow.com/questions/1/list-problem", "--json"),
        bot("suggest", tmp_path / "rows.py", "--json"),
        bot("suggest", "-", "--tags", "python", "--json", input=CODE),
    ]
    titles = [result.rows[0]["titles"][0].lower() for result in asked]
    assert "duplicates" in titles[0] and "duplicates" in titles[1]
    assert "python" in titles[2] and titles[2] == titles[3]
    assert "may be deleted" in bot("suggest", "https://stackoverflow.com/q/2", status=1).stderr
    assert "No such file" in bot("suggest", tmp_path / "none.jsonl", status=1).stderr


def test_imports_feed_related_questions_but_not_the_queue(bot, home, db):
    assert "imported 24" in bot("import", SAMPLES).stderr
    assert "imported 0 questions; 24 were stored" in bot("import", SAMPLES).stderr
    assert bot("list", "--all", "--json").rows == [] and db["outbox"].count == 0
    row = {"body": "<p>How do I squash several commits into a single one?</p>", "tags": ["git"]}
    (found,) = bot("suggest", "--json", input=json.dumps(row)).rows
    assert [near["title"] for near in found["related"]] == ["git problem"]  # none else is alike


def test_a_poll_takes_over_an_imported_question(bot, home, api, clock, tmp_path):
    bot("import", write_jsonl(tmp_path / "old.jsonl", [{"question_id": 1, "title": "Old"}]))
    api.add([question(1, clock.now() - 900)])
    bot("poll")
    assert [row["title"] for row in bot("list", "--all", "--json").rows] == ["List problem 1"]


def test_the_index_grows_in_blocks_and_each_model_keeps_its_own(bot, db, drafter, monkeypatch):
    monkeypatch.setattr(vectors, "BLOCK", 4)
    monkeypatch.setattr("bot.pipeline.related.BATCH", 3)
    bot("import", SAMPLES, "--no-index")
    index, asked = Index(drafter), samples()
    for step, _ in enumerate(index.catch_up(db)):
        newest = asked[3 * step + 2]
        assert index.related(db, drafter.embed([newest])[0], question(1))[0].title == newest.title
    other = copy(drafter)
    other.encoder_version += 1
    vector = drafter.embed(asked[:1])[0]
    assert Index(other).related(db, vector, question(1)) == []
    assert sum(Index(other).catch_up(db)) == 24
    assert sum(index.catch_up(db)) == 0 and Index(drafter).related(db, vector, question(1))


def test_the_shortlist_holds_the_true_neighbour():
    random = np.random.default_rng(0)
    stored = random.normal(size=(40_000, 384)).astype(np.float32)
    columns = np.ascontiguousarray(nearest.signs(stored).T)
    for row in (0, 32_768, 39_999):
        assert row in nearest.shortlist(columns, stored[row] + random.normal(size=384))


def test_dumps_of_unnamed_sites_do_not_collide(bot, db, tmp_path):
    for name in ("tea", "coffee"):
        (tmp_path / name).mkdir()
        row = f'<row Id="1" PostTypeId="1" Title="{name}" Body="b" />'
        (tmp_path / name / "Posts.xml").write_text(f"<posts>{row}</posts>")
        bot("import", "--no-index", tmp_path / name)
    assert [row["title"] for row in db["questions"].rows] == ["tea", "coffee"]


def test_a_later_import_adds_the_title_edit(bot, db, tmp_path):
    for row in ({"title": "New"}, {"title": "Old", "reference": "New"}, {"title": "New"}):
        bot("import", "--no-index", write_jsonl(tmp_path / "a.jsonl", [row | {"id": 1}]))
    assert [(row["title"], row["current_title"]) for row in db["questions"].rows] == [
        ("Old", "New")
    ]
