"""Render a page's main content as Markdown. A site's text stays text: whatever would be markup is escaped."""

import re
from collections.abc import Iterator

from sitegraph.records.page import Block, Box, Inline, Page
from sitegraph.records.urls import absolute, line_range, resolve
from sitegraph.structure.tables import Table, data_tables

_INLINE_SPECIALS = re.compile(r"[\\`*\[\]~]|<(?=\S)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_LINE_OPENER = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[#>=+-]))", re.MULTILINE)
_CODE_LANGUAGE = re.compile(r"\b(?:language|lang|highlight)-(?!default\b|none\b)([\w+#]+)")
_WRAPPERS = {"strong": "**", "emphasis": "*", "struck": "~~"}
_CLOSING_HASHES = re.compile(r"(?<= )#+$")
_MOST_REPEATED = 20_000
"""In characters. A merged cell whose repeats would take more is written once."""


def to_markdown(page: Page) -> str:
    if page.is_code:
        return _listing(page)
    return "\n\n".join(_Renderer(page).parts(0)) if page.boxes else ""


def _listing(page: Page) -> str:
    """A source file's blocks as one, with the empty lines that stood between them."""
    parts: list[str] = []
    line = 0
    for block in page.main_blocks():
        first, last = line_range(block.locator) or (0, 0)
        parts += "\n" * (first - line) * bool(line), block.text
        line = last
    fence = _fence(code := "".join(parts), 3)
    return f"{fence}{page.boxes[0].classes.removeprefix('language-')}\n{code}\n{fence}" if code else ""


class _Renderer:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._children = page.children()
        self._tables = {table.box: table for table in data_tables(page)}

    def parts(self, index: int) -> Iterator[str]:
        """The paragraphs inside a box: its own blocks and its inner boxes, in reading order."""
        boxes, box = self._page.boxes, self._page.boxes[index]
        position = box.first
        for child in self._children[index]:
            yield from self._blocks(position, boxes[child].first)
            position = boxes[child].end
            if boxes[child].first < position:
                yield from self._box(child)
        yield from self._blocks(position, box.end)

    def _box(self, index: int) -> Iterator[str]:
        box = self._page.boxes[index]
        if index in self._tables:
            # A table is shown whole or not at all.
            if all(block.aside or block.chrome for block in self._page.blocks[box.first : box.end]):
                return
            yield from self._table(self._tables[index])
        elif box.tag in ("ul", "ol"):
            yield from self._list(index)
        else:
            parts = list(self.parts(index))
            if not parts:
                return
            if box.tag == "blockquote":
                yield _indent("\n\n".join(parts), "> ", "> ")
            elif box.tag == "dd":
                yield _indent("\n\n".join(parts), ": ", "  ")
            elif box.tag[0] == "h" and box.tag[1:].isdigit():
                heading = " ".join(parts).replace("\\\n", " ").replace("\n", " ")
                heading = _CLOSING_HASHES.sub(r"\\\g<0>", heading)
                yield f"{'#' * int(box.tag[1])} {re.sub(r'^(\d+)\\', r'\1', heading)}"
            else:
                yield from parts

    def _list(self, index: int) -> Iterator[str]:
        boxes, box = self._page.boxes, self._page.boxes[index]
        items: list[str] = []
        position = box.first
        number = 0 if box.number is None else box.number - 1
        for child in self._children[index]:
            # Text that is loose in a list is invalid, and shown all the same.
            items += self._blocks(position, boxes[child].first)
            position = boxes[child].end
            # Prose refers to "step 4", so an item that is left out still has its number.
            is_item = boxes[child].tag == "li"
            if is_item:
                number = number + 1 if (value := boxes[child].number) is None else value
            if text := "\n\n".join(self._box(child)):
                bullet = "- " if box.tag == "ul" else f"{number}. " if is_item else "   "
                items.append(_indent(text, bullet, " " * len(bullet)))
        items += self._blocks(position, box.end)
        if items:
            yield "\n".join(items)

    def _table(self, table: Table) -> Iterator[str]:
        """Markdown has no merged cells, so a merged cell's text is repeated in each place that it covers."""
        for child in self._children[table.box]:
            if self._page.boxes[child].tag == "caption":
                yield from self.parts(child)
        width = max(map(len, table.grid))
        repeats: dict[int, str] = {}

        def text_at(cell: Box | None) -> str:
            if cell is None:
                return ""
            if id(cell) in repeats:
                return repeats[id(cell)]
            text = self._cell(cell)
            places = min(cell.rows, len(table.grid)) * cell.columns
            repeats[id(cell)] = text if places * len(text) <= _MOST_REPEATED else ""
            return text

        header = [" / ".join(filter(None, map(text_at, table.column_headers(column)))) for column in range(width)]
        rows = [cells for row in table.grid[table.header_rows :] if any(cells := list(map(text_at, row)))]
        if rows or any(header):
            # Markdown fills a short row up with empty cells.
            yield "\n".join(f"| {' | '.join(line)} |" for line in (header, ["---"] * width, *rows))

    def _cell(self, cell: Box) -> str:
        blocks = self._page.blocks[cell.first : cell.end]
        texts = (_code_span(b.text) if b.kind == "code" else self._inline(b) for b in blocks if not b.chrome)
        return " ".join(" ".join(texts).replace("\\\n", " ").split()).replace("|", "\\|")

    def _blocks(self, first: int, end: int) -> Iterator[str]:
        for block in self._page.blocks[first:end]:
            if block.chrome or block.aside:
                continue
            if block.kind == "code":
                fence = _fence(block.text, 3)
                yield f"{fence}{self._language(block)}\n{block.text}\n{fence}"
            else:
                yield _LINE_OPENER.sub(r"\1\\", self._inline(block))

    def _language(self, block: Block) -> str:
        index = block.box
        for _ in range(3):
            if named := _CODE_LANGUAGE.search(self._page.boxes[index].classes):
                return named[1]
            index = max(self._page.boxes[index].parent, 0)
        return ""

    def _inline(self, block: Block) -> str:
        inlines = [inline for inline in block.inlines() if inline.kind not in ("span", "hidden")]
        return self._stretch(block.text, 0, len(block.text), inlines[::-1], "")

    def _stretch(self, text: str, start: int, end: int, pending: list[Inline], within: str) -> str:
        """Render `[start, end)`, taking the inlines that open in it off the end of `pending`."""
        out = []
        while pending and pending[-1].start < end:
            inline = pending.pop()
            if inline.start < start:
                continue
            out.append(escape(text[start : inline.start]))
            start = min(inline.end, end)
            if inline.kind == "break":
                if start and text[start] == " ":
                    out.append("\\\n")
                    start += 1
            elif inline.kind == "code":
                out.append(_code_span(text[inline.start : start]))
            else:
                inner = self._stretch(text, inline.start, start, pending, f"{within} {inline.kind}")
                # An exclamation mark before a link would make it an image.
                if inline.kind == "link" and out[-1].endswith("!"):
                    out[-1] = f"{out[-1][:-1]}\\!"
                out.append(inner if inline.kind in within else self._wrap(inner, inline))
        return "".join(out) + escape(text[start:end])

    def _wrap(self, text: str, inline: Inline) -> str:
        if inline.kind != "link":
            return f"{_WRAPPERS[inline.kind]}{text}{_WRAPPERS[inline.kind]}"
        url = resolve(self._page.base, inline.detail)
        # A file that is read alone has no folder to which its links could be relative.
        return link(text, absolute(url) if self._page.url.startswith("file:") else url) if url else text


def link(text: str, url: str) -> str:
    return f"[{text}]({url.replace('(', '%28').replace(')', '%29')})"


def escape(text: str) -> str:
    return _INLINE_SPECIALS.sub(r"\\\g<0>", text)


def _fence(code: str, shortest: int) -> str:
    return "`" * max(shortest, 1 + max(map(len, re.findall("`+", code)), default=0))


def _code_span(code: str) -> str:
    fence, pad = _fence(code, 1), " " * ("`" in code)
    return f"{fence}{pad}{code}{pad}{fence}"


def _indent(text: str, first: str, rest: str) -> str:
    return first + "\n".join((rest + line).rstrip() if n else line for n, line in enumerate(text.split("\n")))
