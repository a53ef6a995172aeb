"""What the user typed as a source: an address or a folder."""

import base64
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from socket import gethostname
from urllib.parse import unquote_to_bytes, urlsplit

from sitegraph.errors import UsageError
from sitegraph.records.crawl import BuildOptions
from sitegraph.records.urls import identity, resolve, split_url, tidy
from sitegraph.settings import user_path

_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+://")
_BARE_HOST = re.compile(r"(?P<local>localhost|[\d.]{7,}|\[[\da-f:]+\])(:\d+)?(/.*)?|(\w[\w-]*\.)+\w{2,}(:\d+)?(/.*)?")
_WARC = re.compile(r"\.warc(\.gz)?$", re.IGNORECASE)
_SECRET_VARIABLE = re.compile(r"SITEGRAPH_SECRET_[A-Za-z0-9_]+")
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")


@dataclass(frozen=True)
class Target:
    source: str
    """The start address without credentials, or the folder's real path."""
    headers: Mapping[str, str]
    """The `Authorization` header for credentials that the address held."""

    @property
    def is_web(self) -> bool:
        return self.source.startswith(("http://", "https://"))

    @property
    def key(self) -> str:
        """The same for all ways to write one source."""
        return f"{self.source.partition(':')[0]}:{identity(self.source)}" if self.is_web else self.source

    @property
    def default_name(self) -> str:
        name = (urlsplit(self.source).hostname or "") if self.is_web else _WARC.sub("", Path(self.source).name)
        return re.sub(r"[^\w.-]+", "-", name).strip(".-")[:80] or "site"


def is_warc(source: str) -> bool:
    return _WARC.search(source) is not None and "://" not in source and not Path(source).is_dir()


def parse_target(text: str) -> Target:
    """A path that exists wins over a bare host name, as a mirror of a site is often named for its host."""
    text = text.strip()
    if not _SCHEME.match(text):
        path = user_path(text)
        if text and path.exists():
            return Target(str(path.resolve()), {})
        host = _BARE_HOST.fullmatch(text)
        if not host or (text.lower().endswith((".html", ".htm")) and "/" not in text):
            raise UsageError(f"{text!r} is neither a path that exists nor an address such as https://example.com/.")
        text = f"{'http' if host['local'] else 'https'}://{text}"
    elif text.startswith(("file:///", "file://localhost/")):
        return parse_target(str(Path.from_uri(text)))
    url = resolve("https://unused.invalid/", text)
    if url is None or not split_url(url)[0]:
        raise UsageError(f"{re.sub(r'//[^/]*@', '//', text)!r} is not a valid http or https address.")
    credentials, at, _ = re.split(r"[/?#]", text)[2].rpartition("@")
    return Target(tidy(url), basic_authorization(unquote_to_bytes(credentials)) if at else {})


def basic_authorization(credentials: bytes) -> dict[str, str]:
    token = base64.b64encode(credentials if b":" in credentials else credentials + b":").decode()
    return {"Authorization": f"Basic {token}"}


def with_cookies(headers: Mapping[str, str] | None, cookies: str | PathLike[str] | None, url: str) -> dict[str, str]:
    """The headers, and the cookies that a file has for an address."""
    if cookies is None:
        return dict(headers or {})
    if not url.startswith(("http://", "https://")):
        raise UsageError("--cookies is for a website.")
    from sitegraph.sources.cookies import cookie_header

    given = [value for name, value in (headers or {}).items() if name.lower() == "cookie"]
    others = {name: value for name, value in (headers or {}).items() if name.lower() != "cookie"}
    return others | {"Cookie": "; ".join([*given, cookie_header(user_path(cookies), url)])}


def parse_base_url(text: str, option: str = "--base-url") -> str:
    url = resolve("https://unused.invalid/", text) if _SCHEME.match(text.strip()) else None
    if url is None:
        raise UsageError(f"{option} needs an address such as https://example.com/docs/, not {text!r}.")
    origin, path, _ = split_url(url)
    return f"{origin}{path.removesuffix('/index.html').rstrip('/')}/"


def check_headers(headers: Mapping[str, str]) -> None:
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name) or not value.isprintable():
            raise UsageError('A header is written "Name: value", on one line.')


def parse_header_env(variables: Mapping[str, str]) -> list[tuple[str, str]]:
    check_headers(dict.fromkeys(variables, ""))
    for variable in variables.values():
        # Or whoever can queue a build could have any of a worker's keys sent to a host of their own.
        if not _SECRET_VARIABLE.fullmatch(variable):
            raise UsageError("--header-env takes a variable's name, and only one that begins with SITEGRAPH_SECRET_.")
    return sorted((name.title(), variable) for name, variable in variables.items())


def headers_from_env(variables: Iterable[tuple[str, str]]) -> dict[str, str]:
    headers = {}
    for name, variable in parse_header_env(dict(variables)):
        # A secret that was made from a file often ends in a line break.
        if not (value := os.environ.get(variable, "").strip()):
            raise UsageError(f"The site's {name} header comes from {variable}, which is not set on {gethostname()}.")
        headers[name] = value
    check_headers(headers)
    return headers


def require_credentials(options: BuildOptions, headers: Mapping[str, str]) -> None:
    """Without them, the site would show a stranger's view, and what only members see would seem to be gone."""
    if missing := set(options.header_names).difference(name.title() for name in headers):
        raise UsageError(
            f"This site was built with credentials ({', '.join(sorted(missing))}), which are never stored. "
            "Give them again with --header, --cookies or --user, or build with --reset-options to go without."
        )
