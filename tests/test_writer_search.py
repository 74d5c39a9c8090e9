"""The search's short cuts, on a tiny network: guesses, the margin, and the room in the cache."""

import math
from dataclasses import replace

import pytest

from model.writer import beams, search
from model.writer.generator import Writer
from model.writer.guesses import Guesses
from model.writer.search import make_prompt, write
from model.writer.tree import ROOT, Tree
from tests import tiny_writer as tiny


@pytest.fixture(scope="module")
def writer(tmp_path_factory):
    return Writer(tiny.tiny_writer(tmp_path_factory.mktemp("writer"), cuda=True), "cpu-float")


@pytest.fixture
def reads(writer, monkeypatch):
    """The longest tree and the capacity, for each time that the network has nodes to read."""
    found, read = [], writer.network.read

    def counted(trees, capacity):
        if any(tree.unread for tree in trees):
            found.append((max(len(tree.tokens) for tree in trees), capacity))
        read(trees, capacity)

    monkeypatch.setattr(writer.network, "read", counted)
    return found


def prompt(writer, text=f"I ask: {tiny.TITLE}"):
    return make_prompt(writer.layout, text, ["java"], "Help me", "")


def drafts(writer, *given):
    return write(writer.network, writer.layout, [prompt(writer, *given)])[0].drafts


def plain_beam_search(writer, trunk):
    """Every beam is read afresh at every step, with no guesses and no margin."""
    kept, newline = [(0.0, [])], [writer.layout.newline]
    for _ in range(search.MAX_STEPS):
        candidates = [beam for beam in kept if beam[1][-1:] == newline]
        for total, tokens in (beam for beam in kept if beam[1][-1:] != newline):
            tree = Tree()
            node = tree.extend(ROOT, trunk + tokens)
            writer.network.read([tree], 300)
            following = zip(*tree.predictions[node][:2], strict=True)
            candidates += [(total + log_prob, [*tokens, token]) for token, log_prob in following]
        kept = sorted(candidates, reverse=True)[: search.BEAMS]
    return [writer.layout.decode(tokens) for _, tokens in kept if tokens[-1:] == newline]


@pytest.mark.parametrize("text", [f"I ask: {tiny.TITLE}", "Why does this not do python paste"])
def test_right_or_wrong_guesses_give_a_plain_beam_searchs_titles(writer, monkeypatch, text):
    monkeypatch.setattr(search, "MARGIN", math.inf)
    asked = prompt(writer, text)
    trunk = asked.body + asked.tags + asked.title + writer.layout.cues["better"]
    expected = plain_beam_search(writer, trunk)
    assert len(expected) > 1 and [draft.title for draft in drafts(writer, text)] == expected


def test_a_title_that_copies_the_question_takes_fewer_passes(writer, reads, monkeypatch):
    drafts(writer)
    with_guesses = len(reads)
    reads.clear()
    monkeypatch.setattr(beams, "WORTH_READING", 2.0)
    drafts(writer)
    assert with_guesses < 0.8 * len(reads)


def test_the_longest_match_is_guessed_and_the_rest_of_a_word_most_surely(writer):
    layout, tree = writer.layout, Tree()
    guesses = Guesses(tree, layout, layout.encode("abc xbd abc! z"))
    rest, other, mark, none = (
        guesses.after(tree.extend(ROOT, layout.encode(text)))
        for text in (" ab", "qqb", "abc", "qqz")
    )
    assert [layout.decode([guess[0]]) for guess in (rest, other, mark)] == ["c", "c", "!"]
    assert rest[1] > other[1] > mark[1] > none[1] == 0


def test_a_beam_far_behind_the_best_is_dropped_and_a_close_rival_is_kept(writer, monkeypatch):
    monkeypatch.setattr(search, "MARGIN", math.inf)
    every = drafts(writer)
    monkeypatch.undo()
    kept = drafts(writer)
    assert 1 < len(kept) < len(every)
    assert [draft.title for draft in kept] == [draft.title for draft in every[: len(kept)]]


def test_a_search_that_outgrows_its_place_starts_again(writer, reads, monkeypatch):
    prompts = [prompt(writer, "word " * count) for count in (9, 1, 9, 8, 2, 9)]
    prompts[2] = replace(prompts[2], beams=0)  # it fits, between neighbours that do not
    expected = write(writer.network, writer.layout, prompts)
    monkeypatch.setattr(search, "ROOM", 22)
    monkeypatch.setattr(writer.network, "cache_tokens", len(prompts) * (len(prompts[0]) + 22))
    reads.clear()
    assert write(writer.network, writer.layout, prompts) == expected
    assert len({capacity for _, capacity in reads}) > 1
    assert all(size <= capacity for size, capacity in reads)


def test_a_doubted_title_gets_other_styles_only_if_no_draft_grades_well(writer, monkeypatch):
    assert {draft.style for draft in drafts(writer)} == {"better"}
    monkeypatch.setattr(search, "GRADES_WELL", 2.0)
    assert {draft.style for draft in drafts(writer) if draft.grades} == {"better", "short", "light"}
    monkeypatch.setattr(search, "DOUBTED", 0.0)
    assert {draft.style for draft in drafts(writer)} == {"better"}
