"""config.toml: its defaults, its errors, and the forms in which editors save it."""

import os
import re
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Struct

from bot.config import Config, Site, load, parse, secret, write_template
from bot.config.loading import TEMPLATE
from bot.config.settings import KINDS, Server
from bot.errors import BotError

TABLES = [Site, Server, *KINDS.values(), *Config.__annotations__.values()]
KEYS = sorted({key for table in TABLES for key in getattr(table, "__struct_fields__", ())})
TEXT = '# Réglages\n[sites."ru.stackoverflow"]\ntags = ["база-данных"]\n'


def test_the_template_states_the_real_defaults():
    text = TEMPLATE.read_text()
    assert parse(text) == parse(re.sub(r"(?m)^#(?=\w)", "", text)) == parse("")


def test_the_template_shows_every_key_and_its_examples_work():
    text = re.sub(r"(?m)^# ?(?=\[|\w+ = )", "", TEMPLATE.read_text())
    assert set(re.findall(r"(?m)^(\w+) = ", text)) == {*KEYS, "kind"} - {"server"}
    assert list(parse(text).channels) == ["files", "team", "chat", "email"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[api]\npoll_minuts = 3", "api.poll_minuts is not a setting; did you mean poll_minutes?"),
        ("[chanels.files]", "chanels is not a setting; did you mean channels?"),
        ("[digest]\nx = 1", "digest.x is not a setting; use one of time, zone"),
        (
            '[channels.team]\nknd = "slack"',
            "channels.team.knd is not a setting; did you mean kind?",
        ),
        ('sites = ["a"]', "sites must be a table"),
        ('[sites.a]\ntags = "python"', "sites.a.tags must be a list"),
        ("[sites.a]\ntags = [1]", "sites.a.tags must be a list"),
        ('[sites.a]\ndrafts = "no"', "sites.a.drafts must be true or false"),
        ("[sites.a]\nthreshold = 80", "sites.a.threshold must be at most 1"),
        ("[sites.a]\nmax_score = 0.5", "sites.a.max_score must be a whole number"),
        ("[api]\npoll_minutes = 0.1", "api.poll_minutes must be at least 1"),
        ("[api]\npoll_minutes = nan", "api.poll_minutes must be at least 1"),
        ("[api]\npoll_minutes = true", "api.poll_minutes must be a number"),
        ('[model]\ndevice = "gpu"', "model.device must be one of auto, cpu, cuda"),
        ('[digest]\nzone = "Mars"', "digest.zone must be"),
        ('[digest]\ntime = "8 am"', "digest.time must be a 24-hour time"),
        ("[channels.slack]", "channels.slack.url is missing"),
        ("[channels.team]", "channels.team.kind must be one of"),
        ('[channels."../x"]', "a channel's name may have only"),
        ('[channels.email]\nhost="h"\nsender="bot"\nto=["a@b"]', "'bot' is not an e-mail address"),
    ],
)
def test_errors_name_the_key_and_the_fix(text, message):
    with pytest.raises(BotError, match=re.escape(message)):
        parse(text)


@given(
    st.sampled_from(
        [*Config.__struct_fields__, "sites.a", "model.server", *(f"channels.{k}" for k in KINDS)]
    ),
    st.dictionaries(
        st.sampled_from([*KEYS, "kind"]),
        st.sampled_from(f'0 -1 0.5 {10**400} inf true "" "a" [] ["a"] [1] {{}} 08:00:00'.split()),
        max_size=3,
    ),
)
def test_any_table_is_taken_or_refused_by_name(name, table):
    try:
        assert isinstance(parse(f"[{name}]\n" + "\n".join(map(" = ".join, table.items()))), Struct)
    except BotError as error:
        assert str(error).startswith(name)


def test_each_kind_of_channel_has_its_own_defaults_and_ignores_other_kinds_keys():
    keys = 'url = "u"\nhost = "h"\nsender = "a@b"\nto = ["a@b"]\nroom = 1\n'
    config = parse("".join(f"[channels.{kind}]\n{keys}" for kind in ("files", "slack", "email")))
    found = [(c.daily_cap, c.reports, c.min_confidence) for c in config.channels.values()]
    assert found == [(0, True, None), (50, True, None), (50, False, None)]


def test_sites_and_tags_are_spelled_as_the_api_spells_them():
    config = parse(
        '[sites."SuperUser.com"]\ntags = ["SSH"]\nexclude_tags = ["Vim"]\n'
        '[channels.files]\nsites = ["Unix.stackexchange.com"]\ntags = ["C#"]'
    )
    assert config.sites == {"superuser": Site(tags=("ssh",), exclude_tags=("vim",))}
    assert (config.channels["files"].sites, config.channels["files"].tags) == (("unix",), ("c#",))


def test_a_question_with_no_site_is_the_first_sites_and_an_unlisted_site_has_the_defaults():
    config = parse("[sites.a]\ndrafts = false\nthreshold = 0.7\n[sites.b]\ndrafts = true")
    assert config.site("") == Site(drafts=False, threshold=0.7) and config.site("c") == Site()


@pytest.mark.parametrize("url", ["https://a.test", "http://[::1]:8000", "https://a.test/retitle"])
def test_the_web_address_loses_its_last_slash(url):
    assert parse(f'[web]\nurl = "{url}/"').web.url == url


@pytest.mark.parametrize(
    "url", ["a.test", "https://", "javascript:x", "https://u:p@a.test", "https://a.test/?x", " "]
)
def test_a_web_address_that_would_make_bad_links_is_refused(url):
    with pytest.raises(BotError, match="web.url must be an address like"):
        parse(f'[web]\nurl = "{url}"')


def test_secrets_come_from_the_environment_and_are_never_shown(monkeypatch):
    monkeypatch.setenv("HOOK", "T456\r\n")
    assert secret("env:HOOK") == secret("T456") == "T456"
    assert "T456" not in repr(parse('[channels.slack]\nurl = "T456"'))
    with pytest.raises(BotError, match="NO_SUCH is not set"):
        secret("env:NO_SUCH")


@pytest.mark.parametrize(("folder_mode", "umask", "mode"), [(0o755, 0, 0o600), (0o2770, 7, 0o660)])
def test_strangers_cannot_read_a_new_config(tmp_path, folder_mode, umask, mode):
    path = tmp_path / "config.toml"
    tmp_path.chmod(folder_mode)
    before = os.umask(umask)
    try:
        write_template(path)
    finally:
        os.umask(before)
    assert stat.S_IMODE(path.stat().st_mode) == mode and load(path) == parse("")


def test_the_template_never_replaces_a_config(tmp_path):
    (tmp_path / "config.toml").write_text("# mine")
    with pytest.raises(FileExistsError):
        write_template(tmp_path / "config.toml")
    assert (tmp_path / "config.toml").read_text() == "# mine"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_line_ends_and_a_byte_order_mark_change_nothing(tmp_path, encoding, newline):
    (tmp_path / "config.toml").write_text(TEXT, encoding, newline=newline)
    assert load(tmp_path / "config.toml").sites["ru.stackoverflow"].tags == ("база-данных",)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251"])
def test_other_encodings_are_named_not_guessed(tmp_path, encoding):
    (tmp_path / "config.toml").write_text(TEXT.replace("é", "«"), encoding, errors="replace")
    with pytest.raises(BotError, match="save it as UTF-8"):
        load(tmp_path / "config.toml")


@pytest.mark.parametrize("end", ["", " # a comment\n"])
@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("path = “secret”", "use straight quotes"),
        ('path = "secret”', "use straight quotes"),
        ("refused_words = [„secret“]", "use straight quotes"),
        ('path\u00a0= "secret"', "no-break or invisible space"),
        (r'path = "C:\Users\secret"', "single quotes"),
        (r'path = "secret\new"', "single quotes"),
        ("threshold = 0,8", "decimal point"),
        ("max_score = −1", "plain hyphen"),
        ("writer = False", "true or false, in lower case"),
        ("path = secret", "put text in quotes"),
        ("time = 8:00", "put text in quotes"),
        (r"{\rtf1\ansi", "rich text"),
        ("```toml", "Markdown"),
    ],
)
def test_what_editors_and_habits_do_to_a_line_is_named(line, fix, end):
    with pytest.raises(BotError, match=fix) as caught:
        parse(f"[model]\n{line}{end}")
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("name", ["config.toml.txt", "config.toml.toml", "config.txt"])
def test_a_misnamed_file_is_not_passed_over(tmp_path, name):
    (tmp_path / name).write_text("[sites.superuser]")
    with pytest.raises(BotError, match=f"{name} is not read; rename it to config.toml"):
        load(tmp_path / "config.toml")
    (tmp_path / "config.toml").write_text("[sites.unix]")
    assert load(tmp_path / "config.toml").first_site == "unix"


def test_a_broken_link_is_not_taken_for_no_config(tmp_path):
    (tmp_path / "config.toml").symlink_to(tmp_path / "gone")
    with pytest.raises(FileNotFoundError):
        load(tmp_path / "config.toml")


def test_init_writes_the_template_and_then_checks_it(bot, tmp_path):
    path = tmp_path / "home" / "config.toml"
    assert bot("init").stdout == f"{path}\n" and path.stat().st_mode & 0o077 == 0
    path.write_text(path.read_text().replace("#max_pages", "max_page"))
    assert "did you mean max_pages?" in bot("init", status=1).stderr
