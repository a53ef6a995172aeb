"""The two kinds of table that reStructuredText draws with characters."""

import re
from itertools import pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

from sitegraph.readers.documents.html import Line, Lines

GRID_BORDER = re.compile(r"\+(?:[-=]+\+)+")
SIMPLE_BORDER = re.compile(r"=+(?: +=+)+")
_FILLER = "\0"


class Area(NamedTuple):
    """A cell's part of each of its lines."""

    lines: list[Line]
    is_header: bool
    columns: int = 1


def grid_table(lines: Lines, start: int) -> tuple[list[list[Area]], int]:
    """The rows, and where the table ends."""
    edges = [column for column, sign in enumerate(lines[start].text) if sign == "+"]
    rows: list[list[Line]] = [[]]
    end, headers = start + 1, 0
    while end < len(lines) and lines[end].text[:1] in ("+", "|"):
        row, text = lines[end]
        if any(text[edge : edge + 2] in ("+-", "+=") for edge in edges):
            headers = len(rows) if text.startswith("+=") else headers
            rows.append([])
        else:
            rows[-1].append(Line(row, _by_width(text)))
        end += 1

    def cells(own: list[Line], is_header: bool) -> list[Area]:
        drawn = [number for number, edge in enumerate(edges) if own[0].text[edge : edge + 1] == "|"]
        return [Area(_cut(own, edges[a] + 1, edges[b]), is_header, b - a) for a, b in pairwise(drawn)]

    return [cells(own, number < headers) for number, own in enumerate(rows) if own], end


def simple_table(lines: Lines, start: int) -> tuple[list[list[Area]], int]:
    edges = [*(column.start() for column in re.finditer("=+", lines[start].text)), None]
    rows: list[list[Line]] = []
    end, headers = start + 1, 0
    while end < len(lines):
        row, text = lines[end]
        end += 1
        if SIMPLE_BORDER.fullmatch(text):
            if headers or end == len(lines) or not lines[end].text:
                break
            headers = len(rows)
        elif text.strip("- ") or not text:
            if text[: edges[1]].strip() or not rows:
                rows.append([])
            rows[-1].append(Line(row, _by_width(text)))
    return [[Area(_cut(own, a, b), n < headers) for a, b in pairwise(edges)] for n, own in enumerate(rows)], end


def _by_width(text: str) -> str:
    """With one character for each column. A wide one, as in Chinese, takes two."""
    return text if text.isascii() else "".join(sign + _FILLER * (east_asian_width(sign) in "WF") for sign in text)


def _cut(lines: list[Line], left: int | None, right: int | None) -> list[Line]:
    return [Line(row, text[left:right].replace(_FILLER, "").rstrip()) for row, text in lines]
