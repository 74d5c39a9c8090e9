"""Which drafts may be shown: tables of what an editor would accept, and what they would not."""

from html import escape

import pytest
from hypothesis import given, settings

from model.drafting import rules
from model.drafting.checks import Original, broken_promise
from model.drafting.names import invented
from model.drafting.negation import drops_negation
from model.drafting.prepare import prepare
from model.questions.question import Question
from tests.strategies import hostile_text


def verdict(draft, body, title="It does not work", tags=(), code=""):
    html = f"<p>{escape(body)}</p><pre>{escape(code)}</pre>"
    return broken_promise(draft, Original.of(prepare(Question(title, html, tags))))


@pytest.mark.parametrize(
    ("words", "source"),
    [
        ("two PDFs", "each pdf"),
        ("a CSV", "my CSVs"),
        ("the user IDs", "a list of users"),
        ("several JButtons", "a JButton"),
        ("DigitalOcean", "Digital Ocean"),
        ("JasperReports", "jasper-reports"),
        ("Spring Boot", "springboot"),
        ("JavaScript", "my JS file"),
        ("JS", "javascript"),
        ("PostgreSQL", "postgres"),
        ("VS Code", "vscode"),
        ("C#", "csharp"),
        ("React", "reactjs"),
        ("Node.js", "nodejs"),
        ("Vue.js", "vue"),
        ("Angular 6", "angular6"),
        ("Python 3", "python-3.x"),
        ("CentOS 7", "centos7"),
        ("Firefox 59", "Firefox 59.0.3"),
        ("MySQL 8", "mysql v8"),
        ("a 100 MB file", "over 100mb"),
        ("a 256-byte key", "256 bytes"),
        ("a JWT-based login", "jwt"),
        ("a 2D array", "a two-dimensional array"),
        ("a Pane", "new AnchorPane()"),
        ("read_csv()", "pd.read_csv(path)"),
        ("__init__", "def __init__(self)"),
        ("Class<?>", "void load(Class<?> type)"),
        ("Map<String, Integer>", "Map<String, Integer> counts"),
        ("{{ form }}", "<div>{{ form }}</div>"),
        ("grid[i][j]", "x = grid[i][j];"),
        ("max(a, b)", "max(a,b)"),
        ("== and ===", "a == b but a === b"),
        ("the file(s)", "some files"),
        ("a stray '}'", "a brace"),
        ("tar --exclude", "tar --exclude=logs"),
        ("$HOME and $PATH", "echo $HOME $PATH"),
        ("windows that react to a click", "a frame"),
    ],
)
def test_true_drafts_pass(words, source):
    assert verdict(f"How to work with {words} in a loop?", f"I have {source} here.") is None


@pytest.mark.parametrize(
    ("words", "source"),
    [
        ("KeyError", "an IndexError"),
        ("get_user", "get_user_name"),
        ("get_user", "to get user names"),
        ("getUser", "to get user names"),
        ("getUsers", "getUser"),
        ("Python 3.1", "Python 3.11"),
        ("Angular 7", "angular6"),
        ("Angular 6", "angular 16"),
        ("version 2", "lodash 2.4 and a list"),
        ("a 404", "a 403"),
        ("a 512-byte key", "256 bytes"),
        ("Java", "JavaScript"),
        ("JavaScript", "Java and JSON"),
        ("C", "C#"),
        ("C", "C++"),
        ("C++", "C"),
        ("Windows", "a window"),
        ("React", "a reactive form"),
        ("Selenium", "a headless browser"),
        ("Entity Framework", "an entity"),
        ("AWS", "a server"),
        ("pandas", "a table"),
        ("a Django-based site", "a site"),
        ("tar --force", "tar --exclude"),
        ("Class<? >", "Class<?> type"),
        ("List<Integer>", "List<String> and an Integer"),
        ("{ form }", "{{ form }}"),
        ("{{ form }", "{{ form }}"),
        ("grid[j][i]", "grid[i][j]"),
        ("max(b, a)", "max(a, b)"),
        ("x=6", "x=5 and y=6"),
        ("!== here", "a != b"),
        ("me@example.com", "me@example.com"),
    ],
)
def test_invented_and_garbled_drafts_fail(words, source):
    assert verdict(f"How to work with {words} in a loop?", f"I have {source} here.")


def test_the_first_word_may_be_english_but_not_an_unmentioned_product():
    body = "My form comes up empty."
    assert verdict("Submitting the form leaves it empty", body) is None
    assert verdict("Django form comes up empty", body) == "it invents Django"
    assert verdict("Django form comes up empty", body, tags=("django-forms",)) is None


def test_every_invention_is_named():
    title = "Why does read_csv raise KeyError in pandas 1.5?"
    assert invented(title, "pd.read_csv fails in pandas 2.1") == ["KeyError", "1.5"]


@pytest.mark.parametrize(
    ("formula", "allowed"),
    [
        (r"$\sum_{k=1}^m \frac{1}{k^3}$", True),
        (r"$x_k < y_k$", True),
        (r"$[0, 1)$", True),
        ("O(m)", True),
        ("the series", True),
        (r"\sum_{k=1}^m \frac{1}{k^3}", False),
        (r"$\frac{1}{k^3}$", False),
        (r"$\sum_{k=1}^m \frac{1}{k^2}$", False),
        (r"$\sum_{k=1}^m", False),
        (r"$x_k > y_k$", False),
        ("frac 1 k^3", False),
        ("x_k", False),
    ],
)
def test_a_formula_is_whole_or_absent(formula, allowed):
    body = r"Is $$\sum_{k=1}^m \frac{1}{k^3}$$ in $O(m)$ if $x_k < y_k$ on $[0, 1)$?"
    assert (verdict(f"How to bound {formula} from above?", body) is None) == allowed


@pytest.mark.parametrize(
    ("quotation", "allowed"),
    [
        ("The lock was not released", True),
        ("not released: code 7", True),
        ("The lock was released", False),
        ("lock was not rel", False),
        ("On saving the lock", False),
    ],
)
def test_a_quotation_must_be_in_the_question(quotation, allowed):
    code = "Error: the lock was not\n  released (code 7)"
    assert (verdict(f'"{quotation}" when saving', "On saving I get", code=code) is None) == allowed


@pytest.mark.parametrize(
    ("title", "quotation", "allowed"),
    [
        ("Unable to save my drawing", "Unable to save my drawing", False),
        ("Error when opening my drawing", "Error when opening my drawing", False),
        ("Editor says 'disk is locked'", "disk is locked", True),
        ("disk is locked error on saving", "disk is locked", True),
        ("The disk 'sda' is locked", "The disk 'sda' is locked", True),
        ("IOError: disk is locked", "IOError: disk is locked", True),
        ("Palette cannot be resolved to a type", "Palette cannot be resolved to a type", True),
        ("Editor on the laptop: brush not found", "brush not found", True),
        ("invalid canvas size in the editor", "Invalid canvas size", True),
        ("Could not open the swap file", "Could not open the swap file", True),
        ("Could not open my drawing", "Could not open my drawing", False),
        ("Brush not working as expected", "Brush not working as expected", False),
        ("Getting invalid colours when saving", "Getting invalid colours when saving", False),
        ("Cannot draw a circle", "Cannot draw a circle", False),
        ("The editor lost a brush", "brush not found", False),
    ],
)
def test_the_askers_own_words_are_not_quoted_as_an_error(title, quotation, allowed):
    draft = f'"{quotation}" after an update'
    assert (verdict(draft, "It began after an update.", title) is None) == allowed


@pytest.mark.parametrize(
    ("title", "allowed"),
    [
        ("[java] Sort a list by its length", False),
        ("[x] Sort a list by its length", False),
        ("Sort a list by its length [closed]", False),
        ("Too short", False),
        ("Sort " * 31, False),
        ("[Vue warn]: a list has no key", True),
        ("Why is a[0] not the first item?", True),
    ],
)
def test_the_sites_own_rules(title, allowed):
    assert (rules.broken_rule(title) is None) == allowed


@pytest.mark.parametrize(
    ("old", "new", "dropped"),
    [
        ("Select rows not in a table", "How to select rows in a table?", True),
        ("Button doesn't show", "Why does my button show?", True),
        ("Button doesn't show", "Why is my button not shown?", False),
        ("Rows where a column is not null", "How to get rows where a column is null?", True),
        ("Cannot connect to MySQL", "How to connect to MySQL?", False),
        ("Cannot connect to MySQL", "Why can I connect to MySQL?", True),
        ("Cannot connect to MySQL", "PHP can connect to MySQL after a timeout", True),
        ("Cannot connect to MySQL", "PHP hangs when connecting to MySQL", False),
        ("Unable to print a chart", "Why does printing a chart give a black page?", False),
        ("Menu doesn't show", "How to show a menu over a map?", False),
        ("Menu not showing", "How to show a menu over a map?", False),
        ("Rows not matching a date", "How to get the rows matching a date?", True),
        ("Rows that don't match a date", "How to match rows by date?", True),
        ("How to not save a draft", "How to save a draft?", True),
        ("Don't save a draft on exit", "How to save a draft on exit?", True),
        ("Zip files without compression", "How to zip files with compression?", True),
        ("Login doesn't work", "Login returns 403 and works on staging", False),
        ("View not updating after timout", "View updating after a timeout", True),
        ("x is not a function", "TypeError: x is a function", True),
        ("My test doesn't fail", "Why is my test failing?", True),
        ("Is a port open or not in Go", "How to tell whether a port is open in Go?", False),
        ("Get the no of rows", "How to get the number of rows?", False),
        ("Count days without Sundays", "How to count days, excluding Sundays?", False),
        ("Find files that are not tracked", "How to find non-tracked files or track them?", False),
    ],
)
def test_negations_are_kept(old, new, dropped):
    assert drops_negation(old, new) is dropped


REVERSALS = """\
Regex to match lines not containing foo | How to match lines that contain foo?
Select rows not matching a date | How to select rows that match a date?
Find records not existing in another table | How to find records that exist in another table?
Check a file does not exist | How to check that a file exists?
Ensure cron job doesn't run twice | How to run a cron job twice?
Making sure a dialog doesn't open twice | How to open a dialog twice?
Ensuring a form isn't submitted on Enter | How to submit a form on Enter?
Guarantee a worker won't restart on exit | How to restart a worker on exit?
Cron job shouldn't run on Sundays | How to run a cron job on Sundays?
Cron job should not be running on Sundays | How to run a cron job on Sundays?
Password must not be stored in the session | How to store a password in the session?
Assert a mock was not called | How to call a mock?
Setting a cookie so it does not expire | How to expire a cookie?
Getting users not logged in | How to log in users?
Regex for words not starting with a vowel | How to start words with a vowel in a regex?
Customers not ordering in May | How to list customers who order in May?
Files not ending in .txt | How to list files which end in .txt?
Lines not containing foo | How do I get lines to contain foo?
Branches not merged into main | How can I see branches I merge into main?
Rows not matching a date | Rows that match a date cause a timeout
Rows not matching a date | Query for matching rows hangs
Users not assigned to a group | Listing assigned users returns 0
Thread doesn't exit on close | Thread exits on close and the app hangs
Page isn't cached by nginx | Why does nginx cache a different page?
Token does not expire | Token expires with 401
Socket not closing after send | Socket closes after send with IOException
Service won't start on boot | Why does the service start on boot after a timeout?
Login doesn't work on staging | Login works on staging after a timeout
Regex for numbers with no 0 at the start | Regex for numbers with 0 at the start
Build with no 3rd party libraries | How to build with 3rd party libraries?
Rows where a name is short or not unique | How to get rows where a name is short or unique?
Check if a key is blank or not present | How to check if a key is present?
Find ids that are odd or not in the list | How to find ids that are odd or in the list?
Delete rows that are expired or not in the list | How to delete expired rows in the list?
Delete files not modified today | How to delete files modified today?
Tell git not to track a folder | How to track a folder in git?
Button is not disabled while saving | Why is the button disabled while saving?
Lines not containing foo | How to match lines containing foo, ignoring case?
Containers not using a volume | How to list stopped containers that use a volume?
Jobs not finished today | How to list jobs finished today, excluding retries?
Skip tests not marked slow | How to mark tests slow and skip them?
"""


@pytest.mark.parametrize("pair", REVERSALS.splitlines())
def test_a_reversal_is_refused(pair):
    assert drops_negation(*pair.split(" | "))


@settings(max_examples=60)
@given(hostile_text, hostile_text)
def test_no_text_makes_a_made_up_name_pass(draft, body):
    assert verdict(f"Why does Zq7Lib fail? {draft}", body)
