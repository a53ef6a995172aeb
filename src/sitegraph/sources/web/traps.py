"""Addresses that would eat a crawl's budget: actions, and endless views of what other pages already say."""

import re
from collections import Counter
from urllib.parse import unquote

from sitegraph.records.urls import split_url

PATIENCE = 10
"""Pages of one family in a row that may bring nothing new."""

_ACTION = re.compile(
    r"(?:^|[&;])(?:(?:action|do|veaction)=(?:edit\w*|history|info|raw|submit|purge|(?:un)?watch|delete|protect|diff"
    r"|revisions|backlink|log(?:in|out)|register|lostpassword|print\w*|export\w*|credits|rollback)(?:&|;|$)"
    r"|(?:oldid|diff|curid|printable|replytocom|add[-_]to[-_](?:cart|wishlist|compare)|redlink|returnto|mobileaction"
    r"|redirect_to|useskin|uselang|_wpnonce|ical|outlook-ical)=|redirect=no|feed=(?:rss|atom|comments))",
    re.IGNORECASE,
)
_MACHINERY = re.compile(
    r"(?:/|title=)(?:Special|Spezial|Spécial|Especial|Speciale|Служебная|特別):(?!AllPages|Categories)"
    r"|/(?:wp-login\.php|xmlrpc\.php|wp-json/|wp-admin/|cdn-cgi/)"
)
_LOGOUT = re.compile(r"(?:log|sign)[-_]?(?:out|off)", re.IGNORECASE)
_LOOP = re.compile(r"((?:/[^/]+){1,4})\1\1(?=/|$)")
_DATED = re.compile(
    r"(?<!\d)[12]\d{3}[/-](?:W?\d\d?)(?:[/-]\d\d?)?(?:/|\.html?)?$|/(?:calendar|events?)/.{0,200}\d{4}/?$"
)
_PRINTED = re.compile(r"[/._-]print(?:able|view)?(?:/|\.html?)?$|/print/", re.IGNORECASE)
_FILTERED = re.compile(r"/(?:filters?|sort|order|search|tag/[^/]*[+,])(?:/|$)|(?:/[\w-]+[=:][^/]+){2}")
_DIGITS = re.compile(r"\d+")


def trap_in(url: str, has_credentials: bool) -> str:
    """Why an address is not worth a request, or nothing."""
    _, path, query = split_url(url)
    if (query and _ACTION.search(query)) or _MACHINERY.search(unquote(f"{path}?{query}")):
        return "an action or a wiki's tool, and no content"
    if has_credentials and _LOGOUT.search(f"{path}?{query}"):
        return "it could end the session that the crawl runs in"
    return "its path goes round in a circle" if path.count("/") > 2 and _LOOP.search(path) else ""


def family_of(url: str) -> str:
    """What an address has in common with its variants, if it may be one of endlessly many. Empty for a usual one."""
    _, path, query = split_url(url)
    if query:
        names = sorted({_DIGITS.sub("", part.partition("=")[0]) for part in query.split("&")})
        return f"{'' if len(names) == 1 and 'print' in query else _DIGITS.sub('0', path)}?{'&'.join(names)}"
    if _PRINTED.search(path):
        return "print"
    if filtered := _FILTERED.search(path):
        return f"{path[: filtered.start()]}/*{path.count('/')}"
    return _DIGITS.sub("0", path) if _DATED.search(path) else ""


class Families:
    """A family is followed for as long as its pages bring new text or new usual addresses."""

    def __init__(self) -> None:
        self._barren: Counter[str] = Counter()
        self._fruitful: Counter[str] = Counter()

    def room(self, family: str) -> int:
        """How many of its pages to ask for at once."""
        if self._barren[family] >= PATIENCE:
            return 0
        return max(PATIENCE - self._barren[family], 0 if self._barren[family] else self._fruitful[family])

    def note(self, family: str, is_fruitful: bool) -> None:
        self._barren[family] = 0 if is_fruitful else self._barren[family] + 1
        self._fruitful[family] += is_fruitful
