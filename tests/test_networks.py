"""Both networks, tiny, on a toy task: copy a made-up name out of the question."""

from functools import partial
from random import Random

import numpy as np
import pytest
import torch

from model.drafting.drafter import Drafter
from model.drafting.sessions import Device
from model.pointer.features import UNJUDGED
from model.pointer.folder import write_manifest
from model.pointer.runtime import Runtime
from model.pointer.search import Search
from model.pointer.settings import Settings
from model.pointer.text.source import INPUTS, collate
from model.pointer.text.vocabulary import ASKER, END, SPECIAL, Vocabulary
from model.pointer.training import paper
from model.pointer.training.examples import Tasks
from model.pointer.training.export import export
from model.pointer.training.objective import TitleObjective
from model.pointer.training.run import NETWORKS, load_network
from model.questions.question import Question
from model.training.curriculum import Curriculum
from model.training.feeding import to_device
from model.training.loop import Trainer
from model.training.schedules import Stage


def toy(seed):
    random = Random(seed)
    name = "".join(random.choices("bcdfgklmnprstvz", k=3)) + "_id"
    code = f"{'foo ' * random.randrange(3)}open {name} {'bar ' * random.randrange(3)}"
    return Question(body=f"<pre>{code}</pre>", references=(f"How to open {name} quickly?",))


def tensors(examples):
    arrays = collate([example.source for example in examples])
    return [torch.from_numpy(arrays[name]) for name in INPUTS]


def losses(network, examples):
    objective = TitleObjective(network)
    return objective.losses("", to_device(objective.collate(examples), torch.device("cpu")))


@pytest.fixture(scope="module", params=["default", "paper"])
def trained(request, drafter, tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    words = [*SPECIAL, "how", "to", "open", "quickly", "?"]
    vocabulary = Vocabulary(words, {}, drafter.generator.vocabulary.tokenizer)
    pieces = vocabulary.compiled.get_vocab_size()
    settings = Settings(pieces, len(words), request.param, 64, 16, 16, 1, 1)
    task = Tasks(vocabulary).summarise
    if request.param == "paper":
        task = partial(paper.code_example, vocabulary, True)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    network = NETWORKS[request.param](settings)
    pools, recipe = {"toy": list(map(toy, range(2000)))}, (Stage(150, {"toy": 12}, (6.0, 0.0)),)
    Trainer(TitleObjective(network), folder).run(Curriculum(pools, {"toy": task}, recipe))
    examples = [task(toy(seed), Random(0)) for seed in range(5000, 5012)]
    export(network, examples, folder)
    vocabulary.save(folder)
    UNJUDGED.save(folder)
    write_manifest(folder, settings)
    return folder, load_network(folder).eval().requires_grad_(False), examples


def test_the_copy_task_is_learned_and_served(trained):
    unseen = list(map(toy, range(6000, 6020)))
    made = Drafter(trained[0], "cpu").suggest(unseen)
    assert sum(s.titles[:1] == list(q.references) for q, s in made) >= 18


def test_padding_changes_nothing(trained):
    _, network, examples = trained
    assert len({len(example.source.token_ids) for example in examples}) > 1
    together = losses(network, examples)
    alone = [losses(network, [example]) for example in examples]
    for name, value in together.items():
        assert float(value) == pytest.approx(sum(float(found[name]) for found in alone), abs=1e-3)


def test_cached_onnx_search_scores_titles_as_uncached_torch_does(trained):
    folder, network, examples = trained
    decoding = Runtime(folder, 1, Device(floats=True)).encode(
        [example.source for example in examples]
    )
    found = Search(Vocabulary.load(folder)).run(
        decoding.step, [ASKER] * len(examples), [3] * len(examples)
    )
    for i, (example, hypotheses) in enumerate(zip(examples, found, strict=True)):
        encoded = network.encode(*tensors([example]))
        np.testing.assert_allclose(decoding.vectors[i], encoded.vector[0], atol=1e-3)
        assert hypotheses
        for hypothesis in hypotheses:
            words = torch.tensor([[[ASKER, *hypothesis.words]]])
            chances = network.decode(words, encoded.memory, encoded.state).pointed.probabilities[0]
            expected = [chances[t, word] for t, word in enumerate([*hypothesis.words, END])]
            np.testing.assert_allclose(np.exp(hypothesis.log_probabilities), expected, atol=1e-4)
            np.testing.assert_allclose(chances.sum(-1), 1, atol=1e-4)


def test_a_question_keeps_its_own_number_of_beams_in_a_batch(trained):
    folder, _, examples = trained
    runtime, search = Runtime(folder, 1, Device(floats=True)), Search(Vocabulary.load(folder))

    def titles(beams):
        decoding = runtime.encode([examples[0].source] * len(beams))
        found = search.run(decoding.step, [ASKER] * len(beams), beams, decoding.keep)
        return [[made.words for made in hypotheses] for hypotheses in found]

    narrow, wide = titles([1, 4])
    assert narrow != wide and [narrow, wide] == titles([1]) + titles([4])


def test_the_search_refuses_stutters_and_open_quotes(drafter):
    ids = drafter.generator.vocabulary.ids
    ranked = [ids['"'], END, *(ids[w] for w in ("list", "sort", "file", "the", "read", "a"))]

    def stubborn(words, parents):
        chances = np.broadcast_to(0.5 ** np.arange(1, 9), (*words.shape, 8))
        return [chances, np.broadcast_to(ranked, chances.shape), np.zeros((*words.shape, 6))]

    (found,) = Search(drafter.generator.vocabulary).run(stubborn, [ASKER], [4])
    assert found
    for words in (hypothesis.words for hypothesis in found):
        assert words.count(ids['"']) % 2 == 0 and words.count(ids["list"]) <= 2
        assert all(a != b for a, b in zip(words, words[1:], strict=False))


def test_the_search_keeps_a_rival_opening_alive(drafter):
    ids = drafter.generator.vocabulary.ids
    ranked = [ids[word] for word in ("list", "sort", "file", "read", "a", "the", "of", "in")]
    steps = iter(range(30))

    def unsure(words, parents):
        """The first word is fairly clear, and each later one is nearly a toss-up."""
        step = next(steps)
        chances = 0.5 ** np.arange(1, 9) if step == 0 else np.array([0.4, 0.39, *[1e-4] * 6])
        chosen = np.array(ranked) if step == 0 else np.arange(8) + 100 + 8 * step
        if step == 6:
            chances, chosen[0] = np.array([1.0, *[1e-9] * 7]), END
        shape = (*words.shape, 8)
        word_logits = np.zeros((*words.shape, 6))
        return [np.broadcast_to(chances, shape), np.broadcast_to(chosen, shape), word_logits]

    (found,) = Search(drafter.generator.vocabulary).run(unsure, [ASKER], [4])
    assert len({tuple(hypothesis.words[:2]) for hypothesis in found[:4]}) == 4
