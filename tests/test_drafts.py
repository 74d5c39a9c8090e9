import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.drafting import rules
from model.drafting.drafter import Drafter
from model.drafting.manifest import SHIPPED
from model.drafting.prepare import prepare
from model.drafting.tidy import tidy
from model.errors import ModelError
from model.pointer.text.render import render
from model.pointer.text.source import read
from model.questions.question import Question
from model.text.extract import extract
from model.text.overlap import jaccard
from model.text.words import shape, split
from tests.fakes import ROOT, question, samples
from tests.strategies import hostile_text


@pytest.fixture(scope="module")
def vocabulary(drafter):
    return drafter.generator.vocabulary


def rewritten(title, vocabulary):
    """The title after a round trip through word ids, given a perfect casing head."""
    source = read("", [], extract(f"<p>{title.replace('<', '&lt;')}</p>"), vocabulary)
    words = split(title)
    casing = [[9.0 * (shape(word) == i) for i in range(4)] for word in words]
    return render(
        [source.id_of(word.lower(), vocabulary) for word in words], casing, source, vocabulary
    )


@pytest.mark.parametrize(
    "title",
    [
        "How to call C++ from C# in Vue.js?",
        "Why doesn't __init__ run in Python 2.7?",
        "How to sort a std::vector<int> with qsort()?",
        "\"Cannot read property 'length' of null\" in a form's handler",
        "Read/write a byte[] (not a string) in .NET",
        "Why is a == b false for -1?",
        "Why does cache:clear break the route to /login?",
        "How to chain first().last() calls?",
        "What does Class<?> mean in Java?",
        "What does x <- f(y) do with [^a]+ in it?",
        r"Why is $\int_0^1 \frac{x}{1+x^{2}} dx$ finite for $A$?",
    ],
)
def test_casing_and_spacing_survive(vocabulary, title):
    assert rewritten(title, vocabulary) == title


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("an NullPointerException", "a NullPointerException"),
        ("a R data frame", "an R data frame"),
        ("a XML file in a array", "an XML file in an array"),
        ("an string", "a string"),
        ("a REST call for an hour", "a REST call for an hour"),
        ("a and b", "a and b"),
    ],
)
def test_articles_agree_with_the_next_word(vocabulary, wrong, right):
    assert rewritten(f"Get {wrong}", vocabulary) == f"Get {right}"


def test_names_get_their_usual_casing_and_that_of_their_phrase(vocabulary):
    body = extract("<p>My Spring Boot app sends <code>json</code> to c# code.</p>")
    source = read("", ["c#"], body, vocabulary)
    words = split("send json from spring boot to c#")
    title = render(
        [source.id_of(word, vocabulary) for word in words],
        [[0.0] * 4] * len(words),
        source,
        vocabulary,
    )
    assert title == "Send JSON from Spring Boot to C#"


@pytest.mark.parametrize(
    ("title", "body", "code"),
    [
        ("{{ form }} empty", "Why is <code>{{ form }}</code> empty in my template?", "{{ form }}"),
        ("Class<?> meaning", "What does <code>Class&lt;?&gt;</code> mean in Java?", "Class<?>"),
        ("Euler", r"Why is $e^{i\pi} = -1$ true? I know the series.", r"$e^{i\pi} = -1$"),
        ("Sigma", r"How do I estimate \(\sigma^{2}\) from a small sample?", r"\(\sigma^{2}\)"),
    ],
)
def test_code_and_formulas_are_copied_exactly(drafter, title, body, code):
    best = drafter.suggest_one(Question(title, f"<p>{body}</p>")).titles[0]
    assert code in best and not set("{}<>$\\") & set(best.replace(code, ""))


def test_a_quoted_message_is_spelled_as_the_question_spells_it(vocabulary):
    body = extract("<p>The build stops with No Match for operator>> in git</p>")
    source = read("", [], body, vocabulary)
    words = split('why " no match for operator >> in git " ?')
    title = render(
        [source.id_of(word, vocabulary) for word in words],
        [[9.0, 0, 0, 0]] * len(words),
        source,
        vocabulary,
    )
    assert title == 'Why "No Match for operator>> in git"?'


@given(
    st.lists(
        st.sampled_from(["the", "C#", "a.b", "(", ")", '"', "'", ",", "/", "-", "=", "2"]),
        min_size=1,
        max_size=15,
    )
)
def test_rendering_neither_loses_nor_fuses_words(vocabulary, words):
    title = rewritten(" ".join(words), vocabulary)
    assert " ".join(split(title.lower())) == " ".join(words).lower().replace("( )", "()")


def test_drafts_keep_every_promise(drafter):
    drafted = [(q, s) for q, s in drafter.suggest(samples()) if not s.abstained]
    assert sum(s.report for _, s in drafted) >= 8
    for asked, made in drafted:
        assert 1 <= len(made.titles) <= 4
        assert not any(map(rules.broken_rule, made.titles))
        assert all(jaccard(made.titles[0], other) < 0.75 for other in made.titles[1:])
        if asked.title.startswith(("How to", "Why", "What")):
            assert not made.report, asked.title
        if made.report:
            assert made.faults and not rules.is_cosmetic(asked.title, made.titles[0])


def test_a_title_does_not_depend_on_its_batch(drafter):
    together = [made.titles for _, made in drafter.suggest(samples())]
    assert together == [drafter.suggest_one(asked).titles for asked in samples()]


def test_a_good_title_gets_one_beam_and_the_others_four(drafter):
    generator = drafter.generator
    body = "<p>I have a list of dictionaries, and I want to sort it by the value of a key.</p>"
    titles = "How to sort a list of dictionaries by a value in Python?", "python problem", ""
    inputs = [generator.to_input(prepare(question(1, title=t, body=body)), "") for t in titles]
    outputs = generator.generate(inputs, skip_good=False)
    assert list(map(generator.beams, inputs, (o.label_chances for o in outputs))) == [1, 4, 4]
    assert 0 < len(outputs[0].hypotheses) < len(outputs[1].hypotheses)


def test_the_float_graph_for_cuda_agrees_with_int8(drafter):
    exact = Drafter(device="cpu-float").suggest(samples())
    pairs = [
        (a.titles, b.titles)
        for (_, a), (_, b) in zip(exact, drafter.suggest(samples()), strict=True)
    ]
    assert sum(jaccard(a[0], b[0]) for a, b in pairs if a) / sum(bool(a) for a, _ in pairs) > 0.85


@settings(max_examples=40)
@given(hostile_text, hostile_text)
def test_hostile_questions_get_lawful_drafts_or_none(drafter, title, text):
    made = drafter.suggest_one(Question(title, f"<p>I want to sort {text} in a list.</p>{text}"))
    assert not made.error
    assert not any(map(rules.broken_rule, made.titles))


def test_an_invisible_title_is_never_suggested(drafter):
    made = drafter.suggest_one(question(1, title="\u00ad" * 20))
    assert made.titles and "\u00ad" not in "".join(made.titles)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("<p> </p>", "empty"),
        ("<p>Как отсортировать список по дате создания?</p>", "not English"),
        (
            "<p>Tengo una lista de fechas pero no puedo ordenar los datos por el mes.</p>",
            "not English",
        ),
    ],
)
def test_abstention(drafter, body, reason):
    made = drafter.suggest_one(Question("Sorting problem", body))
    assert (made.abstained, made.titles, made.report) == (reason, [], False)


def test_one_broken_question_holds_up_no_other(drafter):
    made = [
        s for _, s in drafter.suggest([question(1), question(2, body="x" * 2_000_000), question(3)])
    ]
    assert [bool(s.titles) for s in made] == [True, False, True]
    assert "limit" in made[1].error


@pytest.mark.parametrize(
    ("title", "tidied"),
    [
        ("[SOLVED] How to parse a date PLEASE HELP!!!", "How to parse a date?"),
        ("python - sort a list by its length", "Sort a list by its length in Python"),
        ("HOW TO SET MAX_SIZE IN MYSQL", "How to set MAX_SIZE in MySQL?"),
        ("menu (closed) event is not fired", "Menu (closed) event is not fired"),
        ("How to mark a mail as urgent?", "How to mark a mail as urgent?"),
        ("[SOLVED] Difference of i++ and i--", "Difference of i++ and i--"),
        ("R: merge two frames by row", "Merge two frames by row in R"),
        ("std::sort fails on a list", "std::sort fails on a list"),
        ("How to show argparse help", "How to show argparse help?"),
    ],
)
def test_tidying_rules(vocabulary, title, tidied):
    assert tidy(title, ["python", "r"], "", vocabulary) == tidied


def test_a_damaged_model_is_named(tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    with (folder / "weights.safetensors").open("r+b") as file:
        file.seek(5_000_000)
        file.write(b"damage")
    with pytest.raises(ModelError, match="weights.safetensors is damaged"):
        Drafter(folder)


def test_cuda_is_used_only_where_it_really_works():
    drafter = Drafter(device="auto")
    assert drafter.provider == drafter.generator.runtime.encoder.get_providers()[0]
    if drafter.provider == "CPUExecutionProvider":
        with pytest.raises(ModelError, match=f"device is cuda, but {drafter.note}"):
            Drafter(device="cuda")


def test_serving_needs_no_torch_and_sends_no_telemetry():
    script = (
        "import os, sys, bot.pipeline.daemon, bot.web.server, model.evaluation.replay;"
        "print(os.environ['ORT_DISABLE_TELEMETRY'], {'torch', 'transformers'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "1 set()\n"
    )
