"""The model, from raw HTML to finished titles, beside its peers."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from model.drafting.drafter import Drafter
from model.evaluation.replay import evaluate, model_system
from model.evaluation.selection import hidden
from model.hardware import cores
from model.text.extract import extract


def seconds(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def rate(drafter, questions):
    return len(questions) / seconds(list, drafter.suggest(questions))


def peers(folder, questions):
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        packages = ["torch==2.13.0", "ctranslate2", "transformers", "sentencepiece"]
        subprocess.run([python, "-m", "pip", "install", "-q", *packages], check=True)
    texts = [extract(q.body).with_heading(q.title, q.tags) for q in questions[:128]]
    command = [python, Path(__file__).with_name("peers.py"), folder, str(cores())]
    return json.loads(subprocess.check_output(command, input=json.dumps(texts).encode()))


def model(questions, peers_folder):
    drafter = Drafter(device="cpu")
    one = 1000 * statistics.median(seconds(drafter.suggest_one, q) for q in questions[:100])
    many = rate(drafter, questions[100:])
    yield "One title, median", f"{one:.1f} ms"
    yield "Batched", f"{many:.0f} a second"
    if peers_folder:
        found = peers(peers_folder, questions)
        for name, label in (
            ("ctranslate2_ms", "CTranslate2"),
            ("t5_base_ms", "T5-base in PyTorch"),
        ):
            yield f"{label}, one title", f"{found[name]:.0f} ms ({found[name] / one:.1f}x ours)"
        theirs = found["ctranslate2_rate"]
        yield "CTranslate2, batched", f"{theirs:.0f} a second (ours is {many / theirs:.1f}x)"


def int8(questions):
    """What int8 arithmetic costs in quality, with the titles hidden."""
    asked = list(map(hidden, questions[:1000]))
    for name, device in (("int8", "cpu"), ("float", "cpu-float")):
        made = [suggestion for _, suggestion in Drafter(device=device).suggest(asked)]
        (result,) = evaluate(asked, [model_system(name, made)])
        yield f"ROUGE-L on {len(asked):,}, {name} graph", f"{result.means['rouge_l']:.2f}"


def cuda(questions):
    """CUDA against the same float graph on the CPU."""
    gpu, cpu = Drafter(device="cuda"), Drafter(device="cpu-float")
    pairs = zip(gpu.suggest(questions[:300]), cpu.suggest(questions[:300]), strict=True)
    same = [a.titles[:1] == b.titles[:1] and not a.error for (_, a), (_, b) in pairs]
    yield "Same best title on CUDA and the CPU", f"{sum(same)} of {len(same)}"
    one = statistics.median(seconds(gpu.suggest_one, q) for q in questions[:41])
    yield "One title on CUDA, median", f"{1000 * one:.0f} ms"
    yield "Batched on CUDA", f"{rate(gpu, questions):.0f} a second"
    if sum(same) < 0.98 * len(same):
        raise SystemExit("CUDA and the CPU disagree")
