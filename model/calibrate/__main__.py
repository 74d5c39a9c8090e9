"""Write the writer's two files, and print the constant for model/pointer/features.py."""

import json

from model.calibrate.fitting import fit_diagnosis, fit_small_scale, fit_writer
from model.calibrate.judged import read_rows
from model.writer.calibration import DIAGNOSIS, FOLDER

rows = read_rows()
diagnosis = fit_diagnosis(rows)
(FOLDER / DIAGNOSIS).write_text(json.dumps(diagnosis, indent=2) + "\n", encoding="utf-8")
fit_writer(rows, diagnosis).save(FOLDER)
print("COMMON_SCALE =", fit_small_scale(rows))
