"""Counts the keys with which a simulated typist writes each question's reference title."""

import time
from collections.abc import Callable, Sequence

import numpy as np

from bot.review.asker_words.completion.completer import Completer, Completion
from bot.review.asker_words.completion.weights import Weights
from model.evaluation.statistics import interval, resampled_means
from model.questions.question import Question


def keys_for(reference: str, complete: Callable[[str], list[Completion]]) -> int:
    """Take the completion that gets furthest and is exactly right; else type one character."""
    typed, keys = "", 0
    while typed != reference:
        right = [offer.text for offer in complete(typed) if reference.startswith(offer.text)]
        typed = max([reference[: len(typed) + 1], *right], key=len)
        keys += 1
    return keys


def report(questions: Sequence[Question], weights: Weights) -> str:
    start = time.process_time()
    keys = [
        keys_for(q.references[0], Completer(q.title, q.tags, q.body, weights).complete)
        for q in questions
    ]
    milliseconds = 1000 * (time.process_time() - start) / sum(keys)
    letters = np.mean([len(question.references[0]) for question in questions])
    low, high = interval(resampled_means(np.array(keys)))
    return (
        f"{len(keys):,} titles of {letters:.1f} characters: {np.mean(keys):.1f} keys "
        f"({low:.1f} to {high:.1f}), {milliseconds:.1f} ms of CPU time a key"
    )
