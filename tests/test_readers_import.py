"""What `bot import` stores when several files hold the same questions, or other posts."""

import pytest

from bot.entries import as_question
from bot.pipeline.related import Index
from model.questions.question import Question
from storage import log
from tests.fakes import write_jsonl
from tests.test_readers import POSTS
from tests.test_readers_cases import CASES

BODY = "<p>I sort a list of names, and the capitals come first.</p>"


def stored(db):
    return [as_question(db, entry) for entry in log.everything(db, imported=True)]


def test_a_copy_with_bodies_fills_in_one_without_and_never_the_reverse(bot, db):
    poor, full = CASES / "api-no-body.json", CASES / "api-with-body.json"
    assert "1 row with a title but no body" in bot("import", "--no-index", poor).stderr
    assert "imported 0 questions; filled in 1;" in bot("import", "--no-index", full).stderr
    assert "filled in" not in bot("import", "--no-index", poor, full).stderr
    assert [question.body for question in stored(db)] == [BODY]


@pytest.mark.parametrize("order", [1, -1])
def test_copies_add_up_in_either_order(bot, db, tmp_path, order):
    copies = [
        {"body": BODY[:20], "score": 0},
        {"title": "Today's", "body": BODY, "tags": "go"},
        {"title": "First", "reference": "Today's", "view_count": 9},
    ]
    rows = [copy | {"id": 5} for copy in copies[::order]]
    bot("import", "--no-index", write_jsonl(tmp_path / "q.jsonl", rows))
    (found,) = stored(db)
    assert (found.title, found.body, found.tags) == ("First", BODY, ("go",))
    assert (found.score, found.view_count) == (0, 9)
    assert log.get(db, 1).current_title == "Today's"


def test_a_file_of_other_posts_is_named_and_stops_no_other(bot, db):
    files = [CASES / "api-comments.json", CASES / "api-with-body.json"]
    assert "1 row: not a question" in bot("import", "--no-index", *files, status=1).stderr
    assert [question.body for question in stored(db)] == [BODY]


def test_what_comes_before_the_damage_is_stored(bot, db, tmp_path):
    (tmp_path / "Posts.xml").write_text(POSTS[: POSTS.index('<row Id="4"')], "utf-8")
    said = bot("import", "--no-index", tmp_path / "Posts.xml", status=1).stderr
    assert "cut short" in said and "imported 2 questions" in said and len(stored(db)) == 2


def test_private_questions_stay_out_of_public_reports_and_verdicts(bot, db, drafter):
    bot("import", CASES / "api-teams-link.json", CASES / "teams-posts.json")
    assert not log.find(db, 12, ["stackoverflow"]) and len(stored(db)) == 2
    assert "not in the log" in bot("verdict", 12, "accept", status=1).stderr
    local, public = (Question("Sort a list", BODY, site=site) for site in ("", "stackoverflow"))
    index, (vector,) = Index(drafter), drafter.embed([local])
    assert index.related(db, vector, local) and not index.related(db, vector, public)


@pytest.mark.parametrize("together", [False, True])
def test_a_row_number_gives_way_to_a_later_files_link(bot, db, tmp_path, together):
    numbered, linked = tmp_path / "numbered.csv", tmp_path / "linked.csv"
    numbered.write_text("id,title\n1,How to bake bread\n2,Why is my soup cold\n")
    linked.write_text(
        "title,body,link\nSort a list,<p>Lists</p>,https://stackoverflow.com/questions/2/sort\n"
    )
    for _ in range(2):
        for files in [[numbered, linked]] if together else [[numbered], [linked]]:
            bot("import", "--no-index", *files)
    sql = "SELECT title, question_id > 0, body FROM questions JOIN bodies USING (id) ORDER BY title"
    assert db.execute(sql).fetchall() == [
        ("How to bake bread", 1, ""),
        ("Sort a list", 1, "<p>Lists</p>"),
        ("Why is my soup cold", 0, ""),
    ]
