"""Answer from the graph's facts, where the question is about an entity and a predicate and nothing else."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import Table, select

from sitegraph.ask.analyser import analyser_for
from sitegraph.ask.citing import Said, is_visible
from sitegraph.ask.hops import STRUCTURAL_PREDICATES
from sitegraph.ask.lexicon import ASKING_FOR_A_LIST, PREDICATE_WORDS
from sitegraph.ask.names import Span, all_spans, longest
from sitegraph.ask.query import Concept
from sitegraph.ask.retrieval import Retrieval
from sitegraph.records.claims import SYMBOL
from sitegraph.records.graph import BLACKED_OUT, AnyStatement, Evidence, Record, spelt_out
from sitegraph.records.names import name_key
from sitegraph.records.page import CODE_LANGUAGE
from sitegraph.store.tables import entities, facts, relations
from sitegraph.views.entities import entity_ids
from sitegraph.views.records import AnyRow, not_dangling

MOST_LISTED = 50
_MOST_NAMESAKES = 8
_MOST_STATEMENTS = 400
_LONGEST_VALUE = 300
_UNTELLING = (*STRUCTURAL_PREDICATES, "description", "name")
"""Their pages' text answers better."""
_IMPLIED = {"when": "date", "where": "location", "who": "who"}
"""What a question word asks for, in the words of `PREDICATE_WORDS`."""

_WHERE_DEFINED = re.compile(
    r"(?:where|in (?:which|what) file) is (?:the )?(?:\w+ )?(\S+) (?:defined|declared|implemented)\W*"
    r"|(?:which|what) file (?:defines|declares|implements) (\S+?)\??"
    r"|what(?: is|'s| are) the (?:signature|parameters|arguments) of (\S+?)\??",
    re.IGNORECASE,
)

type Concepts = frozenset[Concept]


class Slot(NamedTuple):
    """The values that one entity has for one predicate, or the entities that have it as their value."""

    table: Table
    entity: str
    predicate: str
    rows: list[AnyRow]
    is_inverse: bool

    def others(self) -> list[str]:
        return [row.subject if self.is_inverse else row.object for row in self.rows if self.table is relations]


class Reading(NamedTuple):
    """One way to take the question: a chain of slots, and how well their predicates fit its words."""

    slots: list[Slot]
    worth: float


class GraphAnswer:
    def __init__(self, retrieval: Retrieval) -> None:
        self._query, self._index, self._records = retrieval.query, retrieval.index, retrieval.records
        self._session = self._records.session
        self._asked = frozenset(c for c in self._query.concepts if c.role not in ("filler", "part", "segment"))
        self._implied = _IMPLIED.get("".join(self._query.words[:1]).lower())
        self._english = analyser_for("en")

    def answer(self) -> list[Said]:
        readings: list[Reading] = []
        named = self._named_entities()
        if said := self._where_defined():
            return said
        site_words = frozenset(c for span, rows in named.items() if rows[0].generic for c in self._concepts_in(span))
        for span, rows in named.items():
            left = self._asked - self._concepts_in(span) - site_words
            for entity in rows if len(rows) <= _MOST_NAMESAKES else ():
                own_words = self._matched(left, f"{entity.type} {entity.context}")
                readings += self._readings(entity.id, left, own_words)
        if not named and (owner := self._index.site_entity()):
            # "What is the phone number?" asks the site about itself.
            readings += self._readings(owner, self._asked, ())
        if not readings:
            return self._list_by_type(self._asked - site_words)
        best = max(reading.worth for reading in readings)
        chosen = [reading for reading in readings if reading.worth == best]
        # Namesakes that differ cannot be told apart by the graph alone.
        if len({(reading.slots[0].entity, reading.slots[0].is_inverse) for reading in chosen}) > 1:
            return []
        slots = {(slot.entity, slot.predicate): slot for reading in chosen[:MOST_LISTED] for slot in reading.slots}
        return [said for slot in slots.values() for said in self._say(slot)]

    def _where_defined(self) -> list[Said]:
        """Each definition of a symbol in code, with its place."""
        if not (asked := _WHERE_DEFINED.fullmatch(self._query.text.strip())):
            return []
        name = asked[asked.lastindex or 0].strip("`").removesuffix("()")
        ids = entity_ids(self._records, name)[:MOST_LISTED]
        signatures = self._records.select(facts, facts.c.subject.in_(ids), facts.c.predicate == "signature")
        found = [
            e for e in self._records.facts(signatures) if e.language == CODE_LANGUAGE and BLACKED_OUT not in e.display
        ]
        found = [each for each in found if name.endswith(each.subject_name)] or found
        return [Said(f"{each.evidence[0].citation}: {each.display}", _quotes(each)) for each in found]

    def _concepts_in(self, span: Span) -> Concepts:
        return frozenset(concept for concept in self._asked if span.start <= concept.word < span.end)

    def _named_entities(self) -> dict[Span, list[AnyRow]]:
        words = self._query.words
        spans: defaultdict[str, list[Span]] = defaultdict(list)
        for span in all_spans(words):
            text = " ".join(words[span.start : span.end])
            for key in {name_key(text, "Person"), name_key(text, SYMBOL)} if self._concepts_in(span) else ():
                spans[key].append(span)
        # An alias is known by the page that is about its entity.
        for name in self._query.names:
            for passage in self._index.passages(name.passages) if len(name.passages) <= _MOST_NAMESAKES else ():
                if not passage.position and (about := self._index.page_of(passage).about):
                    spans[about].append(name.span)
        columns = select(*entities.c["id", "name_key", "type", "context", "generic"]).where(
            self._records.visible(entities)
        )
        found: defaultdict[Span, dict[str, AnyRow]] = defaultdict(dict)
        for column in (entities.c.name_key, entities.c.id):
            for row in self._session.rows(columns.where(column.in_(list(spans)))):
                for span in spans[getattr(row, column.name)]:
                    found[span][row.id] = row
        return {span: list(found[span].values()) for span in longest(list(found))}

    def _matched(self, concepts: Concepts, words: str) -> dict[Concept, float]:
        """The concepts that these words, of a predicate or a type, stand for."""
        terms = self._english.terms(words.replace("_", " ")) + self._query.analyser.terms(words.replace("_", " "))
        return {concept: worth for concept in concepts if (worth := concept.likeness_to(terms))}

    def _slots(self, ids: list[str]) -> Iterator[Slot]:
        """Of an entity with very many statements, a slot has only some of its rows."""
        for table, column in ((facts, "subject"), (relations, "subject"), (relations, "object")):
            tests = [table.c[column].in_(ids), table.c.predicate.not_in(_UNTELLING), not_dangling(table)]
            names = ["id", "subject", "predicate", *(["object"] if table is relations else [])]
            found = select(*table.c[*names]).where(self._records.visible(table), *tests)
            grouped: defaultdict[tuple[str, str], list[AnyRow]] = defaultdict(list)
            for row in self._session.rows(found.order_by(table.c.id).limit(_MOST_STATEMENTS)):
                grouped[getattr(row, column), row.predicate].append(row)
            for (entity, predicate), rows in sorted(grouped.items()):
                yield Slot(table, entity, predicate, rows, column == "object")

    def _fit(self, slot: Slot, left: Concepts, is_last: bool) -> tuple[Concepts, float]:
        """The concepts that a slot accounts for, and how well. Its worth is 0 if nothing asks for it."""
        words = slot.predicate.split("_")
        related = " ".join(PREDICATE_WORDS.get(word, "") for word in (slot.predicate, *words))
        matched = {c: worth * 0.9 for c, worth in self._matched(left, related).items()}
        matched |= self._matched(left, slot.predicate)
        is_implied = is_last and not slot.is_inverse and self._implied in (*words, *related.split())
        if not matched and not is_implied:
            return frozenset(), 0
        # "Default" asks for the default before it asks for the default port.
        worth = sum(matched.values()) + 0.5 * is_implied - 0.01 * len(words) - 0.05 * slot.is_inverse
        if slot.table is relations and left - matched.keys():
            types = (
                select(entities.c.type)
                .distinct()
                .where(self._records.visible(entities), entities.c.id.in_(slot.others()))
            )
            matched |= self._matched(left, " ".join(kind for (kind,) in self._session.rows(types)))
        return frozenset(matched), worth

    def _readings(self, entity: str, left: Concepts, own_words: Iterable[Concept]) -> Iterator[Reading]:
        """The slots, or pairs of them, that leave no word of the question unexplained."""
        spare = frozenset(own_words) | self._matched(left, ASKING_FOR_A_LIST).keys()
        for slot in self._slots([entity]):
            matched, worth = self._fit(slot, left, True)
            if worth and left <= matched | spare:
                yield Reading([slot], worth)
            matched, worth = self._fit(slot, left, False) if slot.others() else (matched, 0)
            for second in self._slots(slot.others()[:MOST_LISTED]) if worth else ():
                rest, its_worth = self._fit(second, left - matched, True)
                if its_worth and left <= matched | rest | spare and entity not in second.others():
                    yield Reading([slot, second], worth + its_worth - 0.1)

    def _say(self, slot: Slot) -> list[Said]:
        table, end = slot.table, "object" if slot.is_inverse else "subject"
        tests = table.c[end] == slot.entity, table.c.predicate == slot.predicate, not_dangling(table)
        wanted = self._records.select(table, *tests).limit(_MOST_STATEMENTS if slot.is_inverse else None)
        found = [
            each
            for each in self._records.statements(table, wanted)
            if BLACKED_OUT not in each.display and len(each.display) <= _LONGEST_VALUE
        ]
        if any(each.method == "owner" or each.pinned for each in found):
            # The owner has settled what the pages dispute.
            found = [each for each in found if not each.conflict]
        label = slot.predicate.replace("_", " ")

        def value(each: AnyStatement) -> str:
            return f"{each.display} (set by the owner)" if each.method == "owner" else spelt_out(each)

        if slot.is_inverse or len(found) < 2:
            return [Said(f"{each.subject_name}, {label}: {value(each)}", _quotes(each)) for each in found[:MOST_LISTED]]
        if any(each.conflict for each in found) or _are_rivals(found):
            sides = [f"{value(each)} ({each.evidence[0].url})" for each in found[:MOST_LISTED]]
            text = f"{found[0].subject_name}, {label}: the site gives {' and '.join(sides)}"
        else:
            text = f"{found[0].subject_name}, {label}: {_listing([value(each) for each in found])}"
        return [Said(text, [quote for each in found[:MOST_LISTED] for quote in _quotes(each)])]

    def _list_by_type(self, asked: Concepts) -> list[Said]:
        """For "Which courses are there?" and "How many events?"."""
        left = asked - self._matched(asked, ASKING_FOR_A_LIST).keys()
        is_question = len(self._query.words) > len(left)
        if (
            len(left) != 1
            or not is_question
            or not (noun := next(iter(left)).text.lower()).endswith(("s", "people", "staff"))
        ):
            return []
        for kind in sorted(self._index.entity_types() - {SYMBOL, "Document", "Topic"}):
            if 1 in self._matched(left, f"{kind} {PREDICATE_WORDS.get(kind, '')}").values():
                typed = self._records.select(entities, entities.c.type == kind)
                names = [row.name for row in self._session.rows(typed.with_only_columns(entities.c.name))]
                listed = self._records.entities(typed.limit(MOST_LISTED))
                return [Said(f"{len(names):,} {noun}: {_listing(names)}", [q for e in listed for q in _quotes(e)[:1]])]
        return []


def _listing(values: list[str]) -> str:
    more = f"; and {len(values) - MOST_LISTED:,} more" if len(values) > MOST_LISTED else ""
    return "; ".join(values[:MOST_LISTED]) + more


def _are_rivals(statements: list[AnyStatement]) -> bool:
    """Figures of which no page gives more than one are a disagreement, and not a list."""
    urls = [url for each in statements for url in {evidence.url for evidence in each.evidence}]
    is_edited = any(each.method == "owner" for each in statements)
    return (
        not is_edited
        and len(urls) == len(set(urls))
        and all(getattr(s, "value_type", "") in ("number", "date") for s in statements)
    )


def _quotes(record: Record) -> list[Evidence]:
    """The quote that holds the value. For one from markup, also the text in which the page shows it."""
    first = record.evidence[0]
    shown = [each for each in record.evidence if is_visible(each) and each.url == first.url]
    return [first] if is_visible(first) else [*shown[:1], first]
