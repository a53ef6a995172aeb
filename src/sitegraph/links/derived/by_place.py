"""The types that come from where pages lie, and from how they are linked."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations, pairwise

from sitegraph.links.derived.corpus import Candidate, Corpus, listing, overlaps
from sitegraph.records.urls import identity, split_url

_MOST_SIBLINGS = 12
_MOST_HOLDERS = 20
_LEAST_OVERLAP = 0.3
_VERSION = re.compile(
    r"(?<![a-z\d.])(?:v(?:er(?:sion)?)?|rev(?:ision)?|release)[-_.]?(\d+(?:[._-]\d+)*)(?![a-z\d])"
    r"|(?<![a-z\d.])(\d+(?:\.\d+)+)(?![a-z\d])",
    re.IGNORECASE,
)
"""A bare whole number is more often a page's or a product's than a version."""


def supersedes(corpus: Corpus, pages: list[int]) -> Iterator[Candidate]:
    """Addresses that differ in a version alone. Numbered sections have such too, so the titles must agree as well."""
    series: defaultdict[tuple[str, ...], list[tuple[list[int], int, str]]] = defaultdict(list)
    for page in pages:
        origin, path, _ = split_url(corpus.urls[page])
        address = corpus.urls[page].removeprefix(origin)
        for found in _VERSION.finditer(path):
            title = "" if found[1] or found.end() < path.rfind("/") + 1 else _unnumbered(corpus.titles[page])
            written = found[1] or found[2]
            numbers = [int(number[:18]) for number in re.findall(r"\d+", written)]
            series[path[: found.start()], address[found.end() :], title].append((numbers, page, written))
    for versions in series.values():
        for (lower, old, before), (higher, new, after) in pairwise(sorted(versions)):
            if lower < higher:
                yield 1.0, new, old, lambda *_, text=f"Version {after} follows {before}.": text


def _unnumbered(title: str) -> str:
    return re.sub(r"[\d\W_]+", " ", title).strip().casefold()


def sibling_of(corpus: Corpus, pages: list[int]) -> Iterator[Candidate]:
    """The smaller the folder, the more it says."""
    folders: defaultdict[str, list[int]] = defaultdict(list)
    for page, url in enumerate(corpus.urls):
        folders[identity(url).partition("?")[0].rpartition("/")[0]].append(page)
    allowed = set(pages)
    for members in folders.values():
        if len(members) <= _MOST_SIBLINGS + 1:
            wording = f"Both are in one folder of {len(members)} pages."
            for first, second in combinations(filter(allowed.__contains__, members), 2):
                yield 1 / len(members), first, second, lambda *_, text=wording: text


def coupled_with(corpus: Corpus, pages: list[int]) -> Iterator[Candidate]:
    return _sharing(corpus, {page: corpus.cited[page] for page in pages if page in corpus.cited}, "Both link to {}.")


def co_cited_with(corpus: Corpus, pages: list[int]) -> Iterator[Candidate]:
    citing: defaultdict[int, list[int]] = defaultdict(list)
    for source in sorted(corpus.cited):
        for target in corpus.cited[source]:
            citing[target].append(source)
    return _sharing(corpus, {page: citing[page] for page in pages if page in citing}, "Both are linked from {}.")


def _sharing(corpus: Corpus, ends: Mapping[int, list[int]], wording: str) -> Iterator[Candidate]:
    def reason(first: int, second: int) -> str:
        shared = sorted(set(ends[first]).intersection(ends[second]))
        return wording.format(listing(split_url(corpus.urls[page])[1] for page in shared))

    for first, second, count in set(overlaps(corpus, ends, _MOST_HOLDERS, 2)):
        if (overlap := count / math.sqrt(len(ends[first]) * len(ends[second]))) >= _LEAST_OVERLAP:
            yield overlap, first, second, reason
