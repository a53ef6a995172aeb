"""Parsers of the files in which a site lists its pages. Each raises ValueError for a file that is damaged."""

import html
import re
import zlib
from typing import NamedTuple

MAX_BYTES = 50 << 20
"""The sitemap protocol's limit on a file, uncompressed."""

# Patterns and not an XML parser: real sitemaps are often ill-formed, and a pattern expands no entities.
_LOCATION = re.compile(r"<(?:(?!image|video|news)\w+:)?loc>\s*(?:<!\[CDATA\[)?([^<]{1,4096})", re.IGNORECASE)
_REFERENCE = re.compile(r"&#?\w+;")
_INVENTORY_LINE = re.compile(r"^.{1,1024}? [^\s:]++:\S++ -?\d+ ([^\s#]*)", re.MULTILINE)
_MARKDOWN_LINK = re.compile(r"\]\(\s*<?([^\s)>]{1,4096})")
_DOXYGEN_PAGE = re.compile(r"""["']([^"'\s#^]{1,1024}\.x?html?)[#"']""")
_DOXYGEN_SEARCH_PAGES = re.compile(r'(\d{1,3}): "pages"')
_DOXYGEN_INDEX = re.compile(r"NAVTREEINDEX\s*=\s*\[([^\]]*)")


class Listing(NamedTuple):
    """Addresses as the file writes them."""

    pages: list[str]
    listings: list[str] = []  # noqa: RUF012
    """More files of the same kind."""


def parse_sitemap(body: bytes) -> Listing:
    text = _text(_inflate(body, zlib.MAX_WBITS | 16) if body.startswith(b"\x1f\x8b") else body)
    if not text.lstrip().startswith("<"):
        return Listing([line for line in map(str.strip, text.splitlines()) if line.startswith("http")])
    written = (url.partition("]]>")[0].strip() for url in _LOCATION.findall(text))
    # Only references that end in a semicolon, or the `&copy=1` of a careless sitemap would become a sign.
    urls = [_REFERENCE.sub(lambda match: html.unescape(match[0]), url) for url in written if url]
    return Listing([], urls) if "sitemapindex" in text[:4096].lower() else Listing(urls)


def parse_inventory(body: bytes) -> Listing:
    """Sphinx's `objects.inv`: four lines of header, then a compressed line for each object."""
    if not body.startswith(b"# Sphinx inventory version 2"):
        return Listing([])
    text = _text(_inflate(body.split(b"\n", 4)[-1], zlib.MAX_WBITS))
    return Listing([page for page in dict.fromkeys(_INVENTORY_LINE.findall(text)) if not page.endswith("$")])


def parse_llms_txt(body: bytes) -> Listing:
    text = _text(body)
    if text.lstrip().startswith("<"):
        return Listing([])
    # The file links to each page's Markdown twin, whose address is the page's own with `.md` added.
    return Listing([re.sub(r"((?<=/)index)?\.mdx?(#.*)?$", "", link) for link in _MARKDOWN_LINK.findall(text)])


def parse_doxygen_menu(body: bytes) -> Listing:
    """`navtreedata.js` has one line for each of the `navtreeindexN.js` files that name the pages of the menu.

    `searchdata.js` has one letter for each of the `pages_N.js` files, which also name those that the menu leaves out.
    """
    text = _text(body)
    if "indexSectionsWithContent" in text:
        section = _DOXYGEN_SEARCH_PAGES.search(text)
        letters = section and re.search(rf'\b{section[1]}: "([^"]{{0,200}})"', text)
        return Listing([], [f"pages_{n:x}.js" for n in range(len(letters[1]) if letters else 0)])
    count = index[1].count('"') // 2 if (index := _DOXYGEN_INDEX.search(text)) else 0
    return Listing(list(dict.fromkeys(_DOXYGEN_PAGE.findall(text))), [f"navtreeindex{n}.js" for n in range(count)])


def _text(body: bytes) -> str:
    return body.decode("utf-8-sig", "replace")


def _inflate(data: bytes, format_bits: int) -> bytes:
    """Whatever follows the compressed stream is ignored, as some plugins append a comment."""
    stream = zlib.decompressobj(format_bits)
    try:
        inflated = stream.decompress(data, MAX_BYTES + 1)
    except zlib.error as error:
        raise ValueError("its compression is damaged") from error
    if len(inflated) > MAX_BYTES:
        raise ValueError(f"it unpacks to more than {MAX_BYTES:,} bytes")
    if not stream.eof:
        raise ValueError("it is cut off")
    return inflated
