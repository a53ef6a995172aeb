"""A site is the same in both databases, and in PostgreSQL it is kept apart from the others."""

import random
import string
from pathlib import Path

import pytest
from msgspec import to_builtins

from sitegraph import StoreError, UsageError, Workspace
from sitegraph.store import tables
from tests.databases import new_database, run_sql
from tests.graphs import build
from tests.sites import html, outcomes, product, replace_in, run, timeless, values, write

pytestmark = pytest.mark.only_on("postgres")


@pytest.fixture
def local():
    with Workspace(database_url="") as workspace:
        yield workspace


def without_times(value):
    if isinstance(value, dict):
        return {k: without_times(v) for k, v in value.items() if not k.endswith(("_at", "_seen", "seconds", "_file"))}
    return [without_times(each) for each in value] if isinstance(value, list | tuple) else value


def everything(site):
    results = {
        "export": timeless(site),
        "earlier export": timeless(site, as_of=site.diff().before or None),
        "runs": site.runs(),
        "stats": site.stats(),
        "coverage": site.coverage(),
        "page": site.page("fees.html"),
        "neighbors": site.neighbors("fees.html", depth=2),
        "facts": site.facts(type="Course", where="tuition<5000"),
        "path": site.path("Ada Okafor", "Boatbuilding"),
        "explain": site.explain("Marine Biology", "tuition"),
        "audit": site.audit(),
        "review": site.review(),
        "diff": site.diff(),
        "verify": site.verify(stored=True),
        "search": site.search("who teaches marine biology"),
        "ask": site.ask("What is the deposit for Boatbuilding?"),
        "sql": site.sql("SELECT url, (SELECT count(*) FROM evidence) FROM pages ORDER BY url"),
    }
    return without_times(to_builtins(results))


def live(workspace, folder):
    """Build, change, refresh and decide."""
    site = workspace.site(workspace.build(folder).site)
    replace_in(folder / "fees.html", "4,000 EUR", "4,500 EUR")
    (folder / "faq.html").unlink()
    workspace.build(folder)
    site.pin("Marine Biology", "tuition")
    site.hide("Ada Okafor", "email")
    return site


def test_a_sites_whole_life_gives_the_same_results_beside_a_lookalike(workspace, local, college_folder, tmp_path):
    twin = college_folder.copy(tmp_path / "twin")
    replace_in(twin / "fees.html", "3,200", "9,999")
    twin_site = live(workspace, twin)
    twin_before = everything(twin_site)
    sites = [each.site(each.build(college_folder).site) for each in (workspace, local)]
    assert everything(sites[0]) == everything(sites[1])
    replace_in(college_folder / "fees.html", "4,000 EUR", "4,200 EUR")
    (college_folder / "faq.html").unlink()
    for each, site in zip((workspace, local), sites, strict=True):
        each.build(college_folder)
        site.pin("Marine Biology", "tuition")
        site.hide("Mei Tanaka", "email")
        site.prune(keep=2)
    assert everything(sites[0]) == everything(sites[1])
    workspace.remove("college")
    assert everything(twin_site) == twin_before


def test_a_removed_site_leaves_no_row(workspace, college_folder, postgres_url):
    live(workspace, college_folder)
    workspace.remove("college")
    names = [*tables.metadata.tables, "passage_terms"]
    assert [name for name in names if run_sql(postgres_url, f"SELECT FROM {name}")] == []


def test_a_copy_there_and_back_has_the_history_and_the_decisions(cli, workspace, local, college_folder, tmp_path):
    before = everything(live(local, college_folder))
    assert cli("copy", "college", "--to", "postgres").out == "Copied college to PostgreSQL.\n"
    assert everything(workspace.site("college")) == before
    assert "has a site college already" in cli("copy", "college", "--to", "postgres").err
    with Workspace(tmp_path / "back") as server, Workspace(tmp_path / "back", database_url="") as back:
        server.copy("college", to="sqlite")
        assert everything(back.site("college")) == before
        for each in (server, back):
            assert each.build(college_folder).page_changes["changed"] == 0
            assert values(each.site("college"), "Ada Okafor", "email") == []
            each.site("college").undo(2)
            assert values(each.site("college"), "Ada Okafor", "email") != []


def test_a_copy_neither_obeys_nor_loses_the_decisions_of_a_removed_site(workspace, local, college_folder):
    for each in (workspace, local):
        each.build(college_folder)
    local.site("college").edit("Ada Okafor", "office", "Room 3.01")
    local.remove("college")
    workspace.copy("college", to="sqlite")
    review = local.site("college").review()
    assert review.decisions == []
    assert "Room 3.01" in Path(review.decisions_file).read_text(encoding="utf-8")


def test_text_that_postgres_cannot_hold_or_index_ends_no_build(workspace, local, web):
    def noise(size):
        return "".join(rng.choices(string.ascii_lowercase + "жλ語", k=size))

    rng = random.Random(0)
    address, long = "".join(rng.choices(string.ascii_lowercase, k=4000)), noise(6000)
    words = " ".join(noise(9) for _ in range(900))
    web.pages = {
        "/": html("Home", "<p>Back\\slash o'clock a:b</p>", [address, "nul", "long", "words"]),
        f"/{address}": html("Far"),
        "/nul": product("An\0vil", 5, color="r\0ed", body="<p>Ir\0on is hard.</p>"),
        "/long": product(long, 6, body=f'<h2 id="{long}">{long}</h2><dl><dt>{long}<dd>{long}</dl>', sku=long),
        "/words": product(words, 7, body=f"<h2>{words}</h2><p>{words}</p>"),
    }
    sites = [each.site(each.build(web.url, name="odd").site) for each in (workspace, local)]
    assert outcomes(sites[0]) == outcomes(sites[1])
    assert sorted(outcomes(sites[0]).values()) == ["read"] * 4 + ["unsupported"]
    assert timeless(sites[0]) == timeless(sites[1])
    for question in ("iron\0 hard", long[:900], "back\\slash o'clock a:b & | ! ( <->"):
        assert [hit.url for hit in sites[0].search(question)] == [hit.url for hit in sites[1].search(question)]


def test_the_owners_files_follow_the_site_to_another_host(workspace, tmp_path, monkeypatch):
    decisions = tmp_path / "decisions.toml"
    site = build(workspace, tmp_path / "shop", {"a.html": product("Anvil", 5, color="red")}, decisions=decisions)
    site.hide("Anvil", "color")
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr("socket.gethostname", lambda: "elsewhere")
        site.edit("Anvil", "price", "6 EUR")
        assert (values(site, "Anvil", "color"), "6 EUR" in decisions.read_text()) == ([], False)
    workspace.build("shop")
    assert "6 EUR" in decisions.read_text()

    with monkeypatch.context() as elsewhere:
        elsewhere.setattr("socket.gethostname", lambda: "elsewhere")
        site.undo(1)
    replace_in(decisions, "6 EUR", "7 EUR")
    with pytest.raises(UsageError, match="changed from another host too"):
        workspace.build("shop")
    assert "7 EUR" in decisions.read_text()


def test_a_server_that_is_away_gets_one_line_with_no_password(tmp_path, monkeypatch):
    monkeypatch.setenv("SITEGRAPH_DATABASE_URL", f"postgresql://ada:hunter2@/graphs?host={tmp_path}")
    for command in ("sites", "serve", "worker"):
        failed = run(command)
        assert (failed.returncode, len(failed.stderr.splitlines()), "hunter2" in failed.stderr) == (1, 1, False)
        assert "Cannot reach the PostgreSQL database graphs" in failed.stderr
    assert "hunter2" not in run("config").stdout
    for address in ("mysql://ada:hunter2@db/graphs", "postgresql://ada:hunter2%zz@db/graphs"):
        monkeypatch.setenv("SITEGRAPH_DATABASE_URL", address)
        failed = run("sites")
        assert (failed.returncode, "hunter2" in failed.stderr) == (2, False)


def test_a_database_that_cannot_be_used_says_why(tmp_path):
    folder = write(tmp_path / "shop", {"a.html": product("Anvil", 5)})
    with new_database("latin", "ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0") as url:
        assert "encoding is LATIN1" in run("sites", env={"SITEGRAPH_DATABASE_URL": url}).stderr
    with new_database("newer") as url:
        Workspace(database_url=url).build(folder)
        read_only = Workspace(
            database_url=f"{url}{'&' if '?' in url else '?'}options=-cdefault_transaction_read_only%3Don"
        )
        assert read_only.site("shop").search("anvil")
        assert read_only.site("shop").review().decisions == []
        with pytest.raises(StoreError, match="it is read-only"):
            read_only.build(folder)
        run_sql(url, "UPDATE alembic_version SET version_num = '9999'")
        assert "A newer sitegraph" in run("sites", env={"SITEGRAPH_DATABASE_URL": url}).stderr
