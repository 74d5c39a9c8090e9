"""Order the beams of one style by how much the others agree with each."""

from statistics import fmean

from model.evaluation.metrics import rouge_l
from model.text.overlap import tokens
from model.writer.outputs import RawDraft

LIKELIHOOD = 100.0  # the points of ROUGE-L that one unit of mean log probability is worth


def by_consensus(beams: list[RawDraft]) -> list[RawDraft]:
    """Best first: by mean ROUGE-L against all the beams, plus a term for likelihood."""
    words = [tokens(beam.title) for beam in beams]

    def score(beam: RawDraft) -> float:
        agreement = fmean(rouge_l(tokens(beam.title), other) for other in words)
        return agreement + LIKELIHOOD * fmean(beam.log_probs)

    return sorted(beams, key=score, reverse=True)
