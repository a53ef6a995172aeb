import pytest

from sitegraph import UsageError, Workspace
from tests.sites import html, write


def test_an_argument_wins_over_the_environment_then_the_local_file_then_the_users(tmp_path, monkeypatch):
    users = "config/sitegraph/sitegraph.toml"
    local = "max_pages = 2\nconnections = 2\nworkers = 2"
    write(tmp_path, {users: local.replace("2", "1") + "\nstale_days = 1", "sitegraph.toml": local})
    monkeypatch.setenv("SITEGRAPH_MAX_PAGES", "3")
    monkeypatch.setenv("SITEGRAPH_CONNECTIONS", "3")
    found = {each.name: (each.value, each.origin) for each in Workspace(max_pages=4).config()}
    assert [found[name] for name in ("max_pages", "connections", "workers", "stale_days", "timeout")] == [
        (4, "argument"),
        (3, "SITEGRAPH_CONNECTIONS"),
        (2, str(tmp_path / "sitegraph.toml")),
        (1, str(tmp_path / users)),
        (30, "default"),
    ]


def test_a_flag_wins_over_a_setting(web):
    web.pages = {"/": html("Home", links="abc")} | {f"/{name}": html(name) for name in "abc"}
    with Workspace(max_pages=2) as workspace:
        assert [workspace.build(web.url).pages, workspace.build(web.url, max_pages=3).pages] == [2, 3]


def test_a_relative_home_is_beside_its_file(tmp_path, monkeypatch):
    monkeypatch.delenv("SITEGRAPH_HOME")
    write(tmp_path, {"config/sitegraph/sitegraph.toml": '\ufeffhome = "data"\r\n'})
    assert Workspace().settings.home == str(tmp_path / "config/sitegraph/data")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"max_page = 5", "there is no setting `max_page`"),
        (b"max_pages = 0", "`max_pages` cannot be 0"),
        (b'timeout = "0,5"', "`timeout` cannot be '0,5'"),
        (b"timeout = nan", "`timeout` cannot be nan"),
        (b"timeout: 5", "is not valid TOML"),
        ("# é".encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, message):
    (tmp_path / "sitegraph.toml").write_bytes(content)
    with pytest.raises(UsageError, match=rf"sitegraph\.toml.*{message}"):
        Workspace()


def test_a_working_folder_cannot_choose_where_a_key_is_sent(tmp_path):
    (tmp_path / "sitegraph.toml").write_text('embed_url = "http://127.0.0.1:1/v1"')
    with pytest.raises(UsageError, match="cannot set `embed_url`"):
        Workspace()
