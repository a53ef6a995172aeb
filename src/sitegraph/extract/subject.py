"""What a page is about, from its headings and its title."""

import re
from functools import lru_cache

from sitegraph.extract.draft import Draft
from sitegraph.records.claims import SYMBOL, Claim, Mention, Quote
from sitegraph.records.page import Block, Page, title_parts
from sitegraph.records.urls import split_url

LONGEST_NAME = 250
NUMBERING = re.compile(
    r"(?:(?:Chapter|Part|Appendix|Section|Table) [\dA-Z.]+\.|(?:\d{1,3}|[A-Z](?=\.\d))(?:\.\d+)*\.) (?=\S)"
)
_WORD = re.compile(r"\w+")
_NAME_CLASS = re.compile(r"title|name|headline|\bfn\b", re.IGNORECASE)
_HEADING_WEIGHTS = {"h1": 1.4, "h2": 0.8, "h3": 0.6}
_LEAST_SCORE = 1.3
_LEAST_PLAIN_SCORE = 2.6
"""A text that is no heading must agree with the title far better than a heading need."""
_SYMBOL_HEADING = re.compile(
    r"([\w.+-]+)\(\d\w{0,2}\)(?: Manual Page)?$"
    r"|([\w:~]+)(?:<.*>\S*)? (?:Class|Struct|Union|Namespace|Interface)(?: Template)? Reference"
)


def name_subject(draft: Draft, type: str | None = None) -> Claim | None:
    """The claim that names what the page is about, or None if nothing on the page does.

    With no `type`, the subject is a Symbol if its heading is set as code, and otherwise a Document.
    """
    page = draft.page
    index = subject_block(draft)
    if index is None:
        return None
    block = page.blocks[index]
    start = after_numbering(block.text)
    if type is None and (symbol := _symbol_span(page, block, start)):
        type, quote = SYMBOL, Quote.of(page, index, *symbol)
    else:
        quote = Quote.of(page, index, start, _name_end(block, start))
    return Claim("text_extraction", Mention(type or "Document", quote.text, (("page", page.url),)), quote, about=True)


@lru_cache(maxsize=1)
def subject_block(draft: Draft) -> int | None:
    """The index of the block that best names the page: a prominent text that the title repeats."""
    page, repeats = draft.page, draft.repeats
    title = words(page.title)
    in_title = set(title)
    parts = [words(part) for part in title_parts(page)]
    site_names = [words(part) for part in site_name_parts(draft)]
    opening = next((part for part in parts if part and part not in site_names), [""])[:2]
    is_first = True
    best, best_score = None, 0.0
    for index, block in enumerate(page.blocks):
        is_heading = block.kind == "heading"
        if len(block.text) > LONGEST_NAME or not (is_heading or (block.kind == "text" and not block.chrome)):
            continue
        if not (its_words := words(block.text)):
            continue
        shared = len(in_title.intersection(its_words))
        if not (shared or is_heading):
            continue
        prominence = _prominence(page, block)
        score = 2 * shared / len(set(its_words)) + prominence + 0.8 * shared / max(len(in_title), 1)
        score += 0.8 * (its_words[: len(opening)] == opening) - 1.5 * (its_words in site_names)
        score -= block.chrome + 0.7 * block.hidden + 0.6 * (block.linked > len(block.text) / 2)
        # A heading on most pages is the site's name or a template's label, unless the title is built on it.
        if repeats.is_everywhere(block.text):
            score -= 0.3 if its_words == title[: len(its_words)] and its_words not in parts else 1.6
        elif is_first and is_heading and not (block.chrome or block.hidden):
            score, is_first = score + 0.5, False
        if score > best_score and score >= (_LEAST_SCORE if is_heading else _LEAST_PLAIN_SCORE):
            best, best_score = index, score
            # Nothing further down a long page could do better.
            if prominence and shared == len(set(its_words)) and score >= 4:
                break
    return best


def site_name_parts(draft: Draft) -> list[str]:
    """The parts of the title that name the site: those that its pages share, or else a guess from this page."""
    page = draft.page
    parts = title_parts(page)
    if len(parts) < 2:
        return []
    if 0 < len(shared := list(filter(draft.repeats.is_in_most_titles, parts))) < len(parts):
        return shared
    host = "".join(words(split_url(page.url)[0].partition("://")[2]))
    in_host = [part for part in parts if len(letters := "".join(words(part))) > 3 and letters in host]
    return in_host or [parts[0] if page.title.partition(" ")[0].endswith(":") else parts[-1]]


def after_numbering(heading: str) -> int:
    """Where a heading's own words start, past any "2.1." or "Chapter 3."."""
    return numbering.end() if (numbering := NUMBERING.match(heading)) else 0


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _prominence(page: Page, block: Block) -> float:
    box = page.boxes[block.box]
    if block.kind == "heading":
        return _HEADING_WEIGHTS.get(box.tag) or _HEADING_WEIGHTS.get(page.boxes[box.parent].tag, 0.5)
    opening_mark = block.markup.lstrip()[:60].partition("\0s")[2].partition("\0")[0]
    return 0.8 if _NAME_CLASS.search(f"{box.classes} {box.anchor} {opening_mark}") else 0.0


def _symbol_span(page: Page, block: Block, start: int) -> tuple[int, int] | None:
    """Where a heading names a command, a module or a class, as manual pages and API references do."""
    if match := _SYMBOL_HEADING.match(block.text):
        return match.span(match.lastindex or 0)
    for inline in block.inlines():
        is_code = inline.kind == "code" or "refentrytitle" in inline.detail
        if is_code and inline.start == start and block.text[inline.end : inline.end + 2] in ("", " —", " –", " -"):
            return start, inline.end
    if "refnamediv" in page.boxes[page.boxes[block.box].parent].classes:
        return start, len(block.text)
    return None


def _name_end(block: Block, start: int) -> int:
    """A heading can go on with a note in an element of its own, such as a subtitle or a year in brackets."""
    for inline in block.inlines():
        is_note = inline.kind == "span" and (block.text[inline.start] == "(" or "subtitle" in inline.detail)
        is_note = is_note or inline.kind == "hidden"
        if is_note and inline.start > start + 1:
            return len(block.text[: inline.start].rstrip())
    return len(block.text)
