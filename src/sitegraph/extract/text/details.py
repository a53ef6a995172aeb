"""Gather a page's labelled and self-evident values, and tie each to the page's subject or to a card."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from sitegraph.extract.subject import after_numbering
from sitegraph.extract.text.byline import find_byline
from sitegraph.extract.text.contacts import CONTACT_PREDICATES, LONGEST_CONTACT_BLOCK, checked, find_contacts
from sitegraph.extract.text.credibility import NEIGHBOURHOOD, credible_pairs, is_in_template
from sitegraph.extract.text.footer import is_about_the_site, name_organisation
from sitegraph.extract.text.owners import PAGE, Owners
from sitegraph.extract.text.pairs import find_pairs
from sitegraph.extract.text.reading import Field, Reading, narrow
from sitegraph.extract.text.vocabulary import (
    KNOWN_PREDICATES,
    OBJECT_TYPES,
    reads_as_headline,
    type_named_by,
    type_shown_by,
)
from sitegraph.extract.values import find_dates, find_prices
from sitegraph.records.claims import SYMBOL, THING, Mention

_LONGEST_SHORT_LINE = 60
_MOST_USES = 3
_THING_TYPES = frozenset({"Product", "Person", "Course", "Event", "Place", "Book", "Movie", "JobPosting"})
"""A page about one of these is a record of it, where an article only has a topic."""
_OFFER_PREDICATES = frozenset({"price", "sku", "availability"})
_BOOK_PREDICATES = frozenset({"isbn", "isbn_10", "isbn_13", "publisher", "number_of_pages"})
_ORGANISATION_PREDICATES = CONTACT_PREDICATES | {"opening_hours", "founding_date", "founder"}
_ARTICLE_PREDICATES = frozenset(
    {"author", "editor", "translator", "publisher", "date", "date_published", "date_modified", "date_posted"}
    | {"category", "genre", "topic", "topics", "subjects", "keywords", "series", "in_language", "license", "doi"}
    | {"level", "course_prerequisites", "version", "source_code"}
)
_POSTER_PREDICATES = frozenset({"joined", "join_date", "registered", "reaction_score", "posts"})
"""These mark the author's box beside a post on a forum."""
_NOT_THE_PRICE = re.compile(r"\b(?:save|off|was|shipping|delivery|over|under|rrp|list|msrp|regular)\b", re.IGNORECASE)
_may_hold_a_value = re.compile(r"\d[\d.,]|[@$£€]|\d [^\W\d]").search


class Details:
    """The fields of one page, by owner. They are found first, as they show what type of thing each owner is."""

    def __init__(self, reading: Reading, heading: int | None, subject: Mention | None) -> None:
        self._reading = reading
        self._owners = Owners(reading, heading)
        self._is_of_a_thing = subject is not None and subject.type in _THING_TYPES
        self._fields: dict[int, list[Field]] = defaultdict(list)
        if subject is not None and subject.type == SYMBOL:
            # Further down, a manual page is full of examples, whose labels and addresses are made up.
            opening = range(len(reading.blocks))[heading or 0 :][:NEIGHBOURHOOD]
            wanted = KNOWN_PREDICATES - {"description"}
            self._fields[PAGE] += (field for field in find_pairs(reading, opening) if field.predicate in wanted)
            return
        pairs = credible_pairs(reading, find_pairs(reading, range(len(reading.blocks))), self._is_of_a_thing)
        self._assign_pairs(pairs)
        if heading is not None:
            stated = self.predicates()
            for field in find_byline(reading, heading):
                if field.predicate not in stated and self._owners.card_of(field.values[0].block) == PAGE:
                    self._fields[PAGE].append(field)
        self._assign_unlabelled({value.block: field.predicate for field in pairs for value in field.values}, heading)

    def predicates(self) -> set[str]:
        """What the page states about its own subject."""
        return {field.predicate for field in self._fields[PAGE]}

    def claim(self, subject: Mention | None) -> None:
        if subject is not None and is_about_the_site(subject):
            contacts = [field for field in self._fields[PAGE] if field.predicate in _ORGANISATION_PREDICATES]
            if contacts and (organisation := name_organisation(self._reading)):
                self._claim_fields(organisation, contacts)
                self._fields[PAGE] = [f for f in self._fields[PAGE] if f.predicate not in _ORGANISATION_PREDICATES]
        if subject is not None:
            self._claim_fields(subject, self._subject_fields(subject))
        for owner, fields in self._fields.items():
            if owner >= 0:
                self._claim_card(owner, fields, subject)

    def _assign_pairs(self, pairs: list[Field]) -> None:
        cards = self._cards_of(pairs)
        uses = Counter(field.predicate for field, card in zip(pairs, cards, strict=True) if card == PAGE)
        on_page: set[str] = set()
        for field, owner in zip(pairs, cards, strict=True):
            label = field.label or field.values[0]
            is_alone = uses[field.predicate] == 1
            if owner == PAGE and not (is_alone and is_in_template(self._reading, field)):
                owner = self._owners.section_of(label.block)
                if owner >= 0 and is_alone and self._is_of_a_thing:
                    owner = PAGE
            if owner == PAGE:
                # A label that keeps coming back belongs to the items of a list, whose names were not found.
                is_second = label.text in on_page and field.predicate not in OBJECT_TYPES
                if is_second or uses[field.predicate] > _MOST_USES:
                    continue
                on_page.add(label.text)
            self._fields[owner].append(field)

    def _cards_of(self, fields: list[Field]) -> list[int]:
        """The card of each field. A box whose fields no other card has is part of the layout, and no card."""
        cards = [self._owners.card_of(field.values[0].block) for field in fields]
        held = {(card, field.predicate) for card, field in zip(cards, fields, strict=True) if card >= 0}
        holders = Counter(predicate for _, predicate in held)
        balance: Counter[int] = Counter()
        for card, predicate in held:
            balance[card] += 2 if holders[predicate] > 1 else -1
        return [PAGE if card >= 0 and balance[card] < 0 and card not in self._fields else card for card in cards]

    def _assign_unlabelled(self, labelled: dict[int, str], heading: int | None) -> None:
        reading = self._reading
        fields: list[Field] = []
        for index, block in enumerate(reading.blocks):
            if (reading.taken[index] and index not in labelled) or len(block.text) > LONGEST_CONTACT_BLOCK:
                continue
            if block.chrome or block.hidden or block.kind in ("code", "data") or not _may_hold_a_value(block.text):
                continue
            if labelled.get(index) != "fax_number":
                fields += find_contacts(reading, index)
            if index not in labelled:
                fields += self._price_or_date(index)
        on_page: list[Field] = []
        for field, owner in zip(fields, self._cards_of(fields), strict=True):
            index = field.values[0].block
            if owner == PAGE:
                is_near = heading is not None and abs(index - heading) <= NEIGHBOURHOOD
                # In running text an address may be anybody's, and a bare price or date may be of anything.
                is_prose = len(reading.blocks[index].text) > 2 * _LONGEST_SHORT_LINE and not is_near
                if is_prose or field.predicate not in CONTACT_PREDICATES:
                    continue
                owner = self._owners.section_of(index)
            if owner != index:
                (on_page if owner == PAGE else self._fields[owner]).append(field)
        uses = Counter(predicate for predicate, _ in {(field.predicate, field.values[0].text) for field in on_page})
        self._fields[PAGE] += (field for field in on_page if uses[field.predicate] <= _MOST_USES)

    def _price_or_date(self, index: int) -> Iterator[Field]:
        reading = self._reading
        text = reading.blocks[index].text
        if len(text) > _LONGEST_SHORT_LINE:
            return
        if any(find_prices(text, reading.hints)):
            if not _NOT_THE_PRICE.search(text) and text.count(" ") < 5:
                yield Field("price", [reading.quote(index)])
        elif any(2 * (end - start) >= len(text) for start, end, _ in find_dates(text, reading.hints)):
            yield Field("date", [reading.quote(index)])

    def _subject_fields(self, subject: Mention) -> Iterator[Field]:
        """The subject's fields, without those that the offer extractor has settled."""
        draft, predicates = self._reading.draft, self.predicates()
        stated = {claim.predicate for claim in draft.claims if claim.subject == subject}
        is_made = subject.type == "Product" and not predicates & _BOOK_PREDICATES
        is_document = subject.type in ("Document", "FAQ")
        is_article = is_document and not {"author", "by", "date_published"}.isdisjoint(stated | predicates)
        for field in self._fields[PAGE]:
            if field.predicate == "by":
                field.predicate = "brand" if is_made else "author"
            # A bare phone number in a text may be anybody's, and an article's weight is that of something in it.
            is_foreign = is_article and field.predicate not in _ARTICLE_PREDICATES
            is_foreign = is_foreign or (is_document and not field.label and field.predicate in CONTACT_PREDICATES)
            if is_foreign and not (field.label and is_in_template(self._reading, field)):
                continue
            if field.predicate == "availability" and subject.type == "Product":
                continue
            if field.predicate in _OFFER_PREDICATES and field.predicate in stated:
                continue
            yield field

    def _claim_card(self, title: int, fields: list[Field], page_subject: Mention | None) -> None:
        reading = self._reading
        predicates = {field.predicate for field in fields}
        # Several prices on one card are an old and a new one, or those of its variants.
        if len({field.values[0].text for field in fields if field.predicate == "price"}) > 1:
            fields = [field for field in fields if field.predicate != "price"]
        text = reading.blocks[title].text
        name = narrow(reading.quote(title), after_numbering(text))
        if not fields or not name.text or predicates & _POSTER_PREDICATES or any(find_prices(text, reading.hints)):
            return
        above = self._owners.heading_above(title)
        listed_as = [reading.blocks[above].text] if above is not None else []
        listed_as += [page_subject.name] if page_subject else []
        type = next(filter(None, map(type_named_by, listed_as)), None) or type_shown_by(predicates)
        is_linked = bool(reading.blocks[title].linked)
        if type is None and predicates <= {"date", "date_posted", "author"}:
            # A dated link is an article, unless it is as short as a commenter's name.
            if not is_linked or name.text.count(" ") < 3:
                return
            type = "Document"
        elif type is None and "price" in predicates and is_linked:
            type = "Product"
        elif type is None and not predicates & KNOWN_PREDICATES and len(predicates) < 2:
            return
        elif type is None and predicates <= CONTACT_PREDICATES:
            if reads_as_headline(name.text):
                return
            type = THING if is_linked else "ContactPoint"
        stands_alone = is_linked or type not in (None, "ContactPoint") or page_subject is None
        card = Mention(type or THING, name.text, context="" if stands_alone or not page_subject else page_subject.name)
        before = len(reading.claims)
        self._claim_fields(card, fields)
        if len(reading.claims) > before:
            reading.name(card, name)
            if page_subject is not None and page_subject.name != card.name:
                reading.relate(page_subject, "mentions", card, name)

    def _claim_fields(self, subject: Mention, fields: Iterable[Field]) -> None:
        seen: set[tuple[str, str]] = set()
        for field in fields:
            for written in field.values:
                value = checked(field.predicate, written)
                if value is not None and (field.predicate, value.text) not in seen:
                    seen.add((field.predicate, value.text))
                    self._reading.state(subject, field.predicate, value, (field.label,) if field.label else ())
