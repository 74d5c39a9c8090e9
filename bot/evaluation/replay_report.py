"""A replay in words and tables, for the terminal and the HTML report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.evaluation.replaying import TRAINED_ON, WHY_LEFT_OUT, Replay
from bot.reports.pages import page
from model.evaluation.replay import METRICS, Group, Result
from model.evaluation.statistics import FEWEST, Share

BASELINES = {
    "unchanged": "the asker's title, left alone",
    "first-sentence": "the body's first sentence",
    "tf-idf": "the title of the most similar other question",
}
SELECTOR_MEASURES = {
    "coverage": "Questions reported",
    "precision": "Reports that were needed",
    "needless": "Reports that were needless",
    "bad_reported": "Bad titles reported",
    "invented": "Drafts that invent a name",
    "no_draft": "Questions with no draft",
}
_HIDDEN = {
    "title": "No system could read the asker's title.",
    "all-but-code": "The systems could read only the code and its language.",
}


@dataclass(frozen=True)
class Table:
    heading: str
    rows: list[list[str]]  # the first names the columns
    legend: Sequence[str] = ()


def with_interval(value: float, bounds: Sequence[float], digits: int = 1) -> str:
    return f"{value:z.{digits}f} ({bounds[0]:z.{digits}f} to {bounds[1]:z.{digits}f})"


def _estimate(value: float, bounds: Sequence[float], n: int) -> str:
    return with_interval(value, bounds) if n >= FEWEST else f"{value:z.1f}"


def what_was_measured(replay: Replay) -> str:
    n, own = replay.results[0].n, replay.own_titles
    if own == n:
        against = "the asker's own title, as no other reference could be used"
    elif own:
        against = f"a reference title, which for {own:,} of them is the asker's own"
    else:
        against = "a reference title"
    questions = "1 question" if n == 1 else f"each of {n:,} questions"
    measured = f"Every system's title for {questions} was compared with {against}."
    return f"{measured} {_HIDDEN[replay.hide]}" if replay.hide else measured


def cautions(replay: Replay) -> list[str]:
    """What was left out, and what the rest cannot show."""
    lines = [f"Left out {n:,}: {WHY_LEFT_OUT[why]}." for why, n in replay.left_out.items() if n]
    n = replay.results[0].n
    if n < FEWEST:
        lines.append(f"Too few questions to compare systems: an interval needs {FEWEST} or more.")
    if replay.left_out[TRAINED_ON] and replay.own_titles == n:
        lines.append(
            "No corrected title is left to test on, so this cannot show whether training helped. "
            "Replay when people have chosen more titles, or run a blind study."
        )
    return lines


def systems(replay: Replay) -> dict[str, str]:
    """What each system is, by its name."""
    known = BASELINES | {
        model.name: f"the best draft of {model.drafter.version}"
        + (f", in the style {model.style}" if model.style else "")
        for model in replay.models
    }
    return {r.system: known.get(r.system, "titles that came with the file") for r in replay.results}


def _scores(results: Sequence[Result]) -> Table:
    rows = [["System", *(metric.upper().replace("_", "-") for metric in METRICS)]]
    for result in results:
        main = _estimate(result.means["rouge_l"], result.intervals["rouge_l"], result.n)
        rows.append([result.system, main, *(f"{result.means[m]:.1f}" for m in METRICS[1:])])
    legend = """ROUGE-1 and ROUGE-2 count shared words and pairs of words. BLEU-n counts shared runs
        of up to n words; it is the mean over titles, with add-one smoothing (NLTK's method 2)."""
    n = results[0].n
    return Table(f"Scores on {n:,} question{'s' * (n != 1)}", rows, [legend])


def _p(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else "under 0.001"


def _paired(results: Sequence[Result]) -> Table:
    rows = [
        [result.system, _estimate(test.rouge_l, test.interval, result.n), _p(test.p)]
        for result in results
        if (test := result.paired)
    ]
    first = results[0].system
    legend = f"""A difference below 0 means that {first} scored higher. p is the chance of a gap
        this large if the two were equally good; above 0.05, the test cannot tell them apart."""
    return Table(f"ROUGE-L against {first}", [["System", "Difference", "p"], *rows], [legend])


def _by(what: str, groups: dict[str, dict[str, Group]]) -> Table:
    """`groups` is by system."""
    rows = [
        [name, f"{group.n:,}", *(f"{of[name].means['rouge_l']:.1f}" for of in groups.values())]
        for name, group in next(iter(groups.values())).items()
    ]
    return Table(f"ROUGE-L by {what}", [[what.capitalize(), "n", *groups], *rows])


def _share(found: Share) -> list[str]:
    if found.percent is None or found.interval is None:
        return ["none", "-", "-"]
    low, high = found.interval
    return [
        f"{found.count:,} of {found.of:,}",
        f"{found.percent:.0f}%",
        f"{low:.0f} to {high:.0f}%",
    ]


def _selectors(results: Sequence[Result]) -> Iterator[Table]:
    """A table for each model."""
    for result in results:
        if not (selector := result.selector):
            continue
        rows = [
            [name, *_share(share)]
            for measure, name in SELECTOR_MEASURES.items()
            if (share := getattr(selector, measure)).of
        ]
        read, legend = selector.no_draft.of, []
        if read > result.n:
            legend.append(
                f"This needs no reference, so it counts all {read:,} questions that the model "
                f"read, not only the {result.n:,} that were scored."
            )
        if selector.coverage.of:
            legend.append("A question is reported if it would be put before reviewers.")
        if selector.precision.of:
            legend.append(
                "A report was needed if the question's label or reference says that its title "
                "needed work. Reports with neither are not counted."
            )
        columns = ["Measure", "Count", "Share", "95% interval"]
        yield Table(f"Reports and drafts of {result.system}", [columns, *rows], legend)


def tables(results: Sequence[Result]) -> Iterator[Table]:
    yield _scores(results)
    if len(results) > 1:
        yield _paired(results)
    if len(results[0].by_language) > 1:
        yield _by("language", {result.system: result.by_language for result in results})
    if len(results[0].by_score) > 1:
        yield _by("score", {result.system: result.by_score for result in results})
    yield from _selectors(results)


def html_report(replay: Replay, source: str) -> str:
    return page(
        "replay.html",
        source=source,
        replay=replay,
        measured=what_was_measured(replay),
        cautions=cautions(replay),
        systems=systems(replay),
        tables=list(tables(replay.results)),
    )
