"""Confidence, and what is reported and shown by it. The writer's outputs here are made up."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.calibrate import fitting
from model.calibrate.judged import read_rows
from model.drafting.confidence import Calibration, logistic
from model.drafting.decide import decide
from model.drafting.heads import BIAS, Head
from model.drafting.manifest import SHIPPED
from model.drafting.prepare import prepare
from model.pointer.features import COMMON_SCALE
from model.questions.faults import LABELS
from model.questions.question import Question
from model.writer.calibration import calibrated, load_calibration
from model.writer.outputs import RawDraft, RawOutput
from tests.fakes import samples

BODY = "<p>I want to sort a list of files by their size in Python, with the largest first.</p>"
READY, DOUBTFUL = [0.001, 0.004, 0.015, 0.98], [0.6, 0.2, 0.1, 0.1]
BEST = "How to sort a list of files by size in Python?"
OTHER = "How to get the largest files first?"
SHORT, LIGHT = "Sort files by size", "Sorting a Python list"


def beam(title, grades=READY, style="better", worst=-0.5):
    return RawDraft(title, style, [-0.1, worst, -0.1], grades)


def suggestion(*drafts, good=0.002, title="python list sorting"):
    chances = dict.fromkeys(LABELS, 0.0) | {"good": good, "keywords": 1 - good}
    output = RawOutput([*chances.values()] if title else [], [*drafts])
    prepared = prepare(Question(title, BODY, ("python",)))
    return decide(prepared, calibrated(prepared, output, None), load_calibration(), ())


def test_a_good_draft_for_a_bad_title_passes_the_manuals_bar():
    made = suggestion(beam(BEST))
    assert made.report and made.surest and made.confidence > 0.85
    assert made.faults == ["keywords"]


def test_neither_a_good_title_nor_a_doubtful_draft_is_reported():
    assert not suggestion(beam(BEST), good=0.7).report
    doubtful = suggestion(beam(BEST, DOUBTFUL, worst=-2.5))
    assert doubtful.surely_bad and not doubtful.report


def test_the_head_can_overrule_a_doubtful_diagnosis():
    chances = dict.fromkeys(LABELS, 0.0) | {"good": 0.1, "keywords": 0.5, "grammar": 0.4}
    output = RawOutput([*chances.values()], [beam(BEST)], states={"title_end": np.ones(1)})
    prepared = prepare(Question("python list sorting", BODY, ("python",)))

    def is_reported(score):
        head = Head("any", {"title_end": np.array([[score]]), BIAS: np.zeros(1)}, {})
        return decide(prepared, calibrated(prepared, output, head), load_calibration(), ()).report

    assert is_reported(3.0) and not is_reported(-3.0)


def test_a_likely_loss_or_a_guessed_word_puts_a_beam_second():
    assert suggestion(beam(OTHER, DOUBTFUL), beam(BEST)).titles == [BEST, OTHER]
    assert suggestion(beam(OTHER, worst=-3), beam(BEST)).titles == [BEST, OTHER]


def test_alternatives_differ_and_other_styles_are_shown_only_if_they_grade_well():
    made = suggestion(
        beam(BEST),
        beam("How do I sort a list of files by size in Python?", worst=-0.6),
        beam(OTHER, worst=-0.7),
        beam(SHORT, style="short", worst=-0.1),
        beam(LIGHT, [0.01, 0.01, 0.9, 0.08], style="light", worst=-0.1),
    )
    assert made.titles == [BEST, SHORT, OTHER]


def test_another_style_leads_when_every_better_title_breaks_a_rule():
    made = suggestion(beam("How to sort files with NumPy?"), beam(SHORT, style="short"))
    assert made.titles == [SHORT]


def test_without_a_title_the_likeliest_beam_leads():
    made = suggestion(beam(OTHER, [], "asked", worst=-2), beam(BEST, [], "asked"), title="")
    assert made.titles == [BEST, OTHER] and not made.report


def test_cards_without_drafts_do_not_outrank_all_others():
    unsure = suggestion(beam(BEST), good=0.03).without_drafts()
    sure = suggestion(beam(BEST))
    assert unsure.report and not unsure.titles and not unsure.surest
    assert unsure.confidence < sure.confidence and sure.without_drafts().surest


@given(st.floats(0, 1), st.floats(0, 1))
def test_the_common_scale_keeps_the_small_models_order(first, second):
    low, high = sorted((first, second))
    for rescaling in COMMON_SCALE:
        assert 0 <= rescaling.apply(low) <= rescaling.apply(high) < 1


def test_the_common_scale_changes_only_the_small_models_figures(drafter):
    generator, differences = drafter.generator, 0
    for prepared in map(prepare, samples()[:12]):
        given = generator.to_input(prepared, "")
        generated = generator.to_text(prepared, given, generator.generate([given], False)[0])
        own = decide(prepared, generated, Calibration.load(SHIPPED), ())
        common = decide(prepared, generated, generator.calibration, ())
        differences += own.confidence != common.confidence
        assert replace(common, confidence=own.confidence, needs_work=own.needs_work) == own
    assert differences


def test_the_shipped_numbers_are_those_that_the_tool_fits():
    rows = read_rows()
    shipped = load_calibration()
    assert all(row.question_id % 2 == 0 for row in rows)
    fitted = fitting.fit_writer(rows, fitting.fit_diagnosis(rows))
    assert fitted.weights == pytest.approx(shipped.weights, abs=1e-3)
    assert replace(fitted, weights=shipped.weights) == shipped
    for found, stated in zip(fitting.fit_small_scale(rows), COMMON_SCALE, strict=True):
        assert found == pytest.approx(stated, abs=1e-3)


@pytest.mark.parametrize(("low", "high"), [(0, 0.3), (0.3, 0.6), (0.6, 0.85), (0.85, 1)])
def test_confidence_holds_on_questions_that_it_was_not_fitted_to(low, high):
    rows = read_rows()
    pairs = []
    for fitted, unseen in ((rows[::2], rows[1::2]), (rows[1::2], rows[::2])):
        weights = fitting.fit_confidence(fitted)
        for features, grade, needed in fitting.judged_drafts(unseen):
            if low <= (confidence := logistic(weights, features)) < high:
                pairs.append((confidence, needed and grade in ("win", "ready")))
    expected, found = map(sum, zip(*pairs, strict=True))
    assert abs(found - expected) < 3 * math.sqrt(sum(p * (1 - p) for p, _ in pairs))
