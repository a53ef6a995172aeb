"""Whose a value is: the page's subject's, or that of the card or section in which it stands."""

import re
from bisect import bisect_right
from collections import Counter
from functools import cached_property

from sitegraph.extract.subject import words
from sitegraph.extract.text.reading import Reading, is_action
from sitegraph.extract.text.vocabulary import is_known
from sitegraph.records.page import Box

PAGE = -1
"""The owner of a value that is about the page's subject. Any other owner is the index of the block that names it."""
NOBODY = -2

_CARD_TAGS = frozenset({"li", "div", "article", "section", "figure", "td"})
_LARGEST_CARD = 25
_LONGEST_TITLE = 150
_TITLE_CLASS = re.compile(r"title|name|heading", re.IGNORECASE)
_PROFILE_LINK = re.compile(r"\0a[^\0]*[/?](?:members?|users?|u)/")
_BYLINE = re.compile(r"[Bb]y ")
_NO_TITLE = re.compile(
    r"^[\W\d]*\w?$|[:?!]$|^by |\d ?% off|out of \d|^\W*\d[\d,]* (?:review|rating|comment|colou?r)"
    r"|^(?:(?:brand )?new|sale|sold out|(?:our )?top picks?|most \w+)$|^best (?:overall|value|budget)(?: |$)"
    r"|add to |quick ?view| (?-i:[a-z]{3,})\.$",
    re.IGNORECASE,
)
_OTHERS_WORDS = re.compile(
    r"(?:^|[\s_-])(?:comments?|commentlist|review(?:s|er)?|repl(?:y|ies)|testimonials?|postbit|signature|message"
    r"|cart|minicart|login|filters?|facets?)(?:$|[\s_-])"
)
_OTHERS_HEADING = re.compile(
    r"\b(?:reviews|comments|related|similar|also (?:like|bought|viewed)|recommended|suggested|nearby"
    r"|about the author)\b",
    re.IGNORECASE,
)
_PART_OF_A_PAGE = re.compile(
    r"\b(?:details?|info|information|specs?|specifications?|overview|summary|facts|features|glance|about|contact"
    r"|description|general|data|stats|statistics|profile|touch|hours|location|address|dimensions|us|technical"
    r"|requirements|tags|care|size|measurements)\b",
    re.IGNORECASE,
)


class Owners:
    def __init__(self, reading: Reading, heading: int | None) -> None:
        self._reading = reading
        self._heading = heading
        self._subject_words = set() if heading is None else set(words(reading.blocks[heading].text))
        self._by_box: dict[int, int] = {}

    def card_of(self, index: int) -> int:
        """The title of the card that holds a block. `PAGE` if there is none, and `NOBODY` in a visitor's comment."""
        return self._owner_of_box(self._reading.blocks[index].box)

    def section_of(self, index: int) -> int:
        """The heading above a block, if it names a thing of its own and not a part of the page's subject."""
        heading = self.heading_above(index)
        if heading is None or heading == self._heading:
            return PAGE
        text = self._reading.blocks[heading].text
        if len(text) > _LONGEST_TITLE or _OTHERS_HEADING.search(text):
            return NOBODY
        if self._is_about_subject(text) or _PART_OF_A_PAGE.search(text) or self._is_label(text):
            return PAGE
        if _BYLINE.match(text):
            return PAGE
        return NOBODY if _NO_TITLE.search(text) or is_action(text) else heading

    def heading_above(self, index: int) -> int | None:
        """The last heading before a block, unless the box that the heading opens has closed by then."""
        position = bisect_right(self._headings, index - 1)
        if not position:
            return None
        boxes, heading = self._reading.boxes, self._headings[position - 1]
        box = boxes[self._reading.blocks[heading].box]
        while box.parent >= 0 and box.end <= heading + 2:
            box = boxes[box.parent]
        return heading if index < box.end else None

    @cached_property
    def _headings(self) -> list[int]:
        return [at for at, block in enumerate(self._reading.blocks) if block.kind == "heading" and not block.chrome]

    @cached_property
    def _look_alikes(self) -> Counter[tuple[int, str, str]]:
        return Counter(_look(box) for box in self._reading.boxes if box.tag in _CARD_TAGS and box.end - box.first > 1)

    def _owner_of_box(self, index: int) -> int:
        boxes, unknown = self._reading.boxes, []
        owner = PAGE
        while index >= 0 and index not in self._by_box:
            box = boxes[index]
            if self._heading is not None and box.first <= self._heading < box.end:
                break
            unknown.append(index)
            index = box.parent
        else:
            owner = self._by_box.get(index, PAGE)
        for index in reversed(unknown):
            if owner != NOBODY:
                owner = self._own_owner(boxes[index], owner)
            self._by_box[index] = owner
        return owner

    def _own_owner(self, box: Box, outer: int) -> int:
        if box.parent >= 0 and _OTHERS_WORDS.search(f"{box.classes} {box.anchor}".lower()):
            return NOBODY
        if box.tag not in _CARD_TAGS or not 1 < box.end - box.first <= _LARGEST_CARD:
            return outer
        if self._look_alikes[_look(box)] < 2 and box.tag != "article":
            return outer
        title = self._title_of(box)
        return outer if title is None else title

    def _title_of(self, card: Box) -> int | None:
        """A card's one heading, or else the link or named text with which it opens."""
        blocks, boxes = self._reading.blocks, self._reading.boxes
        titles = [index for index in range(card.first, card.end) if blocks[index].kind == "heading"]
        if not titles:
            for index in range(card.first, min(card.first + 3, card.end)):
                block = blocks[index]
                is_link = block.linked >= 0.8 * len(block.text) and not is_action(block.text)
                if self._reading.taken[index] and index - 1 >= card.first and self._reading.taken[index - 1]:
                    break
                # In a list of threads, the link to whoever posted last is not the title.
                if is_link and _PROFILE_LINK.search(block.markup):
                    continue
                if (is_link or _TITLE_CLASS.search(boxes[block.box].classes)) and not _NO_TITLE.search(block.text):
                    titles = [index]
                    break
        if not titles or sum(boxes[blocks[at].box].tag == boxes[blocks[titles[0]].box].tag for at in titles) > 1:
            return None
        title = blocks[titles[0]]
        if len(title.text) > _LONGEST_TITLE or _NO_TITLE.search(title.text):
            return None
        is_part = self._is_label(title.text) or self._is_about_subject(title.text)
        is_part = is_part or (title.text.count(" ") < 3 and _PART_OF_A_PAGE.search(title.text) is not None)
        return None if is_part and (not title.linked or is_known(title.text)) else titles[0]

    def _is_label(self, text: str) -> bool:
        return is_known(text.rstrip(":")) or self._reading.draft.repeats.is_common(text)

    def _is_about_subject(self, text: str) -> bool:
        return bool(self._subject_words) and self._subject_words.issubset(words(text))


def _look(box: Box) -> tuple[int, str, str]:
    return box.parent, box.tag, box.classes.partition(" ")[0]
