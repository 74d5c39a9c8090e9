"""Rule-based fixes, from a post's HTML to the Markdown in the site's edit form."""

import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.review.editing import Fix, Kind, TitleOrigin, edit_summary, prose_fixes
from bot.review.editing.fixes import MAX_FIXES, MAX_HTML
from model.text.markdown import to_html
from tests.strategies import hostile_text
from tests.userscript_fixes import fix_applier, untouchable


@pytest.fixture(scope="module")
def apply():
    if not shutil.which("node"):
        pytest.skip("needs Node.js")
    with fix_applier() as function:
        yield function


@pytest.mark.parametrize(
    ("asked", "mended"),
    [
        ("Hi all, i have a kiln.", "I have a kiln."),
        ("Hello,\n\nThe kiln is cold.\n\nThanks in advance!", "The kiln is cold."),
        ("It is cold. Please help me. It was warm.", "It is cold. It was warm."),
        ("It is cold. Any help would be greatly appreciated :)", "It is cold."),
        ("The kiln is cold, please help", "The kiln is cold."),
        ("Why is the kiln cold, thanks", "Why is the kiln cold?"),
        ("It is cold.\n\n**Thanks!**", "It is cold."),
        ("It is cold.\n\nRegards,  \nMaud", "It is cold."),
        ("It is cold.\n\nThanks,\n\nMaud", "It is cold."),
        ("I'm new to Rust and my Rust build hangs.", "My Rust build hangs."),
        ("I am a beginner. The kiln is cold.", "The kiln is cold."),
        ("im sure it doesnt heat. why not ??", "I'm sure it doesn't heat. Why not?"),
        ("It runs , but slowly,and then stops .", "It runs, but slowly, and then stops."),
        ("We recieve json in javascript and c#.", "We receive JSON in JavaScript and C#."),
        ("So *i think* that `i` is what i need", "So *I think* that `i` is what I need"),
        ("See [this](http://x.test) where i got it", "See [this](http://x.test) where I got it"),
        ("- So i tried\n- And i gave up", "- So I tried\n- And I gave up"),
        ("So i tried\n\n    // So i tried", "So I tried\n\n    // So i tried"),
    ],
)
def test_what_an_editor_would_mend(apply, asked, mended):
    fixes = prose_fixes(to_html(asked))
    assert apply(asked, fixes) == (mended, [fix.id for fix in fixes])


@pytest.mark.parametrize(
    "asked",
    [
        "The variable i can hold any number, and i will be 5 when i reaches the end.",
        "Both j and i get reset. Why does i change? Should i be a long?",
        "for (i = 0; i < n; i++) { dont(); }",
        "for i in rows: python",
        'It prints "i dont know , thanks" and stops.',
        "It prints 'i dont know' and stops.",
        "It prints:\n\nThank you\n\nThat is all.",
        "Error: cant open json file",
        "> i dont know. Thanks!",
        "Use `i dont` or <kbd>i am</kbd> or [i dont know](http://x.test).",
        "Let $i dont$ hold, and $$ i am , so $$ too.",
        "I run python main.py with java -jar, import json and open index.html in /var/php today.",
        "What does the ?? do, and is name! safe?",
        "It fails. this is undefined there, e.g. when it loads.",
        "Thanks to the cache it is fast. Please help me sort the rows.",
        "The kiln works!? Any help? Or a manual?",
        "Hello world is all that it prints.",
        "I am new to Elixir and I need a queue.",
        "I am new to Elixir. It has no loops, so Elixir puzzles me.",
        "When I run\n\n    fire()\n\nthe kiln stays cold.",
        "    one()\n\nPlease help.\n\n    two()",
        "If I run this:\n\n    fire()\n\nthe kiln stays cold.",
        "Potter et al. do agree that cups/jugs/etc. are hard. Why glaze? is the question.",
        "The heat is $h = c t$.\n\nwhere c is fixed.",
        "Thanks",
    ],
)
def test_what_must_stay(asked):
    assert prose_fixes(to_html(asked)) == []


def test_a_fix_carries_its_place_and_kind():
    assert prose_fixes("<p>Then <code>fire</code> doesnt return.</p>") == [
        Fix(1, Kind.APOSTROPHE, "doesnt", "doesn't", "Then fire ", " return.")
    ]


@pytest.mark.parametrize(
    "now",
    [
        "It was reworded since.",
        "So i tried it.\n\nSo i tried it.",
        "```\nSo i tried it.\n```",
        "~~~\nSo i tried it.",
        "    So i tried it.",
        "> Quoted\nSo i tried it.",
        "``So i tried it.``",
        "<pre>\n\nSo i tried it.</pre>",
        "[So i tried it.](http://x.test)",
        "$$So i tried it.$$",
        '"So i tried it."',
    ],
)
def test_a_fix_is_skipped_where_the_post_has_changed(apply, now):
    (fix,) = prose_fixes("<p>So i tried it.</p>")
    assert apply(now, [fix]) == (now, [])


MESSY = ["i dont know why ??", "Thanks!", "Hi, im stuck , but python runs.", "Please help."]
MESSY += ["it is cold", "Regards,\nMaud", "It prints:", "so i tried json ."]
INLINE = ["{}"] * 6 + ["`{}`", "**{}**", "*{}*", "[{}](http://x.test)", "${}$", "<code>{}</code>"]
BLOCKS = ["{}"] * 5 + ["    {}", "```\n{}\n```", "> {}", "- {}", "1. {}", "## {}", "<pre>{}</pre>"]


def wrapped(forms, texts):
    return st.builds(str.format, st.sampled_from(forms), texts)


def joined(texts, separators, most):
    return st.builds(str.join, st.sampled_from(separators), st.lists(texts, max_size=most))


lines = joined(wrapped(INLINE, st.sampled_from(MESSY)), [" ", "\n", "  \n"], 3)
posts = joined(wrapped(BLOCKS, lines), ["\n\n", "\n\n", "\n"], 5)


@settings(max_examples=300)
@given(posts, st.randoms(use_true_random=False))
def test_any_choice_of_fixes_leaves_code_quotations_links_and_formulas(apply, post, random):
    fixes = prose_fixes(to_html(post))
    chosen = [fix for fix in fixes if random.random() < 0.7]
    text, applied = apply(post, chosen)
    assert untouchable(text) == untouchable(post)
    # A fix lands or not whichever others are switched on.
    assert applied == [n for n in apply(post, fixes)[1] if n in {fix.id for fix in chosen}]


@given(hostile_text, st.sampled_from(MESSY), hostile_text)
def test_any_body_gives_numbered_fixes_that_change_something(start, middle, end):
    fixes = prose_fixes(f"<p>{start} {middle} {end}")
    assert [fix.id for fix in fixes] == list(range(1, len(fixes) + 1))
    assert all(fix.old and fix.old != fix.new for fix in fixes)


def test_the_number_of_fixes_and_the_length_of_a_post_are_limited():
    body = "".join(f"<p>Then i tried {number} times.</p>" for number in range(200))
    assert len(prose_fixes(body)) == MAX_FIXES
    assert prose_fixes(body.ljust(MAX_HTML + 1)) == []


def test_the_summary_says_what_was_done():
    fixes = prose_fixes("<p>Hi, my kiln is cold and i dont know why. Thanks</p>")
    assert edit_summary(TitleOrigin.DRAFT_EDITED, fixes, "pottery") == (
        "Clearer title (machine-drafted, edited by me); removed a greeting and thanks; "
        "fixed capitalization and apostrophes; added the pottery tag"
    )
    assert edit_summary(TitleOrigin.OWN) == "Clearer title"


@pytest.mark.parametrize("origin", TitleOrigin)
def test_every_summary_has_a_length_that_the_site_takes(origin):
    every_kind = [Fix(1, kind, "a", "b", "", "") for kind in Kind]
    assert len(edit_summary(origin)) >= 10
    assert len(edit_summary(origin, every_kind, "t" * 99)) <= 300
    assert all(edit_summary(origin, [fix]) != edit_summary(origin) for fix in every_kind)


def test_editing_loads_no_model():
    script = (
        "import sys; from bot.review.editing import starting_points;"
        "starting_points('WHY IS MY KILN SO COLD', [], '');"
        "assert not {'numpy', 'onnxruntime', 'tokenizers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
