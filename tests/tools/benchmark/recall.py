"""How well related questions are found, beside TF-IDF."""

from dataclasses import replace

import numpy as np

from bot.pipeline import nearest
from model.drafting.drafter import Drafter
from model.evaluation.baselines import TfIdf
from model.questions.question import Question


def recall(questions):
    """Each title alone is a query for its own body, among all the bodies without their titles."""
    bodies = [replace(question, title="") for question in questions]
    queries = [Question(body=q.title.replace("&", "&amp;").replace("<", "&lt;")) for q in questions]
    drafter, words = Drafter(device="cpu"), TfIdf(bodies)
    stored = nearest.compact(drafter.embed(bodies))
    columns, ours, theirs = nearest.signs(stored).T, 0, 0
    for row, (query, vector) in enumerate(zip(queries, drafter.embed(queries), strict=True)):
        near = nearest.shortlist(columns, vector)
        ours += row in near[np.argsort(-nearest.cosines(stored[near], vector))[:3]]
        theirs += row in np.argsort(-words.scores(query))[:3]
    for name, found in (("our index", ours), ("TF-IDF", theirs)):
        yield f"Recall at 3 among {len(bodies):,}, {name}", f"{found / len(bodies):.1%}"
