"""The status of quotes on a page that was read again."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Literal

from msgspec import Struct

from sitegraph.errors import PageError
from sitegraph.readers import read_page
from sitegraph.readers.media import RENDERED
from sitegraph.records.crawl import STAND_INS
from sitegraph.records.graph import BLACKED_OUT
from sitegraph.records.page import Page
from sitegraph.records.urls import shared_steps

type Status = Literal["intact", "moved", "changed", "gone", "unreachable", "damaged"]
type Steps = tuple[str, ...]

_LEAST_DISTINCTIVE = 40
"""A shorter quote, such as a price, can also stand elsewhere on the page with another meaning."""
_NUMBER = re.compile(r"\d+(?:[., ]\d+)*")


class Cited(Struct):
    """A quote to check."""

    url: str
    locator: str
    quote: str
    companions: list[tuple[str, str]] = []
    """The locator and quote of other evidence of the same record, such as a cell's row header."""


class Check(Struct):
    url: str
    locator: str
    quote: str
    status: Status
    detail: str = ""
    """Where a quote moved to, what stands in its place now, or why its page cannot be had."""


def check_document(url: str, body: bytes, content_type: str, cited: Sequence[Cited]) -> list[Check]:
    page = _Text(read_page(url, body, content_type))
    intact = {(each.locator, each.quote) for each in cited if page.holds(each.locator, each.quote)}
    checks = [Check(each.url, each.locator, each.quote, *page.status(each, intact)) for each in cited]
    # Where all else stands still, a number with no label has not moved just because another row has the same one.
    moved = [(each, check) for each, check in zip(cited, checks, strict=True) if check.status == "moved"]
    if all(page.has_lookalike(each, check.detail) for each, check in moved):
        for each, check in moved:
            check.status, check.detail = page.in_place_of(each)
    if page.stand_in and any(check.status in ("changed", "gone") for check in checks):
        if page.stand_in in STAND_INS:
            raise PageError(page.stand_in, STAND_INS[page.stand_in])
        if content_type != RENDERED and "://" in url:
            raise PageError("needs_browser", "it needs a browser to show its content")
    return checks


def check_failure(error: PageError, cited: Sequence[Cited]) -> list[Check]:
    status: Status = "gone" if error.reason in ("not_found", "soft_404") else "unreachable"
    return [Check(each.url, each.locator, each.quote, status, error.detail) for each in cited]


class _Text:
    def __init__(self, page: Page) -> None:
        self.stand_in = page.stand_in
        self._at: defaultdict[str, list[str]] = defaultdict(list)
        for block in page.blocks:
            self._at[block.locator].append(_plain(block.text))
        self._texts = [(at, text) for at, texts in self._at.items() for text in texts]
        self._whole = "\n".join(text for _, text in self._texts)
        self._starts = [0, *accumulate(len(text) + 1 for _, text in self._texts)]
        self._places: dict[str, list[str]] = {}
        self._groups: dict[tuple[str, int], dict[Steps, list[int]]] = {}
        """For a quote and a number of levels, the numbers of its places by the element that is so far above them."""

    def holds(self, locator: str, quote: str) -> bool:
        return any(_occurs(_plain(quote), text) for text in self._at.get(locator, ()))

    def status(self, cited: Cited, intact: set[tuple[str, str]]) -> tuple[Status, str]:
        if (cited.locator, cited.quote) in intact:
            return "intact", ""
        places = self._places_of(cited.quote)
        if len(cited.quote) < _LEAST_DISTINCTIVE:
            if cited.companions:
                places = self._with_companion(cited, places)
            else:
                places = [place for place in places if (place, cited.quote) not in intact]
        if places:
            return "moved", max(places, key=lambda place: shared_steps(place, cited.locator))
        return self.in_place_of(cited)

    def in_place_of(self, cited: Cited) -> tuple[Status, str]:
        return ("changed", self._at[cited.locator][0][:300]) if cited.locator in self._at else ("gone", "")

    def has_lookalike(self, cited: Cited, place: str) -> bool:
        """Whether a quote has no label, and its old place differs from this one only in its numbers."""
        if cited.companions or len(cited.quote) >= _LEAST_DISTINCTIVE or cited.locator not in self._at:
            return False
        return _NUMBER.sub("0", self._at[cited.locator][0]) == _NUMBER.sub("0", self._at[place][0])

    def _places_of(self, quote: str) -> list[str]:
        if quote not in self._places:
            spaced = _plain(quote)
            holders = self._texts_with(max(spaced.split(BLACKED_OUT), key=len))
            self._places[quote] = [at for at, text in holders if _occurs(spaced, text)]
        return self._places[quote]

    def _texts_with(self, part: str) -> Iterator[tuple[str, str]]:
        """One search of the whole page. A row that is put in at the top of a table moves every quote below it."""
        number = 0
        while number < len(self._texts) and (found := self._whole.find(part, self._starts[number])) >= 0:
            number = bisect_right(self._starts, found)
            yield self._texts[number - 1]

    def _with_companion(self, cited: Cited, places: list[str]) -> list[str]:
        """A cell has moved only if it is still in the row of its header. The same price in another row is not it."""
        locator, quote = max(cited.companions, key=lambda companion: shared_steps(companion[0], cited.locator))
        apart = cited.locator.count("/") - shared_steps(locator, cited.locator)
        anchors = self._places_of(quote)[:100]
        if not anchors:
            return places if len(places) == 1 else []
        if (groups := self._groups.get((cited.quote, apart))) is None:
            groups = self._groups[cited.quote, apart] = {}
            for number, steps in enumerate(map(_steps, places)):
                groups.setdefault(steps[: max(len(steps) - apart, 0)], []).append(number)
        around = {steps[:depth] for steps in map(_steps, anchors) for depth in range(len(steps) + 1)}
        return [places[number] for number in sorted(number for each in around for number in groups.get(each, ()))]


def _steps(locator: str) -> Steps:
    return tuple(locator.split("/")[1:])


def _plain(text: str) -> str:
    """Neither white space nor the way in which an accent is encoded makes another quote."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _occurs(quote: str, text: str) -> bool:
    """Whether the text has the quote, and not merely a longer number: "4,000" is not in "14,000"."""
    if not quote or (BLACKED_OUT not in quote and quote not in text):
        return False
    if quote == text:
        return True
    before = r"(?<!\d)(?<!\d[.,])" if quote[0].isdigit() else ""
    after = r"(?![.,]?\d)" if quote[-1].isdigit() else ""
    if BLACKED_OUT not in quote and not (before or after):
        return True
    return re.search(before + re.escape(quote).replace(BLACKED_OUT, ".") + after, text) is not None
