"""MediaWiki's markup. A template is not expanded, but the fields of an info box are read as a table."""

import re
from html import escape, unescape

from sitegraph.readers.documents.html import (
    BARE_ADDRESS,
    Cell,
    Inliner,
    Line,
    Lines,
    anchor,
    around,
    bare_link,
    element,
    joined,
    nested_list,
    numbered,
    preformatted,
    table,
    wiki_link,
    wrapped,
)

_UNSHOWN = re.compile(r"<!--.*?(?:-->|\Z)|<ref\b[^<>]*/>|<ref\b[^<>]*>.{0,5000}?</ref>|__[A-Z]+__", re.DOTALL)
_TITLE = re.compile(r"(={1,6})([^=].*?)\1")
_ITEM = re.compile(r"[*#]+:?")
_CODE = re.compile(r"<(pre|syntaxhighlight|source)\b[^>]*>")
_FIELD = re.compile(r"\s*\|\s*+([^=|]{1,60}?)\s*+=\s*(\S.*)")
_CELL_STYLE = re.compile(r"[^|\[{=]*=[^|\[{]*\|(?!\|)")
_SPAN = re.compile(r'(col|row)span\s*=\s*"?(\d{1,3})')

_inline: Inliner = Inliner(
    (r"<(?:code|tt|nowiki)>(.{0,500}?)</(?:code|tt|nowiki)>", wrapped("code")),
    (r"\[\[(?i:File|Image|Category):(?:[^\[\]]|\[\[[^\[\]]*\]\]){0,1000}+\]\]", str),
    (r"\{\{(?:[^{}]|\{\{[^{}]*\}\}){0,2000}+\}\}", str),
    (r"\[\[:?([^\[\]|\n]+)(?:\|([^\[\]\n]*))?\]\]", wiki_link),
    (r"\[(https?://[^\s\[\]]+) ([^\]\n]{1,300})\]", lambda href, shown: anchor(href, escape(shown))),
    (r"'{3,5}(.{1,500}?)'{3,5}", lambda text: f"<strong>{_inline(text)}</strong>"),
    (r"''(.{1,500}?)''", lambda text: f"<em>{_inline(text)}</em>"),
    (r"<br ?/?>", lambda: "<br>"),
    (r"</?(?:span|div|small|big|su[bp]|center|references|[biu])\b[^<>]*>", str),
    (r"(&#?\w{1,8};)", lambda entity: escape(unescape(entity))),
    (f"({BARE_ADDRESS})", bare_link),
)


def wiki_to_html(text: str) -> str:
    lines = numbered(_UNSHOWN.sub(lambda unshown: "\n" * unshown[0].count("\n"), text))
    html, start, left_open = [], 0, _templates_left_open(lines)
    while start < len(lines):
        part, start = ("", start + 1) if start in left_open else _part(lines, start)
        html.append(part)
    return "".join(html).replace("</dl><dl>", "")


def _part(lines: Lines, start: int) -> tuple[str, int]:
    row, text = lines[start]
    if not text or text.startswith("----"):
        return "", start + 1
    if title := _TITLE.fullmatch(text):
        return element(f"h{len(title[1])}", _inline(title[2]), row, row), start + 1
    if code := _CODE.match(text):
        end = _first(lines, start, f"</{code[1]}>") + 1
        inside = [Line(row, _CODE.sub("", text).replace(f"</{code[1]}>", "")) for row, text in lines[start:end]]
        return preformatted(inside), end
    if text.startswith("{|"):
        end = _first(lines, start, "|}")
        return _table(lines[start + 1 : end]), end + 1
    if text.startswith("{{") and _nesting(text) > 0:
        return _template(lines, start)
    if text[0] in ";:" and not _ITEM.match(text):
        term, _, definition = text[1:].partition(" : ") if text[0] == ";" else ("", "", text.lstrip(":"))
        parts = (element(tag, _inline(part), row, row) for tag, part in (("dt", term), ("dd", definition)) if part)
        return f"<dl>{''.join(parts)}</dl>", start + 1
    end = start + 1
    while end < len(lines) and _continues(text, lines[end].text):
        end += 1
    own = lines[start:end]
    if _ITEM.match(text):
        return nested_list(map(_item, own)), end
    return preformatted(own) if text[0] == " " else around("p", _inline(joined(own)), own), end


def _continues(opening: str, text: str) -> bool:
    if opening[0] in "*# ":
        return text[:1] in (("*", "#") if opening[0] != " " else (" ",))
    return bool(text) and not text.startswith(("*", "#", " ", "=", ";", ":", "{", "----")) and not _CODE.match(text)


def _item(line: Line) -> tuple[int, str, str]:
    content = line.text.lstrip("*#:")
    depth = len(line.text) - len(content)
    return depth, "ol" if line.text[depth - 1] == "#" else "ul", element("p", _inline(content), line.row, line.row)


def _first(lines: Lines, start: int, sign: str) -> int:
    return next((at for at in range(start, len(lines)) if sign in lines[at].text), len(lines))


def _nesting(text: str) -> int:
    return text.count("{{") - text.count("}}")


def _templates_left_open(lines: Lines) -> set[int]:
    """Their rows, found from the end, as a search onwards from each would take quadratic time."""
    rows, least_depth = set(), 0
    for row, text in reversed(lines):
        least_depth = _nesting(text) + min(least_depth, 0)
        if least_depth > 0 and text.startswith("{{"):
            rows.add(row)
    return rows


def _template(lines: Lines, start: int) -> tuple[str, int]:
    rows, depth = [], 0
    for end in range(start, len(lines)):
        row, text = lines[end]
        if depth == 1 and (field := _FIELD.fullmatch(text)):
            name, value = escape(field[1].replace("_", " ")), _inline(field[2]).removesuffix("}}")
            rows.append([Cell(name, row, row, True), Cell(value, row, row)])
        if (depth := depth + _nesting(text)) <= 0:
            break
    return table(rows), end + 1


def _table(lines: Lines) -> str:
    rows: list[list[Cell]] = [[]]
    caption = ""
    for row, written in lines:
        text = written.lstrip()
        if text.startswith("|-"):
            rows.append([])
        elif text.startswith("|+"):
            caption = element("caption", _inline(text[2:]), row, row)
        elif text.startswith(("|", "!")):
            for part in re.split(r"\|\||!!" if text[0] == "!" else r"\|\|", text[1:]):
                style = _CELL_STYLE.match(part)
                spans = {way: int(count) for way, count in _SPAN.findall(style[0] if style else "")}
                html = _inline(part[style.end() :] if style else part)
                rows[-1].append(Cell(html, row, row, text[0] == "!", spans.get("col", 1), spans.get("row", 1)))
        elif rows[-1]:
            rows[-1][-1] = rows[-1][-1]._replace(html=f"{rows[-1][-1].html} {_inline(text)}", last=row)
    return table(rows, caption)
