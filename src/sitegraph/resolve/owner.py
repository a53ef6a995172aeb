"""What the owner's decisions do to the graph."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from sitegraph.extract.values import parse_field
from sitegraph.extract.values.hints import hints_for_language
from sitegraph.records.claims import FROM_TEXT, THING, Claim, Mention, Quote
from sitegraph.records.decisions import Decision, FiledDecision
from sitegraph.records.graph import Entity
from sitegraph.records.ids import digest
from sitegraph.records.names import name_key, predicate_key
from sitegraph.records.urls import identity
from sitegraph.resolve.entities import Entities, has_context, has_type
from sitegraph.resolve.merging import SPLIT
from sitegraph.resolve.result import Hidden, PageClaims, Redaction
from sitegraph.resolve.statements import Candidate, Candidates, Gatherer, Slot, states

DECISIONS_URL = "sitegraph:decisions"
"""The address that an edit cites. It names no path, so that the graph is the same wherever the file lies."""

type _Place = tuple[Slot, object]
"""Where a candidate is held: its slot, and its key in the slot."""


class Owner:
    def __init__(self, decisions: Sequence[FiledDecision]) -> None:
        self._filed = decisions
        self._used: set[int] = set()
        self.hidden: list[Hidden] = []
        self.redactions: list[Redaction] = []
        self.hidden_entities: set[str] = set()
        self.edited: set[Slot] = set()

    def of_kind(self, action: str) -> list[tuple[int, Decision]]:
        return [(n, filed.decision) for n, filed in enumerate(self._filed) if filed.decision.action == action]

    def idle(self) -> list[int]:
        return [n for n, filed in enumerate(self._filed) if n not in self._used and filed.decision.action != "distinct"]

    def split(self, page: PageClaims) -> PageClaims:
        """Mark the mentions that the owner set apart, so that no merge takes them."""
        splits = [(n, each) for n, each in self.of_kind("split") if _holds_on(each, page.url)]

        def mark(mention: Mention) -> Mention:
            for number, split in splits:
                if mention.name == split.name and has_type(mention, split.type) and has_context(mention, split.context):
                    self._used.add(number)
                    identifier = SPLIT, f"{split.type} {split.name} {split.page}"
                    return replace(mention, identifiers=(*mention.identifiers, identifier))
            return mention

        if not splits:
            return page
        return replace(
            page, claims=[replace(c, subject=mark(c.subject), object=c.object and mark(c.object)) for c in page.claims]
        )

    def apply(self, entities: Entities, gatherer: Gatherer, language: str) -> None:
        if not self._filed:
            return
        self._used.update(n for n, decision in self.of_kind("merge") if decision in entities.applied_merges)
        self._edit(entities, gatherer, language)
        by_subject: defaultdict[str, list[Slot]] = defaultdict(list)
        for slot in gatherer.slots:
            by_subject[slot[0]].append(slot)
        for number, decision in self.of_kind("pin") + self.of_kind("hide"):
            for subject in entities.meant_by(decision):
                slots = by_subject[subject.id]
                if decision.action == "hide":
                    self._used.add(number)
                    self._hide(decision, subject, slots, gatherer.slots)
                    continue
                for slot, key in _meant(decision, slots, gatherer.slots):
                    gatherer.slots[slot][key].pinned = True
                    self._used.add(number)

    def _edit(self, entities: Entities, gatherer: Gatherer, language: str) -> None:
        """An edit stands in every language in which the site states the predicate. Of several, the last counts."""
        languages: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for subject_id, predicate, its_language in gatherer.slots:
            languages[subject_id, predicate].append(its_language)
        for number, decision in reversed(self.of_kind("edit")):
            filed, predicate = self._filed[number], predicate_key(decision.predicate)
            quote = Quote(filed.text, filed.locator, 0, 0)
            for subject in entities.meant_by(decision):
                self._used.add(number)
                naming = Claim("owner", Mention(subject.type, subject.name), quote)
                for its_language in languages[subject.id, predicate] or [language]:
                    if (slot := (subject.id, predicate, its_language)) in self.edited:
                        continue
                    self.edited.add(slot)
                    if its_language:
                        value = parse_field(predicate, decision.value, hints_for_language(language))
                        claim, target = replace(naming, predicate=predicate, value=value), None
                    else:
                        types = (each.target.type for each in gatherer.slots[slot].values() if each.target)
                        target = entities.named_by_owner(next(types, THING), decision.value, DECISIONS_URL, quote)
                        claim = replace(naming, predicate=predicate, object=Mention(target.type, target.name))
                    gatherer.add(PageClaims(DECISIONS_URL, its_language, []), slot, claim, target)

    def _hide(self, decision: Decision, subject: Entity, slots: list[Slot], candidates: Candidates) -> None:
        predicate, why = predicate_key(decision.predicate) or None, digest(decision)
        found = [Hidden(subject.id, predicate, decision.value or None, why)]
        if predicate is None:
            self.hidden_entities.add(subject.id)
            names = [subject.name, *subject.aliases]
            self.redactions += (Redaction(each.url, "", name, why) for each in subject.evidence for name in names)
        meant = _meant(decision, slots, candidates)
        for slot, key in dict.fromkeys(meant + _read_from(meant, slots, candidates)):
            each = candidates[slot].pop(key)
            is_whole = not decision.value and (slot, key) in meant
            found.append(Hidden(subject.id, slot[1], None if is_whole else each.display, why))
            self.redactions += (Redaction(*spelling, why) for spelling in _spellings(each))
        # Earlier runs may know the entity by another id.
        self.hidden += (each._replace(subject=known) for each in found for known in (subject.id, *subject.former_ids))


def revive(pins: Sequence[Decision], once_pinned: Iterable[PageClaims]) -> Iterator[PageClaims]:
    """The last evidence of pins that no page bears out any more, with the subject as each pin names it."""
    for page in once_pinned:
        for claim in page.claims:
            for pin in pins:
                names = (name_key(name, pin.type) for name in (claim.subject.name, *claim.subject.aliases))
                if (
                    predicate_key(pin.predicate) == predicate_key(claim.predicate)
                    and name_key(pin.name, pin.type) in names
                    and has_context(claim.subject, pin.context)
                    and states(claim, pin.value, hints_for_language(page.language))
                ):
                    subject = replace(claim.subject, type=pin.type, name=pin.name, aliases=())
                    yield replace(page, claims=[replace(claim, subject=subject)])


def _holds_on(decision: Decision, url: str) -> bool:
    return not decision.page or identity(decision.page) == identity(url)


def _meant(decision: Decision, slots: Iterable[Slot], candidates: Candidates) -> list[_Place]:
    return [
        (slot, key)
        for slot in slots
        if predicate_key(decision.predicate) in ("", predicate_key(slot[1]))
        for key, each in candidates[slot].items()
        if not decision.value or each.is_written(decision.value, hints_for_language(slot[2] or "und"))
    ]


def _read_from(meant: list[_Place], slots: Iterable[Slot], candidates: Candidates) -> list[_Place]:
    """The subject's statements that are read from the same words, as a postal code is from an address."""
    spans = [(url, _value_quote(claim)) for slot, key in meant for url, claim in candidates[slot][key].stated]

    def is_within(url: str, inner: Quote) -> bool:
        return any(
            (url, inner.block) == (its_url, outer.block)
            and outer.start <= inner.start <= outer.start + len(outer.text) - len(inner.text)
            for its_url, outer in spans
        )

    return [
        (slot, key)
        for slot in slots
        for key, each in candidates[slot].items()
        if any(is_within(url, _value_quote(claim)) for url, claim in each.stated)
    ]


def _value_quote(claim: Claim) -> Quote:
    """A model quotes a whole sentence, which may state several things."""
    quote = claim.quote
    if claim.method != "llm_inferred" or (at := quote.text.find(claim.written)) < 0:
        return quote
    return replace(quote, text=claim.written, start=quote.start + at)


def _spellings(candidate: Candidate) -> Iterator[tuple[str, str, str]]:
    """The address, the locator and the spelling of each place where a value is written."""
    for url, claim in candidate.stated:
        yield url, claim.quote.locator, claim.written or candidate.display
        # The context of a value in markup is its visible twin. In text, it is labels and headers.
        if claim.method not in FROM_TEXT:
            yield from ((url, twin.locator, twin.text) for twin in claim.context)
