import argparse
from pathlib import Path

from tests.tools import judging
from tests.tools.judging.corrections import write_correction_sheets, write_corrections
from tests.tools.judging.fixes import score_fixes, write_fix_sheets
from tests.tools.judging.rouge import rouge
from tests.tools.judging.scores import score
from tests.tools.judging.sheets import write_requests, write_sheets

parser = argparse.ArgumentParser(
    description=judging.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
)
commands = parser.add_subparsers(required=True)
sheets = commands.add_parser("sheets")
sheets.set_defaults(run=write_sheets)
for name in ("questions", "outputs", "folder", "key"):
    sheets.add_argument(name, type=Path)
sheets.add_argument("--unselected", action="store_true", help="every best draft of the writer's")
sheets.add_argument("--server", type=Path, help="the folder of `requests`, to judge its titles too")
requests = commands.add_parser("requests")
requests.set_defaults(run=write_requests)
for name in ("questions", "outputs", "folder"):
    requests.add_argument(name, type=Path)
scores = commands.add_parser("score")
scores.set_defaults(run=score)
for name in ("folder", "key", "--labels"):
    scores.add_argument(name, type=Path)
overlap = commands.add_parser("rouge")
overlap.set_defaults(run=rouge)
for name in ("questions", "outputs", "--labels"):
    overlap.add_argument(name, type=Path)
correction_sheets = commands.add_parser("correction-sheets")
correction_sheets.set_defaults(run=write_correction_sheets)
for name in ("questions", "outputs", "folder", "key"):
    correction_sheets.add_argument(name, type=Path)
corrections = commands.add_parser("corrections")
corrections.set_defaults(run=write_corrections)
for name in ("folder", "key", "out"):
    corrections.add_argument(name, type=Path)
fix_sheets = commands.add_parser("fix-sheets")
fix_sheets.set_defaults(run=write_fix_sheets)
for name in ("posts", "folder", "key"):
    fix_sheets.add_argument(name, type=Path)
fix_sheets.add_argument("--seed", type=int, default=0)
fix_sheets.add_argument("--exclude", type=Path, help="earlier sheets, whose posts are used last")
fix_scores = commands.add_parser("fix-score")
fix_scores.set_defaults(run=score_fixes)
for name in ("folder", "key"):
    fix_scores.add_argument(name, type=Path)
given = vars(parser.parse_args())
given.pop("run")(**given)
