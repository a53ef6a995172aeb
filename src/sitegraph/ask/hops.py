"""From a passage that matches to the passages that it leads to.

A passage that a hop reaches earns a share of its seed's score, by how sure the way is, and then whatever it
adds to the part of the question that the seed leaves open.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple
from urllib.parse import unquote

from sqlalchemy import Select, bindparam, select, union_all

from sitegraph.ask.analyser import SENTENCE_END
from sitegraph.ask.index import PageInfo
from sitegraph.ask.names import key_of, longest, looks_like_name, name_like_spans, names_in_heading, words_of
from sitegraph.ask.ranking import Match, Ranking, best_of, terms_to_nominate
from sitegraph.ask.sentences import sentences
from sitegraph.records.answers import Route
from sitegraph.records.claims import SYMBOL
from sitegraph.records.ids import source_id
from sitegraph.records.names import name_key
from sitegraph.records.urls import absolute, resolve
from sitegraph.store.tables import entities, relations

MOST_LEADS = 24
MOST_NAMESAKES = 4
MOST_SHARED = 15
MOST_BRIDGES = 16
SHARED_POSTINGS = 4000
DECAY = 0.8
OPEN_BONUS = 1.3
OWN_SHARE = 0.14
LINK_STRENGTH = 0.7
SHARED_STRENGTH = 0.6
OFF_TOPIC = 0.6
LEAST_OPEN = 0.2
RARITY_POWER = 0.5
STRUCTURAL_PREDICATES = ("mentions", "has_part")
"""They lead from a page to everything on it."""


def _related(near: str, far: str) -> Select[str, str]:
    here, there = entities.alias(), entities.alias()
    current = [(table.c.site == bindparam("s")) & table.c.end_run.is_(None) for table in (here, relations, there)]
    return select(relations.c.predicate, there.c.name.label("name")).where(
        *current,
        here.c.name_key.in_(bindparam("keys", expanding=True)),
        relations.c[near] == here.c.id,
        there.c.id == relations.c[far],
        relations.c.predicate.not_in(STRUCTURAL_PREDICATES),
        ~here.c.generic,
        ~there.c.generic,
    )


_RELATED = (
    union_all(_related("subject", "object"), _related("object", "subject")).order_by("predicate", "name").limit(200)
)


class Lead(NamedTuple):
    passage: int
    strength: float
    route: Route
    through: str


class _Stretch(NamedTuple):
    """A sentence of the seed."""

    words: list[str]
    relevance: float


class Hop:
    def __init__(self, ranking: Ranking, seed: Match, is_first: bool) -> None:
        self._ranking, self._index, self._query = ranking, ranking.index, ranking.query
        self._seed = seed
        self._is_first = is_first
        self._page: PageInfo = self._index.page_of(seed.passage)
        self._covered = seed.gains if seed.via is None else best_of(seed.gains, seed.via[2].gains)
        above = seed.passage.name_terms + seed.passage.context_terms
        self._topical = [concept for concept in self._query.matchable if concept.worth_in(above) < 1]
        self._line_relevance: list[float] = []
        self._stretches = self._read_seed()

    def take(self, worth: float) -> list[Match]:
        """Raise the passages that the seed leads to, and return those that rose. The seed counts for `worth`."""
        leads = sorted([*self._mentions(), *self._links(), *self._relations()], key=lambda lead: -lead.strength)
        leads = leads[:MOST_LEADS] + (list(self._shared_names()) if self._is_first else [])
        self._ranking.match(lead.passage for lead in leads)
        risen: dict[Match, None] = {}
        for lead in leads:
            match = self._ranking.matches[lead.passage]
            if match is self._seed or (self._seed.via and match is self._seed.via[2]):
                continue
            added = sum([gain - held for gain, held in zip(match.gains, self._covered, strict=True) if gain > held])
            score = lead.strength * (worth * DECAY * match.passage.prior + OPEN_BONUS * added) + OWN_SHARE * match.own
            if (score := min(score, worth * 0.999)) > match.score:
                match.score, match.via = score, (lead.route, lead.through, self._seed)
                risen[match] = None
        return list(risen)

    def _read_seed(self) -> list[_Stretch]:
        """Each sentence, and how much it has to do with the question: a name counts for more in one that does."""
        found: list[tuple[int, list[str], float]] = []
        lines = self._seed.passage.content.lines
        for number, line in enumerate(lines):
            for start, end in () if line.is_code else sentences(line):
                text = line.shown or line.text[start:end]
                terms = self._page.analyser.terms(f"{line.label} {text}")
                found.append((number, words_of(text), sum([c.weight * c.worth_in(terms) for c in self._topical])))
        best = max((weight for _, _, weight in found), default=0)
        stretches = [_Stretch(words, OFF_TOPIC + (1 - OFF_TOPIC) * (w / best if best else 1)) for _, words, w in found]
        self._line_relevance = [0.0] * len(lines)
        for (number, _, _), stretch in zip(found, stretches, strict=True):
            self._line_relevance[number] = max(self._line_relevance[number], stretch.relevance)
        return stretches

    def _specificity(self, names: list[str]) -> list[float]:
        """From 0 for a name that is all over the site, to 1 for one that hardly any other passage has."""
        terms = [self._page.analyser.terms(name).split() for name in names]
        counts = self._index.frequencies({term for its_terms in terms for term in its_terms})
        highest = self._index.rarity(2)
        found = []
        for name, its_terms in zip(names, terms, strict=True):
            rarities = sorted([self._index.rarity(counts[term].passages) for term in its_terms], reverse=True)
            rarity = sum(rarities[:1]) + sum(rarities[1:]) / 2
            found.append(0 if key_of(name) in self._index.memory.generic_names else min(rarity / highest, 1))
        return found

    def _mentions(self) -> Iterator[Lead]:
        spans = [list(name_like_spans(stretch.words)) for stretch in self._stretches]
        named = self._index.named({span.key for its_spans in spans for span in its_spans})
        found: dict[str, tuple[str, float]] = {}
        for stretch, its_spans in zip(self._stretches, spans, strict=True):
            words = stretch.words
            for span in longest([span for span in its_spans if span.key in named]):
                if len(named[span.key]) > MOST_NAMESAKES or (span.end == 1 and words[0].istitle() and len(words) > 3):
                    continue
                # "York" is not meant where the text says "New York".
                beside = words[max(span.start - 1, 1) : span.start] + words[span.end : span.end + 1]
                is_fragment = (
                    span.end - span.start == 1 and words[span.start].istitle() and any(map(str.istitle, beside))
                )
                strength = stretch.relevance * (0.6 if is_fragment else 1)
                if strength > found.get(span.key, ("", 0))[1]:
                    found[span.key] = " ".join(words[span.start : span.end]), strength
        specificities = self._specificity([text for text, _ in found.values()])
        for (key, (text, relevance)), specificity in zip(found.items(), specificities, strict=True):
            for passage, fullness in named[key].items() if specificity else ():
                strength = relevance * fullness * specificity**RARITY_POWER / len(named[key]) ** 0.25
                yield Lead(passage, strength, "mention", text)

    def _links(self) -> Iterator[Lead]:
        content, site = self._seed.passage.content, self._index.session.name
        base = content.base or absolute(self._page.url)
        found = []
        for line, relevance in zip(content.lines, self._line_relevance, strict=True):
            for href in line.hrefs if len(line.hrefs) <= MOST_LEADS else ():
                if url := resolve(base, href):
                    address, _, fragment = url.partition("#")
                    found.append((source_id(site, address), unquote(fragment), relevance, url))
        found = sorted(found, key=lambda link: -link[2])[:MOST_LEADS]
        anchors = self._index.anchors({page for page, _, _, _ in found})
        for page, fragment, relevance, url in found:
            # Each further link of a passage makes it less likely that this is the one that matters.
            strength = LINK_STRENGTH * relevance / len(found) ** 0.1
            if fragment in anchors[page]:
                yield Lead(anchors[page][fragment], strength, "link", url)
            if page != self._page.id and anchors[page].get(fragment) in (None, anchors[page].get("")):
                on_page = [match for match in self._ranking.matches.values() if match.passage.page == page]
                if best := max(on_page, key=lambda match: (match.own, match.passage.place), default=None):
                    yield Lead(best.passage.id, strength * 0.8, "link", url)

    def _own_names(self) -> list[str]:
        content = self._seed.passage.content
        heading = content.head[0].text if content.head else content.path[-1] if content.path else ""
        return names_in_heading(heading) if heading else []

    def _relations(self) -> Iterator[Lead]:
        keys = {name_key(name, kind) for name in self._own_names() for kind in ("", "Person", SYMBOL)}
        session = self._index.session
        found = sorted(map(tuple, session.rows(_RELATED, {"s": session.site, "keys": list(keys)})))
        named = self._index.named({key_of(name) for _, name in found})
        for predicate, related in groupby(found, key=lambda relation: relation[0]):
            names = [name for _, name in related]
            terms = self._page.analyser.terms(predicate.replace("_", " "))
            is_asked = any(concept.worth_in(terms) for concept in self._query.matchable)
            for name in names if len(names) <= MOST_LEADS else ():
                passages = named.get(key_of(name), {})
                for passage, fullness in passages.items() if len(passages) <= MOST_NAMESAKES else ():
                    strength = fullness * (1 if is_asked else OFF_TOPIC) / len(names) ** 0.25
                    yield Lead(passage, strength, "relation", predicate)

    def _shared_names(self) -> Iterator[Lead]:
        """Passages that use one of the seed's rare names, and have something of what the seed leaves open."""
        query, index = self._query, self._index
        open_concepts = [c for c, gain in zip(query.matchable, self._covered, strict=True) if gain < 0.3 * c.weight]
        if sum(concept.weight for concept in open_concepts) < LEAST_OPEN * query.weight:
            return
        names = dict.fromkeys(self._own_names()[-1:], 1.0)
        for words, relevance in self._stretches:
            for is_name, run in groupby(enumerate(words), key=lambda word: _is_bridge(*word)):
                if is_name:
                    name = " ".join(word for _, word in run)
                    names[name] = max(names.get(name, 0), relevance)
        asked = {term for concept in query.concepts for term in concept.terms}
        bridges: dict[str, tuple[float, str]] = {}
        for (name, relevance), specificity in zip(names.items(), self._specificity(list(names)), strict=True):
            terms = self._page.analyser.terms(name).replace(f"{SENTENCE_END} ", "")
            if specificity and not asked.issuperset(terms.split()):
                bridges[terms] = relevance * specificity**RARITY_POWER, name
        strongest = sorted(bridges, key=lambda terms: -bridges[terms][0])[:MOST_BRIDGES]
        groups = [strongest, terms_to_nominate(open_concepts, index, SHARED_POSTINGS)]
        for passage in index.passages(index.nominate(groups, MOST_SHARED)):
            text = passage.name_terms + passage.body_terms
            shared = [bridges[terms] for terms in strongest if terms in text]
            if shared and passage.page != self._page.id:
                yield Lead(passage.id, SHARED_STRENGTH * shared[0][0], "shared_name", shared[0][1])


def _is_bridge(place: int, word: str) -> bool:
    """A sentence's first word has a capital anyway."""
    return looks_like_name(word) and not word[0].isdigit() and (place > 0 or not word.istitle())
