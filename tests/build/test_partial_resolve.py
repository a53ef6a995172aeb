"""A refresh resolves only part of the claims. These hold that part to the result of resolving them all."""

import random

import pytest
from msgspec import to_builtins

from sitegraph import Workspace
from sitegraph.records.claims import Claim, Mention, Quote, Value
from sitegraph.resolve import resolve, resolve_in_parts
from sitegraph.resolve.affected import affected_parts
from sitegraph.resolve.result import PageClaims
from sitegraph.resolve.schema import Schema
from tests.sites import replace_in, timeless

TYPES = ["Product", "Product", "Person", "Organization", "Faculty", "Symbol", "Document"]
METHODS = ["schema_org", "seo_meta", "text_extraction"]


def random_mention(rng, variety):
    def name():
        number = int(rng.random() ** 2 * variety)
        return rng.choice(["Acme {}", "ACME {}", "Acme-{}", "Acme {} Inc."]).format(number)

    def identifier(schemes):
        return ((rng.choice(schemes), str(rng.randrange(variety))),)

    if rng.random() < 0.1:
        return Mention("Thing", "", identifier(["ref"]))
    identifiers = identifier(["id", "id", "sku", "page", "same_as"]) if rng.random() < 0.25 else ()
    aliases = (name(),) if rng.random() < 0.05 else ()
    return Mention(rng.choice(TYPES), name(), identifiers, aliases, rng.choice(["", "", "", "North", "1", name()]))


def random_claim(rng, mentions):
    method, subject = rng.choice(METHODS), rng.choice(mentions)
    quote = Quote("words", f"/p[{rng.randrange(3)}]", 0, 0)
    if (kind := rng.randrange(3)) == 0:
        return Claim(method, subject, quote, about=rng.random() < 0.5)
    if kind == 1:
        number = rng.randrange(3)
        return Claim(method, subject, quote, rng.choice(["price", "size"]), Value(number, str(number), "number"))
    return Claim(method, subject, quote, "brand", object=rng.choice(mentions))


def random_page(rng, url, variety, shared):
    mentions = [random_mention(rng, variety) for _ in range(3)] + shared * 2
    claims = [random_claim(rng, mentions) for _ in range(rng.randrange(7))]
    return PageClaims(url, rng.choice(["en", "en", "en", "und", "de"]), claims)


def changed(rng, pages, variety, shared):
    pages, page = list(pages), rng.choice(pages)
    match rng.randrange(4):
        case 0:
            pages.append(random_page(rng, "new", variety, shared))
        case 1:
            pages.remove(page)
        case 2:
            pages[pages.index(page)] = random_page(rng, page.url, variety, shared)
        case 3:
            more = [random_claim(rng, [claim.subject]) for claim in page.claims[:1]]
            pages[pages.index(page)] = PageClaims(page.url, page.language, [*more, *page.claims[::-1]])
    return pages


def contents(pages):
    graph = resolve("site", pages, Schema())
    records = (*graph.entities, *graph.facts, *graph.relations)
    return {repr(to_builtins(each)) for each in (*records, *graph.about.items(), *graph.rejections)}


def differ_alike(before, after):
    old, new, old_part, new_part = map(contents, (before, after, *affected_parts(before, after)))
    return (old_part - new_part, new_part - old_part) == (old - new, new - old)


@pytest.mark.parametrize("variety", [4, 15, 60])
def test_the_parts_differ_exactly_as_the_wholes_do(monkeypatch, variety):
    monkeypatch.setattr("sitegraph.resolve.affected.LARGEST_SHARE", 1)
    partial = 0
    for seed in range(300):
        rng = random.Random(seed)
        shared = [Mention("Organization", "Site Owner")] * (seed % 2)
        before = [random_page(rng, f"page{number}", variety, shared) for number in range(rng.randrange(3, 14))]
        after = changed(rng, before, variety, shared)
        if parts := affected_parts(before, after):
            assert differ_alike(before, after), seed
            partial += parts[1] != after
    assert partial > 100


@pytest.mark.parametrize("variety", [4, 15, 60])
def test_resolving_in_parts_gives_the_whole(monkeypatch, variety):
    def by_id(graphs):
        return sorted(
            (each for g in graphs for each in (*g.entities, *g.facts, *g.relations)), key=lambda each: each.id
        )

    monkeypatch.setattr("sitegraph.resolve.SLOTS_PER_PART", 0)
    early = 0
    for seed in range(100):
        rng = random.Random(seed)
        pages = [random_page(rng, f"page{number:02}", variety, []) for number in range(rng.randrange(3, 14))]
        whole, parts = (
            resolve("site", pages, Schema()),
            list(resolve_in_parts("site", pages.copy, len(pages), Schema())),
        )
        assert (by_id(parts), parts[-1].about, parts[-1].rejections) == (by_id([whole]), whole.about, whole.rejections)
        early += bool(by_id(parts[:-1]))
    assert early > 10


def test_a_site_that_is_resolved_in_parts_has_the_same_graph_and_history(college_folder, tmp_path, monkeypatch):
    def graphs(folder):
        site = workspace.site(workspace.build(folder, name="college").site)
        replace_in(folder / "fees.html", "4,000 EUR", "4,500 EUR")
        (folder / "events.html").unlink()
        workspace.build(folder)
        return timeless(site, as_of=1), timeless(site), len(site.diff().changes)

    monkeypatch.setattr("sitegraph.resolve.affected.LARGEST_SHARE", 0)
    with Workspace() as workspace:
        whole = graphs(college_folder.copy(tmp_path / "first"))
        workspace.remove("college")
        monkeypatch.setattr("sitegraph.build.knowledge.MOST_BYTES_AT_ONCE", 0)
        monkeypatch.setattr("sitegraph.resolve.SLOTS_PER_PART", 0)
        (tmp_path / "first").rename(tmp_path / "used")
        assert graphs(college_folder.copy(tmp_path / "first")) == whole


def test_a_relation_on_another_page_follows_its_renamed_object(monkeypatch):
    monkeypatch.setattr("sitegraph.resolve.affected.LARGEST_SHARE", 1)
    quote, maker = Quote("words", "/p", 0, 0), Mention("Thing", "", (("ref", "maker"),))
    claims = [
        Claim("schema_org", Mention("Product", "Anvil"), quote, "brand", object=brand)
        for brand in (Mention("Organization", "Other"), maker)
    ]
    shop = PageClaims("anvil", "en", claims)

    def site(name):
        named = Claim("schema_org", Mention("Organization", name, (("id", "maker"),)), quote)
        return [shop, PageClaims("maker", "en", [named])]

    assert differ_alike(site("Acme"), site("Apex"))


def test_a_new_price_leaves_the_other_products_of_its_brand_out():
    def page(number, price):
        quote, product = Quote("words", "/p", 0, 0), Mention("Product", f"Tool {number}")
        priced = Claim("schema_org", product, quote, "price", Value(price, str(price), "number"))
        branded = Claim("schema_org", product, quote, "brand", object=Mention("Organization", "Acme"))
        described = [Claim("schema_org", product, quote, name, Value(name, name)) for name in ("color", "material")]
        return PageClaims(f"{number}.html", "en", [priced, branded, *described])

    before = [page(number, 10) for number in range(20)]
    _, part = affected_parts(before, [page(0, 11), *before[1:]])
    assert [[claim.predicate for claim in each.claims] for each in part[1:]] == [["brand"]] * 19
