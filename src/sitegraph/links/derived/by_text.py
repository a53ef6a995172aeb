"""The types that come from what pages say."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from heapq import nlargest
from itertools import chain

from sitegraph.links.derived.corpus import MOST_PROPOSED, Candidate, Corpus, listing, overlaps, saturated
from sitegraph.records.traits import LEAST_HEADINGS

_MOST_HOLDERS_OF_A_RARE_TERM = 8
MOST_HOLDERS_OF_AN_ENTITY = 30
_LEAST_JACCARD = 0.35
_LEAST_COSINE = 0.3
_KEY_WORDS = 8
_PAGES_PER_WORD = 12
_RAREST_HEADINGS = 3
_WORDS_IN_A_REASON = 3


def duplicate_of(corpus: Corpus, pages: list[int]) -> Iterator[Candidate]:
    """Each copy points at the one with the shortest address."""
    originals: dict[int, int] = {}
    for page in sorted(pages, key=lambda page: len(corpus.urls[page])):
        if (original := originals.setdefault(corpus.traits[page].content, page)) != page:
            yield 1.0, page, original, lambda *_: "Both have the same content."


def mentions_symbol(corpus: Corpus, pages: list[int]) -> Iterator[Candidate]:
    definers: dict[str, int] = {}
    for page in pages:
        for name in corpus.traits[page].defines.splitlines():
            definers[name] = -1 if name in definers else page

    def reason(source: int, target: int) -> str:
        names = (name for name in corpus.traits[source].uses.splitlines() if definers.get(name) == target)
        return f"Uses {listing(names)}, which only the other page defines."

    for page in pages:
        counts = Counter(map(definers.get, corpus.traits[page].uses.splitlines()))
        free = [
            each
            for each in counts.most_common()
            if each[0] is not None and each[0] >= 0 and corpus.is_free(page, each[0])
        ]
        yield from ((saturated(count), page, other or 0, reason) for other, count in free[:MOST_PROPOSED])


def shares_entity(corpus: Corpus, pages: list[int]) -> Iterator[Candidate]:
    named = {page: corpus.entities[page] for page in pages if page in corpus.entities}
    reason = _both("Both name {}.", named, lambda name: name.partition("\n")[0])
    for first, second, count in set(overlaps(corpus, named, MOST_HOLDERS_OF_AN_ENTITY, 2)):
        yield saturated(count), first, second, reason


def shares_term(corpus: Corpus, pages: list[int]) -> Iterator[Candidate]:
    """In a small corpus, a term is rare only if at most half of the pages have it."""
    most = min(_MOST_HOLDERS_OF_A_RARE_TERM, max(len(corpus.ids) // 2, 2))
    holders = Counter(chain.from_iterable(corpus.traits[page].marked.splitlines() for page in pages))
    rare = {
        page: [term for term in corpus.traits[page].marked.splitlines() if 1 < holders[term] <= most] for page in pages
    }
    del holders
    reason = _both("Both mark the rare terms {}.", rare)
    for first, second, count in set(overlaps(corpus, rare, most, 2)):
        yield saturated(count), first, second, reason


def shares_heading(corpus: Corpus, pages: list[int]) -> Iterator[Candidate]:
    """Thousands of pages can have one outline. Each is compared with a few that have its rarest headings too."""
    outlines = {page: corpus.traits[page].headings.splitlines() for page in pages}
    sets = {page: frozenset(headings) for page, headings in outlines.items()}
    holders = Counter(chain.from_iterable(outlines.values()))
    seen: defaultdict[str, list[int]] = defaultdict(list)
    reason = _both("Both have the headings {}.", outlines)
    for page, own in sets.items():
        rarest = sorted((holders[heading], heading) for heading in own if holders[heading] > 1)
        near: set[int] = set()
        for _, heading in (
            rarest[:_RAREST_HEADINGS] if len(rarest) >= max(LEAST_HEADINGS, _LEAST_JACCARD * len(own)) else ()
        ):
            near.update(seen[heading][-MOST_PROPOSED:])
            seen[heading].append(page)
        for other in near:
            shared = len(own & sets[other])
            if shared >= LEAST_HEADINGS and (jaccard := shared / len(own | sets[other])) >= _LEAST_JACCARD:
                yield jaccard, other, page, reason


def similar_to(corpus: Corpus, pages: list[int]) -> Iterator[Candidate]:
    """Pages that have key words in common are compared by the cosine of their tf-idf vectors."""
    holders = Counter(chain.from_iterable(corpus.traits[page].words.splitlines() for page in pages))
    rarity = {word: math.log(1 + len(pages) / count) for word, count in holders.items()}
    damped = [0.0, *(1 + math.log(count) for count in range(1, 256))]
    vectors: dict[int, dict[str, float]] = {}
    keen: defaultdict[str, list[tuple[float, int]]] = defaultdict(list)
    for page in pages:
        traits = corpus.traits[page]
        weights = {
            word: damped[count] * rarity[word]
            for word, count in zip(traits.words.splitlines(), traits.counts, strict=True)
        }
        length = math.hypot(*weights.values())
        vectors[page] = vector = {word: weight / length for word, weight in weights.items() if holders[word] > 1}
        for word in sorted(vector, key=vector.__getitem__, reverse=True)[:_KEY_WORDS]:
            keen[word].append((-vector[word], page))
    groups: defaultdict[int, list[tuple[str, int]]] = defaultdict(list)
    for word, its_pages in keen.items():
        for place, (_, page) in enumerate(sorted(its_pages)):
            groups[page].append((word, place // _PAGES_PER_WORD))

    def reason(first: int, second: int) -> str:
        one, other = vectors[first], vectors[second]
        words = nlargest(
            _WORDS_IN_A_REASON, (word for word in one if word in other), key=lambda word: one[word] * other[word]
        )
        traits = corpus.traits[first]
        spellings = dict(zip(traits.words.split("\n"), traits.spellings.split("\n"), strict=True))
        return f"Both dwell on {listing(f'“{spellings[word]}”' for word in words)}."

    for first, second, _ in set(overlaps(corpus, groups, _PAGES_PER_WORD, 1 + (len(pages) > 50))):
        one, other = vectors[first], vectors[second]
        cosine = math.fsum([one[word] * other[word] for word in one.keys() & other.keys()])
        if cosine >= _LEAST_COSINE:
            yield cosine, first, second, reason


def _both(wording: str, items: Mapping[int, list[str]], shown: Callable[[str], str] = str) -> Callable[[int, int], str]:
    def reason(first: int, second: int) -> str:
        others = set(items[second])
        return wording.format(listing(f"“{shown(item)}”" for item in items[first] if item in others))

    return reason
