"""A part of the entity graph or of the page graph that is small enough to draw."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct
from sqlalchemy import ColumnElement, exists, func, or_, select, union_all

from sitegraph.scene.chapters import find_chapters, folder_names
from sitegraph.scene.scene import load_pages, outgoing
from sitegraph.store.tables import entities, facts, links, pages, quotes, relations
from sitegraph.views.records import Records

type GraphKind = Literal["entity", "page"]

_NEIGHBOURS_PER_HUB = 7
_MOST_EDGES = 4000
_NODES_PER_PLACE = 3


class Node(Struct):
    id: str
    label: str
    type: str
    """Of a page, its chapter."""
    quotes: int
    degree: int
    detail: str
    """An entity's context, or a page's address."""


class Edge(Struct):
    source: str
    target: str
    label: str


class Place(Struct, frozen=True):
    url: str
    locator: str = ""


class Subgraph(Struct):
    nodes: list[Node]
    edges: list[Edge]
    """Between these nodes, and to those that are `shown` already."""
    types: dict[str, int]
    """Of the whole graph, the commonest first."""
    at: list[list[str]]
    """The nodes at each of the `places`."""


class Parts:
    def __init__(self, records: Records, kind: GraphKind) -> None:
        self._records, self._session, self._is_pages = records, records.session, kind == "page"
        self._table = pages if self._is_pages else entities
        self._name = pages.c.title if self._is_pages else entities.c.name
        self._ends = (
            links.c["source", "target", "type"] if self._is_pages else relations.c["subject", "object", "predicate"]
        )
        self._is_edge = (
            records.visible(links) & ~links.c.derived
            if self._is_pages
            else records.visible(relations) & ~relations.c.dangling
        )

    def find(self, around: str, search: str, places: Sequence[Place], shown: Sequence[str], limit: int) -> Subgraph:
        """With nothing asked for, the hubs."""
        at = [self._at(place) for place in places]
        if places:
            ids = [node for nodes in at for node in nodes]
        elif around:
            ids = [around, *sorted(set(self._neighbours(around, limit + len(shown))).difference(shown))][:limit]
        else:
            ids = self._named(search, limit) if search else self._hubs(limit)
        types = self._types_by_id() if self._is_pages else None
        nodes = self._nodes(ids, types)
        return Subgraph(nodes, self._edges([node.id for node in nodes], shown), self._type_counts(types), at)

    def _ids(self, *conditions: ColumnElement[bool], limit: int) -> list[str]:
        table = self._table
        weight = pages.c.rank if self._is_pages else entities.c.sources
        found = select(table.c.id).where(self._records.visible(table), *conditions).order_by(weight.desc(), table.c.id)
        return [node for (node,) in self._session.rows(found.limit(limit))]

    def _named(self, text: str, limit: int) -> list[str]:
        # A title is stored with any hidden value in it, which a search must not confirm.
        matched = pages.c.url if self._is_pages and self._records.redactor else self._name
        exact = self._ids(func.lower(matched) == text.lower(), limit=limit)
        return list(dict.fromkeys([*exact, *self._ids(matched.icontains(text, autoescape=True), limit=limit)]))[:limit]

    def _hubs(self, limit: int) -> list[str]:
        """Each with a few of its neighbours, or the picture would be of unconnected dots."""
        fallback = self._ids(limit=limit + 1)
        if len(fallback) <= limit or self._is_pages:
            return fallback[:limit]
        degrees, chosen = self._degrees(None), dict[str, None]()
        for hub in sorted(degrees, key=lambda node: (-degrees[node], node))[: limit // 3]:
            if len(chosen) < limit:
                nearest = sorted(self._neighbours(hub, 200), key=lambda node: -degrees[node])
                chosen |= dict.fromkeys([hub, *nearest[:_NEIGHBOURS_PER_HUB]])
        return list(chosen | dict.fromkeys(fallback))[:limit]

    def _neighbours(self, node: str, limit: int) -> list[str]:
        source, target, _ = self._ends
        ways = (select(far).where(self._is_edge, near == node) for near, far in ((source, target), (target, source)))
        return sorted({other for (other,) in self._session.rows(union_all(*ways).limit(limit))})

    def _degrees(self, ids: Sequence[str] | None) -> Counter[str]:
        degrees: Counter[str] = Counter()
        for end in list(self._ends)[:2]:
            found = select(end, func.count()).where(self._is_edge, *([] if ids is None else [end.in_(ids)]))
            degrees.update(self._session.mapping(found.group_by(end)))
        return degrees

    def _at(self, place: Place) -> list[str]:
        """The page; or the entities that are quoted there, and else the one that the page is about."""
        session, visible = self._session, self._records.visible
        page = session.rows(select(pages.c.id, pages.c.about).where(visible(pages), pages.c.url == place.url))
        if self._is_pages or not page:
            return [row.id for row in page]
        there = select(quotes.c.record).where(
            session.ours(quotes), quotes.c.url == place.url, quotes.c.locator == place.locator
        )
        quoted = list({record for (record,) in session.rows(there.limit(100))}) if place.locator else []
        subjects = (select(each.c.subject).where(visible(each), each.c.id.in_(quoted)) for each in (facts, relations))
        named = [*quoted, *(node for (node,) in session.rows(union_all(*subjects)))]
        return self._ids(entities.c.id.in_(named), limit=_NODES_PER_PLACE) or [row.about for row in page if row.about]

    def _types_by_id(self) -> dict[str, str]:
        ids = self._session.mapping(select(*pages.c["url", "id"]).where(self._records.visible(pages)))
        if names := folder_names(list(ids)):
            return dict(zip(ids.values(), names, strict=True))
        every, joins = load_pages(self._session)
        found = find_chapters([page.url for page in every], [page.title for page in every], outgoing(len(every), joins))
        return {ids[page.url]: found.names[chapter] for page, chapter in zip(every, found.of, strict=True)}

    def _type_counts(self, types: dict[str, str] | None) -> dict[str, int]:
        found = select(entities.c.type, func.count()).where(self._records.visible(entities)).group_by(entities.c.type)
        counts = Counter(types.values()) if types else self._session.mapping(found)
        return dict(sorted(counts.items(), key=lambda each: (-each[1], each[0])))

    def _nodes(self, ids: Sequence[str], types: dict[str, str] | None) -> list[Node]:
        session, records, degrees = self._session, self._records, self._degrees(ids)
        if types is None:
            found = {each.id: each for each in records.entities(records.select(entities, entities.c.id.in_(ids)))}
            counts = Counter({each.id: len(each.evidence) for each in found.values()})
            for table in (facts, relations):
                stated = select(table.c.subject, func.sum(table.c.sources)).where(
                    records.visible(table), table.c.subject.in_(ids)
                )
                counts.update(session.mapping(stated.group_by(table.c.subject)))
            nodes = (Node(e.id, e.name, e.type, counts[e.id], degrees[e.id], e.context) for e in found.values())
        else:
            sources = list(
                map(records.source, session.rows(select(pages).where(records.visible(pages), pages.c.id.in_(ids))))
            )
            counts = self._quotes_on(each.url for each in sources)
            nodes = (Node(s.id, s.title or s.url, types[s.id], counts[s.url], degrees[s.id], s.url) for s in sources)
        order = {node: place for place, node in enumerate(ids)}
        return sorted(nodes, key=lambda node: order[node.id])

    def _quotes_on(self, urls: Iterable[str]) -> Counter[str]:
        # The table also has the quotes of earlier runs.
        is_current = or_(
            *(
                exists().where(
                    self._records.visible(table), table.c.id == quotes.c.record, table.c.begin_run == quotes.c.begin_run
                )
                for table in (entities, facts, relations)
            )
        )
        found = select(quotes.c.url, func.count(quotes.c.record.distinct())).where(
            self._session.ours(quotes), quotes.c.url.in_(list(urls)), is_current
        )
        return Counter(self._session.mapping(found.group_by(quotes.c.url)))

    def _edges(self, ids: Sequence[str], shown: Sequence[str]) -> list[Edge]:
        source, target, _ = self._ends
        everything = [*ids, *shown]
        found = select(*self._ends).where(
            self._is_edge, source.in_(everything), target.in_(everything), or_(source.in_(ids), target.in_(ids))
        )
        if self._is_pages:
            # Menus would join everything to everything, so they only show where a site has few other links.
            own = self._session.rows(found.where(~links.c.chrome).order_by(source, target).limit(_MOST_EDGES))
            if len(own) * 2 >= len(ids):
                return [Edge(*row) for row in own]
        return [Edge(*row) for row in self._session.rows(found.order_by(source, target).limit(_MOST_EDGES))]
