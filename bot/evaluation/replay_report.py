"""A replay in words and tables, for the terminal and the HTML report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.evaluation.replaying import WHY_LEFT_OUT, Replay
from bot.reports.pages import page
from model.evaluation.replay import METRICS, Group, Result
from model.evaluation.statistics import Share

BASELINES = {
    "unchanged": "the asker's title, left alone",
    "first-sentence": "the body's first sentence",
    "tf-idf": "the title of the most similar other question",
}
SELECTOR_MEASURES = {
    "coverage": "Of titled questions, those reported",
    "precision": "Of the reported, those whose label or reference says that the title needed work",
    "needless": "Of the reported, those whose title did not",
    "bad_reported": "Of the titles labelled bad, those reported",
    "invented": "Questions with a draft that has a name or number from nowhere",
    "no_draft": "Questions without a draft that keeps the rules",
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


def left_out(replay: Replay) -> list[str]:
    return [f"Left out {n:,}: {WHY_LEFT_OUT[why]}." for why, n in replay.left_out.items() if n]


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
        main = with_interval(result.means["rouge_l"], result.intervals["rouge_l"])
        rows.append([result.system, main, *(f"{result.means[m]:.1f}" for m in METRICS[1:])])
    legend = """ROUGE-1 and ROUGE-2 count shared words and pairs of words. BLEU-n counts shared runs
        of up to n words; it is the mean over titles, with add-one smoothing (NLTK's method 2)."""
    return Table(f"Scores on {results[0].n:,} questions", rows, [legend])


def _paired(results: Sequence[Result]) -> Table:
    rows = [
        [result.system, with_interval(test.rouge_l, test.interval), f"{test.p:.3f}"]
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


def _share(found: Share) -> str:
    if found.percent is None or found.interval is None:
        return "-"
    return f"{found.count}/{found.of}: {with_interval(found.percent, found.interval, 0)}"


def _selector(results: Sequence[Result]) -> Table:
    models = {result.system: result.selector for result in results if result.selector}
    rows, legend = [["Measure", *models]], []
    for measure, meaning in SELECTOR_MEASURES.items():
        name, shares = measure.replace("_", " "), [getattr(s, measure) for s in models.values()]
        if any(share.of for share in shares):
            rows.append([name, *map(_share, shares)])
            legend.append(f"{name}: {meaning}.")
    return Table("Selector, in percent", rows, legend)


def tables(results: Sequence[Result]) -> Iterator[Table]:
    yield _scores(results)
    if len(results) > 1:
        yield _paired(results)
    if len(results[0].by_language) > 1:
        yield _by("language", {result.system: result.by_language for result in results})
    if len(results[0].by_score) > 1:
        yield _by("score", {result.system: result.by_score for result in results})
    yield _selector(results)


def html_report(replay: Replay, source: str) -> str:
    return page(
        "replay.html",
        source=source,
        replay=replay,
        measured=what_was_measured(replay),
        left_out=left_out(replay),
        systems=systems(replay),
        tables=list(tables(replay.results)),
    )
