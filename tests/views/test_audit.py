import json
from datetime import UTC, datetime, timedelta

from sitegraph.records.crawl import timestamp
from tests.databases import stored
from tests.graphs import build, shown
from tests.sites import product, run


def test_the_counts_are_those_of_the_findings_and_of_the_build(workspace, tmp_path):
    pages = {"a.html": product("Kettle", 40, color="red", brand={"@id": "/#b"}), "b.html": product("Kettle", 45)}
    site = build(workspace, tmp_path / "s", pages)
    audit = site.audit(limit=None)
    counts = {"no_evidence": 0, "conflicts": 1, "orphaned_pins": 0, "dangling": 1, "stale": 0, "single_source": 4}
    assert audit.counts == counts == workspace.build("s").audit
    assert [each.concern for each in audit.findings] == [name for name in counts for _ in range(counts[name])]
    assert len(site.audit(only="single_source", limit=3).findings) == 3


def test_a_record_is_stale_when_none_of_its_pages_was_seen_lately(college):
    long_ago = timestamp(datetime.now(UTC) - timedelta(days=91))
    stored(college, f"UPDATE pages SET last_seen = '{long_ago}' WHERE url = 'fees.html'")
    stale = [each.record for each in college.audit(only="stale", limit=None).findings]
    assert [each.name for each in stale if hasattr(each, "name")] == ["Fees"]
    assert {predicate for _, predicate, _ in shown(stale[1:])} == {"tuition", "deposit", "mentions"}
    assert college.audit(stale_days=92).counts["stale"] == 0


def test_a_record_with_no_evidence_fails_the_audit(college):
    assert run("audit", "college").returncode == 0
    (fact,) = college.facts("Boatbuilding", predicate="tuition")
    stored(college, f"DELETE FROM quotes WHERE record = '{fact.id}'")
    result = run("audit", "college", "--json", "--limit", "100")
    assert (result.returncode, json.loads(result.stdout.splitlines()[0])["id"]) == (1, fact.id)
