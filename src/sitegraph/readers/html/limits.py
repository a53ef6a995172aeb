"""The limits on one page, checked before it is parsed: the parser's time grows with the square of some of them."""

import re
from collections import Counter
from itertools import accumulate

from sitegraph.errors import PageError

MAX_TAGS = 2_000_000
MAX_DEPTH = 512
"""Browsers nest no deeper either."""
MAX_ATTRIBUTES = 2000
MAX_LINKS = 200_000

_CHUNK = 1 << 15
_SURELY_TOO_DEEP = 4 * MAX_DEPTH
_MANY_TAGS = 100_000
"""Stray end tags can balance the count. Below this, the parser takes a few seconds at worst."""
_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style)\b.*?(?:</\1|\Z)|(/?)([a-z][\w:-]*)[^<>]*>)", re.IGNORECASE | re.DOTALL
)
_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr"}
)
_CLOSED_BY_THE_NEXT = frozenset({"a", "p", "li", "dt", "dd", "tr", "td", "th", "option", "optgroup", "rt", "rp"})
_CROWDED = re.compile(rf"""<\w+(?:\s++[^\s<>"'=]++(?:=(?:"[^"]*+"|'[^']*+'|[^\s<>]*+))?+){{{MAX_ATTRIBUTES}}}""")


def too_deep() -> PageError:
    return PageError("too_deep", f"its elements are nested more than {MAX_DEPTH} deep")


def check_limits(html: str) -> None:
    """Counting is enough for nearly every page. Only a huge one, or one with many open tags, gets a close look."""
    chunks = [
        (html.count("<", at, at + _CHUNK), html.count("</", at, at + _CHUNK)) for at in range(0, len(html), _CHUNK)
    ]
    if (total := sum(tags for tags, _ in chunks)) > MAX_TAGS:
        raise PageError("too_large", f"it has more than {MAX_TAGS:,} tags")
    if any(not tags for tags, _ in chunks) and _CROWDED.search(html):
        raise PageError("too_large", f"an element has more than {MAX_ATTRIBUTES:,} attributes")
    unclosed = max(accumulate(tags - 2 * closing for tags, closing in chunks), default=0)
    if total > _MANY_TAGS or unclosed > _SURELY_TOO_DEEP:
        _check_depth(html)


def _check_depth(html: str) -> None:
    opened: list[str] = []
    counts: Counter[str] = Counter()
    for tag in _TAG.finditer(html):
        if not (name := (tag[3] or "").lower()) or name in _VOID:
            continue
        # A closing slash counts only in SVG and MathML.
        if tag[0].endswith("/>") and (counts["svg"] or counts["math"] or name in ("svg", "math")):
            continue
        while counts[name] and (tag[2] or name in _CLOSED_BY_THE_NEXT):
            counts[closed := opened.pop()] -= 1
            if closed == name:
                break
        if not tag[2]:
            opened.append(name)
            counts[name] += 1
            if len(opened) > _SURELY_TOO_DEEP:
                raise too_deep()
