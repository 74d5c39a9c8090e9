"""The fixes to a post's Markdown and to its title."""

import random
import re
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given, settings
from markdown_it import MarkdownIt

from model.editing import Fix, Kind, apply_fixes, find_fixes, mend_title, summary_of
from model.editing.finding import MAX_POST
from tests.fakes import ROOT
from tests.strategies import hostile_text

FORMATTING = (Kind.BLOCK, Kind.INLINE, Kind.TAG)


def edited(post, *tags):
    return apply_fixes(post, [fix for fix in find_fixes(post, tags=tags).fixes if fix.on])


@pytest.mark.parametrize(
    ("asked", "mended"),
    [
        ("Hi all, i have a kiln.", "I have a kiln."),
        ("Hello,\n\nThe kiln is cold.\n\nThanks in advance!", "The kiln is cold."),
        ("It is cold. Please help me. It was warm.", "It is cold. It was warm."),
        ("It is cold. Any help would be greatly appreciated :)", "It is cold."),
        ("The kiln is always cold, please help", "The kiln is always cold."),
        ("Why is the kiln cold?\n\nRegards,  \nMaud", "Why is the kiln cold?"),
        ("The kiln is cold. Thanks!  \nIt was warm.", "The kiln is cold.  \nIt was warm."),
        ("I'm new to Rust and my Rust build hangs.", "My Rust build hangs."),
        ("im sure it doesnt heat. why not ??", "I'm sure it doesn't heat. Why not?"),
        ("It runs , but slowly,and then stops .", "It runs, but slowly, and then stops."),
        ("We recieve json in javascript and c#.", "We receive JSON in JavaScript and C#."),
        (
            "It takes more then one hour to setup the kiln.",
            "It takes more than one hour to set up the kiln.",
        ),
        ("So *i think* that `i` is what i need.", "So *I think* that `i` is what I need."),
        ("- So i tried the door\n- And i left it", "- So I tried the door\n- And I left it"),
        ("I call getHeat() on kiln_door.", "I call `getHeat()` on `kiln_door`."),
        ("My List<String> is in a <div> now.", "My `List<String>` is in a `<div>` now."),
        ("It prints:\n\nKeyError: 'glaze'", "It prints:\n\n```\nKeyError: 'glaze'\n```"),
        (
            "My code is this:\n\nint heat() {\n\n    return 3;\n}\n\nIt is slow.",
            "My code is this:\n\n```\nint heat() {\n\n    return 3;\n}\n```\n\nIt is slow.",
        ),
        (
            "I run this:\n\n<code>a = fire(1)\nb = a &lt; 2</code>",
            "I run this:\n\n```\na = fire(1)\nb = a < 2\n```",
        ),
        (
            "I run this:\n\n`a = fire(1);\nb = cool(a);`",
            "I run this:\n\n```\na = fire(1);\nb = cool(a);\n```",
        ),
    ],
)
def test_what_an_editor_would_mend(asked, mended):
    assert edited(asked) == mended


@pytest.mark.parametrize(
    "asked",
    [
        "Thread i must wait until thread j is done, and process i can read the buffer only then.",
        "The variable i can hold any number, and i will be 5 when i reaches the end.",
        "I start it with docker run -it ubuntu bash and then call flutter build ios to see why.",
        "I run python main.py with java -jar, import json and open index.html in /var/php today.",
        "Could a judge tell an android from a person after ten questions?",
        "In Kotlin I write user!! to force the value. In C# I would write first ?? second for it.",
        "Why does value!! throw here?",
        "The page needs 2 min. to load, with max. one thread running.",
        "It should show this text\n\nThank you for your response.\n\nBut it stays blank.",
        "I loop with for im in images and save each one.",
        "I attached an iam role to the machine.",
        "The key is json, not JSON.",
        "If I write an i instead of l inside the address, is it lost?",
        "I tried these:\n\n- Restart the kiln\n- Use less neighbors (tried 3)",
        'It prints "i dont know , thanks" and stops.',
        "> i dont know. Thanks!",
        ">! i dont know. Thanks!",
        "Use `i dont` or <kbd>i am</kbd> or [i dont know](http://x.test).",
        "Thanks to the cache it is fast.",
        "All valid messages will be relayed to the network, even if it were to be attacked.",
        "I searched the manual but did not find any help.",
        "Is it useful in everyday programs?",
        "When I run\n\n    fire()\n\nthe kiln stays cold.",
        "    one()\n\nPlease help.\n\n    two()",
        "Please help me, it is urgent. Thanks in advance!",
        "Thanks",
        "Der Ofen ist kalt und ich weiss nicht warum , danke im Voraus",
    ],
)
def test_no_word_or_mark_changes(asked):
    assert edited(asked).replace("`", "") == asked.replace("`", "")


@pytest.mark.parametrize(
    "asked",
    [
        "Let $i dont$ and $x_i = f(y_i)$ hold, and $$ i am , so $$ too.",
        "The heat is\n\n$$\nh_t = c(t) + b_0;\n$$\n\nwhere $c$ is fixed.",
        "\\begin{align}\nf(x) &= a_1 x;\n\\end{align}",
        "<!-- begin snippet: js hide: false -->\n\n<!-- language: lang-js -->\n\n"
        "    fire(teh);\n\n<!-- end snippet -->",
        "| Kiln | Heat |\n|---|---|\n| One | 900 |\n| Two | 1200 |",
        "The book says:\n\n> **It is not depth**, but the paths that make\n> networks strong.",
        "Why is it cold?\n\n<sub>This came up at the pottery fair in 2014.</sub>",
        "Why is it cold?\n\n*<sup>1</sup>* http://x.test/php/kilns.html and http://y.test/q/2303",
        "<strike>\nThe kiln is cold, and I would like to hear why.\n</strike>",
        "The last term is n! times the first.",
        "I use JavaScript with jQuery, MySQL and Node.js on GitHub.",
    ],
)
def test_formulas_snippets_tables_and_products_are_left_alone(asked):
    assert edited(asked) == asked


ERROR = "KeyError: no glaze named 'ash' in kiln.py"
PAGE = '<html><head><title>Kiln</title></head><body><div id="a">We may be cold</div></body></html>'


@pytest.mark.parametrize(
    ("loose", "code"),
    [
        (f"*{ERROR}*", ERROR),
        (f"<i>{ERROR}</i><br>", ERROR),
        (
            "int **heat** = fire(1);\nint b = cool(heat);",
            "int heat = fire(1);\nint b = cool(heat);",
        ),
        ("`a = fire(1) * 2;\nb = cool(a);`", "a = fire(1) * 2;\nb = cool(a);"),
        ("if (a) {\n  fire(a);`enter code here`\n}", "if (a) {\n  fire(a);\n}"),
        ("a = fire(*args, **more);\nb = a**2 + c**2;", None),
        ('echo "a<br>b";\n$heat = fire(1);', None),
        ("Error: Kiln Not Found\nThe door was not found on this shelf.", None),
        (f"Status 500: {PAGE}", None),
    ],
)
def test_a_block_has_all_the_code_and_none_of_the_marks_for_display(loose, code):
    assert edited(f"I get this:\n\n{loose}") == f"I get this:\n\n```\n{code or loose}\n```"


def test_a_lead_in_stays_out_of_the_block():
    asked = f"It is cold.\n\nThe full error: {ERROR} at kiln.Door.open(Door.java:12)"
    assert "The full error:\n\n```\nKeyError" in edited(asked)


@pytest.mark.parametrize(
    "asked",
    [
        "I have these:\n\nkiln 2.0\nglaze-mixer 1.1.2\nwheel 3.6",
        "It looks like this:\n\n[https://x.test/a.png][https://x.test/b.png]",
        "I ran kilnctl door-open <kiln> <door> and it stayed shut.",
        "I tried *heat: KilnHeat.highest* but it stayed cold.",
        "I fire it with the KilnMaster library.",
        "It is cold. **Please help me!** It was warm.",
        "I need the door id like this one.",
        "It fails in the 5 th kiln.",
        "I am new to makefiles and I want to write one that fires the kiln.",
    ],
)
def test_a_doubtful_fix_does_not_start_on(asked):
    assert edited(asked) == asked


def test_backticks_take_in_the_path_that_a_tag_is_part_of():
    assert edited("It is in <home>/kilns/logs now.") == "It is in `<home>/kilns/logs` now."


def test_a_tag_that_never_closes_is_read_to_its_end():
    fixes = find_fixes(
        "<div the kiln is cold and I set " + "heat=1 and then it is " * 40 + "<"
    ).fixes
    assert Kind.TAG not in {fix.kind for fix in fixes}


def test_a_word_that_stands_where_a_signature_would_may_be_content():
    asked = "Which version of the runtime do I need? Thanks\n\nWindows Server"
    assert edited(asked) == asked.replace(" Thanks", "")


def test_im_is_not_always_a_contraction():
    assert "I'm" not in edited("The payment does not show up im my account.")


def test_a_post_in_another_language_is_only_formatted():
    tidied = find_fixes(
        "Hola, tengo un problema con la función get_heat() y no sé por qué , gracias"
    )
    assert [fix.kind for fix in tidied.fixes] == [Kind.INLINE]
    assert tidied.todo == ["not in English, so only formatted"]


def test_what_cannot_be_fixed_is_listed():
    assert find_fixes("The kiln is cold, and the door is shut. " * 30).todo == [
        "split the long paragraph"
    ]
    (need,) = find_fixes("Here is my code:\n\n![kiln](https://x.test/a.png)").todo
    assert "picture" in need
    broken = (
        "i am having one kiln in that i am do heat but it not working i am try many time but same "
        "is coming how to solved this issue in my kiln heat is not come when i click on button "
        "then it is show error so how i can do this in android i want heat should be come"
    )
    assert "mend the grammar" in find_fixes(broken).todo
    assert find_fixes("The kiln is cold. How can I heat it?").todo == []


@pytest.mark.parametrize(
    ("asked", "mended"),
    [
        ("How to recieve json in javascript", "How to receive JSON in JavaScript"),
        ("Why doesnt my kiln heat? Please help", "Why doesn't my kiln heat?"),
        ("Cold kiln", "Cold kiln"),
        ("Why is __init__ not called in C#", "Why is __init__ not called in C#"),
    ],
)
def test_titles_are_mended_but_not_reworded(asked, mended):
    assert mend_title(asked) == mended


PROSE = ["i dont know why ??", "Thanks!", "Hi, im stuck , but python runs.", "Please help."]
PROSE += ["it is cold", "Regards,\nMaud", "It prints:", "so i recieve json .", "I call fire(x)."]
PROSE += ["My List<String> is empty."]
CODE = ["int a = b[0] * 2;", "}", "if (a < b) {", "KeyError: 'x'", "<div>", "<?php", "x = `y`", "`"]
INLINE = ["{}"] * 8 + ["`{}`", "**{}**", "[{}](http://x.test)", "[{}][1]", "<code>{}</code>"]
BLOCKS = ["{}"] * 6 + ["    {}", "```\n{}\n```", "> {}", "- {}", "1. {}", "## {}", "<pre>{}</pre>"]


def random_post(rng):
    def line():
        texts = rng.choices(rng.choice([PROSE, PROSE, CODE]), k=rng.randint(1, 3))
        return rng.choice([" ", "\n", "  \n"]).join(rng.choice(INLINE).format(t) for t in texts)

    blocks = [rng.choice(BLOCKS).format(line()) for _ in range(rng.randint(1, 6))]
    gaps = rng.choices(["\n\n", "\n\n", "\n"], k=len(blocks))
    return "".join(map(str.__add__, blocks, gaps)) + "\n  [1]: http://y.test"


def code_and_links(post):
    """As a reader gets them: the lines of blocks, all code without spaces, and the addresses."""
    page = MarkdownIt().render(post)
    blocks = "\n".join(re.findall(r"<pre><code[^>]*>([^<]*)</code></pre>", page))
    code = [re.sub(r"\s", "", text) for text in re.findall(r"<code[^>]*>([^<]*)</code>", page)]
    lines = Counter(line.strip() for line in blocks.split("\n") if line.strip())
    return lines, code, set(re.findall(r'href="([^"]*)"', page))


@pytest.mark.parametrize("seed", range(4))
def test_any_choice_of_fixes_leaves_code_and_links_intact(seed):
    rng, kinds = random.Random(seed), set()
    for _ in range(100):
        post = random_post(rng)
        fixes = find_fixes(post).fixes
        kinds |= {fix.kind for fix in fixes}
        lines, code, links = code_and_links(post)
        for _ in range(5):
            chosen = [fix for fix in fixes if rng.random() < 0.5]
            new_lines, new_code, new_links = code_and_links(apply_fixes(post, chosen))
            assert not lines - new_lines and links <= new_links, (post, chosen)
            assert all(text in "".join(new_code) for text in code), (post, chosen)
    assert kinds == set(Kind)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(hostile_text, hostile_text)
def test_any_text_gives_fixes_that_fit_it(start, end):
    post = f"{start} i dont recieve it {end}"
    fixes = find_fixes(post, start[:50]).fixes
    assert [fix.id for fix in fixes] == list(range(1, len(fixes) + 1))
    assert (apply_fixes(post, fixes) != post) == bool(fixes)
    assert isinstance(mend_title(end[:100], markdown=post), str)


def test_a_post_past_the_limit_is_refused():
    tidied = find_fixes("i dont ".ljust(MAX_POST + 1, "x"))
    assert tidied.fixes == [] and "not checked" in tidied.todo[0]


def test_a_fix_is_refused_by_another_text():
    with pytest.raises(ValueError, match="not made for this text"):
        apply_fixes("It heats.", find_fixes("It doesnt heat.").fixes)


def test_the_summary_names_each_thing_once():
    fixes = [Fix(1, kind, 0, 1, "a", "b", True) for kind in (Kind.NOISE, Kind.INLINE, Kind.BLOCK)]
    assert summary_of(fixes) == "formatted code; removed noise"


def test_editing_loads_no_numpy():
    script = (
        "import sys; from model.editing import find_fixes; find_fixes('i recieve x_y. Thanks');"
        "assert not {'numpy', 'onnxruntime', 'lightgbm'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
