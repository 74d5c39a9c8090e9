"""What `bot learn` does for simulated teams, on cards that it did not learn from.

    python -m tests.tools.simulated_teams DATA WRITER SUGGESTIONS.jsonl

DATA holds questions-dev, labels-dev and needs-dev. SUGGESTIONS keeps the writer's suggestions for
the low-score questions, and is written if it is missing.
"""

import argparse
import json
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from random import Random
from statistics import median

from bot.learning.fitting import MOST_VERDICTS, fit
from model.drafting.drafter import Drafter
from model.questions.readers import read_questions
from storage.ranking import Candidate, placement
from storage.states import LearnedMove, State
from tests.fakes import write_jsonl
from tests.tools.judging.rouge import json_lines

VERDICTS, ERRS = 200, 0.1
MOBILE = {
    "android",
    "android-studio",
    "kotlin",
    "ios",
    "swift",
    "xcode",
    "react-native",
    "firebase",
}
DAILY = 50  # verdicts


def cards_of(data, saved, model):
    """The questions that the model reports."""
    asked = [q for q in read_questions(data / "questions-dev.jsonl.xz") if (q.score or 0) <= 0]
    if not saved.exists():
        made = Drafter(model).suggest(asked, skip_good=True)
        rows = (asdict(s) | {"vector": None, "question_id": q.question_id} for q, s in made)
        write_jsonl(saved, rows)
    tags = {q.question_id: list(q.tags) for q in asked}
    return [
        Candidate(
            *(s["question_id"], State.OPEN, LearnedMove.NONE, "", tags[s["question_id"]]),
            *(s["model"], s["confidence"], s["faults"], s["close_chance"], s["surely_close"]),
            s["features"],
        )
        for s in map(json.loads, saved.read_text().splitlines())
        if s["report"] and s["question_id"]
    ]


def teams(data, cards):
    """For each team, the cards that have a label, and whether its rule accepts them."""
    verdict = {r["question_id"]: r["verdict"] for r in json_lines(data / "labels-dev.jsonl.xz")}
    worth = {r["question_id"]: r["worth"] for r in json_lines(data / "needs-dev.jsonl.xz")}
    return {
        "mobile tags": [(c, MOBILE.isdisjoint(c.tags)) for c in cards],
        "`tidy` titles": [(c, verdict[c.id] != "tidy") for c in cards if c.id in verdict],
        "what should be closed": [(c, worth[c.id] == "edit") for c in cards if c.id in worth],
    }


def erring(random, card, accepts):
    """With a new id, which draws the card's lot for a trial anew."""
    return replace(card, id=random.getrandbits(32)), accepts != (random.random() < ERRS)


def randoms(runs):
    """The settings were chosen on lower seeds."""
    return map(Random, range(10_000, 10_000 + runs))


def after_200_verdicts(ruled, runs):
    total, kept, in_effect = Counter(), Counter(), 0
    for random in randoms(runs):
        judged = [erring(random, *one) for one in random.sample(ruled, len(ruled))]
        ranking = fit(judged[:VERDICTS]).ranking
        in_effect += bool(ranking)
        for card, accepted in judged[VERDICTS:]:
            total[accepted] += 1
            kept[accepted] += placement(ranking, card)[0] is not LearnedMove.DOWN
    return (
        f"{1 - kept[False] / total[False]:.1%} fewer rejected, {kept[True] / total[True]:.1%} of "
        f"accepted kept; in effect in {in_effect} of {runs} runs; {len(ruled)} cards, of which "
        f"the rule rejects {sum(not accepts for _, accepts in ruled)}"
    )


def at_random(cards, runs):
    changed = 0
    for random in randoms(runs):
        share = random.uniform(0.3, 0.9)
        judged = [(card, random.random() < share) for card in random.sample(cards, VERDICTS)]
        changed += bool(fit(judged).ranking)
    return f"nothing changed in {runs - changed} of {runs} runs"


def verdicts_to_unlearn(ruled, random):
    """The team accepts everything after its first 200 verdicts, and sees only the queue. Counts
    the verdicts until nine in ten of the cards that it used to reject are back."""
    judged = [erring(random, *one) for one in random.sample(ruled, VERDICTS)]
    unwanted = [card for card, accepts in ruled if not accepts]
    while ranking := fit(judged[::-1][:MOST_VERDICTS]).ranking:
        if sum(ranking.chance(c.signals()) < ranking.line for c in unwanted) < len(unwanted) / 10:
            break
        enough = len(judged) + DAILY
        while len(judged) < enough:
            card, accepted = erring(random, random.choice(ruled)[0], True)
            if (move := placement(ranking, card)[0]) is not LearnedMove.DOWN:
                judged.append((replace(card, move=move), accepted))
    return len(judged) - VERDICTS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("suggestions", type=Path)
    parser.add_argument("--runs", type=int, default=400)
    given = parser.parse_args()
    cards = cards_of(given.data, given.suggestions, given.model)
    rules = teams(given.data, cards)
    if min(map(len, rules.values())) <= VERDICTS:
        raise SystemExit("this model reports too few of the labelled questions")
    for name, ruled in rules.items():
        print(f"Rejects {name}: {after_200_verdicts(ruled, given.runs)}", flush=True)
    print(f"Random verdicts: {at_random(cards, given.runs)}", flush=True)
    needed = [verdicts_to_unlearn(rules["mobile tags"], random) for random in randoms(20)]
    print(f"Verdicts to unlearn mobile tags: median {median(needed):.0f}, at most {max(needed)}")


if __name__ == "__main__":
    main()
