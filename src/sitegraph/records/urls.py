"""Addresses: how they resolve, and when two of them mean one page."""

import re
from functools import lru_cache
from ipaddress import ip_address
from itertools import takewhile
from urllib.parse import quote, unquote, unquote_to_bytes

from ada_url import join_url

FOLDER_ROOT = "file:///"
"""Stands for a folder's root while links resolve. A folder's pages have relative addresses, so no path leaks."""

_PARTS = re.compile(r"(?P<origin>[a-z][a-z0-9+.-]*://[^/?#]*)?(?P<path>[^?#]*)(?:\?(?P<query>[^#]*))?")
_PLAIN_PATH = re.compile(r"[a-zA-Z0-9/._~-]*")
_LINES = re.compile(r"L(\d{1,9})(?:-L(\d{1,9}))?")
_ROUTE = re.compile(r"#(?:!/?|/)(?!html/(?:body|head)\b)[^#?/](?:(?!:~:)[^#?])*")
_ID_IN_PATH = re.compile(r";(?:jsessionid|sid|phpsessid)=[^/?;]*|/\((?:[SXAF]\(\w+\))+\)(?=/)", re.IGNORECASE)
_CREDENTIALS = re.compile(r"^(https?://)[^/?#]*@")
_TRACKING = re.compile(
    r"(utm_\w+|pk_(campaign|kwd|source|medium)|mtm_\w+|mc_[ce]id|_ga|_gl|_hsenc|_hsmi|hsctatracking|mkt_tok"
    r"|(fb|g|d|y|tw|tt|ms)cl(k?id)|[gw]braid|igshid|srsltid|gad_source|phpsessid|[a-z]*sessionid\w*|session_id|sessid|oscsid"
    r"|zenid|cfid|cftoken|visitor_?id)(=|$)|(sid|s|session)=[0-9a-f]{26,}$",
    re.IGNORECASE,
)


def split_url(url: str) -> tuple[str, str, str]:
    """The origin, path and query of a resolved address. The origin of a relative one is empty."""
    parts = _PARTS.match(url)
    assert parts is not None
    return parts["origin"] or "", parts["path"], parts["query"] or ""


def absolute(url: str) -> str:
    return url if split_url(url)[0] else FOLDER_ROOT + url


def resolve(base: str, href: str) -> str | None:
    """The address that a browser would open for `href`, or None if it is no web page or folder file."""
    try:
        url: str = join_url(base, href)
    except ValueError:
        return None
    if url.startswith(("http://", "https://")):
        return _CREDENTIALS.sub(r"\1", url) if "@" in url else url
    return url.removeprefix(FOLDER_ROOT) if url.startswith(FOLDER_ROOT) and base.startswith(FOLDER_ROOT) else None


def route_of(url: str) -> str:
    """A fragment by which an app names one of its pages, such as `#/start`. A citation's XPath is none."""
    found = _ROUTE.match(url, url.find("#")) if "#" in url else None
    return found[0].rstrip("/") if found else ""


def tidy(url: str) -> str:
    """The address to request: without its fragment, its tracking parameters and any visitor's id."""
    url = url.partition("#")[0]
    if ";" in url or "/(" in url:
        url = _ID_IN_PATH.sub("", url)
    if "?" not in url:
        return url
    address, _, query = url.partition("?")
    kept = "&".join(part for part in query.split("&") if part and not _TRACKING.match(part))
    return f"{address}?{kept}" if kept else address


@lru_cache(maxsize=1 << 16)
def identity(url: str) -> str:
    """The key that all spellings of one page's address share. It leaves the scheme out, as sites link to both."""
    origin, path, query = split_url(tidy(url))
    if not _PLAIN_PATH.fullmatch(path):
        path = "/".join(quote(unquote_to_bytes(part), safe="") for part in path.split("/"))
    folder, _, name = path.rpartition("/")
    if name in ("index.html", "index.htm", ""):
        path = folder
    parameters = "&".join(sorted(query.split("&"), key=_parameter_name))
    return origin.partition(":")[2] + path + (f"?{parameters}" if query else "") + unquote(route_of(url))


def _parameter_name(parameter: str) -> str:
    return parameter.partition("=")[0]


def directory(url: str) -> str:
    """The address of the directory that holds `url`, ending in a slash."""
    origin, path, _ = split_url(url)
    return origin + path[: path.rfind("/") + 1]


def line_range(locator: str) -> tuple[int, int] | None:
    """The first and the last line of a locator such as `L12-L18` or `L12`."""
    lines = _LINES.fullmatch(locator)
    return (int(lines[1]), int(lines[2] or lines[1])) if lines else None


def link_to_quote(url: str, locator: str, text: str) -> str:
    """An address that opens the page at a quote: at its line, at its page of a PDF, or with a text fragment."""
    if locator.startswith(("L", "page=")):
        return f"{url}#{locator.partition('-')[0]}"
    words = text.split()
    ends = [words] if len(words) <= 10 else [words[:5], words[-5:]]
    # A dash is a delimiter in a text fragment, and `quote` leaves it alone.
    return f"{url}{'' if '#' in url else '#'}:~:text=" + ",".join(
        quote(" ".join(end), safe="").replace("-", "%2D") for end in ends
    )


def shared_steps(first: str, second: str) -> int:
    """How far two XPaths go together."""
    pairs = zip(first.split("/")[1:], second.split("/")[1:], strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
