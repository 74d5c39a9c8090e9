"""The blind sheets by which the fixes are judged."""

import json
import lzma

import pytest

from tests.tools.judging.fixes import score_fixes, write_fix_sheets


def test_answers_to_the_sheets_are_counted_by_kind(tmp_path, capsys):
    post = {"title": "Cold kiln", "tags": ["python"], "body_markdown": "It doesnt heat. Thanks!"}
    posts, folder, key = tmp_path / "posts.jsonl.xz", tmp_path / "sheets", tmp_path / "key.json"
    posts.write_bytes(lzma.compress(json.dumps(post).encode()))
    write_fix_sheets(posts, folder, key, seed=0)
    sheets = "".join(path.read_text("utf-8") for path in folder.iterdir())
    assert "It ⟦doesnt⟧ heat." in sheets and "It ⟦doesn't⟧ heat." in sheets
    assert "apostrophe" not in sheets

    numbers = {kind: number for number, kind in json.loads(key.read_bytes()).items()}
    answers = folder / "sheet-1.answers"
    answers.write_text(f"{numbers['apostrophe']} | right\n{numbers['noise']} | Wrong | polite\n")
    score_fixes(folder, key)
    shown = capsys.readouterr().out
    assert "| `apostrophe` | 100" in shown and "| `noise` | 0" in shown

    answers.write_text("1 | maybe")
    with pytest.raises(SystemExit, match="cannot read"):
        score_fixes(folder, key)


def test_a_second_sample_takes_other_posts_first(tmp_path):
    def sampled(numbers, name, exclude=None):
        body = "I call get_heat() on it. " * 60
        rows = ({"title": f"Kiln {n}", "tags": [], "body_markdown": body} for n in numbers)
        posts = tmp_path / "posts.jsonl.xz"
        posts.write_bytes(lzma.compress("\n".join(map(json.dumps, rows)).encode()))
        write_fix_sheets(posts, tmp_path / name, tmp_path / "key.json", 0, exclude)
        return "".join(path.read_text("utf-8") for path in (tmp_path / name).iterdir())

    assert "Kiln 1" in sampled([1], "first")
    second = sampled([1, 2, 3], "second", tmp_path / "first")
    assert "Kiln 1" not in second and "Kiln 2" in second
