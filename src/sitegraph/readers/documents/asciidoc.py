"""AsciiDoc. Nothing is included, and both sides of a condition are read."""

import re
from html import escape

from sitegraph.readers.documents.html import (
    BARE_ADDRESS,
    LABEL,
    WIKI,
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
    nested_list,
    numbered,
    preformatted,
    table,
    wrapped,
)

_TITLE = re.compile(r"(={1,6}|#{1,6}) +(\S.*?)(?: =+)?")
_UNDERLINES = "=-~^"
_DELIMITER = re.compile(r"-{4,}|\.{4,}|={4,}|\*{4,}|_{4,}|/{4,}|\+{4,}|--|\|={3,}|```\w*")
_SETTING = re.compile(r":!?([\w-]+)!?:(?: +(.*))?")
_ID = re.compile(r"\[\[([\w:.-]+)(?:,.*)?\]\]|\[#([\w:-]++).*\]")
_SKIPPED = re.compile(r"//(?!/).*|(?:ifn?def|ifeval|endif|image|toc|video)::.*\]|'{3,}|<{3,}|\+")
_INCLUDE = re.compile(r"include::([^\[{]+)\[.*\]")
_ITEM = re.compile(r"\s*(\*{1,5}|-|\.{1,5}|\d+\.) +(?=\S)")
_TERM = re.compile(r"(\S.{0,200}?)(?::{2,4}|;;)(?: +|$)")
_CELL = re.compile(r"(?:(?:(?<=\s)|^)(?:(\d{1,3})?(?:\.(\d{1,3}))?\+)?[<^>.]{0,3}[adehlms]?)?(?<!\\)\|", re.MULTILINE)
_COLUMNS = re.compile(r'cols="?([^"\]]+)')


def _cross_reference(target: str, shown: str) -> str:
    path, sign, _ = target.partition("#")
    if ":" in path and ".adoc" in path:
        href = WIKI + path.rpartition(":")[2]
    else:
        href = target if sign or path.endswith(".adoc") else LABEL + target.lower()
    return anchor(href, escape(shown.strip() or target))


_inline = Inliner(
    (r"`\+?([^`]{1,500}?)\+?`", wrapped("code")),
    (r"<<([\w./#:-]+)(?:,([^>]{0,300}))?>>", _cross_reference),
    (r"xref:([^\s\[]{1,2000}+)\[([^\]]{0,300})\]", _cross_reference),
    (
        r"(?:link:|(?=https?://))([^\s\[]{1,2000}+)\[([^\]]{0,300})\]",
        lambda href, shown: anchor(href, escape(shown or href)),
    ),
    (r"\[\[([\w:.-]+)\]\]", label),
    (r"image:[^\s\[]{1,2000}+\[[^\]]{0,300}\]", str),
    (r"(?<![\w*])\*\*?(?=\S)([^*]{1,500})\*\*?(?!\w)", wrapped("strong")),
    (r"(?<!\w)_(?=[^\s_])([^_]{1,500})_(?!\w)", wrapped("em")),
    (f"({BARE_ADDRESS})", bare_link),
)


def asciidoc_to_html(text: str) -> str:
    return _Converter().body(numbered(text))


class _Converter:
    def __init__(self) -> None:
        self._settings: dict[str, str] = {}
        self._style = ""
        """The attribute list before the next block."""

    def body(self, lines: Lines) -> str:
        html, start = [], 0
        while start < len(lines):
            part, start = self._part(lines, start)
            html.append(part)
        return "".join(html).replace("</dl><dl>", "")

    def _part(self, lines: Lines, start: int) -> tuple[str, int]:
        row, text = lines[start]
        if not text or _SKIPPED.fullmatch(text):
            return "", start + 1
        if setting := _SETTING.fullmatch(text):
            self._settings[setting[1]] = setting[2] or ""
            return "", start + 1
        if named := _ID.fullmatch(text):
            return label(named[1] or named[2]), start + 1
        if text[0] == "[" and text[-1] == "]":
            self._style = text
            return "", start + 1
        if text[0] == "." and text[1:2].strip(". "):
            return element("p", self._text(text[1:]), row, row, ' class="title"'), start + 1
        style, self._style = self._style, ""
        if _DELIMITER.fullmatch(text):
            closing = "```" if text[0] == "`" else text
            end = next((at for at in range(start + 1, len(lines)) if lines[at].text == closing), len(lines))
            return self._delimited(text, style, lines[start + 1 : end]), end + 1
        if title := _TITLE.fullmatch(text):
            return element(f"h{len(title[1])}", self._text(title[2]), row, row), start + 1
        under = lines[start + 1].text if start + 1 < len(lines) else ""
        if under and under[0] in _UNDERLINES and not under.strip(under[0]) and abs(len(under) - len(text)) <= 1:
            return element(f"h{_UNDERLINES.index(under[0]) + 1}", self._text(text), row, row), start + 2
        if included := _INCLUDE.fullmatch(text):
            return element("p", anchor(included[1], escape(included[1])), row, row), start + 1
        if _ITEM.match(text):
            return self._list(lines, start)
        if term := _TERM.match(text):
            definition, end = self._attached(lines, start, term.end())
            described = f"<dd>{definition}</dd>" if definition else ""
            return f"<dl>{element('dt', self._text(term[1]), row, row)}{described}</dl>", end
        own = lines[start : _paragraph_end(lines, start + 1, False)]
        is_literal = text[0] in " \t" or style.startswith(("[source", "[verse", "[literal", "[listing"))
        return preformatted(own) if is_literal else around("p", self._text(joined(own)), own), start + len(own)

    def _attached(self, lines: Lines, start: int, marker: int) -> tuple[str, int]:
        """An item's text, and the blocks that a `+` attaches to it."""
        end = _paragraph_end(lines, start + 1, True)
        own = [
            line for line in (Line(lines[start].row, lines[start].text[marker:]), *lines[start + 1 : end]) if line.text
        ]
        html = around("p", self._text(joined(own)), own)
        while end + 1 < len(lines) and lines[end].text == "+":
            part, end = "", end + 1
            while not part and end < len(lines):
                part, end = self._part(lines, end)
            html += part
        return html, end

    def _list(self, lines: Lines, start: int) -> tuple[str, int]:
        items = []
        while start < len(lines) and (marker := _ITEM.match(lines[start].text)):
            content, start = self._attached(lines, start, marker.end())
            sign = marker[1]
            items.append((1 if sign[0].isdigit() else len(sign), "ol" if sign[-1] == "." else "ul", content))
            while start < len(lines) and not lines[start].text:
                start += 1
        return nested_list(items), start

    def _delimited(self, delimiter: str, style: str, inside: Lines) -> str:
        if delimiter[0] in "/+" or not inside:
            return ""
        if delimiter[0] == "|":
            return self._table(style, inside)
        if delimiter[0] in "-.`" and (delimiter != "--" or style.startswith("[source")):
            return preformatted(inside, style.strip("[]").partition(",")[2].partition(",")[0].strip())
        return f"<div>{self.body(inside)}</div>"

    def _table(self, style: str, lines: Lines) -> str:
        text = joined(lines)
        bars = list(_CELL.finditer(text))
        opening = next((line.text for line in lines if line.text), "")
        width = sum(int(bar[1] or 1) for bar in _CELL.finditer(opening))
        if columns := _COLUMNS.search(style):
            counts = [re.match(r"\s*(\d{1,3})\*", spec) for spec in columns[1].split(",")]
            is_count = columns[1].isdecimal()
            width = int(columns[1][:3]) if is_count else sum(int(count[1]) if count else 1 for count in counts)
        has_header = "header" in style.replace("noheader", "") or (
            "noheader" not in style and len(lines) > 2 and bool(lines[0].text) and not lines[1].text
        )
        rows: list[list[Cell]] = [[]]
        covered: dict[int, int] = {}
        """How many columns of each row are taken."""
        row, counted = lines[0].row, 0
        for bar, following in zip(bars, [*bars[1:], None], strict=False):
            content = text[bar.end() : following.start() if following else None].rstrip().replace("\\|", "|")
            row, counted = row + text.count("\n", counted, bar.end()), bar.end()
            across, down = int(bar[1] or 1), int(bar[2] or 1)
            is_header = has_header and len(rows) == 1
            rows[-1].append(Cell(self._text(content), row, row + content.count("\n"), is_header, across, down))
            for number in range(len(rows), len(rows) + down):
                covered[number] = covered.get(number, 0) + across
            if covered.get(len(rows), 0) >= width:
                rows.append([])
        return table(rows)

    def _text(self, text: str) -> str:
        if "{" in text:
            text = re.sub(r"\{([\w-]+)\}", lambda name: self._settings.get(name[1], name[0])[:200], text)
        return _inline(text)


def _paragraph_end(lines: Lines, end: int, in_item: bool) -> int:
    while end < len(lines) and (text := lines[end].text) and text != "+":
        if _DELIMITER.fullmatch(text) or _SKIPPED.fullmatch(text) or (text[0] == "[" and text[-1] == "]"):
            break
        if in_item and (_ITEM.match(text) or _TERM.match(text) or _INCLUDE.match(text)):
            break
        end += 1
    return end
