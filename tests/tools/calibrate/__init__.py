"""Fit the writer's calibration, and the small model's rescaling: python -m tests.tools.calibrate

`judged.jsonl.xz` has a line for each low-score question of questions-dev with an even id:

    labels, drafts   the writer's raw chances, and its four `better` beams without their text
    usable           the draft keeps the rules
    judged           a blind grade of one draft against the asker's title
    needed           the blind judge would edit the asker's title
    verdict          good, tidy, bad or hopeless, from labels-dev
    asks             the asker's title ends in a question mark
    small            the small model's chances on its own scale, and whether its draft `won`

All judgements are model-labelled, and null where there is none. `needed` and `judged` were asked
for where the writer's raw chance of `good` is under 0.6, and `won` for 100 titles that were needed.
"""
