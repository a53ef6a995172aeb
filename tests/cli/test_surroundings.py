"""Odd streams, locales and ways of saving a file."""

import json
import os
import subprocess

import pytest

from sitegraph import StoreError, Workspace
from tests.databases import stored
from tests.sites import COMMAND, EXAMPLES, product, run, timeless, write

SAVED_AS = [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]


@pytest.mark.usefixtures("college")
@pytest.mark.parametrize("command", [["export", "college"], ["facts", "college"], ["coverage", "college", "--json"]])
def test_a_closed_pipe_is_quiet_and_a_full_or_closed_output_says_so(command):
    def outcome(**options):
        ended = subprocess.run([*COMMAND, *command], stderr=subprocess.PIPE, text=True, **options)
        return ended.returncode, ended.stderr

    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as pipe:
        assert outcome(stdout=pipe) == (1, "")
    assert "standard output is closed" in outcome(preexec_fn=lambda: os.close(1))[1]
    if os.path.exists("/dev/full"):  # noqa: PTH110
        with open("/dev/full", "w") as full:  # noqa: PTH123
            assert outcome(stdout=full) == (1, "Error: No space left on device.\n")


def test_the_locale_changes_neither_the_graph_nor_the_output(workspace, tmp_path):
    folder = write(tmp_path / "thé", {"茶壺.html": product("Théière", 12)})
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert run("build", folder, env=ascii_only).returncode == 0
    assert "Théière" in run("page", "thé", "茶壺.html", env=ascii_only).stdout
    assert workspace.build(folder).page_changes == {"added": 0, "changed": 0, "removed": 0, "unconfirmed": 0}


@pytest.mark.parametrize(("encoding", "newline"), SAVED_AS)
def test_a_schema_decisions_and_claims_are_the_same_however_they_are_saved(college_folder, tmp_path, encoding, newline):
    claim = {"url": "fees.html", "quote": "4,000 EUR", "subject": "Marine Biology", "subject_type": "Course"}
    files = {
        "schema": (EXAMPLES / "college.schema.toml").read_text(encoding="utf-8"),
        "decisions": '# Ours\n[[decision]]\naction = "edit"\ntype = "Course"\nname = "Boatbuilding"\n'
        'predicate = "tuition"\nvalue = "350 €"\n',
        "claims": 2 * f"{json.dumps(claim | {'predicate': 'tuition', 'value': '4,000 EUR'})}\n",
    }

    def graph(name, **how):
        for kind, text in files.items():
            (tmp_path / kind).write_text(text, **how)
        with Workspace(tmp_path / name) as workspace:
            site = workspace.site(workspace.build(college_folder, schema="schema", decisions="decisions").site)
            return site.import_claims("claims").accepted, timeless(site)

    clean = graph("clean", encoding="utf-8")
    assert (graph("saved", encoding=encoding, newline=newline), "350 €" in str(clean)) == (clean, True)


@pytest.mark.only_on("sqlite")
@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE readings SET page = x'00ff00ff'",
        "UPDATE pages SET title = CAST(x'ff' AS TEXT)",
        "UPDATE facts SET value = '{'",
    ],
)
def test_damage_inside_a_value_is_reported_as_damage(college, damage):
    stored(college, damage)
    with pytest.raises(StoreError, match="the file is damaged"):
        college.page("fees.html"), college.facts()


def test_a_private_file_stays_private_when_it_is_written_again(college, tmp_path):
    out = tmp_path / "graph.jsonl"
    out.touch(0o600)
    college.export_to(out)
    assert out.stat().st_size
    assert out.stat().st_mode & 0o777 == 0o600
