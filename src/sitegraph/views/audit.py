"""The audit: the records that deserve a second look."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Literal, get_args

from msgspec import Struct
from sqlalchemy import ColumnElement, Table, and_, exists, false, select

from sitegraph.records.crawl import timestamp
from sitegraph.records.graph import Entity, Fact, Relation
from sitegraph.store.session import Session
from sitegraph.store.tables import entities, facts, pages, quotes, relations
from sitegraph.views.records import Records, same_slot
from sitegraph.views.stats import count

type Concern = Literal["no_evidence", "conflicts", "orphaned_pins", "dangling", "stale", "single_source"]
CONCERNS: tuple[Concern, ...] = get_args(Concern.__value__)


class Finding(Struct):
    concern: Concern
    id: str
    record: Entity | Fact | Relation | None
    """None for a record with no evidence, which cannot be loaded."""
    displaced_by: Fact | Relation | None = None
    """In a conflict, the value that won."""


class Audit(Struct):
    counts: dict[str, int]
    findings: list[Finding]


def _is_quoted(session: Session, table: Table) -> ColumnElement[bool]:
    return and_(session.ours(quotes), quotes.c.record == table.c.id, quotes.c.begin_run == table.c.begin_run)


def _conditions(session: Session, stale_days: int) -> dict[Concern, list[tuple[Table, ColumnElement[bool]]]]:
    cutoff = timestamp(datetime.now(UTC) - timedelta(days=min(stale_days, 36500)))
    has_old_pages = count(session, pages, pages.c.last_seen < cutoff) > 0

    def is_stale(table: Table) -> ColumnElement[bool]:
        on_fresh_page = exists().where(
            _is_quoted(session, table), session.current(pages), pages.c.url == quotes.c.url, pages.c.last_seen >= cutoff
        )
        return and_(table.c.method != "owner", ~on_fresh_page) if has_old_pages else false()

    statements = (facts, relations)
    return {
        "no_evidence": [(table, ~exists().where(_is_quoted(session, table))) for table in (entities, *statements)],
        "conflicts": [(table, table.c.conflict) for table in statements],
        "orphaned_pins": [(table, table.c.orphaned) for table in statements],
        "dangling": [(relations, relations.c.dangling)],
        "stale": [(table, is_stale(table)) for table in (entities, *statements)],
        "single_source": [(table, table.c.sources == 1) for table in (entities, *statements)],
    }


def audit_counts(session: Session, stale_days: int) -> dict[str, int]:
    return {
        concern: sum(count(session, *test) for test in tests)
        for concern, tests in _conditions(session, stale_days).items()
    }


def find_concerns(session: Session, stale_days: int, only: Concern | None, limit: int | None) -> list[Finding]:
    """Up to `limit` findings of each concern."""
    findings: list[Finding] = []
    for concern, tests in _conditions(session, stale_days).items():
        if only in (None, concern):
            findings += [found for test in tests for found in _find(Records(session), concern, *test, limit)][:limit]
    return findings


def _find(
    records: Records, concern: Concern, table: Table, condition: ColumnElement[bool], limit: int | None
) -> Iterator[Finding]:
    is_loadable = exists().where(_is_quoted(records.session, table))
    query = records.select(table, condition, *[is_loadable] * (concern != "no_evidence")).limit(limit)
    if concern == "no_evidence":
        yield from (Finding(concern, row.id, None) for row in records.session.rows(select(query.subquery().c.id)))
    elif table is entities:
        yield from (Finding(concern, entity.id, entity) for entity in records.entities(query))
    else:
        for record in list(records.statements(table, query)):
            finding = Finding(concern, record.id, record)
            if concern == "conflicts":
                winner = records.select(table, *same_slot(table, record), table.c.position == 0, is_loadable)
                finding.displaced_by = next(iter(list(records.statements(table, winner))), None)
            yield finding
