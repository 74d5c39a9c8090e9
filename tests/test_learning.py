"""`bot learn`, with made-up cards and teams."""

import math
from dataclasses import replace
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.entries import as_row
from bot.learning import applying
from bot.learning.fitting import fit
from bot.pipeline.drafting import draft_now
from bot.pipeline.jobs import Jobs
from bot.review.choices import Choices
from bot.review.notices import notices
from bot.review.session import ReviewSession
from storage import drafts, figures, log, outcomes, queue, ranking, verdicts, work
from storage.database import writing
from storage.drafts import Draft
from storage.queue import View
from storage.ranking import LEARNED, Candidate, placement
from storage.states import LearnedMove, Origin, State
from storage.verdicts import Action, Reason, Verdict
from storage.work import Typed, Work
from tests.fakes import DRAFT, question, samples, seed

TAGS = ("php", "python", "java", "c")
DAY = 86400


def add_cards(home, db, count, state="open"):
    """The tags take turns, and `php` has the cards that the model is surest of."""
    first = db["questions"].count
    with writing(db):
        return [
            seed(
                home,
                db,
                question(n + 1, tags=(TAGS[n % 4],)),
                state,
                confidence=(0.95 if n % 4 == 0 else 0.8) - n % 7 / 100,
            )
            for n in range(first, first + count)
        ]


def no_php(card):
    return "php" not in card.tags


def judge(home, db, cards, accepts):
    with writing(db):
        for card in cards:
            yes, no = (Action.ACCEPT, DRAFT), (Action.REJECT, "", Reason.FINE)
            verdict = Verdict("ada", *(yes if accepts(card) else no))
            assert verdicts.give(db, card.id, verdict, "script", home.clock.now())


def tier(db, state=State.OPEN):
    return list(queue.listed(db, View(state), 0))


def snapshot(db):
    return tier(db), tier(db, State.UNSURE), list(db["outbox"].rows)


def moved(db, move):
    return log.select(db, "learned_move = ?", [move])


@pytest.fixture
def waiting(home, db):
    """After 80 verdicts of a team that rejects `php`, 120 cards wait."""
    judge(home, db, add_cards(home, db, 80), no_php)
    return add_cards(home, db, 120)


def test_it_moves_what_the_team_rejects_says_so_and_can_be_reset(waiting, db, bot):
    before = snapshot(db)
    assert "php" in before[0][0].tags and "Learned" not in bot("status", status=1).stdout
    said = bot("learn").stdout
    down, trials = tier(db, State.UNSURE), moved(db, LearnedMove.TRIAL)
    assert "Lower: cards tagged php (0 of 20 accepted)" in said
    assert f"{len(down)} to the second tier, 0 to the queue" in said
    assert len(down) + len(trials) == 30 and 0 < len(trials) < 8
    assert not any(map(no_php, down + trials)) and len(tier(db)) == 120 - len(down)
    assert max(map(len, said.splitlines())) <= 80
    assert "follows 80 verdicts" in bot("status", status=1).stdout

    (again,) = bot("learn", "--json").rows
    assert again["in_effect"] and again["moved_down"] == again["moved_up"] == 0
    assert again["patterns"][0] == {"signal": "tag:php", "accepted": 0, "of": 20, "favoured": False}

    (forgot,) = bot("learn", "--reset", "--json").rows
    assert not forgot["in_effect"] and forgot["moved_up"] == len(down)
    assert snapshot(db) == before
    assert bot("status", "--json", status=1).rows[0]["learned"] is None


def test_a_moved_card_says_why_and_its_draft_is_trusted_as_before(waiting, home, db, bot):
    applying.learn(db, 0)
    card = ReviewSession(home, db, View(State.UNSURE, reviewer="ada")).next_card()
    told = {notice.label: notice.text for notice in notices(db, Choices(card))}
    assert "often rejects" in told["Learned"] and not card.is_unsure
    assert "moved by `bot learn`" in bot("list", "--unsure").stdout


def test_too_few_verdicts_or_no_pattern_change_nothing(home, db, bot):
    assert "needs 30 verdicts, and has 0" in bot("learn").stdout
    judge(home, db, add_cards(home, db, 60), lambda card: card.id % 3)
    add_cards(home, db, 20)
    before = snapshot(db)
    assert bot("learn").stdout == "Nothing changed: 60 verdicts show no clear gain.\n"
    assert snapshot(db) == before


def test_no_card_is_taken_from_a_reviewer_or_from_who_asked_for_it(waiting, db, clock):
    now = clock.now()
    applying.learn(db, now)
    held, begun, asked, *_ = tier(db, State.UNSURE)
    applying.reset(db, now)
    queue.hold(db, held.id, "screen", "bo", now)
    work.put(db, begun.id, "bo", Work([Typed("", "How do I")]), ())
    log.request(db, asked.id, asked.title, now)
    applying.learn(db, now)
    assert {log.get(db, card.id).state for card in (held, begun, asked)} == {State.OPEN}
    assert tier(db)[0].id == asked.id
    applying.learn(db, now + DAY)
    assert [log.get(db, card.id).state for card in (held, begun)] == [State.UNSURE, State.OPEN]


def test_a_reset_reaches_cards_that_were_decided_or_dropped_meanwhile(waiting, home, db):
    before = tier(db)
    applying.learn(db, 0)
    decided, dropped, *_ = tier(db, State.UNSURE)
    judge(home, db, [decided], no_php)
    outcomes.drop(db, dropped.id, "deleted")
    applying.reset(db, 0)
    verdicts.undo(db, decided.id, "ada", 0)
    outcomes.reopen(db, log.get(db, dropped.id))
    drafts.publish_missed(db, dropped.id, 0)
    assert tier(db) == before


def test_a_card_that_moved_down_is_not_lost_to_a_new_draft(waiting, db):
    applying.learn(db, 0)
    card = tier(db, State.UNSURE)[0]
    quiet = Draft("m2", State.QUIET, [DRAFT], confidence=0.9)
    drafts.store(db, card.id, quiet)
    assert not drafts.publish(db, card.id, quiet, [], 0)
    applying.reset(db, 0)
    assert log.get(db, card.id).state is State.OPEN


def test_new_drafts_below_the_line_are_not_reported(waiting, home, db, bot):
    applying.learn(db, 0)
    asked = [
        replace(one, question_id=1000 * copy + n, tags=(tag,), site="stackoverflow")
        for n, one in enumerate(samples())
        for copy, tag in enumerate(("php", "java"), 1)
    ]
    log.add(db, map(as_row, asked), Origin.POLL, home.clock.now())
    list(draft_now(home, db))
    new = [entry for entry in log.after(db, 200, 100) if entry.reported_by_model]
    reported = {id_ for (id_,) in db.execute("SELECT question FROM outbox WHERE question > 200")}
    down = [entry for entry in new if entry.state is State.UNSURE]
    assert len(down) >= 4 and sum(map(no_php, new)) >= 4 and not any(map(no_php, down))
    assert reported == {entry.id for entry in new if entry not in down}


def test_the_second_tier_rises_only_where_the_team_has_accepted_it(waiting, home, db):
    second = add_cards(home, db, 60, "unsure")
    applying.learn(db, 0)
    assert not moved(db, LearnedMove.UP)
    judge(home, db, second[:40], no_php)
    applying.reset(db, 0)
    before = snapshot(db)
    assert applying.learn(db, 0).moved_up == 15
    assert {e.id for e in moved(db, LearnedMove.UP)} == {e.id for e in second[40:] if no_php(e)}
    applying.reset(db, 0)
    assert snapshot(db) == before


def test_an_untrusted_draft_that_rises_is_in_no_report_or_digest(waiting, home, db):
    judge(home, db, add_cards(home, db, 40, "unsure"), no_php)
    applying.learn(db, 0)
    add_cards(home, db, 4, "unsure")
    risen = {entry.id for entry in moved(db, LearnedMove.UP)}
    assert len(risen) == 3 and risen.isdisjoint(row["question"] for row in db["outbox"].rows)
    assert risen.isdisjoint(entry.id for entry in figures.best_open(db, 0, 1000))
    assert not figures.reports_not_queued(db, next(iter(home.config.channels)), 0)


def test_it_runs_daily_and_a_reset_outlasts_that(waiting, home, db, clock, bot):
    bot("poll")
    assert LEARNED.get(db).ranking
    bot("learn", "--reset")
    jobs = Jobs(home)
    clock.sleep(DAY + 600)
    jobs.learn()
    assert not LEARNED.get(db).ranking
    judge(home, db, waiting[:60], no_php)
    jobs.learn()
    assert not LEARNED.get(db).ranking
    clock.sleep(DAY)
    jobs.learn()
    assert LEARNED.get(db).ranking and LEARNED.get(db).verdicts == 60
    assert bot("learn", "--json").rows[0]["verdicts"] == 140


@pytest.mark.parametrize("stopped", [applying.learn, applying.reset])
def test_a_run_that_was_stopped_midway_is_finished(stopped, waiting, home, db, bot, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    now = home.clock.now()
    stopped(db, now - 2)
    wanted = snapshot(db)
    (applying.reset if stopped is applying.learn else applying.learn)(db, now - 1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ranking, "PAGE", 40)
        patch.setattr(ranking, "time", SimpleNamespace(monotonic=lambda: 0, sleep=interrupt))
        stopped(db, now)
    assert snapshot(db) != wanted and "cards left to move" in bot("status", status=1).stdout
    Jobs(home).learn()
    assert snapshot(db) == wanted and "cards left to move" not in bot("status", status=1).stdout


def test_trials_let_it_unlearn_though_the_team_never_opens_the_second_tier(waiting, home, db):
    """The team changes its mind, and each day reviews only the first half of what came."""
    applying.learn(db, 0)
    for _ in range(15):
        judge(home, db, tier(db)[:60], lambda card: True)
        for card in tier(db):
            outcomes.drop(db, card.id, "closed")
        applying.learn(db, 0)
        if not moved(db, LearnedMove.DOWN):
            break
        add_cards(home, db, 120)
    assert not tier(db, State.UNSURE)
    assert not log.select(db, "state = 'accepted' AND tags = '[\"php\"]' AND learned_move = ''")


def made_up(random, model="m1"):
    features = {"bias": 1.0, "a": random.gauss(0, 1), "b": random.gauss(5, 3)}
    tags, sure = random.sample(range(40), 3), random.uniform(0.5, 1)
    return Candidate(
        random.getrandbits(40), State.OPEN, LearnedMove.NONE, "so", [*map(str, tags)], model, sure,
        [random.choice(["vague", "grammar"])], random.random() ** 4, False, features,
    )  # fmt: skip


def test_random_verdicts_seldom_change_anything():
    random = Random(0)
    teams = [[(made_up(random), random.random() < 0.7) for _ in range(200)] for _ in range(40)]
    assert sum(bool(fit(judged).ranking) for judged in teams) <= 2


def test_one_models_features_say_nothing_of_anothers():
    random = Random(0)
    cards = [made_up(random) for _ in range(200)]
    learned = fit([(card, card.features["a"] > -0.7) for card in cards]).ranking
    low = replace(cards[0], features={"a": -2.0})
    assert learned.chance(low.signals()) < 0.1
    assert learned.chance(replace(low, model="m2").signals()) > 0.7


@pytest.mark.parametrize("field", ["site", "tags"])
def test_a_site_or_subject_that_nobody_has_judged_stays_in_the_queue(field):
    random = Random(0)

    def of(name):
        return replace(made_up(random), **{field: name if field == "site" else [name]})

    judged = [(of(name), name == "python") for name in ["python", "php"] * 100]
    learned = fit(judged).ranking
    moves = {
        name: {placement(learned, of(name))[0] for _ in range(30)} - {LearnedMove.TRIAL}
        for name in ("php", "rust")
    }
    assert moves == {"php": {LearnedMove.DOWN}, "rust": {LearnedMove.NONE}}


def test_the_second_tier_of_a_site_that_nobody_has_judged_does_not_rise():
    random = Random(0)
    cards = [replace(made_up(random), state=State.UNSURE, tags=[tag]) for tag in "ab" * 40]
    learned = fit([(card, card.tags == ["a"]) for card in cards]).ranking
    moves = [placement(learned, replace(cards[0], site=site))[0] for site in ("so", "cooking")]
    assert moves == [LearnedMove.UP, LearnedMove.NONE]


def test_a_team_that_rejects_all_but_its_own_subject_loses_the_rest():
    random = Random(0)
    cards = [replace(made_up(random), tags=[f"rare{n}" if n % 2 else "r"]) for n in range(201)]
    learned = fit([(card, card.tags == ["r"]) for card in cards[:200]]).ranking
    assert placement(learned, replace(cards[200], tags=["rust"]))[0] is not LearnedMove.NONE


def test_a_pattern_in_the_second_tier_alone_takes_nothing_from_the_queue():
    """The queue's own verdicts are random here, so any line would cost as much as it saves."""
    random, with_line = Random(0), 0
    for _ in range(10):
        second = [replace(made_up(random), state=State.UNSURE, tags=[tag]) for tag in "ab" * 40]
        judged = [(card, card.tags == ["a"]) for card in second]
        judged += [(made_up(random), random.random() < 0.55) for _ in range(120)]
        learned = fit(judged).ranking
        assert learned.upper_line
        with_line += learned.line > 0
    assert with_line <= 2


@settings(max_examples=25)
@given(st.randoms(use_true_random=True), st.integers(30, 90), st.sampled_from([0, 0.03, 0.5, 1]))
def test_any_verdicts_give_sound_places(random, count, share):
    """Also where all verdicts are alike, all cards are of one tier, or few have a feature."""
    states = random.choice([[State.OPEN], [State.UNSURE], [State.OPEN, State.UNSURE]])
    cards = [
        replace(
            made_up(random, random.choice(["m1", "m1", "m2"])),
            state=random.choice(states),
            confidence=random.choice([0, 0.7, 1]),
        )
        for _ in range(count)
    ]
    learned = fit([(card, card.close_chance**0.25 < share) for card in cards]).ranking
    assert not (learned and share in (0, 1))
    for card in cards:
        move, rank = placement(learned, card)
        assert rank is None or (math.isfinite(rank) and 0 <= rank <= 1)
        assert move is not (LearnedMove.UP if card.state is State.OPEN else LearnedMove.DOWN)


def test_an_undone_verdict_teaches_nothing(waiting, db):
    verdicts.undo(db, 80, "ada", 0)
    assert [card.id for card, _ in ranking.judged(db, 0, 2)] == [79, 78]
