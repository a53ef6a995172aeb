import random
import threading

import pytest

from sitegraph import BuildError, Workspace
from sitegraph.errors import PageError
from sitegraph.readers import read_page
from sitegraph.records.events import Stage
from tests.sites import html, product, replace_in, timeless, values, write
from tests.web import Reply, redirect

LOGIN = html("Sign in", '<form><input name="user"><input type="password"></form>')


@pytest.fixture
def shop(workspace, web):
    web.pages = {f"/{n}": product(f"Tool {n}", 10 + n) for n in range(10)} | {"/": html("Shop", links=range(10))}
    return workspace.site(workspace.build(web.url).site)


def test_only_what_changed_is_fetched_and_extracted(workspace, web, shop):
    def refresh():
        web.sent.clear()
        events = []
        workspace.build(shop.name, on_event=events.append)
        extracted = sum(isinstance(event, Stage) and event.name == "extract" for event in events)
        return [path for path, status in web.sent if status == 200], extracted

    assert refresh() == ([], 0)
    web.pages["/3"] = product("Tool 3", 99)
    assert refresh() == (["/3"], 1)
    assert values(shop, "Tool 3", "price") == ["99"]
    assert [neighbor.url for neighbor in shop.neighbors("3", types="ref")] == [web.url]


def test_a_refresh_keeps_the_options_of_the_site(workspace, web):
    web.pages = {"/": html("Home", links="ab"), "/a": html("A"), "/b": html("B")}
    assert workspace.build(web.url, exclude=["b"]).pages == 2
    assert workspace.build(web.url).pages == 2
    assert workspace.build(web.url, reset_options=True).pages == 3


@pytest.mark.parametrize("status", [404, 410])
def test_a_page_that_is_gone_takes_its_facts_along(workspace, web, shop, status):
    web.pages["/3"] = Reply(status=status)
    assert workspace.build(web.url).page_changes["removed"] == 1
    assert len(shop.facts(predicate="price")) == 9


def test_a_page_that_nothing_reaches_is_gone_only_after_a_complete_crawl(workspace, web, shop):
    web.pages["/"] = html("Shop", links=range(8))
    web.pages["/0"] = Reply(status=500)
    del web.pages["/9"]
    assert workspace.build(web.url).page_changes == {"added": 0, "changed": 1, "removed": 1, "unconfirmed": 1}
    assert values(shop, "Tool 8", "price") == ["18"]
    web.pages["/0"] = product("Tool 0", 10)
    assert workspace.build(web.url).page_changes == {"added": 0, "changed": 0, "removed": 1, "unconfirmed": 0}


@pytest.mark.parametrize(
    "outage",
    [
        Reply(status=503, headers={"Retry-After": "0"}),
        Reply(status=403),
        lambda _: None,
        LOGIN,
        redirect("/login", 302),
        redirect("https://sso.example/login", 302),
    ],
    ids=["503", "403", "hang-up", "login page", "login redirect", "single sign-on"],
)
def test_an_outage_retires_nothing_and_the_build_says_so(workspace, web, shop, outage):
    before = timeless(shop)
    working = dict(web.pages)
    web.pages |= {f"/{n}": outage for n in range(9)} | {"/login": LOGIN}
    for _ in range(2):
        summary = workspace.build(web.url)
        assert "9 pages could not be confirmed" in summary.notes[0]
        assert timeless(shop) == before
    assert not shop.page("0").confirmed
    web.pages = working
    assert workspace.build(web.url).notes == []
    assert shop.page("0").confirmed


def test_a_capped_crawl_retires_nothing(workspace, web, shop):
    summary = workspace.build(web.url, max_pages=2)
    assert (summary.pages, summary.page_changes["unconfirmed"]) == (11, 9)


def test_a_site_that_is_down_fails_and_stays_as_it_was(workspace, web, shop):
    before = timeless(shop)
    web.pages = {"/robots.txt": lambda _: None}
    with pytest.raises(BuildError, match="Nothing was retired"):
        workspace.build(web.url)
    assert timeless(shop) == before
    assert [run.status for run in shop.runs()] == ["complete", "failed"]


@pytest.mark.parametrize("instead", [Reply(status=404), html("Back soon")], ids=["404", "maintenance notice"])
def test_losing_over_half_of_the_site_needs_a_flag(workspace, web, shop, instead):
    web.pages |= {f"/{n}": instead for n in range(7)}
    with pytest.raises(BuildError, match=r"lose 7 of 11 pages.*--allow-loss"):
        workspace.build(web.url)
    assert len(shop.facts(predicate="price")) == 10
    workspace.build(web.url, allow_loss=True)
    assert len(shop.facts(predicate="price")) == 3


def test_new_code_reads_the_snapshots_again_with_no_crawl(workspace, web, shop, monkeypatch):
    before, markdown = timeless(shop), shop.page("3").markdown
    for module in ("build.intake", "build.inputs", "build.extracting", "views.pages"):
        monkeypatch.setattr(f"sitegraph.{module}.code_version", lambda: 1)
    assert shop.page("3").markdown == markdown
    web.requests.clear()
    events = []
    workspace.build(shop.name, crawl=False, on_event=events.append)
    assert sum(isinstance(event, Stage) and event.name == "extract" for event in events) == 11
    assert (web.requests, timeless(shop)) == ([], before)


def test_a_refresh_follows_a_failed_build_by_another_version(workspace, tmp_path, monkeypatch):
    workspace.build(folder := write(tmp_path / "tools", {"anvil.html": product("Anvil", 5)}))
    (folder / "anvil.html").unlink()
    with monkeypatch.context() as other:
        other.setattr("sitegraph.build.intake.code_version", lambda: 1)
        with pytest.raises(BuildError):
            workspace.build(folder)
    workspace.build(write(folder, {"anvil.html": product("Anvil", 6)}))
    assert [fact.value for fact in workspace.site("tools").facts("Anvil", predicate="price")] == [6]


def test_new_code_that_can_read_no_snapshot_retires_nothing(shop, monkeypatch):
    before = timeless(shop)
    monkeypatch.setattr("sitegraph.build.intake.code_version", lambda: 1)
    monkeypatch.setattr("sitegraph.build.jobs.read_page", None)
    with Workspace(workers=1) as alone, pytest.raises(BuildError, match="cannot be read any more"):
        alone.build(shop.name, crawl=False)
    assert (shop.runs()[-1].status, timeless(shop)) == ("failed", before)


def test_new_code_that_can_read_few_snapshots_needs_leave_to_retire_the_rest(shop, monkeypatch):
    def read_the_home_page(url, *more):
        if not url.endswith("/"):
            raise PageError("unsupported", "it is not understood")
        return read_page(url, *more)

    before = timeless(shop)
    monkeypatch.setattr("sitegraph.build.intake.code_version", lambda: 1)
    monkeypatch.setattr("sitegraph.build.jobs.read_page", read_the_home_page)
    with Workspace(workers=1) as alone:
        with pytest.raises(BuildError, match=r"10 of 11 pages \(10 stored copy unreadable"):
            alone.build(shop.name, crawl=False)
        assert timeless(shop) == before
        assert alone.build(shop.name, crawl=False, allow_loss=True).pages == 1


def test_a_new_schema_needs_no_crawl(workspace, web, shop, tmp_path):
    schema = write(tmp_path, {"schema.toml": "[predicates.sku]"}) / "schema.toml"
    web.requests.clear()
    assert workspace.build(shop.name, schema=schema, crawl=False).rules_changed
    assert (web.requests, shop.facts(predicate="price")) == ([], [])
    schema.write_text("[predicates.price]")
    workspace.build(shop.name, crawl=False)
    assert len(shop.facts(predicate="price")) == 10
    web.pages["/3"] = product("Tool 3", 99)
    assert not workspace.build(shop.name).rules_changed


def test_a_fact_is_retired_with_its_last_evidence(workspace, tmp_path):
    folder = write(tmp_path / "shop", {name: product("Anvil", 5) for name in ("a.html", "b.html")})
    site = workspace.site(workspace.build(write(folder, {"index.html": html("Shop", links=["a.html"])})).site)
    cited = []
    for name in ("a.html", "b.html"):
        (folder / name).unlink()
        workspace.build(folder)
        cited.append({each.url for fact in site.facts(predicate="price") for each in fact.evidence})
    assert cited == [{"b.html"}, set()]


def test_links_into_a_changed_file_survive(workspace, college, college_folder):
    before = college.neighbors("fees.html"), college.page("fees.html").rank
    replace_in(college_folder / "fees.html", "4,000 EUR", "4,500 EUR")
    workspace.build(college_folder)
    assert (college.neighbors("fees.html"), college.page("fees.html").rank) == before


def test_a_folder_that_is_not_there_retires_nothing(workspace, college, college_folder):
    college_folder.rename("unmounted")
    with pytest.raises(BuildError, match=r"is not there\. Nothing was retired"):
        workspace.build("college")
    assert college.stats().summary.pages == 14


def test_a_timeout_retires_nothing(web, shop):
    release = threading.Event()
    web.pages["/3"] = lambda _: release.wait(60) and None
    with Workspace(timeout=1) as impatient:
        assert impatient.build(web.url).skipped["timeout"] >= 1
    release.set()
    assert values(shop, "Tool 3", "price") == ["13"]


NAMES = ["Anvil", "ANVIL", "Bolt", "Bolt-Cutter", "Bolt Cutter", "Café Set", "Cafe Set", "Drill"]
PATHS = [f"{folder}{letter}.html" for folder in ("", "sub/") for letter in "abcde"]


def random_page(rng):
    """Pages that share names, identifiers, labels and chrome, so that one page's change bears on others."""
    links = [f"/{path}" for path in rng.sample(PATHS, rng.randrange(4))]
    body = "<p>Free delivery on all orders.</p>" * rng.randrange(2)
    body += f"<p><b>Colour:</b> {rng.choice(['red', 'blue'])}</p>" * rng.randrange(2)
    body += f"<dl><dt>Weight</dt><dd>{rng.randrange(3)} kg</dd><dt>Material</dt><dd>steel</dd></dl>" * rng.randrange(2)
    match rng.randrange(6):
        case 0:
            return html(
                "Maker",
                body,
                links,
                data={"@type": "Organization", "@id": "https://x.example/#m", "name": "Maker Inc."},
            )
        case 1:
            return html("Copy", head=f'<meta http-equiv="refresh" content="0; url=/{rng.choice(PATHS)}">')
    sku = {"sku": f"S-{rng.randrange(4)}"} if rng.randrange(2) else {}
    return product(
        rng.choice(NAMES), rng.randrange(1, 4), links, body, manufacturer={"@id": "https://x.example/#m"}, **sku
    )


def change_at_random(pages, rng):
    path, other = rng.choice(sorted(pages)), rng.choice(PATHS)
    match rng.choice(["edit", "reword", "add", "delete", "rename"]):
        case "reword":
            pages[path] = pages[path].replace("</main>", f"<p>Note {rng.random()}.</p></main>").replace("red", "green")
        case "edit":
            pages[path] = random_page(rng)
        case "add":
            pages[other] = random_page(rng)
        case "delete" if len(pages) > 1:
            del pages[path]
        case "rename":
            pages[other] = pages.pop(path)


def beside_the_graph(site):
    # The last two words are also in the texts of links.
    hits = [(hit.url, hit.text, hit.score) for hit in site.search("steel bolt delivery sub html", 20)]
    return hits, site.stats().hubs, site.review().rejected, site.audit().counts


@pytest.mark.parametrize("kind", ["folder", "web"])
@pytest.mark.parametrize("seed", range(6))
def test_a_refreshed_graph_equals_a_fresh_build(workspace, web, tmp_path, monkeypatch, seed, kind):
    # So few pages would nearly always be resolved whole.
    monkeypatch.setattr("sitegraph.resolve.affected.LARGEST_SHARE", 1 if seed else 0)
    rng = random.Random(seed)
    pages = {path: random_page(rng) for path in rng.sample(PATHS, 7)}
    history = {}
    for step in range(8):
        for _ in range(rng.choice([1, 1, 3])):
            change_at_random(pages, rng)
        files = pages | {"index.html": html("Home", links=sorted(pages)[::2])}
        for old in (tmp_path / "site").rglob("*.html"):
            old.unlink()
        web.pages = {f"/{path}": text for path, text in files.items()}
        source = write(tmp_path / "site", files) if kind == "folder" else web.url + "index.html"
        summary = workspace.build(source, name="shop", allow_loss=True)
        with Workspace(tmp_path / f"fresh{step}", database_url="", connections=1 + step) as fresh:
            fresh.build(source, name="shop")
            history[summary.run] = timeless(fresh.site("shop"))
            assert timeless(workspace.site("shop")) == history[summary.run]
            assert beside_the_graph(workspace.site("shop")) == beside_the_graph(fresh.site("shop"))
    assert {run: timeless(workspace.site("shop"), as_of=run) for run in history} == history
