import csv
import io
import zipfile

import html5lib
import networkx
import pytest
import rdflib
import yaml

from sitegraph import UsageError
from sitegraph.export import FORMATS
from tests.export.conftest import AWKWARD
from tests.graphs import build
from tests.sites import exported, html, product, replace_in

PREFIXES = """PREFIX s: <https://schema.org/> PREFIX sg: <urn:sitegraph:> PREFIX oa: <http://www.w3.org/ns/oa#>
PREFIX prov: <http://www.w3.org/ns/prov#> PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>"""
# rdflib's JSON-LD parser uses parts of rdflib that it has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")


def whole(site, format, **options):
    return b"".join(site.export(format, **options))


def text_of(site, format):
    if format != "markdown":
        return whole(site, format).decode()
    with zipfile.ZipFile(io.BytesIO(whole(site, format))) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


def sparql(site, query):
    graph = rdflib.Graph().parse(data=whole(site, "jsonld"), format="json-ld")
    return [[each.toPython() for each in row] for row in graph.query(f"{PREFIXES} {query}")]


def rows_of(site):
    return list(csv.DictReader(io.StringIO(whole(site, "csv").decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_is_the_same_each_time_and_lacks_what_is_hidden(college, format):
    assert whole(college, format) == whole(college, format)
    assert "4,000 EUR" in text_of(college, format)
    college.hide("Marine Biology", "tuition")
    assert "4,000" not in text_of(college, format)


def test_sparql_finds_a_facts_quote_and_page(college):
    query = """SELECT ?value ?quote ?url WHERE {
        ?course a s:Course; s:name "Marine Biology" .
        ?said a prov:Entity; rdf:subject ?course; rdf:predicate <urn:sitegraph:predicate:tuition>;
            rdf:object/s:value ?value; prov:wasQuotedFrom/s:url ?url; sg:evidence/oa:hasSelector/oa:exact ?quote }"""
    assert [4000, "4,000 EUR", "fees.html"] in sparql(college, query)


def test_positions_count_in_the_text_content_of_another_parsers_tree(workspace, college_folder):
    body = (
        "<dl><dt>Room:</dt><dd>\n  🔨 <b>North</b>\n   wing<script>var room</script></dd><dt>Floor</dt><dd>2</dd></dl>"
    )
    site = build(workspace, college_folder, {"odd.html": html("Boathouse", body)})
    query = """SELECT ?url ?path ?start ?end ?quote WHERE {
        ?place oa:hasSource/s:url ?url; oa:hasSelector ?node, ?text . ?text oa:exact ?quote .
        ?node a oa:XPathSelector; rdf:value ?path; oa:refinedBy [oa:start ?start; oa:end ?end] }"""
    found = sparql(site, query)
    assert len(found) == sum(record["kind"] == "evidence" for record in exported(site))
    assert "🔨 North wing" in [quote for *_, quote in found]
    for url, path, start, end, quote in found:
        tree = html5lib.parse((college_folder / url).read_text("utf-8"), "lxml", False)
        assert tree.xpath(f"string({path})")[start:end].split() == quote.split()


def test_linked_data_keeps_awkward_names(awkward):
    assert sorted(sparql(awkward, "SELECT ?name WHERE { [] a s:Product; s:name ?name }")) == sorted(
        [n] for n in AWKWARD
    )
    assert b"<" not in whole(awkward, "jsonld")


def test_networkx_follows_a_fact_to_its_quote_and_page(college):
    graph = networkx.parse_graphml(whole(college, "graphml", typed_edges=True), force_multigraph=True)
    (course,) = college.entities("Marine Biology")
    cited = {end for _, end, data in graph.out_edges(course.id, data=True) if data.get("predicate") == "tuition"}
    (quote,) = [each for each in cited if graph.nodes[each]["quote"] == "4,000 EUR"]
    ((page,),) = [list(graph.successors(section)) for section in graph.successors(quote)]
    assert graph.nodes[page]["url"] == "fees.html"
    assert all("kind" in data for _, data in graph.nodes(data=True))
    kinds = [data["kind"] for *_, data in graph.edges(data=True)]
    assert (kinds.count("RELATED"), "INSTRUCTOR" in kinds) == (college.stats().summary.relations, True)


def test_graphml_keeps_awkward_names(awkward):
    graph = networkx.parse_graphml(whole(awkward, "graphml"))
    assert {data["name"] for _, data in graph.nodes(data=True) if data.get("type") == "Product"} == set(AWKWARD)


def test_a_spreadsheet_gets_typed_values_and_no_formula(college, awkward):
    (fee,) = [row for row in rows_of(college) if row["quote"] == "4,000 EUR"]
    assert [fee[key] for key in ("subject", "value", "currency", "url")] == [
        "Marine Biology",
        "4000",
        "EUR",
        "fees.html",
    ]
    rows = rows_of(awkward)
    assert {row["subject"].removeprefix("'") for row in rows if row["kind"] == "entity"} >= set(AWKWARD)
    assert not [cell for row in rows for cell in row.values() if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_a_markdown_folder_follows_the_site_and_spares_other_files(workspace, college, college_folder, tmp_path):
    out = tmp_path / "pages"
    college.export_to(out, "markdown")
    _, front_matter, text = (out / "fees.md").read_text().split("---\n", 2)
    assert (yaml.safe_load(front_matter)["url"], "| 4,000 EUR |" in text) == ("fees.html", True)
    (out / "mine.md").write_text("Mine")
    (college_folder / "fees.html").rename(college_folder / "prices.html")
    workspace.build(college_folder)
    college.export_to(out, "markdown")
    assert [(out / f"{name}.md").exists() for name in ("fees", "prices", "mine")] == [False, True, True]
    (college_folder / "prices.html").rename(college_folder / "mine.html")
    workspace.build(college_folder)
    with pytest.raises(UsageError, match=r"mine\.md is not from an export"):
        college.export_to(out, "markdown")
    assert (out / "mine.md").read_text() == "Mine"


def test_no_address_leads_out_of_the_markdown_folder(workspace, web):
    paths = ["..%2F..%2Fout", "A", "a", "a.md/b", "a.md./c", "con", "x?page=1", "x?page=2", "y" * 400]
    web.pages = {"/": html("Home", links=paths)} | {f"/{path}": html(f"Page {path[:20]}") for path in paths}
    with zipfile.ZipFile(io.BytesIO(whole(workspace.site(workspace.build(web.url).site), "markdown"))) as archive:
        names = archive.namelist()
    assert len({name.casefold() for name in names}) == len(paths) + 1
    assert not [step for name in names for step in name.split("/") if step in ("", "..", "con.md") or len(step) > 255]
    assert not [name for name in names if ".md/" in name]


def test_a_pinned_quote_from_an_earlier_address_belongs_to_the_same_page(workspace, web):
    web.pages = {"/": html("Home", links=["anvil/"]), "/anvil/": product("Anvil", 5)}
    site = workspace.site(workspace.build(web.url).site)
    site.pin("Anvil", "price")
    web.pages = {"/": html("Home", links=["anvil"]), "/anvil": product("Anvil", 6)}
    workspace.build(web.url)
    records = exported(site)
    assert {each["url"] for each in records if each["kind"] == "evidence"} > {f"{web.url}anvil", f"{web.url}anvil/"}
    ids = [each["id"] for each in records if each["kind"] == "source"]
    assert len(ids) == len(set(ids)) == 2


def test_the_command_writes_an_earlier_run_and_refuses_a_wrong_format(
    cli, workspace, college, college_folder, tmp_path
):
    replace_in(college_folder / "fees.html", "4,000 EUR", "4,500 EUR")
    workspace.build(college_folder)
    assert "4,000 EUR" in cli("export", "college", "--format", "csv", "--as-of", 1).out
    refused = cli("export", "college", "--format", "xlsx", "--out", tmp_path / "a.xlsx")
    assert (refused.status, "There are: jsonl, csv" in refused.err, (tmp_path / "a.xlsx").exists()) == (2, True, False)
