"""A site saved in each storage format opens whole. `scripts/freeze_format.py` writes the samples."""

import lzma
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from sitegraph import Workspace
from sitegraph.store import migrations
from sitegraph.store.sqlite.database import SiteFile
from sitegraph.store.tables import metadata
from tests.sites import values

pytestmark = pytest.mark.only_on("sqlite")
SAMPLES = sorted((Path(__file__).parent / "formats").glob("*.db.xz"))


@pytest.fixture(params=SAMPLES, ids=lambda path: path.name)
def saved(request, tmp_path):
    path = tmp_path / "home/sites/forge.db"
    path.parent.mkdir(parents=True)
    path.write_bytes(lzma.decompress(request.param.read_bytes()))
    return path


def test_every_revision_has_a_sample_and_the_last_is_current():
    revisions = sorted(each.revision for each in ScriptDirectory(Path(migrations.__file__).parent).walk_revisions())
    assert [path.name.removesuffix(".db.xz") for path in SAMPLES] == revisions
    assert revisions[-1] == migrations.HEAD


def test_the_revisions_lead_to_the_current_tables(saved):
    def is_declared(_, name, *__):
        """The full-text index is made outside `tables.py`, and two indexes there are PostgreSQL's alone."""
        return not (name or "").startswith(("passage_index", "passage_terms", "passages_by_id", "passages_of_page"))

    database = SiteFile(saved)
    with database.transaction(write=True) as connection:
        migrations.upgrade(connection)
        context = MigrationContext.configure(connection, opts={"include_object": is_declared})
        differences = compare_metadata(context, metadata)
    database.close()
    assert differences == [], "A change to the tables needs a revision."


@pytest.mark.usefixtures("saved")
def test_the_graph_and_its_history_are_whole():
    with Workspace() as workspace:
        site = workspace.site("forge")
        assert [values(site, "Anvil", "price", as_of=run) for run in (1, 2)] == [["5"], ["6"]]
        assert values(site, "Bolt", "price", as_of=1) == ["1"]
        assert values(site, "Harbour Forge", "opened") == ["1921"]
        assert "made anvils" in site.page("index.html").markdown
        assert "6" in site.ask("What is the price of the Anvil?").answer


@pytest.mark.usefixtures("saved")
def test_it_is_rebuilt_from_its_snapshots():
    with Workspace() as workspace:
        site = workspace.site("forge")
        site.hide(site.facts("Anvil", predicate="brand")[0].id)
        assert values(site, "Anvil", "brand") == []
        assert (values(site, "Anvil", "price"), values(site, "Harbour Forge", "opened")) == (["6"], ["1921"])
