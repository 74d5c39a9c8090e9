import pytest

from bot.evaluation.references import FromDraft, logged, with_references
from bot.pipeline.outcomes import record_sighting
from bot.review.handover import Edit
from bot.review.session import ReviewSession
from storage import log
from storage.queue import View
from storage.verdicts import Reason
from tests.fakes import DRAFT, question, seed

OWN = "Keeping one of each item in a list"
LIGHT_EDIT = "How to remove all duplicates from a list in Python?"


def on_the_site(db, **changes):
    record_sighting(db, log.get(db, 1), question(1, **changes), 0)
    return next(with_references(db))


@pytest.fixture
def ada(home, db):
    seed(home, db, question(1))
    return ReviewSession(home, db, View(reviewer="ada"))


def test_the_reviewers_title_outlasts_later_edits_but_not_a_rollback(db, ada):
    ada.approve(1, Edit(OWN))
    assert on_the_site(db, title="Dropping repeated items from a list").references == (OWN,)
    assert on_the_site(db).references == ()


def test_a_title_that_a_reviewer_found_fine_takes_no_reference_from_the_site(db, ada):
    ada.reject(1, Reason.FINE)
    found = on_the_site(db, title=OWN)
    assert (found.references, found.label) == ((), "good")


def test_a_reviewers_title_goes_with_the_body_that_they_saw(db, ada):
    assert on_the_site(db, body="<p>Rewritten.</p>").body == question(1).body
    db.execute("UPDATE questions SET checked_at = ?", [ada.home.clock.now()])
    ada.approve(1, Edit(OWN))
    assert next(with_references(db)).body == "<p>Rewritten.</p>"


@pytest.mark.parametrize(
    "title",
    [
        "[SOLVED] git problem",
        f"[FIXED] {OWN}",
        f"{OWN} [answered]",
        f"{OWN}, thanks in advance",
        f"SOLVED {OWN}",
        OWN.upper(),
        "list list list list",
        "nevermind delete this post",
        "A list, sorted",
        "list problem 1?",
    ],
)
def test_a_site_edit_counts_only_if_it_is_a_real_clean_title(db, ada, title):
    assert on_the_site(db, title=title).references == ()
    assert on_the_site(db, title=OWN).references == (OWN,)


@pytest.mark.parametrize(
    ("title", "by_reviewer", "on_site"),
    [
        (DRAFT, FromDraft.ACCEPTED, FromDraft.ADOPTED),
        (DRAFT.lower().rstrip("?"), FromDraft.ACCEPTED, FromDraft.ADOPTED),
        (LIGHT_EDIT, FromDraft.EDITED, FromDraft.EDITED),
        (OWN, None, None),
    ],
)
def test_a_reference_is_traced_to_the_draft_that_it_came_from(db, ada, title, by_reviewer, on_site):
    ada.approve(1, Edit(title))
    assert next(logged(db)).from_draft is by_reviewer
    ada.undo(1)
    assert on_the_site(db, title=title).references == (title,)
    assert next(logged(db)).from_draft is on_site
