"""A replay: choose the rows, leave out those that would flatter a model, draft and score."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bot.errors import BotError
from bot.evaluation.models import Model, unseen
from bot.evaluation.references import FromDraft, Logged, logged
from bot.home import Home
from bot.pipeline.server_drafter import ServerDrafter
from bot.stackexchange.policy import server_drafts_for
from model.evaluation import selection
from model.evaluation.replay import Result, System, evaluate, model_system, other_systems, scores
from model.questions.question import Question
from storage import unclear

TRAINED_ON, NO_REFERENCE = "trained_on", "no_reference"
WHY_LEFT_OUT = {
    TRAINED_ON: "a model here was trained on the question",
    FromDraft.ACCEPTED.value: "the reference is a draft that a reviewer accepted",
    FromDraft.ADOPTED.value: "the reference is a draft that was adopted on the site",
    FromDraft.EDITED.value: "the reference is a lightly edited draft",
    NO_REFERENCE: "there is no reference",
}
EXAMPLES = 8  # of the best rows, and of the worst


@dataclass(frozen=True)
class Plan:
    """Which rows to keep, what to hide of them, and what TF-IDF retrieves from."""

    labels: Path | None = None
    only: Sequence[str] = ()
    since: float | None = None
    hide: str = ""
    corpus: Sequence[Question] | None = None


@dataclass(frozen=True)
class Example:
    rouge_l: float
    asked: Question  # with nothing hidden
    reference: str
    title: str


@dataclass(frozen=True)
class Replay:
    models: Sequence[Model]
    results: list[Result]  # the models' first
    hide: str
    own_titles: int  # scored rows whose hidden title is their reference
    left_out: dict[str, int]  # by the keys of WHY_LEFT_OUT
    examples: dict[str, list[Example]]  # the first model's highest and lowest scoring drafts
    undrafted: int  # scored rows for which the first model has no draft

    def as_json(self) -> list[dict[str, Any]]:
        models = {m.name: {"model": m.drafter.version, "style": m.style} for m in self.models}
        about = {"hidden": self.hide, "own_titles": self.own_titles, "left_out": self.left_out}
        return [result.as_json() | models.get(result.system, {}) | about for result in self.results]


def rows_of(
    home: Home, questions: Sequence[Question] | None, models: Sequence[Model]
) -> list[Logged]:
    """A file's questions, or the log's if there is no file. Where a model server is among the
    models, the log gives only those that may be sent to it."""
    if questions is not None:
        return list(map(Logged, questions))
    with home.connect() as db:
        rows, config = list(logged(db)), home.config
        if not any(isinstance(model.drafter, ServerDrafter) for model in models):
            return rows
        fetched = unclear.fetched(db)
    from_files = config.model.server and config.model.server.private_sites
    sendable = [
        row
        for row in rows
        if server_drafts_for(row.question.site, config)
        and (from_files or (row.question.site, row.question.question_id) in fetched)
    ]
    if rows and not sendable:
        raise BotError(
            "none of the log's questions may be sent to the model server: they were imported, or "
            "their site is private or has drafts = false; name a file, or see "
            "model.server.private_sites"
        )
    return sendable


def _examples(
    asked: Sequence[Question], shown: Sequence[Question], system: System, rows: Sequence[int]
) -> dict[str, list[Example]]:
    ranked = []
    for i in rows:
        if title := system.titles[i]:
            references = shown[i].references
            ranked.append(Example(scores(title, references)[0], asked[i], references[0], title))
    ranked.sort(key=lambda example: -example.rouge_l)
    best = ranked[: min(EXAMPLES, (len(ranked) + 1) // 2)]
    return {"Highest": best, "Lowest": ranked[len(best) :][::-1][:EXAMPLES]}


def _identity(question: Question) -> tuple[object, ...]:
    """With the reference, since a label file may put another in place of a draft."""
    return question.site, question.question_id, question.references


def replay(rows: Sequence[Logged], models: Sequence[Model], plan: Plan) -> Replay:
    chosen = selection.select([row.question for row in rows], plan.labels, plan.only, plan.since)
    asked = unseen(chosen, models)
    if not asked:
        raise BotError(
            f"a model here was trained on all {len(chosen):,} questions; replay it on others"
        )
    from_draft = {_identity(row.question): row.from_draft.value for row in rows if row.from_draft}
    drafted = {
        i: from_draft[key] for i, q in enumerate(asked) if (key := _identity(q)) in from_draft
    }
    hide = plan.hide
    if not hide and not any(q.references for i, q in enumerate(asked) if i not in drafted):
        hide = "title"
    shown = list(map(selection.HIDING[hide], asked)) if hide else asked
    scored = [i for i, question in enumerate(shown) if question.references and i not in drafted]
    left_out = Counter(drafted.values())
    left_out[TRAINED_ON] = len(chosen) - len(asked)
    left_out[NO_REFERENCE] = len(asked) - len(drafted) - len(scored)
    if not scored:
        reasons = (f"for {n:,} {WHY_LEFT_OUT[why]}" for why, n in left_out.items() if n)
        raise BotError(f"no question can be scored: {'; '.join(reasons)}")
    systems = [model_system(model.name, model.draft(shown)) for model in models]
    systems += other_systems(shown, asked, asked if plan.corpus is None else plan.corpus)
    return Replay(
        models,
        evaluate(shown, systems, scored),
        hide,
        sum(not asked[i].references for i in scored),
        {why: left_out[why] for why in WHY_LEFT_OUT},
        _examples(asked, shown, systems[0], scored),
        sum(not systems[0].titles[i] for i in scored),
    )
