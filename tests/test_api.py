import subprocess
import sys

import pytest

import sitegraph
from sitegraph import Site, Workspace
from sitegraph.cli import cli as commands
from tests.sites import product


def test_every_public_name_can_be_imported():
    assert [getattr(sitegraph, name).__name__ for name in sitegraph.__all__] == sitegraph.__all__
    with pytest.raises(AttributeError):
        sitegraph.Unknown  # noqa: B018


def test_every_command_is_a_method_of_the_same_name():
    # Python keeps these two words for itself.
    spelt_out = {"import": "import_claims", "eval": "evaluate"}
    names = [
        spelt_out.get(name, name.replace("-", "_"))
        for name in commands.commands
        if name not in ("serve", "mcp", "live", "worker")
    ]
    assert [name for name in names if not (hasattr(Workspace, name) or hasattr(Site, name))] == []


def test_help_loads_no_heavy_library():
    program = "import sys, sitegraph.cli; print(*{'sqlalchemy', 'aiohttp', 'selectolax', 'rich'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "\n"


def test_a_site_goes_by_its_name_or_any_spelling_of_its_source(workspace, web, college, college_folder):
    web.pages["/docs/"] = product("Anvil", 5)
    workspace.build(f"{web.url}docs/", name="shop")
    spellings = ["shop", f"{web.url}docs", f"{web.url}docs/index.html#top", college_folder, "./college/"]
    assert [workspace.site(each).name for each in spellings] == ["shop"] * 3 + ["college"] * 2


@pytest.mark.only_on("sqlite")
def test_workspaces_do_not_share_their_sites(college, tmp_path):
    with Workspace(tmp_path / "other") as other:
        assert other.sites() == []


def test_a_build_ends_its_events_with_its_summary(workspace, college_folder):
    events = []
    summary = workspace.build(college_folder, on_event=events.append)
    kinds = dict.fromkeys(getattr(event, "name", type(event).__name__) for event in events)
    assert (list(kinds), events[-1].summary) == (
        ["Started", "Visited", "extract", "link", "resolve", "relate", "Finished"],
        summary,
    )


def test_a_script_with_no_main_guard_runs_once(college_folder, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sitegraph, sitegraph.build.pool\n"
        "sitegraph.build.pool._WORK_WORTH_A_POOL = -1\n"
        "print(sitegraph.Workspace(workers=2).build('college').pages)"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "14\n"
