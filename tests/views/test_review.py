from pathlib import Path

import pytest

from sitegraph.errors import NotFoundError, UsageError
from tests.graphs import build, shown
from tests.sites import exported, html, product, replace_in, run, timeless, values


def firm(name, **more):
    return html(name, data={"@type": "Organization", "name": name, **more})


@pytest.fixture
def firms(workspace, tmp_path):
    pages = {
        "a.html": firm("Alder Works", email="a@alder.test"),
        "b.html": firm("Alder Work", email="b@alder.test"),
        "c.html": firm("Alder-Works", email="c@alder.test"),
        "d.html": firm("Birch Mill"),
    }
    return build(workspace, tmp_path / "firms", pages)


@pytest.fixture
def shop(workspace, tmp_path, database):
    """On PostgreSQL, the decisions are in a file only if one is named."""
    named = {"decisions": tmp_path / "shop.toml"} if database == "postgres" else {}
    pages = {"a.html": product("Kettle", 40), "b.html": product("Kettle", 45)}
    return build(workspace, tmp_path / "shop", pages, **named)


def near(site):
    return [(pair.first, pair.second) for pair in site.review().near_names]


def test_near_names_are_queued_and_can_be_dismissed(firms):
    assert near(firms) == [("Alder Work", "Alder Works")]
    firms.distinct("Alder Works", "Alder Work")
    assert near(firms) == []


def test_a_merge_pools_facts_survives_a_rebuild_and_can_be_undone(workspace, firms):
    before, (gone,) = timeless(firms), firms.entities("Alder Work")
    firms.merge("Alder Work", "Alder Works")
    workspace.build(firms.name)
    assert [entity.name for entity in firms.entities(gone.id)] == ["Alder Works"]
    assert values(firms, "Alder Work", "email") == ["a@alder.test", "b@alder.test", "c@alder.test"]
    assert near(firms) == []
    firms.undo(1)
    assert timeless(firms) == before


def test_a_spelling_can_be_split_off_and_then_decided_about(firms):
    firms.split("Alder-Works")
    firms.edit("Alder-Works", "email", "new@alder.test")
    emails = {(name, email) for name, _, email in shown(firms.facts("Alder Works", predicate="email"))}
    assert emails == {("Alder Works", "a@alder.test"), *(("Alder-Works", f"{n}@alder.test") for n in ("c", "new"))}


def test_a_name_on_one_page_can_be_split_off(shop):
    shop.split("Kettle", page="b.html")
    first, second = sorted(shop.entities("Kettle"), key=lambda entity: entity.evidence[0].url)
    assert (values(shop, first.id, "price"), values(shop, second.id, "price")) == (["40"], ["45"])
    with pytest.raises(UsageError, match="2 entities are named 'Kettle'"):
        shop.hide("Kettle")
    shop.hide(second.id, "price")
    assert values(shop, "Kettle", "price") == ["40"]


@pytest.mark.parametrize(
    ("action", "arguments", "cause"),
    [
        ("split", ["Birch Mill"], "that is the whole entity"),
        ("merge", ["Alder Works", "Alder-Works"], "one entity already"),
        ("pin", ["Alder Work", "email", "z@alder.test"], "It has: b@alder.test"),
        ("hide", ["Birch"], "Did you mean 'Birch Mill'"),
        ("hide", ["fact_0123456789abcdef"], "has no record"),
        ("edit", ["Birch Mill", "email", " "], "needs a predicate and a value"),
        ("undo", [1], "There is no decision 1"),
    ],
)
def test_a_decision_that_would_do_nothing_is_refused(firms, action, arguments, cause):
    with pytest.raises((UsageError, NotFoundError), match=cause):
        getattr(firms, action)(*arguments)
    assert firms.review().decisions == []


def test_a_name_with_one_type_can_be_split_off(workspace, tmp_path):
    pages = {f"{type}.html": html("Jordan", data={"@type": type, "name": "Jordan"}) for type in ("Person", "Movie")}
    site = build(workspace, tmp_path / "s", pages)
    assert [entity.type for entity in site.entities("Jordan")] == ["Person"]
    site.split("Jordan", type="Movie")
    assert sorted(entity.type for entity in site.entities("Jordan")) == ["Movie", "Person"]


def test_a_pin_settles_a_conflict_and_is_never_displaced(shop):
    (conflict,) = shop.review().conflicts
    shop.pin(conflict.id)
    assert values(shop, "Kettle", "price") == ["45", "40"]
    assert shop.review().conflicts == []
    for displace in (shop.pin, shop.edit):
        with pytest.raises(UsageError, match="'45' is pinned"):
            displace("Kettle", "price", "40")


def test_a_pin_keeps_its_last_evidence_when_the_quote_leaves(workspace, college, college_folder):
    college.pin("Boatbuilding", "tuition")
    (before,) = college.facts("Boatbuilding", predicate="tuition")
    for old, new in (("3,200 EUR", "3,900 EUR"), ("<h2>Paying", "<h2>How to pay")):
        replace_in(college_folder / "fees.html", old, new)
        workspace.build(college_folder)
        kept, rival = college.facts("Boatbuilding", predicate="tuition")
        assert (kept.value, kept.evidence, rival.value, rival.conflict) == (3200, before.evidence, 3900, True)
        assert [each.id for each in college.audit(only="orphaned_pins").findings] == [kept.id]

    replace_in(college_folder / "fees.html", "3,900 EUR", "€3200")
    workspace.build(college_folder)
    (back,) = college.facts("Boatbuilding", predicate="tuition")
    assert (back.pinned, back.orphaned, back.evidence[0].quote) == (True, False, "€3200")


def test_a_pinned_relation_outlives_its_page(workspace, college, college_folder):
    college.pin("Boatbuilding", "instructor")
    (college_folder / "courses" / "boatbuilding.html").unlink()
    workspace.build(college_folder)
    (kept,) = college.facts("Boatbuilding", predicate="instructor")
    assert (kept.object, kept.orphaned) == (college.entities("Tomás Lindqvist")[0].id, True)
    assert kept.id in [record.get("id") for record in exported(college)]


def test_an_edit_cites_the_decisions_file_and_the_last_one_counts(shop):
    for price in ("42 EUR", "43 EUR", "42 EUR"):
        shop.edit("Kettle", "price", price)
    edited, *stated = shop.facts("Kettle", predicate="price")
    assert (edited.value, edited.currency, edited.method, edited.confidence) == (42, "EUR", "owner", 1)
    assert [(fact.value, fact.conflict) for fact in stated] == [(40, True), (45, True)]
    (evidence,) = edited.evidence
    first, last = (int(line[1:]) for line in evidence.locator.split("-"))
    lines = Path(shop.review().decisions_file).read_text().splitlines()
    assert evidence.quote == "\n".join(lines[first - 1 : last])


def test_an_edited_code_stays_text(shop):
    shop.edit("Kettle", "SKU", "12345")
    assert [fact.value for fact in shop.facts(predicate="sku")] == ["12345"]


@pytest.mark.parametrize(("name", "method"), [("Mei Tanaka", "schema_org"), ("Jo Marsh", "owner")])
def test_an_edited_relation_leads_to_an_entity(college, name, method):
    college.edit("Boatbuilding", "instructor", name)
    edited, stated = college.facts("Boatbuilding", predicate="instructor")
    (person,) = college.entities(name)
    assert (edited.object, person.type, person.method, stated.conflict) == (person.id, "Person", method, True)


def test_a_file_of_ones_own_keeps_its_comments_and_gives_the_same_graph_anywhere(workspace, college_folder, tmp_path):
    path = tmp_path / "decisions.toml"
    typed = '# Ours.\n[[decision]]\naction = "Edit"\ntype = "course"\n'
    typed += 'name = "boatbuilding\xa0"\npredicate = "Deposit"\n'
    path.write_text(f"{typed}value = 350\n", encoding="utf-8-sig", newline="\r\n")
    site = workspace.site(workspace.build(college_folder, decisions=path).site)
    site.hide("Ada Okafor", "office")
    site.hide("Mei Tanaka", "email")
    site.undo(2)
    assert path.read_text(encoding="utf-8").startswith(typed)
    assert values(site, "Boatbuilding", "deposit") == ["350", "300 EUR"]
    graph = timeless(site)
    workspace.remove(site.name)
    assert timeless(workspace.site(workspace.build(college_folder, decisions=path).site)) == graph


def test_a_decision_about_nothing_is_listed(workspace, shop):
    Path(shop.review().decisions_file).write_text('[[decision]]\naction = "hide"\ntype = "Product"\nname = "Cup"')
    assert workspace.build(shop.name).rejected == {"decision_matches_nothing": 1}
    assert [each.statement for each in shop.review().rejected] == ["hide Cup (Product)"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[[decision]]\naction = "pin"\ntype = "Product"\nname = "Kettle"', "line 1: `pin` needs `predicate`"),
        ('\n[[decision]]\naction = "drop"\ntype = "Product"\nname = "Kettle"', "line 2: .*'drop'"),
        ('[[decision]]\naction = "hide"\ntype = "Product"\nname = "Kettle"\npredicat = "x"', "`predicat`"),
        ('[decision]\naction = "hide"', r"\[\[decision\]\]"),
    ],
)
def test_a_faulty_decisions_file_stops_the_build(workspace, shop, text, cause):
    Path(shop.review().decisions_file).write_text(text)
    with pytest.raises(UsageError, match=cause):
        workspace.build(shop.name)


def test_the_command_lists_decides_and_undoes(shop):
    listing = run("review", "shop").stdout
    assert "Conflicts: 1" in listing
    assert '“"price": 45”' in listing
    assert (
        run("review", "shop", "pin", "Kettle", "price", "45").stdout == "Decided: pin Kettle (Product) · price · 45\n"
    )
    assert run("review", "shop", "undo", "1").stdout.startswith("Undone: pin")
    assert run("review", "shop", "merge", "Kettle").returncode == 2


def test_an_edit_reaches_a_predicate_with_a_sharp_s(workspace, tmp_path):
    site = build(
        workspace, tmp_path, {"a.html": html("Amboss", "<table><tr><th>Größe<td>20 cm<tr><th>Gewicht<td>5 kg</table>")}
    )
    assert shown(site.facts(predicate="Größe")) == [("Amboss", "größe", "20 cm")]
    site.edit("Amboss", "Größe", "30 cm")
    assert shown(site.facts(predicate="Größe"))[0] == ("Amboss", "größe", "30 cm")
