"""The writer's ROUGE-L from saved outputs, beside the published system's on the same rows."""

import json
import lzma

import numpy as np

from model.calibrate.collecting import load
from model.evaluation.metrics import rouge_l
from model.evaluation.statistics import interval, resampled_means
from model.text.overlap import tokens
from tests.tools.judging.sheets import writers_suggestion
from tests.tools.writer_outputs import read_rows


def json_lines(path):
    with lzma.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def rouge(questions, outputs, labels):
    rows, questions = json_lines(questions), read_rows(questions)
    if labels:
        bad = {row["question_id"]: row for row in json_lines(labels) if row["verdict"] == "bad"}
        rows = [bad.get(row["question_id"]) for row in rows]
    scores = []
    for number, output in load(outputs).items():
        if row := rows[number]:
            titles = writers_suggestion(questions[number], output).titles
            systems = titles[0] if titles else "", row.get("peer", "")
            scores.append([rouge_l(tokens(title), tokens(row["reference"])) for title in systems])
    (ours, peers), means = np.mean(scores, 0), resampled_means(np.array(scores))
    print(f"n = {len(scores)}, ROUGE-L {ours:.1f}", interval(means[:, 0]))
    if peers:
        print(f"peer {peers:.1f}, ratio {ours / peers:.2f}", interval(means[:, 0] / means[:, 1]))
