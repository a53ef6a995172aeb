import os
import pty
import socket
import sqlite3
import subprocess
from contextlib import closing, suppress

import pytest

from tests.sites import COMMAND, html, product, run, write


def test_build_prints_a_summary_and_the_next_command(cli, college_folder):
    status, out, err = cli("build", college_folder)
    assert (status, err) == (0, "")
    assert out.startswith("college is READY: 14 of 14 pages link to or from another.\n14 pages, 106 links, ")
    assert out.endswith('Next: sitegraph ask college "your question"\n')
    assert "none changed" in cli("build", "college").out
    (college_folder / "faq.html").unlink()
    out = cli("build", "college").out
    assert "1 removed" in out
    assert out.endswith("Next: sitegraph diff college\n")


def test_build_says_when_a_folder_stands_in_the_way_of_a_sites_name(cli, web, college_folder):
    web.pages["/"] = html("Home")
    cli("build", web.url, "--name", "college")
    assert cli("build", "college").err.startswith("college is a folder here, and is built as college-2.")


def test_a_capped_build_that_is_not_ready_succeeds(cli, web):
    web.pages = {"/": html("Home", links="ab"), "/a": html("A"), "/b": html("B")}
    result = cli("build", web.url, "--max-pages", 1, "--json")
    (summary,) = result.records
    assert summary.keys() >= {"site", "pages", "links", "entities", "facts", "relations", "rejected"}
    assert (result.status, summary["verdict"], summary["skipped"]) == (0, "NOT-READY", {"max_pages": 2})


def test_a_terminal_gets_a_progress_bar_and_stdout_only_the_result(college_folder):
    terminal, its_end = pty.openpty()
    command, shown = [*COMMAND, "build", college_folder, "--json"], b""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=its_end, env=os.environ | {"TERM": "xterm"}) as build:
        os.close(its_end)
        # Linux ends a terminal's output with an error.
        with suppress(OSError), os.fdopen(terminal, "rb", buffering=0) as screen:
            while chunk := screen.read(4096):
                shown += chunk
        assert build.stdout.read().startswith(b'{"site":"college"')
    assert b"Reading" in shown
    assert "━".encode() in shown


def test_read_gives_a_line_for_each_argument_and_stores_nothing(cli, web, tmp_path):
    web.pages["/anvil"] = product("Anvil", 5)
    write(tmp_path, {"bolt.html": product("Bolt", 1, ["nut.html"])})
    result = cli("read", f"{web.url}anvil", "lost.html", "bolt.html", "--json")
    anvil, lost, bolt = result.records
    assert (result.status, anvil["facts"][0]["value"], bolt["title"], "error" in lost) == (0, 5, "Bolt", True)
    assert f"]({tmp_path.as_uri()}/nut.html)" in bolt["markdown"]
    assert cli("read", "bolt.html").out.splitlines()[-1].split() == ["Bolt", "price", "1", "EUR"]
    assert cli("read", "lost.html", f"{web.url}lost").status == 1
    assert not (tmp_path / "home").exists()


def test_sites_and_remove(cli, college_folder):
    assert "no sites yet" in cli("sites").out
    cli("build", college_folder)
    assert cli("sites").out.splitlines()[1].split()[:2] == ["college", "14"]
    assert [site["source"] for site in cli("sites", "--json").records] == [str(college_folder)]
    assert cli("remove", college_folder) == (0, "Removed college.\n", "")
    assert cli("sites", "--json").out == ""


def test_config_says_where_each_value_is_from(cli):
    assert {"name": "delay", "value": 0, "origin": "SITEGRAPH_DELAY"} in cli("config", "--json").records
    assert ["max_pages", "5000", "default"] in [line.split() for line in cli("config").out.splitlines()]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["build", "htp:/x"], 2, "neither a path that exists nor an address"),
        (["build", "~nobody-at-all/x"], 2, "neither a path that exists nor an address"),
        (["build", "ftp://x.example/"], 2, "not a valid http or https address"),
        (["build", "file://server/x"], 2, "not a valid http or https address"),
        (["build", "college/fees.html"], 2, "is not a folder"),
        (["build", "college", "--base-url", "docs"], 2, "--base-url needs an address"),
        (["build", "college", "--name", "a/b"], 2, "cannot name a site"),
        (["stats", "colege"], 1, "There is no site 'colege'. There are: college."),
        (["remove", "colege"], 1, "There is no site"),
        (["page", "college", "lost"], 1, "has no page 'lost'"),
        (["page", "college", "\udcff"], 2, "not UTF-8"),
        (["neighbors", "college", "fees.html", "--depth", "0"], 2, "depth must be at least 1"),
        (["coverage", "college", "--outcome", "raed"], 2, "There is no outcome 'raed'"),
        (["export", "college", "--format", "xls"], 2, "There is no format 'xls'"),
        (["diff", "college", "yesterday"], 2, "neither a run's number nor a date"),
        (["verify", "college", "--root", "college"], 2, "are for a file"),
    ],
)
@pytest.mark.usefixtures("college")
def test_a_mistake_gets_one_line(cli, arguments, status, message):
    result = cli(*arguments)
    assert (result.status, result.out, len(result.err.splitlines())) == (status, "", 1)
    assert message in result.err


def test_a_dead_host_gets_one_line_and_leaves_no_site(cli):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        status, _, err = cli("build", f"127.0.0.1:{deaf.getsockname()[1]}")
    assert (status, len(err.splitlines()), cli("sites", "--json").out) == (1, 1, "")
    assert "connection refused" in err


@pytest.mark.only_on("sqlite")
def test_a_data_folder_that_cannot_be_written(college_folder, monkeypatch):
    monkeypatch.setenv("SITEGRAPH_HOME", str(college_folder / "fees.html"))
    result = run("build", college_folder)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert "Cannot write to" in result.stderr


@pytest.mark.parametrize("damage", ["overwritten", "cut short", "emptied"])
@pytest.mark.only_on("sqlite")
def test_a_damaged_store_says_so_and_can_be_removed(cli, college_folder, tmp_path, damage):
    for name in ("college", "sound"):
        cli("build", college_folder, "--name", name)
    file = tmp_path / "home/sites/college.db"
    file.write_bytes({"overwritten": b"x" * 5000, "cut short": file.read_bytes()[:50_000], "emptied": b""}[damage])
    status, _, err = cli("stats", "college")
    assert (status, len(err.splitlines())) == (1, 1)
    assert "damaged. Restore it" in err
    assert [bool(site["error"]) for site in cli("sites", "--json").records] == [True, False]
    assert [cli("remove", "college").status, cli("build", college_folder, "--name", "college").status] == [0, 0]


@pytest.mark.only_on("sqlite")
def test_a_store_from_a_newer_version_is_left_alone(cli, college_folder, tmp_path):
    cli("build", college_folder)
    file = tmp_path / "home/sites/college.db"
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    before = file.read_bytes()
    for arguments in (["stats", "college"], ["build", college_folder, "--name", "college"]):
        assert cli(*arguments) == (
            1,
            "",
            f"Error: A newer sitegraph has written {file}. Upgrade sitegraph to open it.\n",
        )
    assert file.read_bytes() == before
