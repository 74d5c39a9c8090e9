"""What the raters of a blind study are asked."""

from typing import NamedTuple

ASKER, MODEL = "asker", "model"  # the two systems of a pair
PAIR, SCALE = ("a", "b", "tie"), ("1", "2", "3", "4", "5")
RATING = "rating"  # the protocol that shows one title at a time; the others show a pair


class Criterion(NamedTuple):
    question: str
    choices: tuple[str, ...]


PROTOCOLS = {
    "pairwise": {
        "clearness": Criterion("Which title is clearer?", PAIR),
        "fitness": Criterion("Which fits the question better?", PAIR),
        "willingness": Criterion("Which would you rather respond to?", PAIR),
    },
    RATING: {
        "naturalness": Criterion("How grammatical and fluent is the title?", SCALE),
        "relevance": Criterion("How relevant is it to the question?", SCALE),
    },
    "overall": {
        "better": Criterion("Which title is clearer, truer and more inviting?", PAIR),
        "ready": Criterion("Could the better one be submitted as it stands?", ("yes", "no")),
    },
}
