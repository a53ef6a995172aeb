from collections import Counter

import pytest

from sitegraph import UsageError
from sitegraph.links.derived.by_place import supersedes
from sitegraph.links.derived.corpus import Corpus
from tests.sites import exported, html, write

TIDES = (
    "The harbour tide gauge records the water level against the chart datum. Spring tides flood the harbour quay, "
    "and neap tides barely lift the moorings. The gauge sends each water level to the harbour office, which prints "
    "the tide tables for the moorings."
)


def filler(name):
    return " ".join(f"{name}{chr(97 + number)}x" for number in range(20))


def derived(site):
    records = exported(site)
    urls = {each["id"]: each["url"] for each in records if each["kind"] == "source"}
    links = (each for each in records if each["kind"] == "link" and each["derived"])
    return {(urls[each["source"]], urls[each["target"]]): each for each in links}


def staff(title, *names):
    people = [{"@type": "Person", "name": name} for name in names]
    return html(title, f"<p>{filler(title)}</p>", data={"@type": "Course", "name": title, "instructor": people})


CASES = {
    "duplicate_of": ({"a/long.md": TIDES, "b/x.md": TIDES}, "same content"),
    "supersedes": ({"a/v10/x.md": "New", "a/v9/x.md": "Old"}, "Version 10 follows 9"),
    "mentions_symbol": (
        {"a/x.md": f"Call `open_gate`. {filler('a')}", "b/y.py": f"def open_gate():\n    '{filler('b')}'"},
        "Uses open_gate",
    ),
    "shares_entity": (
        {"a/x.html": staff("Knots", "Ann Lee", "Bo Chen"), "b/y.html": staff("Sails", "Ann Lee", "Bo Chen")},
        "“Ann Lee” and “Bo Chen”",
    ),
    "shares_term": (
        {f"{name}/x.md": f"Set `keel` and `--bilge`. {filler(name)}" for name in "ab"},
        "“keel” and “--bilge”",
    ),
    "shares_heading": (
        {f"{name}/x.md": f"## Install\n## Usage\n## Limits\n{filler(name)}" for name in "ab"},
        "“install”, “usage” and “limits”",
    ),
    "similar_to": ({"a/x.md": TIDES, "b/y.md": f"{TIDES} Nobody reads them."}, "“harbour”"),
    "coupled_with": (
        {"a/x.md": "[](/p/p.md) [](/q/q.md)", "b/y.md": "[](/p/p.md) [](/q/q.md)"},
        "link to p/p.md and q/q.md",
    ),
    "co_cited_with": (
        {"a/x.md": "", "b/y.md": "", "p/p.md": "[[x]] [[y]]", "q/q.md": "[[x]] [[y]]"},
        "from p/p.md and q/q.md",
    ),
    "sibling_of": ({"a/x.md": "", "a/y.md": ""}, "folder of 2"),
}


@pytest.mark.parametrize("kind", CASES)
def test_each_type_joins_its_pair_with_a_score_and_a_reason(workspace, tmp_path, kind):
    files, reason = CASES[kind]
    folder = write(tmp_path / "docs", {"p/p.md": filler("p"), "q/q.md": filler("q")} | files)
    workspace.build(folder, relations=kind)
    ((pair, link),) = derived(workspace.site("docs")).items()
    assert (pair, link["type"]) == (tuple(files)[:2], kind)
    assert 0 < link["score"] <= 1
    assert reason in link["reason"]


def test_the_most_specific_type_wins_and_a_linked_pair_gets_none(workspace, tmp_path):
    files = {"a.md": TIDES, "b.md": TIDES, "c.md": f"{TIDES} See [[a]]."}
    summary = workspace.build(write(tmp_path / "docs", files))
    found = {pair: link["type"] for pair, link in derived(workspace.site("docs")).items()}
    assert found == {("b.md", "a.md"): "duplicate_of", ("b.md", "c.md"): "similar_to"}
    assert (summary.links, summary.derived) == (1, {"duplicate_of": 1, "similar_to": 1})


def test_stubs_get_nothing_from_their_text(workspace, tmp_path):
    assert (
        workspace.build(write(tmp_path / "docs", dict.fromkeys(["a/x.md", "b/x.md"], "To do: `one`, `two`"))).derived
        == {}
    )


def test_they_change_no_verdict_or_rank_and_go_when_switched_off(workspace, tmp_path):
    folder = write(tmp_path / "docs", {f"{name}.md": f"{TIDES} {name}" for name in "abcdef"})
    summary, site = workspace.build(folder), workspace.site("docs")
    ranks = site.sql("select url, rank, links_in from pages").rows
    assert (summary.verdict, summary.derived) == ("NOT-READY", {"similar_to": 15})
    assert workspace.build(folder, relations="off").derived == workspace.build(folder).derived == derived(site) == {}
    assert site.sql("select url, rank, links_in from pages").rows == ranks
    assert sum(each["kind"] == "link" for each in exported(site, as_of=1)) == 15


def test_a_large_corpus_of_lookalikes_is_related_within_the_cap(workspace, tmp_path):
    files = {f"{n}.md": f"# Quay {n}\n## Install\n## Usage\n## Limits\n{TIDES} Number {n}." for n in range(400)}
    workspace.build(write(tmp_path / "docs", files))
    degrees = Counter((link["type"], url) for pair, link in derived(workspace.site("docs")).items() for url in pair)
    assert max(degrees.values()) == 5
    assert min(Counter(kind for kind, _ in degrees)[kind] for kind in ("shares_heading", "similar_to")) > 300


def test_neighbors_list_them_after_the_links_and_do_not_follow_them(workspace, tmp_path):
    files = {"a/a.md": f"{TIDES} [[c]]", "b/b.md": f"{TIDES} [[d]]", "c/c.md": "", "d/d.md": ""}
    workspace.build(write(tmp_path / "docs", files))
    site = workspace.site("docs")
    assert [(n.url, n.type) for n in site.neighbors("a/a.md", depth=3)] == [("c/c.md", "ref"), ("b/b.md", "similar_to")]
    with pytest.raises(UsageError, match="no type of link 'nope'"):
        site.neighbors("a/a.md", types=["nope"])


def test_a_reason_does_not_give_away_a_hidden_name(workspace, tmp_path):
    files = {f"{n}/x.html": staff(n, "Ann Lee", "Bo Chen", "Cy Dunn") for n in "ab"} | {"c.md": "", "d/d.md": ""}
    workspace.build(write(tmp_path / "docs", files))
    site = workspace.site("docs")
    site.hide("Ann Lee")
    assert "Ann Lee" not in f"{exported(site)} {exported(site, as_of=1)} {site.neighbors('a/x.html')}"


def test_a_type_that_lacks_its_model_is_skipped_with_a_note(workspace, college_folder):
    assert "--embed" in " ".join(workspace.build(college_folder, relations="all").notes)
    assert "--model" in " ".join(workspace.build(college_folder, relations="llm").notes)
    with pytest.raises(UsageError, match="similar_to"):
        workspace.build(college_folder, relations="similar")


def test_a_version_supersedes_only_the_same_page_of_an_earlier_one():
    urls = [f"https://a.test/v{version}/list?page={page}" for version in (1, 2) for page in (1, 2)]
    urls += ["https://a.test/v3/start", "https://b.test/v3/start"]
    corpus = Corpus(urls, urls, [""] * len(urls), [], [], {}, {})
    assert [(new, old) for _, new, old, _ in supersedes(corpus, list(range(len(urls))))] == [(2, 0), (3, 1)]
