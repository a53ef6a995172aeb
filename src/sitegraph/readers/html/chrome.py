"""Tell a page's main content from its menus, footers and banners, by that page alone."""

import re
from functools import lru_cache
from itertools import accumulate, pairwise

from sitegraph.records.page import Block, Box

_CHROME_TAGS = frozenset({"nav", "search", "dialog", "select", "menu"})
_CHROME_ROLES = frozenset(
    {"navigation", "banner", "contentinfo", "search", "menu", "menubar", "dialog", "alertdialog", "toolbar"}
)
_CONTENT_TAGS = frozenset({"article", "main", "section"})
_NAMED_TAGS = frozenset({"div", "ul", "ol", "section", "aside", "header", "footer", "table", "td", "form", "p", "dl"})
_CHROME_WORDS = (
    r"nav|navbar|navigation|nav(header|footer|path|tree|links|box)|(top|side|doc|main|sub)nav|menu|(main|top|sub)menu"
    r"|(sphinx)?sidebar|breadcrumbs?|footer|masthead|toolbar|topbar|toc|pagination|pager|skip|skiplink"
    r"|cookies?|consent|gdpr|share|sharing|social|related|newsletter|advert|advertisement|ads|modal|popup|printfooter"
)
_CHROME_CLASS = re.compile(rf"(?:^|[\s_-])(?:{_CHROME_WORDS})(?=$|[\s_-])")
# Documentation makes ids of its headings ("cookie-objects"), so an id counts only if it says nothing else.
_FILLER = r"(?:site|page|main|top|left|right|side|global|primary|secondary|bar|wrapper|container|area|banner|notice)"
_CHROME_ID = re.compile(rf"(?:{_FILLER}[_-]?)?(?:{_CHROME_WORDS}|header|top)(?:[_-]?{_FILLER})?")
_STATE_CLASS = re.compile(r"(?<!\S)\S*(?:\b(?:has|with|no|is|show|hide)[_-]|:)\S*")
_SKIP_LINKS = re.compile(r"(?:(?:Jump|Skip) to:? (?:[a-z]++,? ?){1,3})+")
_MOST_OF_THE_TEXT = 0.6
_LEAST_IN_MAIN = 0.1
_LEAST_DETAILS = 4
_NEAR = 40


def label_chrome(blocks: list[Block], boxes: list[Box]) -> None:
    prose = [0, *accumulate(max(len(block.text) - block.linked, 0) for block in blocks)]

    def share(box: Box) -> float:
        return (prose[box.end] - prose[box.first]) / max(prose[-1], 1)

    mains = [box for box in boxes if box.tag == "main" or box.role == "main"]
    if mains and sum(map(share, mains)) >= _LEAST_IN_MAIN:
        inside = {index for main in mains for index in range(main.first, main.end)}
        for index, block in enumerate(blocks):
            block.chrome = index not in inside and boxes[block.box].tag != "h1"

    for block in blocks[:_NEAR]:
        block.chrome = block.chrome or (block.linked > 0 and _SKIP_LINKS.fullmatch(block.text) is not None)
    for label, block in pairwise(blocks):
        if block.kind == "code" and label.markup.startswith("\0slang"):
            label.chrome = True

    done = 0
    for box in boxes:
        if box.end <= done or box.first == box.end:
            continue
        if box.tag in _CHROME_TAGS or box.role in _CHROME_ROLES or _looks_like_chrome(box, boxes, blocks):
            # A wrapper that is named for its sidebar, or a <nav> left open, holds the content too.
            if share(box) > _MOST_OF_THE_TEXT and _holds_content(box, blocks, mains):
                continue
            if box.tag not in _CHROME_TAGS and (_lists_details(box, blocks) or _is_boxed_prose(box, boxes, blocks)):
                done = box.end
                continue
            for block in blocks[box.first : box.end]:
                block.chrome = True
            done = box.end


def _lists_details(box: Box, blocks: list[Block]) -> bool:
    """A sidebar that is mostly labels with their values describes the page's subject, whatever its class says."""
    inside = blocks[box.first : box.end]
    labels = sum(block.text[-1] == ":" and not block.linked and not block.hidden for block in inside)
    if labels < _LEAST_DETAILS or 3 * labels < len(inside):
        return False
    return box.tag not in ("footer", "form") and "foot" not in f"{box.classes} {box.anchor}".lower()


def _is_boxed_prose(box: Box, boxes: list[Box], blocks: list[Block]) -> bool:
    """A book's sidebar stands among the paragraphs of the text. A site's stands beside the box that holds them."""
    if box.classes != "sidebar" or box.parent <= 0:
        return False
    inside, parent = blocks[box.first : box.end], boxes[box.parent]
    if 3 * sum(block.linked for block in inside) > sum(len(block.text) for block in inside):
        return False
    near = blocks[max(parent.first, box.first - _NEAR) : box.first] + blocks[box.end : min(parent.end, box.end + _NEAR)]
    return any(boxes[block.box].parent == box.parent and len(block.text) - block.linked > 100 for block in near)


def _holds_content(box: Box, blocks: list[Block], mains: list[Box]) -> bool:
    if mains:
        return any(box.first <= main.first and main.end <= box.end for main in mains)
    return box.tag != "footer" and any(len(block.text) - block.linked > 100 for block in blocks[box.first : box.end])


def _looks_like_chrome(box: Box, boxes: list[Box], blocks: list[Block]) -> bool:
    if box.tag in ("header", "footer", "aside"):
        return not _is_in_content(box, boxes) and not _is_title(box, boxes, blocks)
    if box.tag in ("button", "noscript"):
        return blocks[box.first].kind != "heading" and not blocks[box.first].text.endswith("?")
    if box.tag not in _NAMED_TAGS:
        return False
    if box.role == "complementary" or (box.classes and _has_chrome_class(box.classes)):
        return True
    named = bool(box.anchor) and box.tag != "section" and _CHROME_ID.fullmatch(box.anchor.lower()) is not None
    return named and not _is_title(box, boxes, blocks) and box.classes != "section"


def _is_title(box: Box, boxes: list[Box], blocks: list[Block]) -> bool:
    """A header that holds the page's own heading, and not the site's logo."""
    return any(boxes[block.box].tag == "h1" and not block.linked for block in blocks[box.first : box.end])


def _is_in_content(box: Box, boxes: list[Box]) -> bool:
    while box.parent >= 0:
        box = boxes[box.parent]
        if box.tag in _CONTENT_TAGS or box.role == "main":
            return True
    return False


@lru_cache(maxsize=4096)
def _has_chrome_class(classes: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", classes).lower()
    return _CHROME_CLASS.search(_STATE_CLASS.sub("", words)) is not None
