"""A hidden value must be absent from everything that a site gives out."""

import msgspec
import pytest

from sitegraph.errors import NotFoundError
from sitegraph.views.sql import VIEWS
from tests.graphs import build
from tests.sites import html, product, replace_in, timeless, values

ADA = "staff/ada-okafor.html"


def everything(site, *pages):
    runs = [run.number for run in site.runs()]
    review = site.review()
    found = [review.near_names, review.conflicts, review.rejected, site.audit(limit=None), site.stats()]
    found += (site.sql(f"SELECT * FROM {view}") for view in VIEWS)
    for question in ("Ada Okafor email, job title and office", "Boatbuilding tuition", "When is the Spring Open Day?"):
        found += [[hit.text for hit in site.search(question)], site.ask(question).answer]
    for page in pages:
        found += [site.page(page), site.neighbors(page)]
    for run in runs:
        found += [[line.decode() for line in site.export(as_of=run)], site.facts(as_of=run), site.diff(after=run)]
        found.append(site.diff(runs[0], run))
    for statement in site.facts():
        found.append(site.explain(statement.id))
    return msgspec.json.encode(found).decode()


@pytest.mark.parametrize(
    ("entity", "predicate", "page", "secret"),
    [
        ("Ada Okafor", "email", ADA, "ada@larkfield"),
        ("Ada Okafor", "job_title", ADA, "Head of Marine Science"),
        ("Boatbuilding", "tuition", "fees.html", "3,200"),
        ("Spring Open Day", "start_date", "events.html", "13 March 2027"),
    ],
)
def test_a_hidden_value_is_nowhere_until_that_is_undone(college, entity, predicate, page, secret):
    before, (fact,) = timeless(college), college.facts(entity, predicate=predicate)
    assert secret in everything(college, page)
    college.hide(fact.id)
    assert secret not in everything(college, page)
    assert fact.id not in everything(college)
    with pytest.raises(NotFoundError):
        college.explain(fact.id)
    college.undo(1)
    assert timeless(college) == before


def test_a_value_stays_hidden_after_the_site_changes_or_drops_it(workspace, college, college_folder):
    def change(old, new):
        replace_in(college_folder / ADA, old, new)
        workspace.build(college_folder)

    change("ada@", "secret1@")
    change("secret1@", "secret2@")
    college.hide("Ada Okafor", "email")
    change("secret2@", "secret3@")
    change("secret3@larkfield.example", "ask")
    assert "secret" not in everything(college, ADA)
    (college_folder / ADA).unlink()
    workspace.build(college_folder)
    assert "secret" not in everything(college)


def test_a_hidden_value_stays_hidden_in_another_spelling_and_under_another_type(workspace, tmp_path):
    site = build(workspace, tmp_path / "s", {"index.html": html("Pottery", "<p>Tuition: 4,000 EUR</p>")})
    site.hide("Pottery", "tuition", "4000")
    page = html("Pottery", "<p>Tuition: €4000</p>", data={"@type": "Event", "name": "Pottery"})
    build(workspace, tmp_path / "s", {"index.html": page})
    assert values(site, "Pottery", "tuition") == []
    assert "€4000" not in everything(site, "index.html")


def test_the_visible_spelling_of_a_marked_up_value_is_blacked_out(workspace, tmp_path):
    page = product("Kettle", "1299", body='<p class="price">€1,299.00</p>')
    site = build(workspace, tmp_path / "s", {"index.html": page})
    site.hide("Kettle", "price")
    assert site.page("index.html").text == "Kettle\n█████████"
    assert "299" not in "".join(block.text for block in site.page("index.html").blocks)


def test_other_things_keep_a_value_that_is_alike_or_the_same(workspace, college, college_folder):
    replace_in(college_folder / "fees.html", "400 EUR", "500 EUR")
    workspace.build(college_folder)
    college.hide("Data Science", "deposit")
    markdown = college.page("fees.html").markdown
    assert "| 5,500 EUR | ███████ |" in markdown
    assert "| 4,000 EUR | 500 EUR |" in markdown
    assert college.facts("Marine Biology", predicate="deposit")[0].evidence[0].quote == "500 EUR"


def test_a_hidden_alias_or_employer_leaves_the_entity_too(workspace, tmp_path):
    person = {"@type": "Person", "name": "Ines Roth", "alternateName": "Nessie", "worksFor": "Alder Works"}
    site = build(workspace, tmp_path / "s", {"index.html": html("Ines Roth", data=person)})
    site.hide("Ines Roth", "alternate_name")
    site.hide("Ines Roth", "works_for")
    given = everything(site, "index.html")
    assert "Nessie" not in given
    assert "Alder" not in given


def test_a_hidden_entity_takes_its_facts_and_relations_along(college):
    (ada,) = college.entities("Ada Okafor")
    college.hide("Ada Okafor")
    given = everything(college, ADA)
    assert [secret for secret in (ada.id, "Ada Okafor |", "Room 2.14") if secret in given] == []
    assert "Okafor" not in college.page("courses/marine-biology.html").markdown
    assert values(college, "Marine Biology", "instructor") == []


def test_the_parts_of_a_hidden_address_go_with_it(workspace, tmp_path):
    page = html("Quay Grill", "<p>12 Harbour Street, Salem, MA 01970</p><p>Phone: +1 555 010 0101</p>")
    site = build(workspace, tmp_path / "s", {"index.html": page})
    assert values(site, "Quay Grill", "postal_code") == ["01970"]
    site.hide("Quay Grill", "address")
    assert [fact.predicate for fact in site.facts()] == ["telephone"]


def test_of_values_that_are_alike_the_one_that_is_meant_is_hidden(workspace, tmp_path):
    page = product("Anvil", 5, weight=["5 lb", "5 kg"], award=["Acme Inc", "Acme Ltd"])
    site = build(workspace, tmp_path / "s", {"a.html": page})
    site.hide(site.facts("Anvil", predicate="weight")[1].id)
    site.hide("Anvil", "award", "acme ltd")
    assert [each.display for each in site.facts("Anvil")] == ["Acme Inc", "5", "5 lb"]
