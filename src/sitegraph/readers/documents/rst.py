"""reStructuredText, with Sphinx's directives and roles, which docutils rejects. Nothing is included or run."""

import re
from collections.abc import Iterator
from html import escape

from sitegraph.readers.documents.html import (
    BARE_ADDRESS,
    LABEL,
    Cell,
    Inliner,
    Line,
    Lines,
    anchor,
    around,
    bare_link,
    element,
    joined,
    label,
    numbered,
    preformatted,
    table,
    wrapped,
)
from sitegraph.readers.documents.rst_tables import GRID_BORDER, SIMPLE_BORDER, Area, grid_table, simple_table

_ADORNMENT = re.compile(r"""([=\-~^"'`#*+:._])\1{2,}""")
_ITEM = re.compile(r"([-*+•]|\(?(?:\d{1,3}|#)[.)])(?: +|$)")
_DIRECTIVE = re.compile(r"\.\. +(?:\w+:)?([\w-]+) ?::(.*)")
_TARGET = re.compile(r"\.\. +_`?([^:`]+)`?:$")
_NOTE = re.compile(r"\.\. +\[[^\]]+\] *")
_FIELD = re.compile(r":([^:`]{1,80}):(?: +|$)")
_OPTION = re.compile(r"(--?\w[\w-]*(?:[ =][\w<>-]+)?(?:, --?\w[\w-]*(?:[ =][\w<>-]+)?)*) {2,}(?=\S)")
_TITLED = re.compile(r"(.*?)(?<!\s)\s*+<([^<>]+)>", re.DOTALL)
_CODE = frozenset({"code", "code-block", "sourcecode", "parsed-literal", "doctest", "testcode", "math", "console"})
_SILENT = frozenset(
    {"raw", "index", "meta", "image", "contents", "highlight", "currentmodule", "module", "literalinclude", "role"}
)
_OBJECTS = frozenset(
    {"function", "method", "class", "attribute", "data", "exception", "decorator", "classmethod", "staticmethod"}
    | {"property", "option", "cmdoption", "envvar", "confval", "describe", "macro", "type", "member", "var", "struct"}
)
_VERSIONS = {
    "versionadded": "New in version",
    "versionchanged": "Changed in version",
    "deprecated": "Deprecated since version",
}


def _role(name: str, text: str) -> str:
    titled = _TITLED.fullmatch(text)
    shown, target = (titled[1] or titled[2], titled[2]) if titled else (text, text)
    if name in ("doc", "download"):
        return anchor(target, escape(shown))
    if name == "ref":
        return anchor(LABEL + target.lower(), escape(shown))
    shown = shown.rpartition(".")[2] if shown.startswith("~") else shown.lstrip("!.") or shown
    return escape(shown) if name in ("term", "abbr", "pep", "rfc", "guilabel") else f"<code>{escape(shown)}</code>"


def _reference(text: str) -> str:
    titled = _TITLED.fullmatch(text)
    if titled is None or titled[2].endswith("_"):
        return escape(titled[1] if titled else text)
    return anchor("".join(titled[2].split()), escape(titled[1] or titled[2]))


_inline = Inliner(
    (r"``((?s:.){1,500}?)``(?!`)", wrapped("code")),
    (r":(?:[\w+-]{1,20}:)?([\w-]{1,30}):`([^`]{1,500})`", _role),
    (r"`([^`]{1,500})`__?", _reference),
    (r"`([^`]{1,500})`", wrapped("em")),
    (r"\*\*(?=\S)([^*]{1,500})\*\*", wrapped("strong")),
    (r"(?<![\w*])\*(?=\w)([^*]{1,500})(?<=\S)\*(?!\w)", wrapped("em")),
    (r"\\([*`_|\\])", escape),
    (f"({BARE_ADDRESS})", bare_link),
)


def rst_to_html(text: str) -> str:
    return _Converter().body(numbered(text.expandtabs(8)))


def _indented(lines: Lines, start: int) -> int:
    """Where the indented and empty lines from `start` on end."""
    while start < len(lines) and lines[start].text[:1] in ("", " "):
        start += 1
    return start


def _dedented(lines: Lines) -> list[Line]:
    margin = min((len(text) - len(text.lstrip()) for _, text in lines if text), default=0)
    return [Line(row, text[margin:]) for row, text in lines]


def _item(lines: Lines, start: int, marker: int) -> tuple[list[Line], int]:
    """What follows a marker and is indented under it, and where that ends."""
    end = _indented(lines, start + 1)
    return [Line(lines[start].row, lines[start].text[marker:]), *_dedented(lines[start + 1 : end])], end


def _without_options(lines: Lines) -> tuple[dict[str, str], Lines]:
    options, start = {}, 0
    while start < len(lines) and (field := _FIELD.match(lines[start].text)):
        options[field[1]] = lines[start].text[field.end() :]
        start += 1
    return options, lines[start:]


class _Converter:
    def __init__(self) -> None:
        self._styles: list[tuple[str, bool]] = []
        """A title's level is the order in which its adornment first appears."""

    def body(self, lines: Lines) -> str:
        html, start, opened = [], 0, ""
        while start < len(lines):
            if not lines[start].text:
                start += 1
                continue
            enclosing, part, start = self._part(lines, start)
            if enclosing != opened:
                html.append(f"</{opened}>" * bool(opened) + f"<{enclosing}>" * bool(enclosing))
                opened = enclosing
            html.append(part)
        return "".join(html) + f"</{opened}>" * bool(opened)

    def _part(self, lines: Lines, start: int) -> tuple[str, str, int]:
        """The list that the next part belongs in, its HTML, and where it ends."""
        row, text = lines[start]
        following = lines[start + 1].text if start + 1 < len(lines) else ""
        if text[0] == " ":
            end = _indented(lines, start)
            return "", f"<blockquote>{self.body(_dedented(lines[start:end]))}</blockquote>", end
        if text == ".." or text.startswith(".. "):
            end = _indented(lines, start + 1)
            return "", self._explicit(lines[start], _dedented(lines[start + 1 : end])), end
        if GRID_BORDER.fullmatch(text) or SIMPLE_BORDER.fullmatch(text):
            rows, end = (grid_table if text[0] == "+" else simple_table)(lines, start)
            return "", table([self._cell(area) for area in cells] for cells in rows), end
        if _ADORNMENT.fullmatch(text):
            if following and start + 2 < len(lines) and lines[start + 2].text == text:
                return "", self._title(lines[start + 1], (text[0], True)), start + 3
            return "", "", start + 1
        if _ADORNMENT.fullmatch(following) or (
            len(following) >= len(text) and following[0] in "=-~" and not following.strip(following[0])
        ):
            return "", self._title(lines[start], (following[0], False)), start + 2
        if marker := _ITEM.match(text):
            inside, end = _item(lines, start, marker.end())
            value = f' value="{digits}"' if (digits := marker[1].strip("(.)")).isdecimal() else ""
            return "ul" if len(marker[1]) == 1 else "ol", f"<li{value}>{self.body(inside)}</li>", end
        if marker := _FIELD.match(text) or _OPTION.match(text):
            inside, end = _item(lines, start, marker.end())
            return "dl", f"{element('dt', _inline(marker[1]), row, row)}<dd>{self.body(inside)}</dd>", end
        if following[:1] == " " and not text.startswith(">>>") and not text.endswith("::"):
            end = _indented(lines, start + 1)
            definition = self.body(_dedented(lines[start + 1 : end]))
            return "dl", f"{element('dt', _inline(text), row, row)}<dd>{definition}</dd>", end
        return "", *self._paragraph(lines, start)

    def _paragraph(self, lines: Lines, start: int) -> tuple[str, int]:
        end, is_session = start + 1, lines[start].text.startswith(">>>")
        while end < len(lines) and lines[end].text and (is_session or lines[end].text[0] != " "):
            end += 1
        own = lines[start:end]
        if is_session:
            return preformatted(own), end
        text = "\n".join(line.text.removeprefix("| ") for line in own)
        if not text.endswith("::"):
            return around("p", _inline(text), own), end
        after = _indented(lines, end)
        text = text[:-2] if text[-3:-2].isspace() or text == "::" else text[:-1]
        return around("p", _inline(text), own) + preformatted(_dedented(lines[end:after])), after

    def _title(self, line: Line, style: tuple[str, bool]) -> str:
        if style not in self._styles:
            self._styles.append(style)
        return element(f"h{min(self._styles.index(style) + 1, 6)}", _inline(line.text), line.row, line.row)

    def _cell(self, area: Area) -> Cell:
        html = self.body(_dedented(area.lines))
        return Cell(html, area.lines[0].row, area.lines[-1].row, area.is_header, area.columns)

    def _explicit(self, line: Line, inside: Lines) -> str:
        """A directive, a label, a footnote or a comment."""
        if target := _TARGET.match(line.text):
            return "" if joined(inside).strip() else label(target[1])
        if note := _NOTE.match(line.text):
            return self.body([Line(line.row, line.text[note.end() :]), *inside])
        if directive := _DIRECTIVE.match(line.text):
            return self._directive(directive[1].lower(), Line(line.row, directive[2].strip()), inside)
        return ""

    def _directive(self, name: str, argument: Line, inside: Lines) -> str:
        options, content = _without_options(inside)
        row = argument.row
        if name in _SILENT:
            return ""
        if name in _CODE:
            return preformatted(content, argument.text)
        if name == "toctree":
            return f"<ul>{''.join(_contents(content))}</ul>"
        if name == "include":
            path = argument.text
            return "" if path.startswith("<") else element("p", anchor(path, escape(path)), row, row)
        if name in ("list-table", "flat-table"):
            headers = options.get("header-rows", "0")
            return self._list_table(content, int(headers[:3]) if headers.isdecimal() else 0)
        if name in _OBJECTS:
            term = element("dt", f"<code>{escape(argument.text)}</code>", row, row)
            return f"<dl>{term}<dd>{self.body(content)}</dd></dl>"
        if name in _VERSIONS:
            return element("p", escape(f"{_VERSIONS[name]} {argument.text}."), row, row) + self.body(content)
        is_prose = " " in argument.text and name not in ("figure", "only", "tabularcolumns", "kernel-doc")
        return f'<div class="{escape(name)}">{self.body([argument, *content] if is_prose else content)}</div>'

    def _list_table(self, lines: Lines, headers: int) -> str:
        return table(
            [self._cell(Area(cell, number < headers)) for cell in _items(row)]
            for number, row in enumerate(_items(lines))
        )


def _items(lines: Lines) -> Iterator[list[Line]]:
    start = 0
    while start < len(lines):
        if marker := _ITEM.match(lines[start].text):
            inside, start = _item(lines, start, marker.end())
            yield inside
        else:
            start += 1


def _contents(lines: Lines) -> Iterator[str]:
    for row, text in lines:
        if text and text != "self" and "*" not in text:
            yield element("li", _role("doc", text.strip()), row, row)
