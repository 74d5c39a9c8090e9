"""The writer, from raw HTML to finished titles, beside llama.cpp. Linux only.

    python -m tests.tools.benchmark.writer_speed QUESTIONS [--peers FOLDER] [--cuda]

It times low-score questions, and prints Markdown table rows.
The first run with --peers compiles llama.cpp in FOLDER.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click

from bot.pipeline.writer_process import SHARED_BATCH, UNSHARED_BATCH
from model.drafting.drafter import Drafter
from model.drafting.prepare import prepare
from model.hardware import cores
from model.questions.readers import read_questions
from model.writer import store
from tests.tools.benchmark.model_speed import rate, seconds

PEER = ["-m", "tests.tools.benchmark.llama_peer"]
PEER_PACKAGES = ["llama-cpp-python", "gguf", "ml-dtypes", "safetensors"]
PEER_PATH = "llama.cpp Q4_0, one greedy title"
TURN = 12  # questions; the paths take turns, so that a change in the machine's load reaches all
CUDA_CHECKED, CUDA_TIMED = 24, 2000  # questions
MOST_DIFFERENCE = 0.03  # between CUDA's chances and the CPU's, on the same 16-bit weights


@contextmanager
def llama_cpp(folder, writer):
    """A function from a question to llama.cpp's greedy title."""
    python, model = folder / "venv" / "bin" / "python", folder / "writer-q4_0.gguf"
    if not model.exists():
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        install = [python, "-m", "pip", "install", "-q", "--no-binary", "llama-cpp-python"]
        native = os.environ | {"CMAKE_ARGS": "-DGGML_NATIVE=ON"}
        subprocess.run([*install, *PEER_PACKAGES], check=True, env=native)
        subprocess.run([python, *PEER, "convert", store.base_model(), model], check=True)
    command = [python, *PEER, "serve", model, str(cores())]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:

        def title(question):
            prompt, layout = writer.to_input(prepare(question), "better"), writer.layout
            tokens = prompt.body + prompt.tags + prompt.title + layout.cues[prompt.style]
            print(json.dumps([tokens, layout.newline]), file=peer.stdin, flush=True)
            return layout.decode(json.loads(peer.stdout.readline()))

        yield title


def suggest_command(folder, questions):
    """The seconds and the peak gigabytes of a new `bot suggest` process."""
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "questions.jsonl")
        rows = ({"title": q.title, "body": q.body, "tags": q.tags} for q in questions)
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        Path(scratch, "config.toml").write_text('[model]\ndevice = "cpu"\n')
        command = [sys.executable, "-m", "bot", "suggest", "--json", "--model", folder, file]
        start, environment = time.perf_counter(), os.environ | {"BOT_HOME": scratch}
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("bot suggest failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def on_cpu(folder, questions, peers):
    typical = sorted(questions, key=lambda question: len(question.body))[len(questions) // 2]
    yield "Cold start to the first title", f"{suggest_command(folder, [typical])[0]:.1f} s"
    longest = sorted(questions, key=lambda question: -len(question.body))[:4]
    yield "Peak memory, on the longest", f"{suggest_command(folder, longest)[1]:.2f} GB"
    drafter = Drafter(folder, "cpu")
    drafter.suggest_one(typical)

    def swept(size, some):
        for start in range(0, len(some), size):
            list(drafter.suggest(some[start : start + size], skip_good=True))

    paths = {
        "One title, warm": lambda some: list(map(drafter.suggest_one, some)),
        "A file": lambda some: list(drafter.suggest(some)),
        "A sweep": partial(swept, UNSHARED_BATCH),
        "A sweep through the daemon": partial(swept, SHARED_BATCH),
    }
    with llama_cpp(peers, drafter.generator) if peers else nullcontext() as title:
        if title:
            click.echo(f"llama.cpp writes: {title(typical)}", err=True)
            paths[PEER_PATH] = lambda some: list(map(title, some))
        totals = Counter()
        for start in range(0, len(questions), TURN):
            for name, path in paths.items():
                totals[name] += seconds(path, questions[start : start + TURN])
    for name, total in totals.items():
        ratio = f", {totals[PEER_PATH] / total:.2f}x llama.cpp's rate" if peers else ""
        yield name, f"{total / len(questions):.2f} s a question{ratio}"


def on_cuda(folder, questions):
    """CUDA against the same 16-bit graph on the CPU, and then its speed."""
    gpu, cpu = Drafter(folder, "cuda"), Drafter(folder, "cpu-float")
    inputs = [gpu.generator.to_input(prepare(q), "") for q in questions[:CUDA_CHECKED]]
    pairs = [*zip(*(d.generator.generate(inputs, False) for d in (gpu, cpu)), strict=True)]
    gaps = [abs(x - y) for a, b in pairs for x, y in zip(a.labels, b.labels, strict=True)]
    same = sum([d.title for d in a.drafts[:1]] == [d.title for d in b.drafts[:1]] for a, b in pairs)
    yield "Same first draft on CUDA and the CPU", f"{same} of {len(pairs)}"
    yield "Largest difference in a diagnosis", f"{max(gaps):.4f}"
    one = statistics.median(seconds(gpu.suggest_one, q) for q in questions[:41])
    yield "One title on CUDA, median", f"{1000 * one:.0f} ms"
    yield "Batched on CUDA", f"{rate(gpu, questions[:CUDA_TIMED]):.0f} a second"
    if same < 0.8 * len(pairs) or not all(gap < MOST_DIFFERENCE for gap in gaps):
        raise SystemExit("CUDA and the CPU disagree")


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--peers", type=click.Path(path_type=Path), help="A folder for llama.cpp.")
@click.option("--cuda", is_flag=True, help="Check and time a GPU instead.")
@click.option("--count", default=24, help="Questions to time on the CPU.")
def main(file, peers, cuda, count):
    folder = store.get(cuda=cuda)
    questions = [question for question in read_questions(file) if question.title]
    questions = [question for question in questions if (question.score or 0) <= 0]
    Random(1).shuffle(questions)
    rows = on_cuda(folder, questions) if cuda else on_cpu(folder, questions[:count], peers)
    for name, figure in rows:
        click.echo(f"| {name} | {figure} |")


if __name__ == "__main__":
    main()
