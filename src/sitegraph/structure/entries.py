"""Group a page's main blocks into entries: the smallest parts that make sense alone.

"The default is 1 GB." means nothing without its term, and a cell means nothing without its headers.
"""

import re
from dataclasses import dataclass, field
from typing import Literal

from sitegraph.records.page import Box, Page
from sitegraph.structure.tables import Table

_ASIDE_WORDS = "note|notes?box|notice|tip|hint|caution|warning|important|attention|danger|admonition|callout|alert"
_ASIDE_CLASS = re.compile(rf"\b({_ASIDE_WORDS})\b", re.IGNORECASE)
_ASIDE_HEADING = re.compile(rf"({_ASIDE_WORDS})\W*", re.IGNORECASE)
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_COLUMN_HEADER = -2
"""The unit of the boxes in a table's header rows, which are in no entry."""


@dataclass(slots=True)
class Entry:
    """A section's own text, a term with its definition, or a table row. Numbers index `Page.blocks`."""

    kind: Literal["section", "term", "row"]
    path: tuple[int, ...]
    """The headings and terms that enclose the entry, outermost first."""
    head: list[int] = field(default_factory=list)
    """The section's heading, or the terms that are defined. A row has none."""
    body: list[int] = field(default_factory=list)
    headers: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """In a row, the column headers of each block that opens a cell."""
    anchor: str = ""
    """The fragment that leads to the entry, or to what encloses it. In code, the name of what it defines."""

    def heading(self, page: Page) -> list[str]:
        """From the outermost heading down to the entry's own."""
        if page.is_code:
            return [self.anchor] if self.anchor else []
        return [page.blocks[index].text for index in (*self.path, *self.head[:1])]


def find_entries(page: Page, tables: list[Table]) -> list[Entry]:
    """The entries of the main content, in the order in which they open."""
    boxes = page.boxes
    if page.is_code:
        return [Entry("section", (), body=list(range(box.first, box.end)), anchor=box.anchor) for box in boxes[1:]]
    units = _units(boxes, tables)
    headers = _cell_headers(tables)
    captions = _captions(page, tables)
    section = Entry("section", ())
    entries = [section]
    opened: dict[int, Entry] = {}
    outline: list[tuple[int, int]] = []

    def entry_of(unit: int) -> Entry:
        if unit < 0:
            return section
        if unit not in opened:
            box = boxes[unit]
            outer = entry_of(units[box.parent])
            path = (*outer.path, *outer.head[:1], *captions.get(unit, ()))
            opened[unit] = Entry("row" if box.tag == "tr" else "term", path, anchor=box.anchor or outer.anchor)
            entries.append(opened[unit])
        return opened[unit]

    for index, block in enumerate(page.blocks):
        if block.chrome or block.kind == "data":
            continue
        unit = units[block.box]
        if unit == _COLUMN_HEADER:
            continue
        if block.kind == "heading" and unit < 0 and not _heads_an_aside(page, index):
            level = _heading_level(boxes, block.box)
            while outline and outline[-1][0] >= level:
                outline.pop()
            path = tuple(heading for _, heading in outline)
            section = Entry("section", path, [index], anchor=_heading_anchor(boxes, block.box) or section.anchor)
            entries.append(section)
            outline.append((level, index))
            continue
        entry = entry_of(unit)
        if entry.kind == "term" and not entry.body and _is_in_term(boxes, block.box):
            entry.head.append(index)
        else:
            entry.body.append(index)
            if index in headers:
                entry.headers[index] = headers[index]
    return [entry for entry in entries if entry.head or entry.body]


def _units(boxes: list[Box], tables: list[Table]) -> list[int]:
    """For each box, the `dt` or `tr` that opens the entry in which it lies; -1 for a section."""
    rows = {row: row for table in tables for row in table.rows[table.header_rows :]}
    rows |= {row: _COLUMN_HEADER for table in tables for row in table.rows[: table.header_rows]}
    units: list[int] = []
    open_terms: dict[int, tuple[int, str]] = {}
    for index, box in enumerate(boxes):
        unit = units[box.parent] if box.parent >= 0 else -1
        if unit == _COLUMN_HEADER:
            pass
        elif box.tag == "dt":
            term, last_tag = open_terms.get(box.parent, (index, "dd"))
            unit = term if last_tag == "dt" else index
            open_terms[box.parent] = unit, "dt"
        elif box.tag == "dd" and box.parent in open_terms:
            unit = open_terms[box.parent][0]
            open_terms[box.parent] = unit, "dd"
        elif box.tag == "tr":
            unit = rows.get(index, unit)
        units.append(unit)
    return units


def _cell_headers(tables: list[Table]) -> dict[int, tuple[int, ...]]:
    headers: dict[int, tuple[int, ...]] = {}
    for table in tables:
        if table.header_rows:
            width = max(map(len, table.grid))
            above = [tuple(cell.first for cell in table.column_headers(column)) for column in range(width)]
            for row in table.grid[table.header_rows :]:
                for cell, its_headers in zip(row, above, strict=False):
                    if cell is not None and cell.first < cell.end and its_headers:
                        headers.setdefault(cell.first, its_headers)
    return headers


def _captions(page: Page, tables: list[Table]) -> dict[int, tuple[int]]:
    """The block that titles each row's table: its `caption`, or a title just before it."""
    captions: dict[int, tuple[int]] = {}
    for table in tables:
        first = page.boxes[table.box].first
        for index in (first, first - 1):
            if 0 <= index < len(page.blocks) and page.blocks[index].kind == "text":
                box = page.boxes[page.blocks[index].box]
                if box.tag == "caption" or (index < first and box.classes in ("title", "caption")):
                    captions |= dict.fromkeys(table.rows, (index,))
                    break
    return captions


def _is_in_term(boxes: list[Box], index: int) -> bool:
    while index >= 0 and boxes[index].tag not in ("dt", "dd"):
        index = boxes[index].parent
    return index >= 0 and boxes[index].tag == "dt"


def _heading_level(boxes: list[Box], index: int) -> int:
    while boxes[index].tag not in _LEVELS:
        index = boxes[index].parent
    return _LEVELS[boxes[index].tag]


def _heads_an_aside(page: Page, index: int) -> bool:
    """A "Note" titles its own few lines, and must not capture the text that follows them."""
    block = page.blocks[index]
    parent = page.boxes[page.boxes[block.box].parent]
    is_boxed = parent.first == index and parent.end - index < 8 and _ASIDE_CLASS.search(parent.classes)
    return bool(is_boxed or _ASIDE_HEADING.fullmatch(block.text))


def _heading_anchor(boxes: list[Box], index: int) -> str:
    """The id of the heading, or of a box that it opens."""
    first = boxes[index].first
    while index > 0 and boxes[index].first == first:
        if boxes[index].anchor:
            return boxes[index].anchor
        index = boxes[index].parent
    return ""
