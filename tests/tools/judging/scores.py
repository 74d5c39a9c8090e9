"""The judges' answers as a table, with 95% Wilson intervals."""

import json

from model.evaluation.statistics import share
from storage.handoff import Role
from tests.tools.judging.rouge import json_lines


def _answers(folder):
    """{number: (the better side, {side: whether it is ok})}"""
    answers = {}
    for path in folder.glob("*.answers"):
        for line in filter(str.strip, path.read_text("utf-8").splitlines()):
            number, better, a, b = (cell.strip().upper() for cell in line.split("|"))
            if better not in ("A", "B", "TIE") or not {a, b} <= {"OK", "FIX"}:
                raise SystemExit(f"{path}: cannot read {line!r}")
            answers[int(number)] = better, {"A": a == "OK", "B": b == "OK"}
    return answers


def _outcome(result, answers):
    better, ok = answers[result["number"]]
    draft, asker = result["side"], "B" if result["side"] == "A" else "A"
    return {
        "Wins": better == draft,
        "Loses": better == asker,
        "Wins and is ready to submit": better == draft and ok[draft],
        "The asker's title needed an edit": not ok[asker],
        "Needed an edit and wins": better == draft and not ok[asker],
    }


def cell(flags):
    found = share(sum(flags), len(flags))
    if not flags:
        return ""
    low, high = found.interval
    return f"{found.percent} ({low} to {high}), n = {len(flags):,}"


def _column(results, chosen, answers, verdicts):
    picked = [result for result in results if chosen(result)]
    outcomes = [_outcome(result, answers) for result in picked if result.get("number") in answers]
    labelled = [verdicts[r["question_id"]] for r in picked if r["question_id"] in verdicts]
    bad = [result for result in results if verdicts.get(result["question_id"]) == "bad"]
    column = {"Reported": cell([*map(chosen, results)])}
    column |= {name: cell([o[name] for o in outcomes]) for first in outcomes[:1] for name in first}
    return column | {
        "Mean confidence": f"{sum(r['confidence'] for r in picked) / max(len(picked), 1):.2f}",
        "Precision: labelled `bad` or `tidy`": cell([v in ("bad", "tidy") for v in labelled]),
        "`bad` titles reported": cell([*map(chosen, bad)]),
    }


def score(folder, key, labels):
    results, answers = json.loads(key.read_bytes()), _answers(folder)
    verdicts = {row["question_id"]: row["verdict"] for row in json_lines(labels)} if labels else {}
    small, writer, server = ([r for r in results if r["model"] == role] for role in Role)
    groups = {
        "Small model": (small, lambda result: result["report"]),
        "Writer": (writer, lambda result: result["report"]),
        "Writer's surest half": (writer, lambda result: result["surest"]),
        "With the server": (server, lambda result: result["report"]),
    }
    if any(result["draft"] and not result["report"] for result in writer):
        groups["Writer, unselected"] = (writer, lambda result: bool(result["draft"]))
    table = {name: _column(*group, answers, verdicts) for name, group in groups.items() if group[0]}
    print("| Percent |", " | ".join(table), "|\n" + "|---" * (len(table) + 1) + "|")
    for measure in table["Writer"]:
        print(f"| {measure} |", " | ".join(c.get(measure, "") for c in table.values()), "|")
    if missing := {result["number"] for result in results if result["draft"]} - set(answers):
        print(f"\n{len(missing)} items have no answer yet")
