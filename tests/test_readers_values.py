"""Optional values, Markdown, label files and raters' sheets."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.evaluation.study_sheets import read_sheet
from model.errors import FileError
from model.questions.question import Question
from model.questions.readers.fields import NAMES, NO_VALUE
from model.questions.readers.labels import with_labels
from model.questions.readers.rows import Skip, to_question
from model.text.extract import extract
from model.text.markdown import to_html
from tests.fakes import write_jsonl
from tests.test_readers import read

ROW = {"title": "Sorting", "body": "<p>b</p>"}
MOMENT = int(datetime(2023, 11, 25, 7, 5, tzinfo=UTC).timestamp())
OPTIONAL = ["id", "score", "views", "creation_date", "tags", "link", "site", "author", "owner"]
OPTIONAL += ["owner_user_id", "reference", "peer", "peers", "post_link", "closed", "body_markdown"]
JSON_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | st.text("0123456789-/.:, eE"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)


@pytest.mark.parametrize(
    "value",
    [
        *(MOMENT, MOMENT * 1000, MOMENT * 10**9, f"{MOMENT}.0", "45255,2951388889"),
        *("2023-11-25T12:35+05:30", "2023/11/25 07:05", "25/11/2023 07:05", "25.11.2023 07:05"),
        *("11/25/23 7:05 AM", "25 Nov 2023 07:05 GMT", "Sat Nov 25 2023 08:05:00 GMT+0100"),
    ],
)
def test_spellings_of_one_date(value):
    assert to_question(ROW | {"creation_date": value}).creation_date == MOMENT


@pytest.mark.parametrize(
    "value", ["-1,250", "−1.250", "-1\xa0250", "(1'250)", "-1.25E+03", -1250.0, "-1.250,00"]
)
def test_spellings_of_one_number(value):
    assert to_question(ROW | {"score": value}).score == -1250


@pytest.mark.parametrize(
    ("field", "unsure"),
    [
        ("creation_date", ["03/04/2023", "3/4/2023 09:30", "March 2023", "09:30"]),
        ("creation_date", ["2023-03-04 09:30 CST"]),
        ("score", ["1,5", "2.75"]),
        ("score", ["2.000"]),
        ("question_id", ["7.00E+07"]),
    ],
)
def test_an_unsure_value_is_left_out_with_one_counted_message(tmp_path, field, unsure):
    found, notes = read(write_jsonl(tmp_path / "q.jsonl", [ROW | {field: v} for v in unsure * 3]))
    assert [getattr(question, field) for question in found] == [None] * 3 * len(unsure)
    assert len(notes) == 1 and notes[0].startswith(f"kept {3 * len(unsure)} rows without the")
    assert f"line 1: '{unsure[0]}'" in notes[0]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.dictionaries(st.sampled_from(OPTIONAL), JSON_VALUES))
def test_no_optional_value_costs_the_row(extra):
    assert to_question(ROW | extra, "stackoverflow").title == "Sorting"


@pytest.mark.parametrize("nothing", sorted(NO_VALUE - {""}))
def test_spellings_of_no_value_are_empty_but_for_the_text(nothing):
    row = {names.split()[-1]: nothing for names in NAMES.values()}
    found = to_question(row | {"body": f"<p>{nothing}</p>"}, "ai")
    assert found == Question(nothing, f"<p>{nothing}</p>", site="ai")


def test_flags_written_as_words():
    assert not to_question(ROW | {"closed": "False", "IsDeleted": "0"}).closed
    assert to_question(ROW | {"OpenStatus": "off topic"}).closed
    with pytest.raises(Skip, match="deleted"):
        to_question(ROW | {"IsDeleted": "TRUE"})


@pytest.mark.parametrize(
    "text",
    [
        "A List<String> fails when i<names.size() or a<b and c>d",
        "<div> is empty, and so is <script>alert(1)</script>",
        r"Is $a_1*b_2 < c*\{d\}$ true, or $$x_1 \\ y_1$$?",
        "$$\na\n+ b\n=\nc\n$$",
        "Set $HOME/$USER for $5 or $10",
    ],
)
def test_markdown_keeps_brackets_and_formulas_as_text(text):
    assert extract(to_html(text)).prose == [" ".join(text.split())]


def test_markdown_blocks_and_the_html_that_the_sites_allow():
    text = "Press <kbd>F5</kbd>\n\n<!-- language: c -->\n\n    a<b\n\n<pre>\nSet<T> s\n</pre>\n\n"
    content = extract(to_html(text + "|x|y|\n|-|-|\n|1|2|\n\n~~~\n$a$ *b*\n~~~"))
    assert content.prose == ["Press F5", "x y", "1 2"]
    assert content.code == ["a<b", "Set<T> s", "$a$ *b*"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "l.jsonl",
            '{"question_id": "5.0", "verdict": "Bad", "fault": "vague ", "reference": "Café"}',
        ),
        ("l.csv", "Question Id;Verdict;Fault;Reference\n5;bad;vague;Café\n6;good;NA;NA"),
    ],
)
def test_label_files_as_other_programs_save_them(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-16")
    (found,) = with_labels([Question(question_id=5)], tmp_path / name)
    assert (found.label, found.references) == ("vague", ("Café",))


def test_a_sheet_saved_by_a_spreadsheet_in_another_locale(tmp_path):
    path = tmp_path / "sheet.csv"
    text = "sep=;\nItem;Title;Naturalness;Relevance\n1,0;“Café” names;4,0;3\n2;b;NA;NA\n"
    path.write_text(text, "cp1252")
    assert read_sheet(path, "rating", 2) == {0: {"naturalness": "4", "relevance": "3"}}
    path.write_text(text.replace("4,0", "3,5"), "cp1252")
    with pytest.raises(FileError, match="line 3: naturalness must be one of"):
        read_sheet(path, "rating", 2)
