import gc
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sitegraph import NotFoundError, Workspace
from sitegraph.errors import StoreError
from sitegraph.service.access import Access
from sitegraph.service.desk import Desk
from sitegraph.store.catalog import Catalog, open_catalog


@pytest.mark.parametrize("is_by_another", [False, True])
def test_a_site_that_was_removed_while_open_says_so_and_leaves_nothing(workspace, college, is_by_another):
    college.stats()
    (Workspace() if is_by_another else workspace).remove("college")
    for use in (college.stats, college.review):
        with pytest.raises(NotFoundError, match="college has been removed"):
            use()
    assert workspace.sites() == []


@pytest.mark.usefixtures("college")
def test_a_site_that_goes_while_the_sites_are_listed_is_left_out(workspace, college_folder, monkeypatch):
    monkeypatch.setattr(Catalog, "names", lambda _: ["a-moment-ago", "college"])
    assert [each.name for each in workspace.sites()] == ["college"]
    assert workspace.site(college_folder).name == "college"


@pytest.mark.usefixtures("college")
def test_a_server_keeps_a_site_open_by_its_source_until_it_is_removed(workspace, college_folder):
    with Desk(Access(), print) as desk:
        assert desk.site(str(college_folder)) is desk.site(str(college_folder)) is desk.site("college")
        workspace.remove("college")
        desk.refresh(None)
        with pytest.raises(NotFoundError, match="There is no site"):
            desk.site(str(college_folder))


@pytest.mark.only_on("sqlite")
@pytest.mark.usefixtures("college")
def test_a_file_that_cannot_be_compacted_says_why(workspace, monkeypatch):
    monkeypatch.setattr("sitegraph.store.sqlite.database._BUSY_SECONDS", 0)
    with (
        closing(open_catalog(workspace.settings).open("college")) as store,
        closing(sqlite3.connect(store.database.name)) as other,
    ):
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreError, match="another program has it locked"):
            store.database.give_back_space()


@pytest.mark.only_on("sqlite")
def test_a_site_that_is_dropped_is_closed(workspace, college_folder):
    workspace.build(college_folder)
    assert workspace.site("college").search("tuition")
    gc.collect()
    # The last connection to close takes the write-ahead log away.
    assert not Path(workspace.settings.home, "sites", "college.db-wal").exists()
