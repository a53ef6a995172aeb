"""From the pages' stored claims to the stored entities, facts and relations."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import select

from sitegraph.records.decisions import FiledDecision
from sitegraph.records.graph import Record, Source
from sitegraph.records.ids import digest
from sitegraph.resolve import resolve, resolve_in_parts
from sitegraph.resolve.affected import affected_parts
from sitegraph.resolve.result import Graph, PageClaims
from sitegraph.resolve.schema import Schema
from sitegraph.store import cache, tables
from sitegraph.store.graph import GraphWriter
from sitegraph.store.session import Session
from sitegraph.structure.packing import unpack_claims
from sitegraph.views.hiding import save_hiding
from sitegraph.views.pinned import pinned_claims

MOST_BYTES_AT_ONCE = 4 << 20
"""Of packed claims. More are resolved in parts, which unpacks each twice and takes far less memory."""

type About = dict[str, str]
"""The id of the entity that a page is about, by the page's address."""


class Stated(NamedTuple):
    """All that the resolver is told of one page."""

    url: str
    language: str
    claims: bytes

    def unpack(self) -> PageClaims:
        return PageClaims(self.url, self.language, *unpack_claims(self.claims))


def stated_by(session: Session, sources: Mapping[str, Source]) -> set[Stated]:
    packed = cache.packed_claims(session)
    return {Stated(source.url, source.language, packed[page]) for page, source in sources.items() if packed[page]}


class Knowledge:
    def __init__(
        self, session: Session, writer: GraphWriter, schema: Schema, decisions: Sequence[FiledDecision]
    ) -> None:
        self._session = session
        self._writer = writer
        self._schema = schema
        self._decisions = decisions

    def update(self, before: set[Stated] | None, after: set[Stated]) -> About:
        """`before` is what the stored records were resolved from, if that was by the same rules."""
        if before == after:
            return self._stored_about()
        is_plain = not (self._decisions or self._schema.is_closed)
        if before is not None and is_plain and (parts := _affected(before, after)):
            return self._store_difference(*(resolve(self._session.name, part, self._schema) for part in parts))
        if self._decisions or sum(len(stated.claims) for stated in after) < MOST_BYTES_AT_ONCE:
            return self._store_whole([self._resolve_all([stated.unpack() for stated in after])])
        ordered = sorted(after)
        pages = partial(map, Stated.unpack, ordered)
        return self._store_whole(resolve_in_parts(self._session.name, pages, len(ordered), self._schema))

    def _resolve_all(self, pages: Sequence[PageClaims]) -> Graph:
        once_pinned, times = pinned_claims(self._session) if self._decisions else ([], {})
        graph = resolve(self._session.name, pages, self._schema, self._decisions, once_pinned)
        for record in (*graph.facts, *graph.relations) if once_pinned else ():
            for evidence in record.evidence if record.orphaned else ():
                evidence.retrieved_at = times[evidence.url]
        self._writer.recall_times(times)
        return graph

    def _store_whole(self, parts: Iterable[Graph]) -> About:
        """Only the last part has more than statements."""
        session = self._session
        written = set(cache.all_own_records(session) if session.run else ())
        for graph in parts:
            ids = set(_records(graph))
            self._writer.write_records(graph.entities, graph.facts, graph.relations, among=ids)
            written.update(ids if session.run else ())
        self._writer.write_records([], [], [], apart_from=written)
        idle = [self._decisions[number] for number in graph.idle_decisions]
        unmatched = [("", "decision_matches_nothing", each.locator, each.decision.describe(), "") for each in idle]
        session.replace_all(tables.rejections, [*_rejected(graph), *unmatched])
        save_hiding(session, graph, self._decisions)
        return graph.about

    def _store_difference(self, old: Graph, new: Graph) -> About:
        session = self._session
        was, now = _records(old), _records(new)
        # Compared as they are stored, since to Python 1, 1.0 and true are all equal.
        changed = {key for key in was.keys() | now.keys() if digest(was.get(key)) != digest(now.get(key))}
        self._writer.write_records(new.entities, new.facts, new.relations, among=changed)

        gone, added = Counter(_rejected(old)), Counter(_rejected(new))
        if gone != added:
            columns = select(*tables.rejections.c["url", "reason", "locator", "statement", "quote"])
            stored = Counter(map(tuple, session.rows(columns.where(session.ours(tables.rejections)))))
            session.replace_all(tables.rejections, (stored + added - gone).elements())

        about = self._stored_about()
        for url, _ in old.about.items() - new.about.items():
            about.pop(url, None)
        return about | dict(new.about.items() - old.about.items())

    def _stored_about(self) -> About:
        pages = tables.pages
        found = select(*pages.c["url", "about"]).where(self._session.current(pages), pages.c.about.is_not(None))
        return self._session.mapping(found)


def _affected(before: set[Stated], after: set[Stated]) -> tuple[list[PageClaims], list[PageClaims]] | None:
    pages = {stated: stated.unpack() for stated in after}
    return affected_parts([pages.get(stated) or stated.unpack() for stated in before], list(pages.values()))


def _records(graph: Graph) -> dict[str, Record]:
    records: Iterable[Record] = (*graph.entities, *graph.facts, *graph.relations)
    return {record.id: record for record in records}


def _rejected(graph: Graph) -> Iterator[tuple[str, ...]]:
    return ((url, each.reason, each.locator, each.statement, each.quote) for url, each in graph.rejections)
