"""Which of the things in a page's markup the page is about."""

from collections import Counter

from sitegraph.extract.draft import Draft
from sitegraph.extract.markup.mentions import is_own_address
from sitegraph.extract.markup.things import Thing, text_of
from sitegraph.extract.subject import subject_block, words
from sitegraph.records.claims import THING
from sitegraph.records.page import TITLE_SEPARATOR
from sitegraph.records.urls import identity, resolve, split_url

_NEVER_THE_SUBJECT = frozenset({"WebSite", "Blog", "Comment", "ContactPoint", "Role", "Offer", "OfferCatalog"})
_ON_MANY_PAGES = frozenset(
    {"Organization", "Person", "Place", "FAQ", "Review", "VideoObject", "AudioObject", "Topic", THING}
)
"""These stand beside the content of pages that are about something else, so their presence alone says nothing."""
_ALIKE = 0.6


def choose_main(things: list[Thing], draft: Draft) -> Thing | None:
    """The page's subject, joined with every other thing that only restates it."""
    _turn_wrappers(things)
    judge = _Judge(things, draft)
    scores = {thing: judge.score(thing) for thing in things if _could_be_main(thing)}
    main = max(scores, key=scores.__getitem__, default=None)
    if main is None or scores[main] < 2:
        return None
    _absorb_restatements(main, things, judge)
    return main


def _turn_wrappers(things: list[Thing]) -> None:
    """An offer or a rating that is stated around its product belongs to that product."""
    for thing in things:
        if thing.is_top and not thing.owners:
            for inner in thing.things("item_offered") if thing.type == "Offer" else ():
                inner.add("offers", thing)
                inner.is_top = True
            for inner in thing.things("item_reviewed") if "AggregateRating" in thing.types else ():
                inner.add("aggregate_rating", thing)
                inner.is_top = True


def _could_be_main(thing: Thing) -> bool:
    if thing.is_value or thing.is_page or thing.type in _NEVER_THE_SUBJECT or not thing.types:
        return False
    if thing.type == "FAQ" and any("FAQPage" in owner.types for _, owner in thing.owners):
        return False
    return bool(thing.values.keys() - {"@id", "@type"}) and (thing.is_top or any(o.is_page for _, o in thing.owners))


class _Judge:
    def __init__(self, things: list[Thing], draft: Draft) -> None:
        self._page = page = draft.page
        heading = subject_block(draft)
        self._is_unnamed = heading is None and not page.title
        self._title = _words(TITLE_SEPARATOR.split(page.title)[0])
        self._heading = self._title if heading is None else _words(page.blocks[heading].text)
        distinct = {(thing.type, _words_of(thing)) for thing in things if _could_be_main(thing) and thing.name}
        self._namesakes = Counter(kind for kind, _ in distinct)
        self._is_home = identity(page.canonical or page.url) == split_url(page.canonical or page.url)[0]

    def likeness(self, thing: Thing) -> float:
        """How like the page's heading or title the thing's name is, from 0 to 1."""
        name = _words_of(thing)
        # A title can open with the name of the site, or of its owner.
        return max(_overlap(name, self._heading), 0 if thing.type in _ON_MANY_PAGES else _overlap(name, self._title))

    def score(self, thing: Thing) -> float:
        likeness = self.likeness(thing)
        named = 3 * likeness if likeness >= _ALIKE else 0
        roles = {predicate for predicate, owner in thing.owners if owner.is_page}
        alone = self._namesakes[thing.type] <= 1
        declared = alone and ("main_entity" in roles or self._claims_this_page(thing))
        if thing.type in _ON_MANY_PAGES:
            is_owner = self._is_home and alone and thing.type == "Organization"
            is_all = self._is_unnamed and thing.is_top and not thing.owners and self._namesakes.total() == 1
            if declared:
                return 4
            return min(named + 0.2, 3) if named else 2 * bool(thing.name and (is_owner or is_all))
        url = resolve(self._page.base, thing.text("url")) if thing.text("url") else None
        is_here = url is not None and is_own_address(url.partition("?")[0], self._page)
        stands_alone = alone and thing.is_top and not self._is_aside(thing, url, is_here)
        sells = thing.type != "Document" and "offers" in thing.values
        return named + likeness + 2 * declared + (is_here and alone) + 2 * stands_alone + 1.5 * (sells and named > 0)

    def _claims_this_page(self, thing: Thing) -> bool:
        """A site's owner says on every page that it is the main entity of the home page."""
        pages = [thing.text("main_entity_of_page"), *(page.id for page in thing.things("main_entity_of_page"))]
        if thing.type not in _ON_MANY_PAGES:
            return "main_entity_of_page" in thing.values
        return any(url and is_own_address(url, self._page) for url in pages)

    def _is_aside(self, thing: Thing, url: str | None, is_here: bool) -> bool:
        """Whether a thing is a teaser for another page."""
        if self.likeness(thing) >= _ALIKE:
            return False
        if (name := thing.name) and ((block := self._page.blocks[name.block]).chrome or block.linked):
            return True
        origin = split_url(self._page.canonical or self._page.url)[0]
        return url is not None and not is_here and split_url(url)[0] == origin


def _absorb_restatements(main: Thing, things: list[Thing], judge: _Judge) -> None:
    """Themes and plugins each mark the subject up again, and some shops do so once for each size."""
    peers = [thing for thing in things if thing is not main and thing.is_top and not thing.is_page]
    nameless = Counter(thing.type for thing in peers if not thing.name)
    name, skus = _words_of(main), {main.text("sku")}
    for thing in peers:
        if thing.owners and not _could_be_main(thing):
            continue
        is_only = not thing.name and nameless[thing.type] == 1
        if thing.type == main.type:
            is_alike = _words_of(thing) == name or (not name and judge.likeness(thing) >= _ALIKE)
            if is_only or (thing.name and is_alike) or (thing.text("sku") and thing.text("sku") == main.text("sku")):
                skus.add(thing.text("sku"))
                main.absorb(thing)
        elif is_only and main.type == "Product" and thing.type in ("Offer", "AggregateRating"):
            main.add("offers" if thing.type == "Offer" else "aggregate_rating", thing)
    if len(skus - {""}) > 1:
        for code in ("sku", "mpn", "gtin", "gtin8", "gtin12", "gtin13", "gtin14"):
            if code in main.values:
                main.values[f"variant_{code}"] = main.values.pop(code)


def _words(text: str) -> frozenset[str]:
    return frozenset(words(text))


def _words_of(thing: Thing) -> frozenset[str]:
    name = thing.name
    return _words(text_of(name) if name else thing.text("given_name") + " " + thing.text("family_name"))


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 0.0
