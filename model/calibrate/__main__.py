"""Fit the heads and the calibration, write them into the package, and print their figures."""

import argparse
import json
from pathlib import Path

from model.calibrate.closing import Example, figures, fit_head
from model.calibrate.fitting import fit_diagnosis, fit_small_scale, fit_writer
from model.calibrate.judged import read_rows
from model.calibrate.posts import Post, labelled, of_other_sites, read_lines, really_closed, sample
from model.drafting.closing import closing, shape
from model.drafting.manifest import SHIPPED
from model.drafting.prepare import prepare
from model.pointer.generator import CLOSING, SmallGenerator, head_inputs
from model.writer.calibration import DIAGNOSIS, FOLDER

SPREADS = {"vector": 1.0, "diagnosis": 0.7, "shape": 1.5}
REAL_POSTS = 4200

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder of questions-train.jsonl.xz and the rest")
parser.add_argument("dumps", type=Path, nargs="+", help="data dumps of other sites")
given = parser.parse_args()
small = SmallGenerator(SHIPPED, "cpu", 1)


def example(post: Post) -> Example:
    prepared = prepare(post.question)
    read = small.runtime.encode([small.to_input(prepared, "").source])
    inputs = head_inputs(read.diagnosis[0], read.vectors[0])
    return Example(post, inputs | {"shape": shape(prepared)})


train, dev = (read_lines(given.data / f"questions-{part}.jsonl.xz") for part in ("train", "dev"))
kinds = labelled(train), sample(really_closed(train), REAL_POSTS), of_other_sites(given.dumps)
fitted, real, elsewhere = (list(map(example, posts)) for posts in kinds)
head, cross_validated = fit_head(small.version, SPREADS, fitted, real, elsewhere)
head.save(CLOSING)
print(f"Cross-validated AUC {cross_validated:.3f}", head.settings)
for examples in list(map(example, labelled(dev, given.data / "needs-dev.jsonl.xz"))), elsewhere:
    said = [closing(prepare(post.question), head, inputs) for post, inputs in examples]
    print(figures([post for post, _ in examples], said))

rows = read_rows()
diagnosis = fit_diagnosis(rows)
(FOLDER / DIAGNOSIS).write_text(json.dumps(diagnosis, indent=2) + "\n", encoding="utf-8")
fit_writer(rows, diagnosis).save(FOLDER)
print("COMMON_SCALE =", fit_small_scale(rows))
