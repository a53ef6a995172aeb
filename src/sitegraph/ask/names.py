"""The names that passages go by, and the stretches of a text that may be such a name."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sitegraph.ask.analyser import EDGE_PUNCTUATION, fold
from sitegraph.extract.subject import after_numbering

MOST_WORDS = 12
_FLAG = re.compile(r"-[A-Za-z]{1,2}|%[A-Za-z]|\\[A-Za-z]{1,3}")
_WORD_BREAK = re.compile(r"[(\[=,;/\"“”–—]")
_QUALIFIER = re.compile(r" ?\(.*| [-–—] .*")
_AFTER_COMMA = re.compile(r", [A-Z\d].*")
_INITIAL = re.compile(r" [A-Z]\.(?= )")
_CALLED = re.compile(r"(?:[\w*&<>:,]+ ){0,4}?[@*&]*(\\?[A-Za-z_][\w.:]*) ?[(\[=]")
_DECLARED = re.compile(r"(?:[a-z]+ ){1,2}([A-Za-z_]\w*(?:\.\w+)+|[A-Z][a-z]+[A-Z]\w*)")
_OPTIONS = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*")
_IDENTIFIER = re.compile(r"\w[_.]\w|[a-z][A-Z]|^(?:--?|\\)[A-Za-z]|::")


class Span(NamedTuple):
    """Words `[start, end)` of a text."""

    key: str
    start: int
    end: int


def words_of(text: str) -> list[str]:
    words = (word.strip(EDGE_PUNCTUATION).removeprefix("$") for word in _WORD_BREAK.sub(" ", fold(text)).split())
    return [bare for word in words if (bare := word.removesuffix("'s"))]


@lru_cache(maxsize=1 << 14)
def _word_key(word: str) -> str:
    return word if _FLAG.fullmatch(word) else word.casefold()


def key_of(name: str) -> str:
    if name.isidentifier() and name.isascii():
        return name.lower()
    return " ".join(map(_word_key, words_of(name)))


def without_number(heading: str) -> str:
    return heading[after_numbering(heading) :]


def names_in_heading(heading: str) -> list[str]:
    """The heading, and the heading without a qualifier as in "Mercury (planet)"."""
    heading = without_number(heading)
    return list(dict.fromkeys((heading, _QUALIFIER.sub("", heading) or heading)))


def names_in_term(term: str) -> list[str]:
    """What a term defines. Of a signature that is the function, and not its arguments."""
    if term.isidentifier():
        return [term]
    if term.startswith("-"):
        return _OPTIONS.findall(term) or [term]
    declared = _CALLED.match(term) or _DECLARED.fullmatch(term)
    return [declared[1]] if declared and (declared.start(1) == 0 or is_identifier(declared[1])) else [term]


def shorter_forms(name: str) -> list[str]:
    """`a.b.c` also goes by `b.c` and `c`, "Paris, Texas" by "Paris", and "Ann B. Lee" by "Ann Lee"."""
    if " " in name:
        return [form for form in (_AFTER_COMMA.sub("", name), _INITIAL.sub("", name)) if form != name]
    names = [] if name[0].isdigit() else name.split(".")
    return [".".join(names[start:]) for start in range(1, len(names))]


def is_identifier(word: str) -> bool:
    return bool(_IDENTIFIER.search(word))


def looks_like_name(word: str) -> bool:
    return not word.islower() or is_identifier(word)


def all_spans(words: list[str]) -> Iterator[Span]:
    """Every run of words. People type names without their capitals."""
    keys = [_word_key(word) for word in words]
    for start in range(len(keys)):
        for end in range(start + 1, min(start + MOST_WORDS, len(keys)) + 1):
            yield Span(" ".join(keys[start:end]), start, end)


def name_like_spans(words: list[str]) -> Iterator[Span]:
    """The runs of words that begin and end as names do, and have at most three ordinary words in a row."""
    marked = [index for index, word in enumerate(words) if looks_like_name(word)]
    keys = [_word_key(word) for word in words]
    for number, start in enumerate(marked):
        previous = start
        for last in marked[number : number + MOST_WORDS]:
            if last - previous > 4 or last - start >= MOST_WORDS:
                break
            previous = last
            yield Span(" ".join(keys[start : last + 1]), start, last + 1)


def longest(spans: list[Span]) -> list[Span]:
    """Without those that lie inside another."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not kept or span.end > kept[-1].end:
            kept.append(span)
    return kept
