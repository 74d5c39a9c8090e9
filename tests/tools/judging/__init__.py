"""Measure what the two models report, by one blind pass over the drafts of both.

    python -m tests.tools.judging sheets QUESTIONS OUTPUTS SHEETS KEY.json [--unselected]
    python -m tests.tools.judging requests QUESTIONS OUTPUTS FOLDER
    python -m tests.tools.judging score SHEETS KEY.json [--labels LABELS]
    python -m tests.tools.judging rouge QUESTIONS OUTPUTS [--labels LABELS]

OUTPUTS is from `tests.tools.writer_outputs`, and both models are measured on its rows. A judge
answers SHEETS/sheet-01.txt in SHEETS/sheet-01.answers, and must not see the key.
`requests` writes what a model server would be asked: see `relay`, and `sheets --server FOLDER`.
`rouge` gives the ROUGE-L of a replay from saved outputs; with labels, on the `bad` titles.
`other_subjects.jsonl` has made-up questions on mathematics, the shell and everyday matters.

The writer's drafts for training questions are graded and corrected, for `model/labels`:

    python -m tests.tools.judging correction-sheets QUESTIONS OUTPUTS SHEETS KEY.json
    python -m tests.tools.judging corrections SHEETS KEY.json corrections.jsonl.xz

The fixes to a body are judged in the same way. POSTS is a .jsonl.xz file with `body_markdown`.

    python -m tests.tools.judging fix-sheets POSTS SHEETS KEY.json [--seed N] [--exclude SHEETS]
    python -m tests.tools.judging fix-score SHEETS KEY.json
"""
