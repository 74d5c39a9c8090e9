"""The edit as it travels in the edit page's link."""

import base64
import json
import random
import re
import zlib

import pytest

from bot.review.edit_link import PREFIX, Post, Summary, normalised, prefilled_link

PAGE = "https://stackoverflow.com/posts/1/edit"
PIECES = [
    *"kiln glaze teh i 😀 é 窯 ` ``` <div> &amp; \u2028 \xa0".split(" "),
    " ",
    "    ",
    "\n",
    "\t",
]


def unpacked(link):
    packed = link.partition(PREFIX)[2]
    return json.loads(zlib.decompress(base64.urlsafe_b64decode(packed + "==")))


def spliced(markdown, link):
    rest, done = normalised(markdown), ""
    for keep, drop, add in unpacked(link)["body"]["splices"]:
        done, rest = done + rest[:keep] + add, rest[keep + drop :]
    return done + rest


def link_for(old, new):
    return prefilled_link(PAGE, Post("Help", [], old), Post("A cold kiln", [], new), Summary())


def random_edit(seed):
    chance = random.Random(seed)
    old = chance.choices(PIECES, k=chance.choice([0, 5, 80, 2000]))
    new = [piece if chance.random() < 0.9 else chance.choice(["", *PIECES]) for piece in old]
    return "".join(old), "".join(new) + chance.choice(PIECES)


@pytest.mark.parametrize("seed", range(40))
def test_the_splices_lead_from_any_text_to_any_other(seed):
    old, new = random_edit(seed)
    assert spliced(old, link_for(old, new)) == normalised(new)


def test_sixty_fixes_in_the_longest_post_make_a_short_link_that_no_shell_would_change():
    chance = random.Random(0)
    lines = [f"Firing {n} reached {chance.random()} of teh heat." for n in range(600)]
    old = "\n".join(lines)
    link = link_for(old, old.replace("teh", "the", 60))
    assert len(old) > 29_000 and len(link) < 1_500
    assert re.fullmatch(r"[\w-]+", link.partition(PREFIX)[2], re.ASCII)


def test_line_ends_and_blank_ends_do_not_count_but_indents_and_line_breaks_do():
    assert normalised("\r\n \r\n    code  \r\nmore\r\n\r\n") == "    code  \nmore"


def test_a_title_alone():
    link = prefilled_link(
        PAGE, Post("Help", ["a", "b"]), Post("A cold kiln", ["b", "c"]), Summary()
    )
    edit = unpacked(link)
    assert edit["body"] is None and edit["tags"] == {"add": ["c"], "remove": ["a"]}


def test_the_summary_joins_the_parts_that_it_has():
    assert Summary(body="fixed spelling", tags="added a tag").text == "Fixed spelling; added a tag"
