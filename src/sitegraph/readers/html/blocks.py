"""One walk over the document that cuts its text into blocks.

A block's text must occur unbroken in its element, or a quote from it could not be found there again.
So whatever is left out, such as an icon's title, also ends the block before it.
"""

import re
import sys
from collections.abc import Iterator
from typing import Literal

from selectolax.lexbor import LexborNode

from sitegraph.readers.html.document import Document, step
from sitegraph.readers.html.limits import MAX_DEPTH, too_deep
from sitegraph.records.page import BREAK, CLOSE, MARK, Block, Box

type LinkSighting = tuple[str, int, LexborNode]
"""An address as written, the index of the block that was open, and the element."""
type Attributes = dict[str, str | None]

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BOX_TAGS = HEADINGS | frozenset(
    {"address", "article", "aside", "blockquote", "button", "caption", "center", "dd", "details", "dialog", "dir"}
    | {"div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend"}
    | {"li", "main", "menu", "nav", "noscript", "ol", "option", "p", "pre", "search", "section", "select", "summary"}
    | {"table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul"}
)
_SILENT_TAGS = frozenset({"script", "style", "img", "input", "meta", "link", "wbr", "col", "colgroup", "source"})
_SKIPPED_TAGS = frozenset(
    {"svg", "template", "textarea", "video", "audio", "canvas", "object", "noframes", "noembed", "datalist", "title"}
)
_FRAME_TAGS = frozenset({"iframe", "frame", "area"})
_MARK_CODES = {
    **dict.fromkeys(("code", "kbd", "samp", "tt"), "c"),
    **dict.fromkeys(("b", "strong"), "b"),
    **dict.fromkeys(("i", "em", "var", "dfn", "cite"), "i"),
    **dict.fromkeys(("s", "del", "strike"), "d"),
}
_PERMALINK_SIGNS = frozenset({"¶", "#", "§", "🔗", "◆", "\uf0c1", "\u200b"})
_EDIT_LINK = re.compile(r"edit-?(?:section|link|button)")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_MAX_COLUMNS, _MAX_ROWS = 1000, 65534  # The HTML Standard's own limits on colspan and rowspan.
_BOX_OR_SPECIAL = BOX_TAGS | _SILENT_TAGS | _SKIPPED_TAGS | _FRAME_TAGS | {"br", "math"}


class BlockWalker:
    def __init__(self, document: Document) -> None:
        self.blocks: list[Block] = []
        self.boxes: list[Box] = []
        self.links: list[LinkSighting] = []
        self.document = document
        self._pieces: list[str] = []
        self._open_marks: list[str] = []
        self._boxes_with_text: set[int] = set()
        self._linked = self._link_depth = self._depth = 0
        self._box = -1
        self._locator = ""
        self._kind: Literal["text", "heading"] = "text"
        self._hidden = False

    def read(self) -> None:
        # Each level takes two frames here and more in Markdown, and the limit must not depend on who calls.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 8 * MAX_DEPTH))
        try:
            for node in self.document.root.iter():
                if node.tag in ("body", "frameset"):
                    self._read_box(node, "body", self.document.locate(node))
        except RecursionError:
            # The walk through a code sample does not count its depth.
            raise too_deep() from None

    def _read_box(self, node: LexborNode, tag: str, locator: str) -> None:
        if self._pieces:
            self._end_block()
        blocks, boxes = self.blocks, self.boxes
        outer, outer_locator, outer_kind, outer_hidden = self._box, self._locator, self._kind, self._hidden
        box = Box(tag, outer, len(blocks), 0)
        self._box = index = len(boxes)
        self._locator = locator
        boxes.append(box)
        if attributes := node.attributes:
            box.classes = attributes.get("class") or ""
            if len(attributes) > 1 or not box.classes:
                self._describe(box, attributes)
        if tag in HEADINGS:
            self._kind = "heading"
        if tag == "pre" or (box.classes == "fragment" and node.css_first("div.line")):
            self._read_code(node)
        else:
            self._read_children(node, locator, False)
            if self._pieces:
                self._end_block()
        box.end = len(blocks)
        if index in self._boxes_with_text and boxes[-1] is not box and tag not in ("li", "dd", "td"):
            self._narrow_locators(node, box)
        self._box, self._locator, self._kind, self._hidden = outer, outer_locator, outer_kind, outer_hidden

    def _describe(self, box: Box, attributes: Attributes) -> None:
        box.anchor = attributes.get("id") or ""
        box.role = (attributes.get("role") or "").lower()
        if _hides(attributes) and box.parent >= 0:
            self._hidden = True
        if box.tag in ("td", "th"):
            box.columns = _span(attributes["colspan"], _MAX_COLUMNS) if "colspan" in attributes else 1
            box.rows = _span(attributes["rowspan"], _MAX_ROWS) if "rowspan" in attributes else 1
        elif box.tag in ("ol", "li"):
            digits = (attributes.get("start" if box.tag == "ol" else "value") or "").strip()
            # Markdown has no number below zero, nor one of over nine digits.
            box.number = int(digits) if digits.isdecimal() and len(digits) <= 9 else None

    def _read_children(self, node: LexborNode, path: str, in_code: bool) -> None:
        pieces = self._pieces
        counts: dict[str, int] = {}
        position = 0
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise too_deep()
        for child in node.iter(True):
            if (text := child.text_content) is not None:
                if self._link_depth:
                    self._linked += len(text.strip())
                # White space between two boxes is by far the commonest text.
                if pieces or not text.isspace():
                    pieces.append(text)
                continue
            tag = child.tag
            if tag is None or tag == "-comment":
                continue
            position += 1
            count = counts[tag] = counts[tag] + 1 if tag in counts else 1
            if tag in BOX_TAGS:
                self._read_box(child, tag, f"{path}/{tag}[{count}]")
            elif tag not in _BOX_OR_SPECIAL:
                self._read_inline(child, tag, path, count, position, in_code)
            elif tag not in _SILENT_TAGS:
                self._read_special(child, tag)
        self._depth -= 1

    def _read_inline(self, node: LexborNode, tag: str, path: str, count: int, position: int, in_code: bool) -> None:
        pieces = self._pieces
        first = node.first_child
        only_text = first.text_content if first is not None and first.next is None else None
        mark = ""
        is_link = False
        if tag == "a":
            attributes = node.attributes
            if (href := attributes.get("href")) is not None:
                if only_text and href.startswith("#") and only_text.strip() in _PERMALINK_SIGNS:
                    self._end_block()
                    return
                is_link = True
                mark = f"\0a{href}\0"
                self.links.append((href, len(self.blocks), node))
        elif not in_code:
            # Highlighters wrap every token of code in a span, and those marks would say nothing.
            code = _MARK_CODES.get(tag, "s")
            in_code = code == "c"
            if in_code:
                mark = "\0c\0"
            else:
                attributes = node.attributes
                classes = attributes.get("class") or ""
                if self._kind == "heading" and _EDIT_LINK.search(classes):
                    self._end_block()
                    return
                if len(attributes) > bool(classes):
                    code = (
                        "h"
                        if _hides(attributes)
                        else "d"
                        if "line-through" in (attributes.get("style") or "")
                        else code
                    )
                mark = f"\0{code}{classes}\0"
        if first is None:
            return
        if only_text is not None:
            if is_link or self._link_depth:
                self._linked += len(only_text.strip())
            pieces.append(f"{mark}{only_text}\0/\0" if mark else only_text)
        elif mark:
            pieces.append(mark)
            self._open_marks.append(mark)
            self._link_depth += is_link
            self._read_children(node, path + step(tag, count, position), in_code)
            self._link_depth -= is_link
            self._open_marks.pop()
            pieces.append(CLOSE)
        else:
            self._read_children(node, path + step(tag, count, position), in_code)

    def _read_special(self, node: LexborNode, tag: str) -> None:
        if tag == "br":
            self._pieces.append(BREAK)
        elif tag == "math":
            self._pieces.append(node.text())
        else:
            if tag in _FRAME_TAGS and (href := node.attributes.get("href" if tag == "area" else "src")):
                self.links.append((href, len(self.blocks), node))
            if tag == "template" or node.text(strip=True):
                self._end_block()

    def _end_block(self) -> None:
        markup = "".join(self._pieces)
        if MARK in markup:
            text = " ".join("".join(markup.split(MARK)[::2]).split())
        else:
            text, markup = " ".join(markup.split()), ""
        if text:
            self._boxes_with_text.add(self._box)
            self.blocks.append(
                Block(text, self._locator, self._box, self._kind, False, self._hidden, self._linked, markup)
            )
        # A link around several blocks, as on a card, marks each of them.
        self._pieces[:] = self._open_marks
        self._linked = 0

    def _read_code(self, node: LexborNode) -> None:
        """Keep a sample's indentation and line breaks, however its highlighter wraps them."""
        if node.css_first("br, div, p, script, style, button, svg, template") is None:
            texts = [node.text()]
        else:
            texts = "".join(_code_pieces(node)).split(MARK)
        self.links += ((link.attributes.get("href") or "", len(self.blocks), link) for link in node.css("a[href]"))
        for text in texts:
            if text := text.replace("\xa0", " ").strip("\n").rstrip():
                self.blocks.append(Block(text, self._locator, self._box, "code", False, self._hidden))

    def _narrow_locators(self, node: LexborNode, box: Box) -> None:
        """Point at the inline element that holds a text, where its box is only a wrapper of other boxes."""
        own = [block for block in self.blocks[box.first : box.end] if block.box == self._box]
        if node.text(deep=False, strip=True):
            return
        inlines = (child for child in node.iter() if child.is_element_node and child.tag not in _BOX_OR_SPECIAL)
        holders = {" ".join(child.text().split()): child for child in reversed(list(inlines))}
        for block in own:
            if holder := holders.get(block.text):
                block.locator = self.document.locate(holder)


def _code_pieces(node: LexborNode) -> Iterator[str]:
    for child in node.iter(True):
        tag = child.tag
        if tag == "-text":
            text = child.text_content or ""
            # Between lines that are elements, a line break in the source is not shown.
            if not (text.isspace() and (before := child.prev) and before.tag in ("div", "p")):
                yield text
        elif tag == "br":
            yield "\n"
        elif tag in ("button", "svg", "template") or (tag == "div" and child.attributes.get("class") == "ttc"):
            yield MARK  # A copy button, an icon or one of Doxygen's tooltips.
        elif tag not in ("script", "style", "-comment"):
            if tag in ("div", "p"):
                yield "".join(_code_pieces(child)).removesuffix("\n") + "\n"
            elif (first := child.first_child) and first.next is None and first.tag == "-text":
                yield first.text_content or ""
            else:
                yield from _code_pieces(child)


def _hides(attributes: Attributes) -> bool:
    return "hidden" in attributes or bool((style := attributes.get("style")) and _HIDING_STYLE.search(style))


def _span(written: str | None, limit: int) -> int:
    digits = (written or "").strip()[:6]
    return min(max(int(digits), 1), limit) if digits.isdecimal() else 1
