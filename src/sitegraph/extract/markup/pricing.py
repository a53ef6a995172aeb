"""A thing's offers, read as the price and availability of the thing itself."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sitegraph.extract.markup.literals import literal, money
from sitegraph.extract.markup.things import Thing
from sitegraph.extract.offers.shown import ShownPrice
from sitegraph.extract.values import Hints
from sitegraph.extract.values.money import currency_code, means_free
from sitegraph.records.claims import Value
from sitegraph.records.page import Datum, Page

type Statement = tuple[str, Value | None, Datum]
"""A predicate, its value and where that is written. The value is None for a price that is no amount."""

PRICING = frozenset({"offers", "price", "price_specification", "low_price", "high_price", "availability"})
_FORMER_PRICE_TYPES = ("ListPrice", "StrikethroughPrice", "MSRP", "SRP")
_MOST_OFFERS = 200
_GLANCE = 15
"""How far into the content the word "Free" is still taken to be about the page's product."""


class _Priced(NamedTuple):
    price: Value
    datum: Datum
    offer: Thing


class Pricing:
    def __init__(self, thing: Thing, page: Page, hints: Hints, shown: ShownPrice | None) -> None:
        """`shown` is the price that the page displays, if `thing` is its subject."""
        self._page, self._hints, self._shown = page, hints, shown
        self._thing = thing
        self._offers = list(dict.fromkeys(islice(_offers_of(thing), _MOST_OFFERS)))
        self._currency = next(filter(None, map(self._currency_of, self._offers)), None)
        self._priced: list[_Priced] = []
        self._others: list[Statement] = []
        for offer in self._offers:
            self._read(offer)
        self._priced.sort(key=self._rank)

    @property
    def main_offer(self) -> Thing | None:
        """The offer that a visitor sees first: the one at the displayed price, or else the first one in stock."""
        ranked = [priced.offer for priced in self._priced] + self._offers
        return next((offer for offer in ranked if offer is not self._thing), None)

    def statements(self) -> Iterator[Statement]:
        for priced in self._priced:
            # Sizes and sellers differ in price without contradicting each other, so only one gives `price`.
            is_main = priced.price.value == self._priced[0].price.value
            yield "price" if is_main else "offer_price", priced.price, priced.datum
        if not self._priced:
            yield from [("price", low, datum) for name, low, datum in self._others if name == "low_price" and low][:1]
        yield from self._others
        for offer in [priced.offer for priced in self._priced[:1]] + sorted(self._offers, key=self._is_unavailable):
            if stock := self._availability(offer):
                yield "availability", *stock
                break

    def _read(self, offer: Thing) -> None:
        for source in (offer, *islice(offer.things("price_specification", "price"), 10)):
            currency = self._currency_of(source) or self._currency_of(offer) or self._currency
            for name in ("price", "low_price", "high_price", *(() if source is offer else ("value",))):
                for datum in islice(source.data(name), 10):
                    price = money(datum, currency, self._page, self._hints)
                    if price and price.value == 0 and self._thing.type == "Product" and not self._says_free():
                        price = None  # Shops write 0 where they give no price.
                    if price is None or name in ("low_price", "high_price"):
                        self._others.append((name, price, datum))
                    elif source.text("price_type").endswith(_FORMER_PRICE_TYPES) or self._is_struck_out(price):
                        self._others.append(("list_price", price, datum))
                    else:
                        self._priced.append(_Priced(price, datum, offer))

    def _currency_of(self, thing: Thing) -> str | None:
        return currency_code(thing.text("price_currency", "currency"), self._hints)

    def _rank(self, priced: _Priced) -> tuple[bool, bool]:
        return not self._is_shown(priced.price), self._is_unavailable(priced.offer)

    def _is_shown(self, price: Value) -> bool:
        return self._shown is not None and self._shown.price.value == price.value

    def _says_free(self) -> bool:
        # Asked for each product of a listing, so it must not go through the whole page.
        content = (block for block in self._page.blocks if not block.chrome and block.kind != "data")
        return self._shown is None and any(means_free(block.text) for block in islice(content, _GLANCE))

    def _is_struck_out(self, price: Value) -> bool:
        return self._shown is not None and price.value in self._shown.former

    def _availability(self, offer: Thing) -> tuple[Value, Datum] | None:
        terms = (datum for term in offer.things("availability") for datum in term.data("@id", "@type", "name"))
        datum = next(offer.data("availability"), None) or next(terms, None)
        value = literal("availability", datum, self._page, self._hints) if datum else None
        return (value, datum) if value and datum else None

    def _is_unavailable(self, offer: Thing) -> bool:
        stock = self._availability(offer)
        return stock is not None and stock[0].value in ("OutOfStock", "SoldOut", "Discontinued")


def _offers_of(thing: Thing) -> Iterator[Thing]:
    yield thing
    sellers = [thing] if "offers" in thing.values else thing.things("has_variant")
    for seller in sellers:
        for offer in seller.things("offers"):
            yield offer
            yield from offer.things("offers")
