from datetime import UTC, datetime

import pytest

from sitegraph import NotFoundError, UsageError
from tests.databases import stored
from tests.sites import exported, html, product, timeless, values, write

DAYS = [f"2030-01-0{day}T12:00:00Z" for day in (1, 2, 3, 4)]


@pytest.fixture
def shop(workspace, tmp_path, monkeypatch):
    """A build a day. The price changes on the third, and a page goes on the fourth."""

    class Calendar(datetime):
        @classmethod
        def now(cls, tz):
            return datetime(2030, 1, day, 12, tzinfo=UTC)

    monkeypatch.setattr("sitegraph.records.crawl.datetime", Calendar)
    folder = write(tmp_path / "shop", {"index.html": html("Shop"), "bolt.html": product("Bolt", 1)})
    for day, price in enumerate((5, 5, 6, 6), 1):
        if day == 4:
            (folder / "bolt.html").unlink()
        workspace.build(write(folder, {"anvil.html": product("Anvil", price)}))
    return workspace.site("shop")


def times(record):
    return record.first_seen, record.last_seen, record.retired_at


def test_each_build_is_a_run_with_counts_time_and_cost(shop):
    runs = [(run.number, run.status, run.finished_at, run.summary.pages, run.cost_usd) for run in shop.runs()]
    assert runs == [(n + 1, "complete", DAYS[n], pages, 0) for n, pages in enumerate((3, 3, 3, 2))]


def test_a_superseded_fact_is_kept_with_its_evidence_and_times(shop):
    (explanation,) = shop.explain("Anvil", "price")
    (old,) = explanation.superseded
    assert times(explanation.record) == (DAYS[2], DAYS[3], None)
    assert (old.value, old.evidence[0].quote, times(old)) == (5, '"price": 5', (DAYS[0], DAYS[1], DAYS[2]))


def test_sources_carry_their_times(shop):
    def sources(**options):
        found = (record for record in exported(shop, **options) if record["kind"] == "source")
        return {each["url"]: (each["first_seen"], each["last_seen"], each["retired_at"]) for each in found}

    assert sources() == dict.fromkeys(("anvil.html", "index.html"), (DAYS[0], DAYS[3], None))
    assert sources(as_of=3)["bolt.html"] == (DAYS[0], DAYS[2], DAYS[3])


@pytest.mark.parametrize(
    ("as_of", "price"),
    [(2, 5), ("3", 6), ("2030-01-02", 5), ("2030-01-03", 6), ("2030-01-03T11:00", 5), ("2030-01-03T11:00-02:00", 6)],
)
def test_as_of_takes_a_run_a_date_or_a_time(shop, as_of, price):
    assert values(shop, "Anvil", "price", as_of=as_of) == [str(price)]
    assert shop.explain("Anvil", "price", as_of=as_of)[0].record.value == price
    assert [record["value"] for record in exported(shop, as_of=as_of) if record["kind"] == "fact"] == [price, 1]


@pytest.mark.parametrize(
    ("as_of", "error", "message"),
    [
        (9, NotFoundError, "no complete run 9"),
        ("2029-12-31", NotFoundError, "had not been built by"),
        ("01/02/2030", UsageError, "neither a run's number nor a date"),
    ],
)
def test_a_time_that_names_no_run(shop, as_of, error, message):
    with pytest.raises(error, match=message):
        shop.facts(as_of=as_of)


def test_pruning_keeps_the_later_runs_whole(shop):
    kept = [timeless(shop, as_of=run) for run in (3, 4)], shop.diff()
    assert shop.prune(keep=2) == 3
    assert ([timeless(shop, as_of=run) for run in (3, 4)], shop.diff()) == kept
    assert shop.explain("Anvil", "price")[0].record.first_seen == DAYS[2]
    with pytest.raises(NotFoundError, match="before run 3 was pruned"):
        shop.facts(as_of=2)
    assert shop.prune(keep=9) == 3


def test_pruning_deletes_old_values_and_snapshots(shop, workspace, tmp_path):
    assert shop.prune(before="2030-01-04") == 4
    assert stored(shop, "SELECT display FROM facts") == [("6",)]
    assert stored(shop, "SELECT * FROM quotes WHERE url = 'bolt.html' OR quote LIKE '%5'") == []
    assert stored(shop, "SELECT count(*) FROM snapshots") == [(2,)]
    workspace.build(write(tmp_path / "shop", {"anvil.html": product("Anvil", 7)}))
    assert [(each.before.value, each.after.value) for each in shop.diff().changes] == [(6, 7)]


@pytest.mark.parametrize("options", [{}, {"keep": 0}, {"keep": 1, "before": 1}])
def test_pruning_needs_one_clear_bound(college, options):
    with pytest.raises(UsageError):
        college.prune(**options)
