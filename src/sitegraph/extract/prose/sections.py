"""A page's sections as a model reads them, with all that it must not read blacked out."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from sitegraph.extract.subject import NUMBERING, after_numbering
from sitegraph.records.graph import BLACKED_OUT
from sitegraph.records.ids import digest
from sitegraph.records.page import Page
from sitegraph.structure.entries import Entry
from sitegraph.structure.hostile import instruction_start

LEAST_CHARS = 120
MOST_CHARS = 5000
"""A longer section is read in parts."""
_LONGEST_HEADING = 200
_MOST_HEADS = 4
_MOST_LINKED = 0.6
_HIDING_CLASSES = frozenset({"hidden", "d-none", "is-hidden", "sr-only", "visually-hidden", "screen-reader-text"})
_SHOWN_WHEN_WIDE = re.compile(r"\w:(?:block|flex|grid|inline|table)|\bd-(?:sm|md|lg|xl)-")
_INVISIBLE = re.compile(r"[\u202a-\u202e\u2066-\u2069\U000e0000-\U000e01ef]")
_GAP = re.compile(f"{BLACKED_OUT}+")

type Redact = Callable[[str, str], str]
"""From a locator and a text to the text at its own length, with what the owner hid blacked out."""


class Piece(NamedTuple):
    """`[start, end)` of a block."""

    block: int
    start: int
    end: int


@dataclass(frozen=True)
class Section:
    above: tuple[int, ...]
    """The blocks that head what encloses it, outermost first."""
    heads: tuple[int, ...]
    """Its own heading, the terms that it defines, or the first cell of its row."""
    pieces: tuple[Piece, ...]
    labels: dict[int, tuple[int, ...]]
    """In a row, the column headers of each cell."""
    is_main: bool = True


def black_out(text: str, start: int, end: int) -> str:
    return text[:start] + BLACKED_OUT * (end - start) + text[end:]


def neutralised(text: str) -> str:
    """An instruction's demands follow it, so the rest of the text goes with it."""
    start = instruction_start(text)
    return _INVISIBLE.sub(BLACKED_OUT, text if start is None else black_out(text, start, len(text)))


def for_prompt(text: str) -> str:
    """The length of what was blacked out tells something of it."""
    return _GAP.sub(BLACKED_OUT, text)


class Prose:
    def __init__(self, page: Page, entries: list[Entry], redact: Redact = lambda _, text: text) -> None:
        self.page = page
        self.redact = redact
        self._entries = entries
        self._shown: dict[int, str] = {}

    def shown(self, index: int) -> str:
        """A block's text at its own length, so that spans hold."""
        if index not in self._shown:
            block = self.page.blocks[index]
            text = block.text if self.is_visible(index) else BLACKED_OUT * len(block.text)
            for inline in block.inlines() if "\0h" in block.markup or _may_hide(block.markup) else ():
                if inline.kind == "hidden" or (inline.kind != "link" and _hides(inline.detail)):
                    text = black_out(text, inline.start, inline.end)
            # Each looks at the whole text, as a gap that one leaves could keep the other from matching.
            for other in (neutralised(block.text), self.redact(block.locator, block.text)):
                if other != block.text:
                    text = "".join(BLACKED_OUT if b == BLACKED_OUT else a for a, b in zip(text, other, strict=True))
            self._shown[index] = text
        return self._shown[index]

    def text(self, piece: Piece) -> str:
        return self.shown(piece.block)[piece.start : piece.end]

    def heading(self, index: int) -> str:
        text = self.shown(index)
        return text[after_numbering(text) :][:_LONGEST_HEADING]

    def is_visible(self, index: int) -> bool:
        block = self.page.blocks[index]
        return not block.hidden and (block.box < 0 or not self._hidden_boxes[block.box])

    @cached_property
    def _hidden_boxes(self) -> list[bool]:
        hidden: list[bool] = []
        for box in self.page.boxes:
            hidden.append(box.parent >= 0 and (hidden[box.parent] or _hides(box.classes)))
        return hidden

    @cached_property
    def whole_sections(self) -> list[Section]:
        """Every block of text is in one. The last holds what is not main content, and has no subject of its own."""
        sections = []
        for entry in self._entries:
            heads = entry.body[:1] if entry.kind == "row" else entry.head
            pieces = tuple(map(self._whole, (*entry.head, *entry.body)))
            sections.append(Section(entry.path, tuple(heads), pieces, entry.headers))
        taken = {piece.block for section in sections for piece in section.pieces}
        rest = (index for index, block in enumerate(self.page.blocks) if index not in taken and block.kind != "data")
        return [*sections, Section((), (), tuple(map(self._whole, rest)), {}, is_main=False)]

    def sections(self) -> Iterator[Section]:
        """The main content's visible text, in parts that each fit a call."""
        for section in self.whole_sections[:-1]:
            visible = [piece for piece in section.pieces if self.is_visible(piece.block)]
            heads = [p for p in visible if p.block in section.heads[:_MOST_HEADS] and p.end <= _LONGEST_HEADING]
            part: list[Piece] = []
            size = 0
            for piece in (cut for whole in visible if whole not in heads for cut in self._cut(whole)):
                if part and size + piece.end - piece.start > MOST_CHARS:
                    yield replace(section, pieces=(*heads, *part))
                    part, size = [], 0
                part.append(piece)
                size += piece.end - piece.start
            yield replace(section, pieces=(*heads, *part))

    def key(self, section: Section) -> int:
        """Stays the same for as long as the section and its headings do, wherever it moves and however numbered."""
        headings = (*section.above, *(header for headers in section.labels.values() for header in headers))
        return digest(([NUMBERING.sub("", self.page.blocks[i].text, 1) for i in headings], self.wording(section))) | 1

    def wording(self, section: Section) -> list[str]:
        texts = [self.page.blocks[block].text[start:end] for block, start, end in section.pieces]
        return [NUMBERING.sub("", text, 1) for text in texts[:1]] + texts[1:]

    def reason_to_skip(self, section: Section) -> str:
        blocks = self.page.blocks
        body = [piece for piece in section.pieces if piece.block not in section.heads]
        if body and all(blocks[piece.block].kind == "code" for piece in body):
            return "code"
        if sum(len(for_prompt(self.text(piece))) for piece in section.pieces) < LEAST_CHARS:
            return "short"
        whole = [blocks[piece.block] for piece in body or section.pieces]
        return "links" if sum(b.linked for b in whole) > _MOST_LINKED * sum(len(b.text) for b in whole) else ""

    def _whole(self, index: int) -> Piece:
        return Piece(index, 0, len(self.page.blocks[index].text))

    def _cut(self, piece: Piece) -> Iterator[Piece]:
        text, start = self.page.blocks[piece.block].text, 0
        while piece.end - start > MOST_CHARS:
            window = start + MOST_CHARS // 2, start + MOST_CHARS
            ends = (text.rfind(mark, *window) + 1 for mark in (". ", "。", "\n", " "))
            end = next(filter(None, ends), window[1])
            yield Piece(piece.block, start, end)
            start = end
        yield Piece(piece.block, start, piece.end)


def _may_hide(text: str) -> bool:
    return any(name in text for name in _HIDING_CLASSES)


def _hides(classes: str) -> bool:
    return not _HIDING_CLASSES.isdisjoint(classes.split()) and not _SHOWN_WHEN_WIDE.search(classes)
