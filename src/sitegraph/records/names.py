"""Name keys: two names are the same if their keys are."""

import re
import unicodedata
from functools import lru_cache

_MARKS = re.compile(r"[™®©℠]|\((?:tm|r)\)", re.IGNORECASE)
_INVISIBLE = re.compile(r"[\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]")
"""Chances to break a long name, and marks of the direction of writing."""
_EDGE = " .,;:!?'\"‘’“”«»„()[]{}<>*|/\\-–—_。、，：；！？「」『』"
_POSSESSIVE = re.compile(r"['’]s$")
_LEGAL_SUFFIX = re.compile(
    r"(?<=[^\s&,])[\s,]+(?:inc|incorporated|corp|corporation|co|ltd|limited|llc|l\.l\.c|llp|plc|gmbh|ag|kg|sa|s\.a"
    r"|sarl|srl|s\.r\.l|s\.p\.a|bv|b\.v|nv|n\.v|oy|ab|pty)\.?$"
)
# In other scripts a combining mark makes another letter: й is not и, and が is not か.
_LATIN_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
# "1-2" is not "12".
_SEPARATOR = re.compile(r"(?<=\d)[\s\-‐‑–—]+(?=\d)|([\s\-‐‑–—]+)")
_CODE = re.compile(r"\S*(?:\w_\w|\w\(\)|::)\S*|--?[a-zA-Z]\S*|[%\\$]\w\S*")
_NOT_IN_WORD = re.compile(r"[\W_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


@lru_cache(maxsize=1 << 16)
def name_key(name: str, entity_type: str = "") -> str:
    """Ignores case, edge punctuation, spacing, hyphens and accents, except in code, where all of those count."""
    name = (name if name.isascii() else _INVISIBLE.sub("", name)).strip()
    if entity_type == "Symbol" or _CODE.fullmatch(name):
        return name.removesuffix("()") or name
    text = unicodedata.normalize("NFKD", _MARKS.sub("", name)).casefold()
    text = _POSSESSIVE.sub("", (_LATIN_ACCENT.sub("", text) if not text.isascii() else text).rstrip(_EDGE))
    if entity_type not in ("Person", "Place", "Product", "Course", "Document", "Topic"):
        text = _LEGAL_SUFFIX.sub("", _LEGAL_SUFFIX.sub("", text))
    # A leading dot or minus is part of a name such as ".NET" or "-1".
    text = text if re.match(r"[.-]\w", text) else text.lstrip(_EDGE)
    key = text[:1] + _SEPARATOR.sub(lambda gap: "" if gap[1] else "-", text[1:]).replace("’", "'").rstrip(_EDGE)
    return key or name


def predicate_key(label: str) -> str:
    """A label or a predicate as someone typed it, in snake_case."""
    return _NOT_IN_WORD.sub("_", _CAMEL_HUMP.sub("_", label)).strip("_").lower()
