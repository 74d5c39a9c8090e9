"""Old questions, by `bot sweep` and `bot add`."""

import pytest

from bot.pipeline import sweeping
from bot.pipeline.jobs import DRAFT_BATCHES, Jobs
from bot.pipeline.sweeping import Search
from bot.stackexchange.standin import Reply
from storage import log
from tests.fakes import question, seed, write_jsonl

LINK = "https://stackoverflow.com/q/"


def queue_ids(bot):
    return [row["question_id"] for row in bot("list", "--json").rows]


def test_a_sweep_orders_the_queue_by_views_and_sends_nothing(home, db, api, bot):
    views = {1: 50, 2: 90_000, 3: 700}
    api.add(question(n, score=40, view_count=count) for n, count in views.items())
    api.add([question(4, tags=("go",)), question(5, closed=True)])
    assert "Swept 3 questions" in bot("sweep", "--tag", "Python", "--limit", 9).stderr
    assert queue_ids(bot) == [2, 3, 1] and "90,000 views" in bot("list").stdout
    assert db["outbox"].count == 0
    assert "new to the log" in bot("sweep", "--search", "duplicates", "--tag", "python").stderr


def test_a_sweep_that_only_finishes_a_stopped_one_says_what_it_drafted(home, db, api, bot):
    api.add(question(n, score=40) for n in (1, 2))
    assert sum(sweeping.sweep(home, db, Search("stackoverflow", ["python"]), 9)) == 2
    said = bot("sweep", "--imported").stderr
    assert "drafted those that waited; the queue has gained 2" in said


def test_sweeps_resume_past_the_keyless_page_limit(home, db, api):
    api.add(question(n, score=n // 7) for n in range(1, 2751))
    counts = [sum(sweeping.sweep(home, db, Search("stackoverflow"), n)) for n in (150, 30, 9999)]
    assert counts == [150, 30, 2570] and len(api.calls) < 35


def test_a_sweep_keeps_what_it_got_and_leaves_quota_for_polling(home, db, api, bot, clock):
    api.add(question(n, body="<p></p>") for n in range(1, 301))
    api.spent[int(clock.now() // 86400)] = 223
    assert "kept for polling" in bot("sweep", "--tag", "python", "--limit", 300, status=1).stderr
    assert log.count(db, "quiet") == 100


def test_an_odd_page_does_not_move_a_sweep_on(home, db, api, bot):
    api.add([question(1)])
    api.script.append(Reply(keep=slice(0), has_more=True))
    bot("sweep", "--tag", "python", status=1)
    bot("sweep", "--tag", "python")
    assert queue_ids(bot) == [1]


def test_imported_questions_are_swept_without_the_api(home, db, api, bot, tmp_path):
    row = {"title": "List problem", "body": question(1).body, "tags": ["python"]}
    rows = [row | {"id": n, "view_count": n} for n in (1, 2, 3)]
    rows += [row | {"id": 4, "reference": "Mended"}, row | {"id": 5, "closed_date": 9}]
    bot("import", "--no-index", write_jsonl(tmp_path / "old.jsonl", rows))
    bot("sweep", "--imported", "--min-views", 3)
    assert queue_ids(bot) == [3]
    bot("sweep", "--imported", "--limit", 1)
    assert queue_ids(bot) == [3, 2]
    bot("sweep", "--imported")
    assert queue_ids(bot) == [3, 2, 1] and not api.calls


def test_added_links_come_first_whatever_the_model_thinks(home, db, api, bot):
    good = "How to remove the duplicates from a list in Python?"
    api.add([question(1), question(2, title=good, score=99), question(3, closed=True), question(5)])
    seed(home, db, question(1))
    seed(home, db, question(5))
    bot("verdict", 5, "reject", "--reason", "fine")
    result = bot("add", *(f"{LINK}{n}" for n in (2, 3, 4, 5)), "nonsense", "--json", status=1)
    assert [(row["question_id"], row["state"]) for row in result.rows] == [(2, "open")]
    for cause in ("is closed", "may be deleted", "has a verdict", "not a question's link"):
        assert cause in result.stderr
    assert queue_ids(bot) == [2, 1] and result.rows[0]["titles"]
    assert db["outbox"].count == 2


def test_a_poll_does_not_wait_for_a_sweeps_drafts(home, db, api, bot, monkeypatch):
    monkeypatch.setattr("bot.pipeline.drafting.SMALL_BATCH", 1)
    api.add(question(n) for n in range(1, DRAFT_BATCHES + 3))
    swept, jobs = sum(sweeping.sweep(home, db, Search("stackoverflow"), 99)), Jobs(home)
    with jobs.turn:  # as when the drafting job is at work
        jobs.poll()
    assert log.count(db, "pending") == swept
    jobs.poll()
    assert log.count(db, "pending") == 2
    jobs.draft()
    assert log.count(db, "pending") == 0


@pytest.mark.parametrize(("key", "requests"), [("key", 32), ("", 82)])
def test_a_sweep_reaches_every_question_of_a_crowded_score(make_home, db, api, key, requests):
    api.add(question(n, created=n // 3, score=max(n - 2900, 0) - (n < 50)) for n in range(1, 3151))
    assert sum(sweeping.sweep(make_home(key=key), db, Search("stackoverflow"), 9999)) == 3150
    assert len(api.calls) <= requests + 1


def test_a_search_wants_every_tag_also_under_a_synonym(home, db, api):
    api.synonyms["pd"] = "pandas"
    tags = [("python",), ("pandas",), ("python", "pandas")]
    api.add(question(n, tags=some) for n, some in enumerate(tags, 1))
    assert sum(sweeping.sweep(home, db, Search("stackoverflow", ["python", "pd"], "list"), 9)) == 1
    assert [entry.question_id for entry in log.everything(db)] == [3]


def test_a_misspelled_tag_does_not_page_through_the_whole_search(home, db, api, bot):
    api.add(question(n, view_count=50) for n in range(1, 501))
    said = bot("sweep", "--tag", "python", "--tag", "pnadas", "--min-views", 10).stderr
    assert "Found no question" in said
    assert not [path for _, path, _ in api.calls if "search" in path]


def test_commands_that_are_repeated_at_once_repeat_no_request(home, db, api, clock):
    api.add(question(n, view_count=n) for n in range(1, 26))
    search = Search("stackoverflow")
    assert [sum(sweeping.sweep(home, db, search, 10)) for _ in range(5)] == [10, 10, 5, 0, 0]
    assert [entry.question_id for entry in log.everything(db)] == list(range(25, 0, -1))
    for _ in range(2):
        added, gone = sweeping.add_links(home, db, [f"{LINK}1", f"{LINK}99"])
        assert added.entry.question_id == 1 and "may be deleted" in gone.refusal
    requests = [(path, *query.items()) for _, path, query in api.calls]
    assert len(set(requests)) == len(requests) == 4
    api.add([question(99)])
    clock.sleep(60)
    assert sum(sweeping.sweep(home, db, search, 10)) == 1
    assert sweeping.add_links(home, db, [f"{LINK}99"])[0].entry


def test_ctrl_c_during_the_fetch_drafts_nothing(home, db, api, bot, monkeypatch):
    api.add(question(n) for n in range(1, 151))
    fetch = sweeping.Client.old

    def interrupted(*arguments):
        if api.calls:
            raise KeyboardInterrupt
        return fetch(*arguments)

    monkeypatch.setattr(sweeping.Client, "old", interrupted)
    assert "is kept" in bot("sweep", "--tag", "python", "--limit", 150, status=1).stderr
    assert log.count(db, "pending") == 100


def test_links_need_no_scheme_and_one_question_counts_once(home, db, api):
    api.add([question(1), question(2)])
    links = ["stackoverflow.com/q/1", f"{LINK}1/7", "www.stackoverflow.com/questions/2/a-list#3"]
    results = sweeping.add_links(home, db, links)
    assert [result.entry.question_id for result in results] == [1, 2]


def test_a_sweep_keeps_to_the_least_views_without_paging_past_the_others(home, db, api, bot):
    api.add(question(n, view_count=n, score=-n, tags=("python", "list")) for n in range(1, 303))
    api.add([question(400, view_count=9000)])
    bot("sweep", "--tag", "python", "--tag", "list", "--min-views", 300)
    assert queue_ids(bot) == [302, 301, 300]
    assert sum("/search/" in path for _, path, _ in api.calls) == 1
    bot("sweep", "--min-views", 1000)
    assert queue_ids(bot)[0] == 400


def test_a_sweep_names_what_is_wrong_with_its_options(home, bot):
    assert "say what to sweep" in bot("sweep", status=2).stderr
    assert "cannot go with" in bot("sweep", "--search", "list", "--imported", status=2).stderr
