"""A replay's results as tables, for the terminal and the HTML report."""

from typing import Any

from model.evaluation.replay import METRICS

Table = list[list[str]]


def with_interval(value: float, bounds: list[float], digits: int = 1) -> str:
    return f"{value:.{digits}f} ({bounds[0]:.{digits}f} to {bounds[1]:.{digits}f})"


def _share(found: dict[str, Any]) -> str:
    if not found["of"]:
        return "-"
    return (
        f"{found['count']}/{found['of']}: {with_interval(found['percent'], found['interval'], 0)}"
    )


def tables(results: list[dict[str, Any]]) -> dict[str, Table]:
    first, names = results[0], [result["system"] for result in results]
    scores = [["System", *(metric.upper().replace("_", "-") for metric in METRICS)]]
    paired = [["System", "Difference", "p"]]
    for result in results:
        main = with_interval(result["rouge_l"], result["intervals"]["rouge_l"])
        scores.append([result["system"], main, *(f"{result[m]:.1f}" for m in METRICS[1:])])
        if test := result.get("paired"):
            gap = with_interval(test["rouge_l"], test["interval"])
            paired.append([result["system"], gap, f"{test['p']:.3f}"])
    found = {f"Scores on {first['n']:,} questions": scores, f"ROUGE-L against {names[0]}": paired}
    for by in ("language", "score"):
        found[f"ROUGE-L by {by}"] = [[by.capitalize(), "n", *names]] + [
            [group, str(part["n"]), *(f"{r[f'by_{by}'][group]['rouge_l']:.1f}" for r in results)]
            for group, part in first[f"by_{by}"].items()
        ]
    models = [result for result in results if "selector" in result]
    if models:
        found["Selector, in percent"] = [["Measure", *(model["system"] for model in models)]] + [
            [name.replace("_", " "), *(_share(model["selector"][name]) for model in models)]
            for name in models[0]["selector"]
        ]
    return found
