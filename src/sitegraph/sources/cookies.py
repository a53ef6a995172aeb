"""A browser's exported cookies, as the header for one origin. No message quotes the file, which holds secrets."""

import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct, field

from sitegraph.errors import UsageError
from sitegraph.files import read_text


class _Cookie(Struct):
    domain: str
    name: str
    value: str
    path: str = "/"
    secure: bool = False
    expires: float | None = 0
    expiration_date: float | None = field(default=0, name="expirationDate")


class _StorageState(Struct):
    cookies: list[_Cookie]


def cookie_header(path: Path, url: str) -> str:
    parts = urlsplit(url)
    host, folder = parts.hostname or "", parts.path.rstrip("/") + "/"
    own = [
        cookie
        for cookie in _cookies(path)
        if host == cookie.domain.lower().lstrip(".")
        or (cookie.domain[:1] == "." and host.endswith(cookie.domain.lower()))
        if parts.scheme == "https" or not cookie.secure
        if folder.startswith(cookie.path.rstrip("/") + "/") or cookie.path.startswith(folder)
    ]
    fresh = [cookie for cookie in own if not 0 < (cookie.expiration_date or cookie.expires or 0) < time.time()]
    if not fresh:
        why = "are all expired" if own else "are all for other addresses"
        raise UsageError(
            f"The cookies in {path} {why}. Log in to {parts.scheme}://{parts.netloc}, and export them again."
        )
    return "; ".join(f"{cookie.name}={cookie.value}" for cookie in fresh)


def _cookies(path: Path) -> Iterator[_Cookie]:
    text = read_text(path)
    if text.lstrip().startswith(("[", "{")):
        try:
            found = msgspec.json.decode(text, type=list[_Cookie] | _StorageState)
        except msgspec.DecodeError:
            raise UsageError(f"{path} is not a JSON list of cookies, each with a domain, a name and a value.") from None
        yield from found if isinstance(found, list) else found.cookies
        return
    for number, written in enumerate(text.split("\n"), 1):
        line = written.strip().removeprefix("#HttpOnly_")
        if not line or line.startswith("#"):
            continue
        # An editor may have turned the tabs into spaces, and a value may be empty.
        fields = [*(line.split("\t") if "\t" in line else line.split(maxsplit=6)), ""]
        if len(fields) < 7 or not (fields[4] or "0").removeprefix("-").replace(".", "", 1).isdecimal():
            raise UsageError(f"{path}, line {number}: this is not a line of a cookies.txt, which has seven fields.")
        domain, is_shared, folder, secure, expires, name, value = fields[:7]
        domain = f".{domain.lstrip('.')}" if is_shared.upper() == "TRUE" else domain
        yield _Cookie(domain, name, value, folder, secure.upper() == "TRUE", float(expires or 0))
