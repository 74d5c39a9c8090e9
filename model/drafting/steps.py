"""One batch through the three steps of drafting: prepare, generate, decide."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from model.arrays import Array
from model.drafting.decide import abstention, decide
from model.drafting.generator import Generator
from model.drafting.prepare import prepare
from model.drafting.suggestion import STYLES, Suggestion
from model.errors import ModelError
from model.questions.question import MAX_BODY, MAX_TITLE, Question

MAX_ERROR = 300  # characters


@dataclass(frozen=True)
class Options:
    refused: Sequence[str]
    style: str = ""
    skip_good: bool = False


def check_style(style: str, known: Sequence[str], version: str) -> None:
    """Refuse a style that the model with this version does not know."""
    if style and style not in STYLES:
        raise ModelError(f"there is no style {style!r}; choose from {', '.join(STYLES)}")
    if style and style not in known:
        raise ModelError(
            f"the model {version} cannot write in the style {style!r}; "
            "the writer can, and `bot model get` installs it"
        )


def _draft(
    generator: Generator[Any, Any], questions: Sequence[Question], options: Options
) -> list[Suggestion]:
    batch = [prepare(question) for question in questions]
    suggestions = list(map(abstention, batch))
    # A question that gets no draft is still worth a vector.
    inputs = {
        i: generator.to_input(prepared, options.style)
        for i, prepared in enumerate(batch)
        if generator.vector_width or not prepared.abstained
    }
    outputs = generator.generate(list(inputs.values()), options.skip_good) if inputs else []
    for i, output in zip(inputs, outputs, strict=True):
        generated = generator.to_text(batch[i], inputs[i], output)
        suggestions[i] = decide(batch[i], generated, generator.calibration, options.refused)
    return suggestions


def draft_batch(
    generator: Generator[Any, Any], questions: Sequence[Question], options: Options
) -> list[Suggestion]:
    """A suggestion for each question. One that breaks extraction or the model fails alone."""
    started = time.perf_counter()
    try:
        suggestions = _draft(generator, questions, options)
    except Exception as error:
        if len(questions) > 1:
            return [draft_batch(generator, [question], options)[0] for question in questions]
        cause = error if isinstance(error, ModelError) else f"{type(error).__name__}: {error}"
        suggestions = [Suggestion(error=str(cause)[:MAX_ERROR])]
    for suggestion in suggestions:
        suggestion.model = generator.version
        suggestion.milliseconds = (time.perf_counter() - started) * 1000 / len(questions)
    return suggestions


def embed_batch(generator: Generator[Any, Any], questions: Sequence[Question]) -> list[Array]:
    # A question past the limits has failed already; its start is enough to place it.
    cut = (replace(q, title=q.title[:MAX_TITLE], body=q.body[:MAX_BODY]) for q in questions)
    return list(generator.embed([generator.to_input(prepare(question), "") for question in cut]))
