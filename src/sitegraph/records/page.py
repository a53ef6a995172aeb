"""What a reader makes of one page: its text in blocks, the boxes that nest them, and its links."""

import re
from typing import Literal, NamedTuple

from msgspec import Struct

type InlineKind = Literal["link", "code", "strong", "emphasis", "struck", "hidden", "span", "break"]

type StandIn = Literal["", "shell", "login_wall", "bot_challenge", "soft_404"]

TITLE_SEPARATOR = re.compile(r" [-–—·•»«/]+ | ?:: |: |\||｜")
MARK = "\0"
"""Fences each mark in `Block.markup`. An HTML parser never lets this character into text."""
CLOSE = "\0/\0"
BREAK = "\n\0n\0"
CODE_LANGUAGE = "zxx"
"""The language of a source file: BCP 47's tag for content that is in no human language."""
INLINE_CODES: dict[str, InlineKind] = {
    "a": "link",
    "c": "code",
    "b": "strong",
    "i": "emphasis",
    "d": "struck",
    "h": "hidden",
    "s": "span",
}


class Inline(NamedTuple):
    """A marked stretch `[start, end)` of a block's text. A `break` is an empty stretch where a line ends."""

    kind: InlineKind
    start: int
    end: int
    detail: str
    """A link's address as written, or else the element's class names."""


class Block(Struct, array_like=True, gc=False):
    """An unbroken run of text. Spans in evidence count code points of `text`."""

    text: str
    locator: str
    box: int
    """Index in `Page.boxes` of the box that directly holds the text; -1 for a data block."""
    kind: Literal["text", "heading", "code", "data"] = "text"
    """`data` is stated by the page but not shown: the text of a script, or an attribute's value."""
    chrome: bool = False
    """Part of a menu, a footer or the like, and not of the main content."""
    hidden: bool = False
    """Not displayed when the page opens. A closed tab is hidden and still main content."""
    linked: int = 0
    """About how many characters of the text are inside links."""
    markup: str = ""
    """The text before white space was folded, with inline marks in it. Empty when there are no marks."""
    aside: bool = False
    """Not chrome, and seemingly not the page's own content either: a teaser, a comment or a call to action."""

    def inlines(self) -> list[Inline]:
        """The marked stretches, in the order in which they open. Worked out on demand, as few blocks need them."""
        found: list[Inline] = []
        opened: list[int] = []
        offset = 0
        text = self.text
        for position, part in enumerate(self.markup.split(MARK)):
            if not position % 2:
                for word in part.split():
                    offset = text.index(word, offset) + len(word)
            elif part == "/":
                if opened:
                    index = opened.pop()
                    found[index] = found[index]._replace(end=offset)
            elif part == "n":
                found.append(Inline("break", offset, offset, ""))
            else:
                opened.append(len(found))
                start = offset + text.startswith(" ", offset)
                found.append(Inline(INLINE_CODES[part[0]], start, len(text), part[1:]))
        return [inline for inline in found if inline.start < inline.end or inline.kind == "break"]

    def hrefs(self) -> list[str]:
        """The addresses that the block links to, as written."""
        return [mark[1:] for mark in self.markup.split(MARK)[1::2] if mark[0] == "a"]


class Box(Struct, array_like=True, gc=False):
    """A block-level element. It holds the blocks `[first, end)`, and comes after its parent in `Page.boxes`."""

    tag: str
    parent: int
    """-1 for the outermost box."""
    first: int
    end: int
    classes: str = ""
    anchor: str = ""
    """The element's `id`: the fragment that leads to it."""
    role: str = ""
    columns: int = 1
    rows: int = 1
    number: int | None = None
    """The `start` of a numbered list, or the `value` of one of its items."""


class Link(Struct, array_like=True, gc=False):
    """A page's best link to one address: the first in its main content, or else the first in its chrome."""

    url: str
    text: str
    locator: str
    chrome: bool
    kind: str = ""
    """Empty for an address. Otherwise `url` is as the file writes it, and this names the rules that resolve it."""


class Symbol(Struct, array_like=True, gc=False):
    """A name that a source file defines. Numbers index `Page.blocks`, and are -1 for what it lacks."""

    name: str
    scope: str
    """The types or modules around it, joined by dots."""
    block: int
    """The lines in which it is named."""
    signature: int = -1
    name_start: int = 0
    comment: int = -1


class _CompilerOptions(Struct, rename="camel", omit_defaults=True):
    base_url: str | None = None
    paths: dict[str, list[str]] | None = None


class _ProjectReference(Struct):
    path: str


class ScriptConfig(Struct, rename="camel", omit_defaults=True):
    """What a `tsconfig.json` says about imports."""

    extends: str | list[str] = []
    compiler_options: _CompilerOptions | None = None
    references: list[_ProjectReference] = []


class Datum(Struct, array_like=True, tag=True, gc=False):
    """A value in a page's structured data, written at `[start, end)` of a block."""

    value: str | int | float | bool
    block: int
    start: int
    end: int


class Item(Struct, array_like=True, tag=True):
    """A thing in a page's structured data, the same whichever syntax states it."""

    syntax: str
    types: list[str]
    id: str
    """An absolute address that names the thing across pages, or empty."""
    properties: list[tuple[str, Datum | Item]]


class Page(Struct, array_like=True):
    """All that one page yields alone. It depends on the page's address and bytes, and on nothing else."""

    url: str
    base: str
    """The absolute address against which the page's links resolve."""
    title: str
    language: str
    """A BCP 47 tag, or `und`."""
    blocks: list[Block]
    """The visible blocks in reading order, then the data blocks."""
    boxes: list[Box]
    links: list[Link]
    items: list[Item] = []
    canonical: str = ""
    moved_to: str = ""
    """Where an immediate `<meta http-equiv="refresh">` sends the visitor."""
    stand_in: StandIn = ""
    """What it is, if it is not the page that was asked for. A `shell` leaves its content to a script."""
    indexes: list[str] = []
    """Addresses of the scripts from which the page builds its menu, and which so list other pages."""
    faults: list[tuple[str, str]] = []
    """The reason and the locator of each piece of structured data that cannot be read."""
    symbols: list[Symbol] = []
    provides: list[tuple[str, str]] = []
    """What other files' references resolve by, each with its kind: a label, an alias, a class or a manifest."""

    @property
    def is_code(self) -> bool:
        return self.language == CODE_LANGUAGE

    def main_blocks(self) -> list[Block]:
        return [block for block in self.blocks if not block.chrome and block.kind != "data"]

    def main_text(self) -> str:
        return "\n".join(block.text for block in self.main_blocks() if not block.aside)

    def text_of(self, box: Box) -> str:
        return " ".join(block.text for block in self.blocks[box.first : box.end])

    def children(self) -> list[list[int]]:
        """For each box, the indexes of the boxes directly inside it."""
        inside: list[list[int]] = [[] for _ in self.boxes]
        for index, box in enumerate(self.boxes):
            if box.parent >= 0:
                inside[box.parent].append(index)
        return inside


def title_parts(page: Page) -> list[str]:
    """A title joins the names of the page, its section and its site, in any order."""
    return [part for part in map(str.strip, TITLE_SEPARATOR.split(page.title)) if part]
