"""From claims to the graph. The result depends on the claims, the schema and the decisions, and on no order."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence

from msgspec.structs import replace

from sitegraph.extract.gate import reject
from sitegraph.records.decisions import FiledDecision
from sitegraph.records.graph import Entity, Fact
from sitegraph.resolve.entities import Entities
from sitegraph.resolve.owner import Owner, revive
from sitegraph.resolve.result import Graph, PageClaims
from sitegraph.resolve.schema import Schema
from sitegraph.resolve.statements import (
    SINGLE_VALUED,
    Candidates,
    Gatherer,
    Slot,
    fold_partial_values,
    main_languages,
    make_records,
    ranked,
)

SLOTS_PER_PART = 10_000


def resolve(
    site: str,
    pages: Sequence[PageClaims],
    schema: Schema,
    decisions: Sequence[FiledDecision] = (),
    once_pinned: Sequence[PageClaims] = (),
) -> Graph:
    """`once_pinned` holds the last evidence of each pinned statement, for when the site no longer makes it."""
    pages = sorted(pages, key=lambda page: page.url)
    graph = _resolve(site, pages, len(pages), schema, decisions)
    lost = [decisions[n].decision for n in graph.idle_decisions if decisions[n].decision.action == "pin"]
    revived = list(revive(lost, once_pinned))
    return _resolve(site, [*pages, *revived], len(pages), schema, decisions) if revived else graph


def resolve_in_parts(
    site: str, read_pages: Callable[[], Iterable[PageClaims]], count: int, schema: Schema
) -> Iterator[Graph]:
    """What `resolve` gives with no decisions, without ever holding all the claims or all the records.

    `read_pages` gives the `count` pages in order of address, and is called twice. The last part has the entities.
    """

    def pages() -> Iterator[PageClaims]:
        return (_translated(page, schema) for page in read_pages())

    entities = Entities(site, pages(), count, schema.types, ())
    shown = {entity.id: entity for entity in entities.all if schema.allows(entity)}
    language_of, last_pages = main_languages(entities.languages.values()), entities.last_pages()
    graph, gatherer, room = Graph(), Gatherer(), SLOTS_PER_PART
    for page in pages():
        _gather(page, language_of(page.language), entities, schema, gatherer, graph)
        if len(gatherer.slots) > room:
            # No later page can add to what is said of these.
            complete = [slot for slot in gatherer.slots if last_pages[slot[0]] <= page.url]
            part = Graph()
            _add_statements(site, {slot: gatherer.slots.pop(slot) for slot in complete}, shown, schema, (), part)
            yield part
            room = 2 * len(gatherer.slots) + SLOTS_PER_PART
    _add_statements(site, gatherer.slots, shown, schema, (), graph)
    yield _with_entities(graph, shown)


def _resolve(
    site: str, pages: Sequence[PageClaims], page_count: int, schema: Schema, decisions: Sequence[FiledDecision]
) -> Graph:
    owner = Owner(decisions)
    pages = [_translated(page, schema) for page in pages]
    if owner.of_kind("split"):
        pages = list(map(owner.split, pages))
    entities = Entities(site, pages, page_count, schema.types, (merge for _, merge in owner.of_kind("merge")))
    graph = Graph(hidden=owner.hidden, redactions=owner.redactions)
    language_of = main_languages(page.language for page in pages)
    gatherer = Gatherer()
    for page in pages:
        _gather(page, language_of(page.language), entities, schema, gatherer, graph)
    owner.apply(entities, gatherer, language_of("und"))
    shown = {e.id: e for e in entities.all if e.id not in owner.hidden_entities and schema.allows(e)}
    graph.idle_decisions = owner.idle()
    _add_statements(site, gatherer.slots, shown, schema, owner.edited, graph)
    return _with_entities(graph, shown)


def _translated(page: PageClaims, schema: Schema) -> PageClaims:
    return replace(page, claims=schema.translate(page.claims)) if schema.is_closed else page


def _with_entities(graph: Graph, shown: dict[str, Entity]) -> Graph:
    graph.entities = list(shown.values())
    graph.about = {url: entity for url, entity in graph.about.items() if entity in shown}
    return graph


def _add_statements(
    site: str, slots: Candidates, shown: dict[str, Entity], schema: Schema, edited: Container[Slot], graph: Graph
) -> None:
    for slot in sorted(slots):
        values, rule = slots[slot], schema.predicates.get(slot[1])
        is_single = slot in edited or (slot[1] in SINGLE_VALUED if rule is None or rule.single is None else rule.single)
        if len(values) > 1:
            fold_partial_values(values)
        candidates = [each for each in values.values() if each.target is None or each.target.id in shown]
        if candidates and slot[0] in shown:
            candidates = ranked(candidates, is_single) if len(candidates) > 1 else candidates
            for record in make_records(site, shown[slot[0]], slot, candidates, is_single):
                if isinstance(record, Fact):
                    graph.facts.append(record)
                else:
                    graph.relations.append(record)


def _gather(
    page: PageClaims, language: str, entities: Entities, schema: Schema, gatherer: Gatherer, graph: Graph
) -> None:
    graph.rejections += ((page.url, rejection) for rejection in page.rejections)
    entity_of, is_closed = entities.of.get, schema.is_closed
    for claim in page.claims:
        subject, target = entity_of(claim.subject), entity_of(claim.object) if claim.object else None
        if subject is None:
            graph.rejections.append((page.url, reject(claim, "unknown_subject")))
        elif is_closed and (reason := schema.objection(claim, subject, target)):
            graph.rejections.append((page.url, reject(claim, reason)))
        else:
            if claim.about:
                graph.about.setdefault(page.url, subject.id)
            if claim.predicate and target is not subject:
                gatherer.add(page, (subject.id, claim.predicate, language if claim.value else ""), claim, target)
