"""How often the writer names a hidden main tag rightly, at each level of sureness.

python -m tests.tools.benchmark.writer_tags QUESTIONS [--count 300]
"""

from dataclasses import replace
from pathlib import Path
from random import Random

import click

from model.drafting.batching import in_batches
from model.drafting.prepare import prepare
from model.hardware import cores
from model.questions.readers import read_questions
from model.writer import store
from model.writer.generator import Writer


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--count", default=300)
def main(file, count):
    writer = Writer(store.get(), threads=cores())

    def work(batch):
        hidden = (prepare(replace(question, tags=question.tags[1:])) for question in batch)
        # With no beams, only the tag is searched for.
        inputs = [replace(writer.to_input(p, "asked"), title=[], beams=0) for p in hidden]
        return writer.generate(inputs, skip_good=False)

    questions = Random(0).sample([q for q in read_questions(file) if len(q.tags) > 1], count)
    pairs = list(in_batches(work, questions, writer.batch_size, workers=1))
    for least in (0.5, 0.7, 0.8, 0.9, 0.95, 0.98):
        right = [o.tag == q.tags[0] for q, o in pairs if o.tag_chance >= least]
        click.echo(f"| {least} | named for {len(right)} of {count} | {sum(right)} right |")


if __name__ == "__main__":
    main()
