"""The graphs, the tree and the search, on a tiny network and against a plain Llama."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import load_file

from model.drafting.drafter import Drafter
from model.drafting.heads import BIAS, Head
from model.drafting.prepare import prepare
from model.errors import ModelError
from model.questions.question import Question
from model.writer import calibration
from model.writer.generator import Writer
from model.writer.outputs import RawOutput
from model.writer.tags import missing_tag
from model.writer.tree import ROOT, Tree
from model.writer.weights import rotate
from tests import tiny_writer as tiny

BODY = "<p>My loop never ends, and I do not know why this happens in my code.</p>"
QUESTION = Question("Help me please", BODY, ("java",))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny.tiny_writer(tmp_path_factory.mktemp("writer"), cuda=True)


@pytest.fixture(scope="module")
def writer(folder):
    return Writer(folder, "cpu")


@pytest.fixture(scope="module")
def llama(folder):
    """The next token's log probabilities, by the book: no rotation, cache, tree or rounding."""
    base = load_file(folder / "base" / "model.safetensors")
    adapter = load_file(folder / "base" / "adapter.safetensors")

    def weight(name):
        return base[f"model.{name}.weight"].astype(np.float32)

    def linear(x, layer, name):
        matrix = np.concatenate([weight(f"{layer}.{p}_proj") for p in tiny.MATRICES[name][0]])
        a, b = (adapter[f"{layer}.{name}.{f}"] * adapter[f"{layer}.{name}.{f}_scale"] for f in "ab")
        return x @ matrix.T + 2 * x @ a.T @ b.T

    def norm(x, name):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5) * weight(name)

    def log_softmax(x):
        x = x - x.max(-1, keepdims=True)
        return x - np.log(np.exp(x).sum(-1, keepdims=True))

    def run(tokens, states_after=None):
        count, x = len(tokens), weight("embed_tokens")[tokens]
        angles = np.outer(range(count), np.tile(130_000 ** -(np.arange(32) / 32), 2))
        for layer in (f"layers.{i}" for i in range(tiny.LAYERS)):
            if layer == f"layers.{states_after}":
                return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5)
            qkv = linear(norm(x, f"{layer}.input_layernorm"), layer, "qkv")
            heads = qkv.reshape(count, -1, tiny.HEAD_SIZE).swapaxes(0, 1)
            swapped = np.concatenate([-heads[..., 32:], heads[..., :32]], -1)
            *queries, key, _ = heads * np.cos(angles) + swapped * np.sin(angles)
            scores = np.where(np.tri(count), np.array(queries) @ key.T / 8, -np.inf)
            attended = (np.exp(log_softmax(scores)) @ heads[-1]).swapaxes(0, 1).reshape(count, -1)
            x = x + linear(attended, layer, "out")
            both = linear(norm(x, f"{layer}.post_attention_layernorm"), layer, "gate_up")
            gate, up = np.split(both, 2, -1)
            x = x + linear(gate / (1 + np.exp(-gate)) * up, layer, "down")
        return log_softmax(norm(x[-1], "norm") @ weight("embed_tokens").T)

    return run


def outputs(writer, questions, style="", skip_good=False):
    return writer.generate([writer.to_input(prepare(q), style) for q in questions], skip_good)


@pytest.mark.parametrize(("device", "tolerance"), [("cpu-float", 0.01), ("cpu", 0.15)])
def test_every_branch_of_a_batch_of_trees_matches_a_plain_llama(folder, llama, device, tolerance):
    network, random = Writer(folder, device).network, np.random.default_rng(0)
    trees, paths = [Tree() for _ in range(3)], {}
    for tree, length in zip(trees, (500, 3, 40), strict=True):  # the first is read in two parts
        trunk = random.integers(3, 259, length).tolist()
        paths[tree, tree.extend(ROOT, trunk)] = trunk
    for _ in range(4):
        network.read(trees, capacity=600)
        for (tree, node), path in list(paths.items()):
            if random.random() < 0.6:
                more = random.integers(3, 259, random.integers(1, 4)).tolist()
                paths[tree, tree.extend(node, more)] = path + more
    network.read(trees, capacity=600)
    assert len(paths) > 12
    for (tree, node), path in paths.items():
        expected, found = llama(path), tree.predictions[node]
        assert found.of_classes == pytest.approx(expected[network.classes], abs=tolerance)
        assert found.log_probs == pytest.approx(np.sort(expected)[:-5:-1], abs=tolerance)


@pytest.mark.parametrize("style", ["better", "short", "light", "asked"])
def test_each_style_reads_its_own_cue_and_is_graded_as_a_better_title(folder, llama, style):
    writer = Writer(folder, "cpu-float")
    layout, prompt = writer.layout, writer.to_input(prepare(QUESTION), style)
    (output,) = writer.generate([prompt], False)
    best = output.drafts[0]
    assert {draft.style for draft in output.drafts} == {style}
    assert tiny.TITLE in [draft.title for draft in output.drafts[:2]]

    def assert_chances(found, tokens, classes):
        expected = llama(tokens)[list(classes.values())]
        assert np.log(found) == pytest.approx(expected - np.logaddexp.reduce(expected), abs=0.02)

    blind, line = prompt.body + prompt.tags, layout.line(best.title)
    assert_chances(output.labels, blind + prompt.title, layout.labels)
    assert_chances(best.grades, blind + prompt.title + layout.cues["better"] + line, layout.grades)
    cued = blind + ([] if style == "asked" else prompt.title) + layout.cues[style]
    expected = [llama(cued + line[:i])[token] for i, token in enumerate(line)]
    assert best.log_probs == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(("device", "tolerance"), [("cpu-float", 0.01), ("cpu", 0.1)])
def test_each_questions_states_match_a_plain_llamas(folder, llama, device, tolerance):
    writer = Writer(folder, device)
    questions = [replace(QUESTION, body=BODY * times) for times in (1, 30, 2)]
    prompts = [writer.to_input(prepare(question), "") for question in questions]
    long_title = replace(prompts[0], title=prompts[1].body + prompts[0].title)  # spans two passes
    for prompt, output in zip(
        [*prompts, long_title], writer.generate([*prompts, long_title], True), strict=True
    ):
        states = rotate(llama(prompt.body + prompt.tags + prompt.title, states_after=1))
        body = len(prompt.body)
        assert output.states["body_end"] == pytest.approx(states[body - 1], abs=tolerance)
        assert output.states["title_end"] == pytest.approx(states[-1], abs=tolerance)
        assert output.states["heading"] == pytest.approx(states[body:].mean(0), abs=tolerance)


def test_an_output_depends_on_neither_its_batch_nor_the_threads(folder, writer):
    questions = [replace(QUESTION, body=BODY * times) for times in (1, 30, 2, 9, 1, 4, 6, 3)]
    questions[2] = replace(questions[2], title="")
    alone = [outputs(writer, [question])[0] for question in questions]
    assert outputs(writer, questions) == alone
    assert outputs(Writer(folder, "cpu", threads=2), questions) == alone
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda q: outputs(writer, [q])[0], questions)) == alone


def test_a_search_that_never_ends_stays_inside_its_cache(folder, monkeypatch):
    writer = Writer(folder, "cpu")
    monkeypatch.setattr(writer.layout, "newline", 0)  # a token that it has no reason to write
    assert [output.drafts for output in outputs(writer, [QUESTION] * 9)] == [[]] * 9


def test_only_a_clearly_good_title_is_skipped_and_only_on_request(writer, monkeypatch):
    assert outputs(writer, [QUESTION], skip_good=True) == outputs(writer, [QUESTION])
    monkeypatch.setattr(calibration, "CLEAR", 2.0)
    monkeypatch.setattr(calibration, "load_calibration", lambda: SimpleNamespace(surely_bad=2.0))
    (whole,), (skipped,) = outputs(writer, [QUESTION]), outputs(writer, [QUESTION], skip_good=True)
    assert whole.drafts and not skipped.drafts and skipped.labels == whole.labels


def test_a_head_stops_clear_titles_halfway_and_others_take_their_place(folder):
    writer = Writer(folder, "cpu")
    questions = [
        replace(QUESTION, title=f"Help {chr(65 + n)}", body=BODY * (1 + n % 7)) for n in range(20)
    ]
    whole = outputs(writer, questions)
    states = np.array([output.states["heading"] for output in whole])
    # A head that finds every third title faulty and the rest clear
    weights = np.linalg.lstsq(states, [-20 if n % 3 else 20 for n in range(20)])[0]
    writer.needed = Head(writer.version, {"heading": weights[None], BIAS: np.zeros(1)}, {})
    found = outputs(writer, questions, skip_good=True)
    assert found[::3] == whole[::3]
    assert not any(o.labels or o.drafts for n, o in enumerate(found) if n % 3)
    prepared = prepare(questions[1])
    stopped = writer.to_text(prepared, writer.to_input(prepared, ""), found[1])
    assert stopped.diagnosis.needs_work < 0.01
    assert outputs(writer, questions) == whole


@pytest.mark.parametrize("style", ["", "light"])
def test_with_no_title_it_writes_as_an_asker_and_grades_nothing(writer, style):
    (output,) = outputs(writer, [replace(QUESTION, title=" ")], style)
    assert not output.labels and {(d.style, *d.grades) for d in output.drafts} == {("asked",)}


def test_a_tag_is_offered_only_if_it_is_sure_fits_and_is_the_sites_own():
    sure, question = RawOutput([], [], "python", 0.9), replace(QUESTION, site="stackoverflow")
    assert missing_tag(question, sure) == "python"
    assert not missing_tag(question, replace(sure, tag_chance=0.7))
    assert not missing_tag(replace(question, tags=tuple("abcde")), sure)
    assert not missing_tag(replace(question, site="math"), sure)


def test_suggest_takes_a_writers_folder(bot, folder, tmp_path):
    (tmp_path / "q.jsonl").write_text(json.dumps({"title": QUESTION.title, "body": BODY}))
    (row,) = bot("suggest", tmp_path / "q.jsonl", "--model", folder, "--json").rows
    assert row["model"].startswith("writer-") and "not do what it should?" in str(row)


@pytest.mark.parametrize("name", ["int8.weights", "int8.onnx", "tokenizer.json"])
def test_a_damaged_file_is_named(folder, tmp_path, name):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / name).write_bytes((copy / name).read_bytes()[:-9] + bytes(9))
    with pytest.raises(ModelError, match=f"{name} is damaged"):
        Drafter(copy, "cpu")


def test_a_writer_built_for_the_cpu_says_how_to_get_the_gpus_weights(tmp_path):
    with pytest.raises(ModelError, match="bot model get --cuda"):
        Drafter(tiny.tiny_writer(tmp_path), "cpu-float")
