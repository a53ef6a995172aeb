"""Load records with their evidence and times, as they stand now or stood after an earlier run."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import batched
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, FromClause, Row, Select, Table, and_, exists, func, or_, select, true

from sitegraph.records.graph import AnyStatement, Entity, Evidence, Fact, Relation, Source
from sitegraph.records.ids import evidence_id, source_id
from sitegraph.store import tables
from sitegraph.store.runs import finish_times
from sitegraph.store.session import Session
from sitegraph.views.redaction import Redactor

type AnyRow = Row[*tuple[Any, ...]]

_RECORDS_PER_QUERY = 500


class Records:
    """Nothing that the owner hid gets past this class."""

    def __init__(self, session: Session, as_of: int | None = None) -> None:
        self.session = session
        self.as_of = as_of

    def visible(self, table: FromClause) -> ColumnElement[bool]:
        """Selects the rows that held at the time and are not hidden."""
        current = self.session.current(table, self.as_of)
        # A build leaves what is hidden out of its own run, so only earlier runs need the test.
        return current if self.as_of is None else and_(current, self.not_hidden(table))

    def not_hidden(self, table: FromClause) -> ColumnElement[bool]:
        hidden, columns = tables.hidden.c, table.c
        if "method" not in columns:
            return true()
        entities = [columns[name] for name in ("subject", "object") if name in columns] or [columns.id]
        covers = and_(hidden.predicate.is_(None), hidden.subject.in_(entities))
        if "predicate" in columns:
            display = columns.display if "display" in columns else columns.object_name
            value = or_(hidden.display.is_(None), hidden.display == display)
            covers |= and_(hidden.subject == columns.subject, hidden.predicate == columns.predicate, value)
        return ~exists().where(self.session.ours(tables.hidden), covers)

    def select(self, table: Table, *conditions: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
        """The visible rows of `entities`, `facts` or `relations`, in the order in which they are listed."""
        names = (
            ("name", "id")
            if table is tables.entities
            else ("subject_name", "subject", "predicate", "language", "position")
        )
        return (
            select(table).where(self.visible(table), *conditions).order_by(*(table.c[n] for n in names if n in table.c))
        )

    def entities(self, query: Select[*tuple[Any, ...]]) -> Iterator[Entity]:
        for row, shared in self._load(query):
            lists = {"aliases": msgspec.json.decode(row.aliases), "former_ids": msgspec.json.decode(row.former_ids)}
            entity = Entity(type=row.type, name=row.name, context=row.context, generic=row.generic, **lists, **shared)
            entity.language = row.language
            yield self.redactor.entity(entity)

    def facts(self, query: Select[*tuple[Any, ...]]) -> Iterator[Fact]:
        for row, shared in self._load(query):
            value, display = msgspec.json.decode(row.value), row.display
            # One fact's text can hold another's hidden value.
            for each in shared["evidence"]:
                if row.value_type == "text" and self.redactor.affects(each.url):
                    value, display = (self.redactor.apply(each.url, each.locator, text) for text in (value, display))
            yield Fact(
                value=value,
                value_type=row.value_type,
                display=display,
                unit=row.unit,
                currency=row.currency,
                language=row.language,
                **_statement(row),
                **shared,
            )

    def relations(self, query: Select[*tuple[Any, ...]]) -> Iterator[Relation]:
        for row, shared in self._load(query):
            yield Relation(
                object=row.object, object_name=row.object_name, dangling=row.dangling, **_statement(row), **shared
            )

    def statements(self, table: Table, query: Select[*tuple[Any, ...]]) -> Iterator[AnyStatement]:
        return self.facts(query) if table is tables.facts else self.relations(query)

    def source(self, row: AnyRow) -> Source:
        title = self.redactor.apply(row.url, "", row.title)
        return Source(
            row.id,
            row.url,
            title,
            None if row.about in self._hidden_entities else row.about,
            row.checksum,
            row.content_type,
            row.language,
            **self._times(row, row.last_seen),
        )

    def evidence(self, url: str, locator: str, block: int, start: int, quote: str, retrieved_at: str) -> Evidence:
        site = self.session.name
        quote = self.redactor.apply(url, locator, quote)
        made = evidence_id(site, url, locator, block, start, quote)
        return Evidence(
            url, locator, block, (start, start + len(quote)), quote, retrieved_at, made, source_id(site, url)
        )

    @cached_property
    def redactor(self) -> Redactor:
        return Redactor(self.session)

    @cached_property
    def _hidden_entities(self) -> set[str]:
        hidden = tables.hidden
        query = select(hidden.c.subject).where(self.session.ours(hidden), hidden.c.predicate.is_(None))
        return {row.subject for row in self.session.rows(query)}

    @cached_property
    def _finished(self) -> dict[int, str]:
        return finish_times(self.session)

    @cached_property
    def _runs(self) -> list[int]:
        return list(self._finished)

    def _load(self, query: Select[*tuple[Any, ...]]) -> Iterator[tuple[AnyRow, dict[str, Any]]]:
        session, quotes = self.session, tables.quotes.c
        pages = tables.pages.c
        for rows in batched(session.stream(query), _RECORDS_PER_QUERY, strict=False):
            found: defaultdict[tuple[str, int], list[Evidence]] = defaultdict(list)
            wanted = select(
                *quotes["record", "begin_run", "url", "locator", "block", "start", "quote", "retrieved_at"]
            ).where(
                session.ours(tables.quotes),
                quotes.record.in_({row.id for row in rows}),
                quotes.begin_run.in_({row.begin_run for row in rows}),
            )
            for record, begin_run, *quote in session.rows(
                wanted.order_by(quotes.record, quotes.begin_run, quotes.position)
            ):
                found[record, begin_run].append(self.evidence(*quote))
            seen: dict[str, str] = {}
            for urls in batched({each.url for evidence in found.values() for each in evidence}, 5000, strict=False):
                last_seen = select(pages.url, func.max(pages.last_seen)).where(
                    session.ours(tables.pages), pages.url.in_(urls)
                )
                seen |= session.mapping(last_seen.group_by(pages.url))
            for row in rows:
                evidence = found[row.id, row.begin_run]
                confirmed = {} if getattr(row, "orphaned", False) else seen
                times = self._times(row, max(confirmed.get(each.url, each.retrieved_at) for each in evidence))
                yield (
                    row,
                    {"id": row.id, "method": row.method, "confidence": row.confidence, "evidence": evidence, **times},
                )

    def _times(self, row: AnyRow, last_seen: str) -> dict[str, Any]:
        """A page outlives what it once said, so a record was last seen no later than the last run that held it."""
        finished = self._finished
        ends = [end for end in (row.retired_run, self.as_of and self.as_of + 1) if end]
        if ends:
            last_seen = min(last_seen, finished[self._runs[bisect_left(self._runs, min(ends)) - 1]])
        # During a build, its own run has not finished.
        first_seen = min(finished.get(row.first_run, last_seen), last_seen)
        return {"first_seen": first_seen, "last_seen": last_seen, "retired_at": finished.get(row.retired_run)}


def _statement(row: AnyRow) -> dict[str, Any]:
    return {
        name: getattr(row, name)
        for name in ("subject", "subject_name", "predicate", "position", "conflict", "pinned", "orphaned")
    }


def not_dangling(table: Table) -> ColumnElement[bool]:
    """Of any table, selects all but the relations whose object is missing."""
    return ~table.c.dangling if table is tables.relations else true()


def same_slot(table: Table, statement: AnyStatement) -> list[ColumnElement[bool]]:
    """Selects the other values that the subject has, or had, for the predicate."""
    return [
        table.c[name] == getattr(statement, name) for name in ("subject", "predicate", "language") if name in table.c
    ]
