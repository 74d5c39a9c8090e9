import sys
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import click

from bot.cli.common import json_option, print_json, say, tags_in
from bot.cli.files import read_files
from model.editing import Fix, Kind, Tidied, apply_fixes, find_fixes, mend_title
from model.questions.question import Question
from model.text.visible import one_line, visible

WIDTH = 79


def _name(question: Question) -> str:
    return one_line(f"{question.question_id or ''} {question.title}") or "(no title)"


def _with_markdown(file: str) -> Iterator[Question]:
    found = False
    for question in read_files([Path(file)], markdown=True):
        if question.markdown:
            found = True
            yield question
        else:
            lack = "has only HTML" if question.body else "has no body"
            say(f"{lack}, so not tidied: {_name(question)}")
    if not found:
        raise click.ClickException(
            "no question has Markdown; give body_markdown, or a dump with its history"
        )


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def _what_it_does(fix: Fix, markdown: str) -> str:
    if fix.kind is Kind.BLOCK:
        return one_line(fix.old)
    if fix.kind is Kind.NOISE:
        # The fix may take in the next word, to give it a capital.
        kept = f' (leaves "{one_line(fix.new)}")' if fix.new.strip() else ""
        return f"delete: {one_line(fix.old)}{kept}"
    if fix.kind in (Kind.INLINE, Kind.TAG):
        return one_line(fix.new)
    # A mark means little without the word before it.
    before = markdown[max(0, fix.start - 15) : fix.start].split()
    word = before[-1] if before and fix.kind is Kind.SPACING else ""
    return f'"{visible(word + fix.old)}" -> "{visible(word + fix.new)}"'.replace("\n", " ")


def _describe(question: Question, title: str, tidied: Tidied) -> Iterator[str]:
    markdown = question.markdown
    yield _cut(_name(question), WIDTH)
    if title != question.title:
        yield textwrap.fill(
            one_line(title), WIDTH, initial_indent="  title: ", subsequent_indent=" " * 9
        )
    for fix in tidied.fixes:
        line = markdown.count("\n", 0, fix.end - len(fix.old.lstrip("\n"))) + 1
        kind = fix.kind if fix.on else f"{fix.kind} (off)"
        yield _cut(f"  line {line:<4} {kind:<16} {_what_it_does(fix, markdown)}", WIDTH)
    yield from (f"  still to do: {need}" for need in tidied.todo)
    if title == question.title and not tidied.fixes and not tidied.todo:
        yield "  nothing to fix"


@click.command()
@click.argument("file", default="-")
@click.option("--tags", metavar="A,B", help="Tags for posts that have none. They vouch for names.")
@click.option("--markdown", "as_markdown", is_flag=True, help="Print one post, edited.")
@click.option("--fast", is_flag=True, help="Accepted for scripts: tidy never uses the writer.")
@json_option
def tidy(file: str, tags: str | None, as_markdown: bool, fast: bool, as_json: bool) -> None:
    """List the fixes for a Markdown post, a file of questions or standard input.

    No file is changed. A fix marked (off) is unsure, and is left out of the edited body that
    --markdown and --json give. Lines are counted from the start of the body.
    """
    if as_markdown and as_json:
        raise click.UsageError("--markdown and --json each choose the output; give one")
    questions = _with_markdown(file)
    if as_markdown:
        first = list(islice(questions, 2))
        if len(first) > 1:
            raise click.ClickException("--markdown prints one post; use --json for several")
        questions = iter(first)
    for question in questions:
        topics = question.tags or tags_in(tags or "")
        tidied = find_fixes(question.markdown, question.title, topics)
        body = apply_fixes(question.markdown, (fix for fix in tidied.fixes if fix.on))
        title = mend_title(question.title, topics, question.markdown)
        if as_markdown:
            post = f"# {title}\n\n{body}" if title else body
            click.echo(visible(post) if sys.stdout.isatty() else post, color=True)
            for need in tidied.todo:
                say(f"still to do: {need}")
        elif as_json:
            edited = {"question_id": question.question_id, "title": title, "markdown": body}
            print_json(edited | asdict(tidied))
        else:
            click.echo("\n".join(_describe(question, title, tidied)))
