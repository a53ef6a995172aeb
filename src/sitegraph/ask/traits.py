"""A page's traits, from which relations to other pages are derived. This runs in worker processes."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from sitegraph.ask.analyser import EDGE_PUNCTUATION, analyser_for, language_of
from sitegraph.ask.names import without_number
from sitegraph.extract.draft import Draft
from sitegraph.extract.text.reference import is_distinctive
from sitegraph.records.claims import SYMBOL
from sitegraph.records.ids import digest
from sitegraph.records.page import Block, Page
from sitegraph.records.traits import LEAST_PROSE, Traits
from sitegraph.structure.words import code_words

_LEAST_TEXT = 80
"""A page with less is a stub."""
_MOST_WORDS = 64
_MOST_PROSE = 12_000
_MOST_ITEMS = 400
_LONGEST_ITEM = 60
_CODE_SPAN = re.compile(r"\0c\0(?:\0a[^\0]*\0)?([^\0\n]{3,60})\0")
_is_identifier = re.compile(r"_*[A-Za-z\d]+(?:_+[A-Za-z\d]+|[a-z\d][A-Z]\w|[A-Z]{2}[a-z]{2})").match


def traits_of(draft: Draft) -> Traits:
    page = draft.page
    blocks = [block for block in page.main_blocks() if not block.aside]
    texts = [block.text for block in blocks]
    if sum(map(len, texts)) < _LEAST_TEXT:
        return Traits(page.is_code)
    traits = Traits(page.is_code, digest(texts))
    if page.is_code:
        defined = [symbol.name for symbol in page.symbols if symbol.signature >= 0]
        traits.marked = traits.defines = _lines(filter(_is_identifier, defined), len(defined))
        traits.uses = _lines(_used("\n".join(texts)))
        prose = [page.blocks[symbol.comment].text for symbol in page.symbols if symbol.comment >= 0]
    else:
        _describe_document(draft, blocks, traits)
        prose = [block.text for block in blocks if block.kind != "code" and block.linked * 2 < len(block.text)]
    _count_words(page, " ".join(prose)[:_MOST_PROSE], traits)
    return traits


def _describe_document(draft: Draft, blocks: list[Block], traits: Traits) -> None:
    headings = [without_number(block.text).casefold() for block in blocks if block.kind == "heading"]
    spans = dict.fromkeys(_CODE_SPAN.findall("".join([block.markup for block in blocks])))
    symbols = (claim.object if claim.predicate == "defines" else claim.subject for claim in draft.claims)
    defined = dict.fromkeys(each.name for each in symbols if each and each.type == SYMBOL)
    traits.headings = _lines(headings)
    traits.marked = _lines([*islice(defined, _MOST_ITEMS // 2), *spans, *headings])
    traits.defines = _lines(filter(is_distinctive, defined), len(defined))
    samples = [block.text for block in blocks if block.kind == "code"]
    traits.uses = _lines(_used(" ".join([*spans, *samples])[:_MOST_PROSE]))


def _used(code: str) -> Iterable[str]:
    return (
        word for word in dict.fromkeys(code_words(code)) if not word.islower() or "_" in word if _is_identifier(word)
    )


def _count_words(page: Page, prose: str, traits: Traits) -> None:
    if len(prose) >= LEAST_PROSE:
        tokens = prose.split()
        terms = list(map(analyser_for(language_of(page.language)).__getitem__, tokens))
        counts, spellings = Counter("".join(terms).split()), dict(zip(terms, tokens, strict=True))
        # Sorting them all is several times faster than the heap of `most_common`.
        by_count = sorted(counts, key=counts.__getitem__, reverse=True)[: 2 * _MOST_WORDS]
        commonest = list(filter(str.isalpha, by_count))[:_MOST_WORDS]
        traits.words = "\n".join(commonest)
        traits.spellings = "\n".join([spellings.get(f"{word} ", word).strip(EDGE_PUNCTUATION) for word in commonest])
        traits.counts = bytes([min(counts[word], 255) for word in commonest])


def _lines(items: Iterable[str], most: int = _MOST_ITEMS) -> str:
    return "\n".join(islice(dict.fromkeys(item for item in items if len(item) <= _LONGEST_ITEM), most))
