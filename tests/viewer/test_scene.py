from collections import Counter

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from sitegraph import SitegraphError
from sitegraph.scene.chapters import folder_names
from sitegraph.server.viewer import add_viewer
from tests.sites import html, product, write


def test_layouts_are_seeded_and_derived_relations_move_nothing(workspace, college, college_folder):
    with_them = college.scene()
    workspace.build(college_folder, relations="off")
    assert with_them.derived
    assert (college.scene().derived, college.scene().layouts) == ({}, with_them.layouts)
    for layout in with_them.layouts.values():
        assert len(set(zip(*(layout.pages[axis::3] for axis in range(3)), strict=True))) == 14


def test_max_nodes_trims_the_scene_alone(college):
    scene = college.scene(max_nodes=5)
    assert (len(scene.urls), scene.total_pages, college.stats().summary.pages) == (5, 14, 14)
    assert max(scene.links) < 5


def test_a_folder_that_holds_nearly_all_gives_way_to_those_inside():
    urls = ["README.md", "src/a/x", "src/a/y", "src/b/x", "src/b/y"]
    assert folder_names(urls) == ["Top level", "a", "a", "b", "b"]


def test_a_flat_sites_chapters_are_the_branches_of_its_contents(workspace, tmp_path):
    pages = {"index.html": html("Book", links=["a.html", "b.html", "all.html"])}
    sections = {part: [f"{part}{n}.html" for n in range(3)] for part in "ab"}
    for part, names in sections.items():
        pages |= {f"{part}.html": html(f"Part {part}", links=names)} | dict.fromkeys(
            names, html("S", links=[f"{part}.html"])
        )
    pages["all.html"] = html("Index", links=[sections["a"][0], sections["b"][0]])
    scene = workspace.site(workspace.build(write(tmp_path / "book", pages)).site).scene()
    assert Counter(scene.chapters[each] for each in scene.chapter_of) == {"Part a": 4, "Part b": 4, "Other": 2}


def test_a_large_graph_opens_on_hubs_and_expands(college):
    hubs = college.subgraph(limit=6)
    assert (hubs.nodes[0].label, len(hubs.nodes), sum(hubs.types.values())) == ("Larkfield College", 6, 24)
    shown = [node.id for node in hubs.nodes]
    more = college.subgraph(around=shown[0], shown=shown)
    assert {node.id for node in more.nodes[1:]}.isdisjoint(shown)
    assert all(any(node.id in (edge.source, edge.target) for edge in more.edges) for node in more.nodes)
    assert len(more.nodes) > 1


def test_with_no_viewer_the_server_and_render_say_how_to_get_it(college, tmp_path, monkeypatch):
    monkeypatch.setattr("sitegraph.scene.bundle.BUNDLE", tmp_path)
    add_viewer(app := FastAPI())
    assert "Install Node.js" in TestClient(app).get("/").text
    with pytest.raises(SitegraphError, match="no viewer"):
        college.render(tmp_path / "view.html")


def test_a_page_counts_only_the_quotes_that_it_has_now(workspace, tmp_path):
    counts = set()
    for name in ("Anvil", "Bellows"):
        site = workspace.site(workspace.build(write(tmp_path / "shop", {"a.html": product(name, 5)})).site)
        counts.add(site.subgraph(kind="page").nodes[0].quotes)
    assert counts == {2}
