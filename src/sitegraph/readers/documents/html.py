"""Writing HTML that notes the lines from which each element came. A file's text is always escaped."""

import re
from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import NamedTuple

WIKI = "wiki:"
LABEL = "label:"
"""Schemes for links that name a page, or a place in one, and give no path."""
BARE_ADDRESS = r"""https?://[^\s<>\[\]"`|]*[^\s<>\[\]"`|.,;:!?)']"""


class Line(NamedTuple):
    row: int
    text: str


type Lines = Sequence[Line]


class Cell(NamedTuple):
    html: str
    first: int
    last: int
    is_header: bool = False
    columns: int = 1
    rows: int = 1


def numbered(text: str) -> list[Line]:
    return [Line(row, line.rstrip()) for row, line in enumerate(text.split("\n"))]


def element(tag: str, html: str, first: int, last: int, attributes: str = "") -> str:
    return f'<{tag} data-sourcepos="{first + 1}:1-{last + 1}:1"{attributes}>{html}</{tag}>'


def around(tag: str, html: str, lines: Lines, attributes: str = "") -> str:
    return element(tag, html, lines[0].row, lines[-1].row, attributes) if lines else ""


def preformatted(lines: Lines, language: str = "") -> str:
    classes = f' class="language-{escape(language)}"' if language else ""
    return around("pre", escape(joined(lines)), lines, classes)


def joined(lines: Iterable[Line]) -> str:
    return "\n".join(line.text for line in lines)


def anchor(href: str, html: str) -> str:
    return f'<a href="{escape(href)}">{html}</a>'


def label(name: str) -> str:
    return f'<span data-label="{escape(name.lower())}"></span>'


def table(rows: Iterable[Sequence[Cell]], caption: str = "") -> str:
    def cell(each: Cell) -> str:
        spans = f' colspan="{each.columns}" rowspan="{each.rows}"'
        return element("th" if each.is_header else "td", each.html, each.first, each.last, spans)

    return f"<table>{caption}{''.join(f'<tr>{"".join(map(cell, row))}</tr>' for row in rows if row)}</table>"


def nested_list(items: Iterable[tuple[int, str, str]]) -> str:
    """Each item has its depth, `ul` or `ol`, and its content."""
    html: list[str] = []
    opened: list[tuple[int, str]] = []
    for depth, kind, content in items:
        while opened and opened[-1][0] > depth:
            html.append(f"</li></{opened.pop()[1]}>")
        if opened and opened[-1][0] == depth:
            html.append("</li>")
        else:
            opened.append((depth, kind))
            html.append(f"<{kind}>")
        html.append(f"<li>{content}")
    return "".join(html) + "".join(f"</li></{kind}>" for _, kind in reversed(opened))


class Inliner:
    """Turns a dialect's inline markup into HTML. Each rule's function is given the groups of its pattern."""

    def __init__(self, *rules: tuple[str, Callable[..., str]]) -> None:
        self._pattern = re.compile("|".join(f"({pattern})" for pattern, _ in rules))
        self._rules: dict[int | None, tuple[int, Callable[..., str]]] = {}
        number = 1
        for pattern, function in rules:
            self._rules[number] = (count := re.compile(pattern).groups), function
            number += count + 1

    def __call__(self, text: str) -> str:
        html: list[str] = []
        done = 0
        for match in self._pattern.finditer(text):
            count, function = self._rules[number := match.lastindex or 0]
            html += escape(text[done : match.start()]), function(*match.groups("")[number : number + count])
            done = match.end()
        return "".join(html) + escape(text[done:])


def wrapped(tag: str) -> Callable[[str], str]:
    return lambda text: f"<{tag}>{escape(text)}</{tag}>"


def bare_link(address: str) -> str:
    return anchor(address, escape(address))


def wiki_link(target: str, shown: str) -> str:
    return anchor(WIKI + target.strip(), escape(shown or target))
