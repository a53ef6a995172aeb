"""Relations between pages that nobody linked. They are a function of the pages, and bear on no rank or verdict."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator

from sitegraph.links.derived import by_place, by_text
from sitegraph.links.derived.corpus import MOST_PER_PAGE, Candidate, Corpus
from sitegraph.records.graph import PageLink
from sitegraph.records.traits import DERIVED_TYPES, LEAST_HEADINGS, DerivedType, Traits

type Finder = Callable[[Corpus, list[int]], Iterable[Candidate]]
"""Proposes pairs among the pages with these numbers. No finder compares all pairs."""


def _semantic_similar(corpus: Corpus, pages: list[int]) -> Iterable[Candidate]:
    # Only a site with embeddings is sure to have numpy.
    if not corpus.vectors:
        return ()
    from sitegraph.links.derived.by_meaning import semantic_similar

    return semantic_similar(corpus, pages)


FINDERS: dict[DerivedType, Finder] = {
    "duplicate_of": by_text.duplicate_of,
    "supersedes": by_place.supersedes,
    "mentions_symbol": by_text.mentions_symbol,
    "shares_entity": by_text.shares_entity,
    "shares_term": by_text.shares_term,
    "shares_heading": by_text.shares_heading,
    "semantic_similar": _semantic_similar,
    "similar_to": by_text.similar_to,
    "coupled_with": by_place.coupled_with,
    "co_cited_with": by_place.co_cited_with,
    "sibling_of": by_place.sibling_of,
}
_DIRECTED = frozenset({"duplicate_of", "supersedes", "mentions_symbol"})
"""These are capped at the page that they start from. The others are capped at both ends."""


def types_for(traits: Traits, is_thorough: bool) -> frozenset[DerivedType]:
    """The types that a page's own content can bear out. Comments tell too little of code to compare it by default."""
    has_prose = bool(traits.words) and (is_thorough or not traits.is_code)
    suits: dict[DerivedType, object] = {
        "duplicate_of": traits.content,
        "mentions_symbol": traits.uses or traits.defines,
        "shares_entity": traits.content,
        "shares_term": "\n" in traits.marked,
        "shares_heading": traits.headings.count("\n") + 1 >= LEAST_HEADINGS,
        "semantic_similar": traits.content,
        "similar_to": has_prose,
    }
    return frozenset(kind for kind in DERIVED_TYPES if suits.get(kind, True))


def derive(corpus: Corpus, wanted: Collection[DerivedType]) -> Iterator[PageLink]:
    """A pair has one relation at most: a link if there is one, and else the most specific type that has room."""
    for kind in DERIVED_TYPES:
        pages = [number for number, types in enumerate(corpus.types) if kind in types] if kind in wanted else []
        if len(pages) < 2:
            continue
        degrees: Counter[int] = Counter()
        is_directed = kind in _DIRECTED
        for score, source, target, reason in sorted(FINDERS[kind](corpus, pages), key=_best_first):
            if degrees[source] >= MOST_PER_PAGE or (not is_directed and degrees[target] >= MOST_PER_PAGE):
                continue
            if corpus.is_free(source, target):
                corpus.relate(source, target)
                degrees[source] += 1
                degrees[target] += not is_directed
                ids = corpus.ids[source], corpus.ids[target]
                yield PageLink(*ids, "", "", False, kind, True, round(min(score, 1), 2), reason(source, target))


def _best_first(candidate: Candidate) -> tuple[float, int, int]:
    return -candidate[0], candidate[1], candidate[2]
