"""Entities: the clusters of mentions, each with its name, type, id and evidence."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from msgspec.structs import astuple

from sitegraph.records.claims import CONFIDENCE, THING, Claim, Mention, Method, Quote
from sitegraph.records.decisions import Decision
from sitegraph.records.graph import Entity, Evidence
from sitegraph.records.ids import record_id
from sitegraph.records.names import name_key
from sitegraph.records.urls import identity
from sitegraph.resolve.merging import Cluster, Merger
from sitegraph.resolve.result import PageClaims

GENERIC_SHARE = 0.6
_LEAST_GENERIC_PAGES = 3
_VAGUE_TYPES = (THING, "WebSite")
"""A website that bears a firm's name says nothing of what the firm is."""


def cite(url: str, quote: Quote) -> Evidence:
    return Evidence(url, quote.locator, quote.block, (quote.start, quote.start + len(quote.text)), quote.text)


@dataclass(slots=True)
class _Sightings:
    """Where one mention is made."""

    method: Method
    fallback: tuple[str, Quote]
    """The evidence if no claim names it: its first claim's."""
    namings: list[tuple[str, Quote]] = field(default_factory=list)
    pages: list[str] = field(default_factory=list)


class Entities:
    def __init__(
        self,
        site: str,
        pages: Iterable[PageClaims],
        page_count: int,
        schema_types: Collection[str],
        merges: Iterable[Decision],
    ) -> None:
        self._site = site
        self.languages: dict[str, str] = {}
        """Each page's, by its address."""
        self._schema_types = schema_types
        self._least_generic = max(GENERIC_SHARE * page_count, _LEAST_GENERIC_PAGES - 1)
        self._sightings: dict[Mention, _Sightings] = {}
        for page in pages:
            self.languages[page.url] = page.language
            for claim in page.claims:
                self._see(page.url, claim.subject, claim, not claim.predicate)
                if claim.object is not None:
                    self._see(page.url, claim.object, claim, True)
        self._by_name: defaultdict[str, list[Mention]] | None = None
        self._preferred: set[Mention] = set()
        self.applied_merges: set[Decision] = set()
        self._merger = merger = Merger(sorted(self._sightings, key=astuple), schema_types)
        merger.merge()
        for decision in merges:
            self._apply_merge(decision)
        merger.attach_references()
        made = self._make_all(list(dict.fromkeys(merger.clusters.values())))
        self.all = sorted(made.values(), key=lambda entity: entity.id)
        self.of = {mention: made[cluster] for mention, cluster in merger.clusters.items()}
        """The entity of each mention. A dangling reference has none."""

    def last_pages(self) -> dict[str, str]:
        """The last address at which each entity is mentioned, by its id."""
        last: dict[str, str] = {}
        for mention, entity in self.of.items():
            last[entity.id] = max(last.get(entity.id, ""), self._sightings[mention].pages[-1])
        return last

    def meant_by(self, decision: Decision) -> list[Entity]:
        mentions = self._named(decision.type, decision.name, decision.context, decision.page)
        # A page that gains markup can change its subject's type, which must not bring a hidden value back.
        if not mentions and decision.action == "hide":
            mentions = self._named("", decision.name, decision.context, decision.page)
        return list({self.of[mention].id: self.of[mention] for mention in mentions}.values())

    def named_by_owner(self, entity_type: str, name: str, url: str, quote: Quote) -> Entity:
        """The entity of this name, which is made if the site has none."""
        if mentions := self._named(entity_type, name) or self._named("", name):
            return self.of[mentions[0]]
        mention = Mention(entity_type, name)
        if mention not in self.of:
            self._sightings[mention] = _Sightings("owner", (url, quote))
            self.of[mention] = self._make(Cluster([mention], ""))
            self.all.append(self.of[mention])
        return self.of[mention]

    def _named(self, entity_type: str, name: str, context: str = "", page: str = "") -> list[Mention]:
        """With no type, any will do. Where two spellings are two entities, the name means the one spelt like it."""
        clusters = self._merger.clusters
        if self._by_name is None:
            self._by_name = defaultdict(list)
            for mention in self._sightings:
                if mention.name:
                    self._by_name[name_key(mention.name, mention.type)].append(mention)
        found = [
            mention
            for mention in self._by_name.get(name_key(name, entity_type), ())
            if has_context(mention, context)
            and (not entity_type or any(has_type(each, entity_type) for each in clusters[mention].mentions))
            and (not page or identity(page) in map(identity, self._sightings[mention].pages))
        ]
        exact = {clusters[mention] for mention in found if mention.name == name}
        return [mention for mention in found if not exact or clusters[mention] in exact]

    def _see(self, url: str, mention: Mention, claim: Claim, is_named: bool) -> None:
        seen = self._sightings.get(mention)
        if seen is None:
            seen = self._sightings[mention] = _Sightings(claim.method, (url, claim.quote))
        elif claim.method != seen.method and CONFIDENCE[claim.method] > CONFIDENCE[seen.method]:
            seen.method = claim.method
        if not seen.pages or seen.pages[-1] != url:
            seen.pages.append(url)
        # One quote a page is proof enough that the page names it.
        if is_named and (not seen.namings or seen.namings[-1][0] != url):
            seen.namings.append((url, claim.quote))

    def _apply_merge(self, decision: Decision) -> None:
        merger = self._merger
        kept = self._named(
            decision.other_type or decision.type, decision.other_name, decision.other_context, decision.other_page
        )
        merged = self._named(decision.type, decision.name, decision.context, decision.page)
        if kept and merged:
            self.applied_merges.add(decision)
            self._preferred = self._preferred.difference(merged).union(kept)
            for mention in merged + kept:
                merger.join(merger.clusters[kept[0]], merger.clusters[mention])

    def _make_all(self, clusters: list[Cluster]) -> dict[Cluster, Entity]:
        made = {cluster: self._make(cluster) for cluster in clusters}
        uses = Counter(entity.id for entity in made.values())
        taken: set[str] = set()
        for cluster, entity in made.items():
            if uses[entity.id] > 1 and cluster.marks:
                marks = (f"{scheme}={min(values)}" for scheme, values in sorted(cluster.marks.items()))
                entity.id = record_id("entity", self._site, entity.id, *marks)
            while entity.id in taken:
                entity.id = record_id("entity", self._site, entity.id)
            taken.add(entity.id)
        return made

    def _make(self, cluster: Cluster) -> Entity:
        mentions = cluster.mentions if len(cluster.mentions) == 1 else self._best_first(cluster.mentions)
        best, seen = mentions[0], [self._sightings[mention] for mention in mentions]
        entity_type = best.type if len(mentions) == 1 or best in self._preferred else self._type_of(cluster)
        namings = [naming for sightings in seen for naming in sightings.namings] or [seen[0].fallback]
        entity = Entity(
            id=self._id(entity_type, best),
            type=entity_type,
            name=best.name,
            context=best.context,
            language=self.languages.get(seen[0].fallback[0], "und"),
            method=seen[0].method,
            confidence=CONFIDENCE[seen[0].method],
            evidence=[cite(*naming) for naming in dict.fromkeys(namings)],
            generic=len({url for sightings in seen for url in sightings.pages}) > self._least_generic,
        )
        if len(mentions) > 1 or best.aliases:
            entity.aliases = sorted({name for m in mentions for name in (m.name, *m.aliases)} - {best.name})
            entity.former_ids = sorted({self._id(mention.type, mention) for mention in mentions} - {entity.id})
        if affiliated := next((m for m in mentions if m.context and m.type == "Person"), None):
            entity.context = self._merger.affiliation(affiliated)
        return entity

    def _type_of(self, cluster: Cluster) -> str:
        """A schema's type, or else that of the strongest method. Between equals, a core type, if it is no Document."""
        return min(
            (
                mention.type not in self._schema_types,
                mention.type in _VAGUE_TYPES,
                -CONFIDENCE[self._sightings[mention].method],
                mention.type == "Document",
                mention.type != cluster.fixed_type,
                mention.type,
            )
            for mention in cluster.mentions
        )[-1]

    def _best_first(self, mentions: list[Mention]) -> list[Mention]:
        """The owner's choice, then the strongest method, then no declared alias, then the commonest spelling."""
        aliases = {alias for mention in mentions for alias in mention.aliases}
        pages: Counter[str] = Counter()
        for mention in mentions:
            pages[mention.name] += len(self._sightings[mention].pages)
        return sorted(
            mentions,
            key=lambda m: (
                m not in self._preferred,
                -CONFIDENCE[self._sightings[m].method],
                m.name in aliases,
                -pages[m.name],
                astuple(m),
            ),
        )

    def _id(self, entity_type: str, mention: Mention) -> str:
        part_of = [mention.context] if mention.context and entity_type != "Person" else []
        return record_id("entity", self._site, entity_type, name_key(mention.name, entity_type), *part_of)


def has_type(mention: Mention, entity_type: str) -> bool:
    return mention.type.casefold() == entity_type.casefold()


def has_context(mention: Mention, context: str) -> bool:
    """A decision about a person need not give their affiliation."""
    return mention.context == context or (mention.type == "Person" and not context)
