"""`bot tidy`."""

import json

POST = """# Kiln doesnt heat in python

Hi all, i call get_heat() and recieve nothing:

for (int n = 0; n < 3; n++) {
  kiln.fire(n);
}

Thanks in advance!
"""
EDITED = """I call `get_heat()` and receive nothing:

```
for (int n = 0; n < 3; n++) {
  kiln.fire(n);
}
```"""


def written(path, text):
    path.write_text(text, "utf-8")
    return path


def test_a_post_is_listed_within_80_columns(bot, tmp_path):
    long = POST + "\nkiln.fire(" + "heat, " * 40 + "\x1b[31m0);\n"
    shown = bot("tidy", written(tmp_path / "post.md", long)).stdout
    assert "title: Kiln doesn't heat in Python" in shown and '"recieve" -> "receive"' in shown
    assert 'delete: Hi all, i (leaves "I")' in shown
    assert max(map(len, shown.splitlines())) < 80 and "\x1b" not in shown


def test_json_gives_the_edited_body_and_where_each_fix_goes(bot, tmp_path):
    (row,) = bot("tidy", written(tmp_path / "post.md", POST), "--json", "--fast").rows
    assert (row["question_id"], row["markdown"], row["todo"]) == (None, EDITED, [])
    body = POST.partition("\n\n")[2]
    assert all(body[fix["start"] : fix["end"]] == fix["old"] for fix in row["fixes"])
    assert {fix["kind"] for fix in row["fixes"]} == {"noise", "inline", "spelling", "block"}


def test_plain_text_on_standard_input_is_a_post_whatever_its_line_ends(bot):
    for text in (POST, POST.replace("\n", "\r\n")):
        shown = bot("tidy", "--markdown", input=text.encode()).stdout
        assert shown == f"# Kiln doesn't heat in Python\n\n{EDITED}\n"


def test_a_comment_that_looks_like_a_heading_stays_in_the_body(bot):
    post = "My script is this:\n\n# load it\nkiln = load('kiln.csv')\nkiln.fire()"
    assert "# load it" in bot("tidy", "--markdown", input=post).stdout


def test_rows_with_only_html_are_named(bot, tmp_path):
    rows = [
        {"question_id": 1, "title": "Cold kiln", "body": "<p>It is cold.</p>"},
        {"question_id": 2, "title": "Hot kiln", "body_markdown": "It doesnt cool."},
    ]
    lines = list(map(json.dumps, rows))
    result = bot("tidy", written(tmp_path / "both.jsonl", "\n".join(lines)), "--json")
    assert [(row["question_id"], row["markdown"]) for row in result.rows] == [
        (2, "It doesn't cool.")
    ]
    assert "has only HTML, so not tidied: 1 Cold kiln" in result.stderr
    alone = bot("tidy", written(tmp_path / "html.jsonl", lines[0]), status=1)
    assert "no question has Markdown" in alone.stderr
    twice = written(tmp_path / "two.jsonl", "\n".join([lines[1], lines[1]]))
    assert "use --json" in bot("tidy", twice, "--markdown", status=1).stderr


def test_a_dump_gives_the_markdown_of_the_last_revision(bot, tmp_path):
    written(
        tmp_path / "PostHistory.xml",
        """<posthistory>
        <row Id="1" PostHistoryTypeId="1" PostId="7" Text="Old title" />
        <row Id="2" PostHistoryTypeId="2" PostId="7" Text="First text" />
        <row Id="3" PostHistoryTypeId="5" PostId="7" Text="It doesnt heat.&#xD;&#xA;Why?" />
        </posthistory>""",
    )
    posts = '<posts><row Id="7" PostTypeId="1" Title="My kiln" Body="&lt;p&gt;Cold" /></posts>'
    for path in (written(tmp_path / "Posts.xml", posts), tmp_path):
        (row,) = bot("tidy", path, "--json").rows
        assert (row["title"], row["markdown"]) == ("My kiln", "It doesn't heat.\nWhy?")
