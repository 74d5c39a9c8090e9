"""Fit the confidence score on judged drafts of questions that the generator never trained on."""

from collections.abc import Iterator, Sequence
from random import Random

import torch

from model.drafting.confidence import Calibration, Features
from model.drafting.diagnosis import Diagnosis
from model.drafting.tidy import tidy
from model.pointer.features import Evidence
from model.pointer.nets.network import Network
from model.pointer.search import Hypothesis
from model.pointer.text.vocabulary import Vocabulary
from model.pointer.training.examples import JUDGED, Tasks
from model.pointer.training.graded_drafts import score
from model.pointer.training.objective import TitleObjective
from model.questions.faults import FAULTS
from model.questions.question import Question
from model.text.extract import extract
from model.training.corpus import GRADES, held_out, with_grades
from model.training.feeding import chunks, to_device
from model.training.logistic import fit, rescaled

THRESHOLD = 0.6  # both chosen on the development questions with even ids
NEEDS_WORK = 0.8
NEEDLESS = 0.5  # the share of its grade that a draft keeps where the title was good already


@torch.no_grad()
def judged_features(
    network: Network, vocabulary: Vocabulary, questions: Sequence[Question]
) -> Iterator[tuple[Question, str, Features]]:
    tasks, objective = Tasks(vocabulary), TitleObjective(network)
    for batch in chunks(questions, 8):
        examples = [tasks.distil(question, Random(0)) for question in batch]
        tensors = to_device(objective.collate(examples), next(network.parameters()).device)
        encoded = objective.encode(JUDGED, tensors)
        logs, word_logits, _ = score(network, encoded, tensors["drafts"])
        for i, (question, example) in enumerate(zip(batch, examples, strict=True)):
            chances = encoded.diagnosis[i].float().softmax(0).tolist()
            evidence = Evidence(question.title, example.source, Diagnosis.from_chances(chances))
            code = "\n".join(extract(question.body).code)
            by_rule = tidy(question.title, question.tags, code, vocabulary)
            for k, (draft, (words, _)) in enumerate(
                zip(question.graded, example.drafts, strict=True)
            ):
                n = len(words) - 2
                made = Hypothesis(
                    words[1:-1], logs[i, k, : n + 1].tolist(), word_logits[i, k, :n].tolist()
                )
                yield question, draft, evidence.features(draft, None if draft == by_rule else made)


def weigh(rows: Sequence[tuple[Question, str, Features]]) -> dict[str, float]:
    """Order drafts by their grade, so that a loss costs more than a tie; then scale the score to
    the chance that the title needs work and the draft wins."""
    worth = [q.graded[draft] * (1 if q.label in FAULTS else NEEDLESS) for q, draft, _ in rows]
    won = [q.label in FAULTS and q.graded[draft] >= GRADES["win"] for q, draft, _ in rows]
    known = [features for *_, features in rows]
    return rescaled(fit(known, worth), known, won)


def calibrate(network: Network, vocabulary: Vocabulary, labelled: list[Question]) -> Calibration:
    questions = with_grades(q for q in labelled if held_out(q) and q.references)
    rows = list(judged_features(network.eval(), vocabulary, questions))
    return Calibration(weigh(rows), THRESHOLD, NEEDS_WORK)
