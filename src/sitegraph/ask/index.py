"""Read the search index, remembering what was read for as long as the site's graph stays the same."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import batched
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.msgpack import Decoder
from sqlalchemy import BindParameter, Select, bindparam, exists, func, or_, select

from sitegraph.ask.analyser import Analyser, analyser_for, language_of
from sitegraph.ask.names import key_of
from sitegraph.embed import ModelName, load_embedder
from sitegraph.records.crawl import READ
from sitegraph.records.graph import BLACKED_OUT
from sitegraph.records.passages import Content, PassageKind
from sitegraph.records.urls import identity
from sitegraph.store import vectors
from sitegraph.store.database import Frequency
from sitegraph.store.session import MAX_PARAMETERS, Session
from sitegraph.store.tables import entities, pages, passage_names, passages, search_totals, visits
from sitegraph.views.records import Records

if TYPE_CHECKING:
    from sitegraph.ask.meaning import Meaning, VectorIndex

_MOST_REMEMBERED = 50_000
_TITLES_SAMPLED = 100
_decode_content = Decoder(Content).decode

_LABELLED_SECRET = re.compile(f"^[^:]{{1,60}}: ?{BLACKED_OUT}+")
_KEYS: BindParameter[Any] = bindparam("keys", expanding=True)
_SITE: BindParameter[int] = bindparam("s")
_PASSAGES = select(*list(passages.c)[1:]).where(passages.c.site == _SITE, passages.c.id.in_(_KEYS))
_NAMED = select(*passage_names.c["name", "passage", "strength"]).where(
    passage_names.c.site == _SITE, passage_names.c.name.in_(_KEYS)
)
_PLACES = select(*passages.c["page", "position", "anchor", "id"]).where(
    passages.c.site == _SITE, passages.c.page.in_(_KEYS)
)
_PAGES = select(*pages.c["id", "url", "title", "language", "last_seen", "rank", "about"]).where(
    pages.c.site == _SITE, pages.c.end_run.is_(None), pages.c.id.in_(_KEYS)
)


@dataclass(eq=False)
class Passage:
    id: int
    page: str
    position: int
    kind: PassageKind
    part: int
    anchor: str
    prior: float
    name_terms: str
    context_terms: str
    body_terms: str
    packed: bytes
    incoming_terms: str

    @cached_property
    def content(self) -> Content:
        return _decode_content(self.packed)

    @property
    def place(self) -> tuple[str, int]:
        """Breaks ties. Unlike the id, it is the same however the site came to its present state."""
        return self.page, self.position


class PageInfo(NamedTuple):
    id: str
    url: str
    title: str
    language: str
    retrieved_at: str
    rank: float
    about: str | None

    @property
    def analyser(self) -> Analyser:
        return analyser_for(language_of(self.language))


@dataclass
class Memory:
    """What is known about the index of one run. Sessions share it, and it only ever grows."""

    run: int
    passage_count: int
    mean_body_chars: float
    analysers: list[Analyser]
    generic_names: set[str]
    title_terms: set[str]
    """The terms that most pages have in their title."""
    frequencies: dict[str, Frequency] = field(default_factory=dict)
    passages: dict[int, Passage] = field(default_factory=dict)
    pages: dict[str, PageInfo] = field(default_factory=dict)
    anchors: dict[str, dict[str, int]] = field(default_factory=dict)
    entity_types: set[str] | None = None
    site_entity: str | None = None
    vectors: VectorIndex | None = None

    def serves(self, session: Session) -> bool:
        return self.run == session.run and len(self.passages) + len(self.frequencies) < _MOST_REMEMBERED


def recall(session: Session) -> Memory:
    count, chars = session.rows(select(*search_totals.c["passages", "body_chars"]).where(session.ours(search_totals)))[
        0
    ]
    by_use = select(pages.c.language).where(session.current(pages)).group_by(pages.c.language)
    languages = [language_of(tag) for (tag,) in session.rows(by_use.order_by(func.count().desc(), pages.c.language))]
    generic = session.rows(select(entities.c.name).where(session.current(entities), entities.c.generic))
    analysers = [analyser_for(language) for language in dict.fromkeys(languages)]
    titles = session.rows(
        select(pages.c.title).where(session.current(pages)).order_by(pages.c.id).limit(_TITLES_SAMPLED)
    )
    in_titles = Counter(term for (title,) in titles for term in set(analysers[0].terms(title).split()))
    return Memory(
        run=session.run,
        passage_count=count,
        mean_body_chars=chars / count if count else 1,
        analysers=analysers,
        generic_names={key_of(name) for (name,) in generic},
        title_terms={term for term, times in in_titles.items() if times * 2 > len(titles) > 2},
    )


class Index:
    def __init__(self, records: Records, memory: Memory) -> None:
        self.session = records.session
        self._records = records
        self.memory = memory

    def frequencies(self, terms: Collection[str]) -> dict[str, Frequency]:
        known = self.memory.frequencies
        known |= self.session.database.full_text.frequencies(
            self.session, {term for term in terms if term not in known}
        )
        return {term: known[term] for term in terms}

    def rarity(self, holders: int) -> float:
        """The inverse document frequency of a term that so many passages have."""
        return math.log(1 + (self.memory.passage_count - holders + 0.5) / (holders + 0.5))

    def nominate(self, groups: Sequence[Collection[str]], most: int) -> list[int]:
        return self.session.database.full_text.nominate(self.session, groups, most)

    def passages(self, ids: Iterable[int]) -> list[Passage]:
        known, wanted = self.memory.passages, dict.fromkeys(ids)
        for row in self._lookup(_PASSAGES, [passage for passage in wanted if passage not in known]):
            known[row[0]] = self._without_hidden(Passage(*row))
        return [known[passage] for passage in wanted]

    def _without_hidden(self, passage: Passage) -> Passage:
        """A hidden value matches nothing, or a search for a guess would confirm it."""
        redactor = self._records.redactor
        if redactor and redactor.affects((page := self.page_of(passage)).url):
            texts = [redactor.apply(page.url, None, line.readable()) for line in passage.content.lines]
            if any(BLACKED_OUT in text for text in texts):
                passage.body_terms = page.analyser.terms(" ".join(_LABELLED_SECRET.sub("", text) for text in texts))
        return passage

    def named(self, keys: Collection[str]) -> dict[str, dict[int, float]]:
        """For each key that is a name, the passages that go by it, and how fully."""
        found: defaultdict[str, dict[int, float]] = defaultdict(dict)
        for name, passage, strength in self._lookup(_NAMED, keys):
            found[name][passage] = strength
        return dict(found)

    def anchors(self, page_ids: Collection[str]) -> dict[str, dict[str, int]]:
        """For each page, the passage that each fragment leads to. The empty one leads to its first."""
        known = self.memory.anchors
        found: dict[str, dict[str, int]] = {page: {} for page in page_ids if page not in known}
        for page, position, anchor, passage in sorted(self._lookup(_PLACES, found)):
            found[page].setdefault(anchor, passage)
            if not position:
                found[page][""] = passage
        known |= found
        return {page: known[page] for page in page_ids}

    def page_has(self, page: str, terms: Iterable[str]) -> bool:
        text = passages.c.name_terms + passages.c.context_terms + passages.c.body_terms
        holds = or_(*(text.contains(f" {term} ", autoescape=True) for term in terms))
        return bool(
            self.session.scalar(select(exists().where(self.session.ours(passages), passages.c.page == page, holds)))
        )

    def meaning_of(self, question: str) -> Meaning | None:
        """None if the site has no embeddings, or not yet."""
        state = vectors.embedder_of(self.session)
        if state is None or not state[2] or not question.strip():
            return None
        load_embedder(ModelName(*state[:2]))
        from sitegraph.ask.meaning import Meaning, VectorIndex

        held = self.memory.vectors
        if held is None or held.state != state:
            held = self.memory.vectors = VectorIndex(self.session, state)
        return Meaning(question, held, self.session) if held.width else None

    def entity_types(self) -> set[str]:
        if self.memory.entity_types is None:
            found = self.session.rows(select(entities.c.type).distinct().where(self.session.current(entities)))
            self.memory.entity_types = {kind for (kind,) in found}
        return self.memory.entity_types

    def site_entity(self) -> str:
        """The organisation that the start page is about, or nothing."""
        if self.memory.site_entity is None:
            session = self.session
            about_one = select(pages.c.url, pages.c.about).where(
                session.current(pages),
                session.current(entities),
                entities.c.id == pages.c.about,
                entities.c.type == "Organization",
            )
            start = session.scalar(
                select(func.min(visits.c.depth)).where(session.ours(visits), visits.c.outcome == READ)
            )
            first = session.rows(
                about_one.where(session.ours(visits), visits.c.url == pages.c.url, visits.c.depth == start)
            )
            self.memory.site_entity = min(first, key=lambda row: len(identity(row.url))).about if first else ""
        return self.memory.site_entity

    def page_of(self, passage: Passage) -> PageInfo:
        return self.pages([passage.page])[passage.page]

    def pages(self, ids: Collection[str]) -> dict[str, PageInfo]:
        known = self.memory.pages
        known |= {row[0]: PageInfo(*row) for row in self._lookup(_PAGES, {page for page in ids if page not in known})}
        return {page: known[page] for page in ids}

    def _lookup(self, query: Select[*tuple[Any, ...]], keys: Iterable[object]) -> list[tuple[Any, ...]]:
        return [
            tuple(row)
            for batch in batched(keys, MAX_PARAMETERS, strict=False)
            for row in self.session.rows(query, {"s": self.session.site, "keys": batch})
        ]
