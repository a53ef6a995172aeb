"""The one path by which sitegraph fetches anything."""

import os
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import aiohttp
from yarl import URL

from sitegraph.errors import PageError
from sitegraph.readers.html.stand_ins import is_challenge
from sitegraph.readers.media import web_media_type
from sitegraph.records.crawl import STAND_INS, PackedReading, status_error
from sitegraph.records.events import Listener, Notice
from sitegraph.records.urls import resolve, split_url, tidy
from sitegraph.settings import Settings
from sitegraph.sources.web.guard import REFUSAL, public_socket
from sitegraph.sources.web.proxy import check_beyond_proxy, proxy_for, trust
from sitegraph.sources.web.throttle import PATIENCE, Pace, Throttle, http_date, retry_after
from sitegraph.version import VERSION

AGENT_NAME = "sitegraph"
USER_AGENT = f"{AGENT_NAME}/{VERSION} (a crawler that builds a cited knowledge graph)"
MAX_REDIRECTS = 10
RETRIES = 2
_FIRST_BACKOFF = 0.5
_CHALLENGE_STATUSES = (202, 401, 403, 405, 429, 503)
_REDIRECTS = {301: True, 308: True, 302: False, 303: False, 307: False}
"""Each redirect status, and whether it is permanent."""


@dataclass(slots=True)
class Response:
    url: str
    status: int
    body: bytes = b""
    content_type: str = ""
    etag: str = ""
    modified: str = ""
    location: str = ""
    retry_after: str = ""
    moved_for_now: bool = False
    """A temporary redirect was on the way here."""
    is_challenge: bool = False
    reading: PackedReading | None = None
    """From the worker that fetched it, so that the page need not travel again to be read."""


class Request(NamedTuple):
    url: str
    headers: Mapping[str, str]
    limit: int
    pages_only: bool
    posted: bytes | None
    """Only a page's script ever posts."""


type BeforeHop = Callable[[str], Awaitable[Mapping[str, str] | Response]]
"""Sees each address before it is requested. It returns more headers or the response itself, or raises."""


class Fetcher:
    def __init__(
        self,
        settings: Settings,
        named: Collection[str],
        *,
        authorized: bool = False,
        headers: Mapping[str, str] | None = None,
        report: Listener = lambda _: None,
        pace_of: Callable[[str], Pace] = lambda _: Pace(),
    ) -> None:
        """`named` holds the origins that the user named. Only they may be private, and only they get `headers`."""
        self._settings = settings
        self._named = frozenset(named)
        self._headers = dict(headers or {})
        self._report = report
        self._pace_of = pace_of
        self._delay = 0.0 if authorized else settings.delay
        self.connections = settings.authorized_connections if authorized else settings.connections
        self._throttles: dict[str, Throttle] = {}
        self._proxies: dict[str, str | None] = {}

    async def __aenter__(self) -> Self:
        # Two pools, so that a connection which was made without the guard never serves another origin.
        authorities = trust(self._settings.ca_file)
        self._open = self._session(aiohttp.TCPConnector(limit=0, ssl=authorities))
        self._guarded = self._session(aiohttp.TCPConnector(limit=0, ssl=authorities, socket_factory=public_socket))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._open.close()
        await self._guarded.close()

    def _session(self, connector: aiohttp.TCPConnector) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=connector,
            headers={"User-Agent": USER_AGENT, "Accept": "text/html,application/xhtml+xml,*/*;q=0.5"},
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=self._settings.timeout),
            # Real sites send content security policies far longer than the default 8 KiB.
            max_field_size=1 << 16,
            read_bufsize=1 << 18,
        )

    def throttle(self, origin: str) -> Throttle:
        if origin not in self._throttles:
            self._throttles[origin] = Throttle(self.connections, self._delay, self._pace_of(origin))
        return self._throttles[origin]

    async def page(self, url: str, before_hop: BeforeHop | None = None) -> Response:
        """A page that a reader can read, or a 304. Anything else raises `PageError`."""
        response = await self.fetch(url, self._settings.max_page_bytes, before_hop, pages_only=True)
        if response.status not in (200, 203, 304):
            raise status_error(response.status)
        return response

    async def fetch(
        self,
        url: str,
        limit: int,
        before_hop: BeforeHop | None = None,
        *,
        pages_only: bool = False,
        posted: bytes | None = None,
    ) -> Response:
        """Follow redirects to a final response of any status. `limit` is in bytes after decompression."""
        moved_for_now = False
        for _ in range(MAX_REDIRECTS + 1):
            prepared = await before_hop(url) if before_hop else {}
            if isinstance(prepared, Response):
                response = prepared
            else:
                response = await self.ask(Request(url, prepared, limit, pages_only, posted))
            if response is prepared or response.status not in _REDIRECTS or not response.location:
                response.moved_for_now = moved_for_now
                return response
            moved_for_now |= not _REDIRECTS[response.status]
            # Bytes that are not UTF-8 arrive as lone surrogates.
            target = resolve(url, response.location.encode(errors="replace").decode())
            if target is None:
                raise PageError("out_of_scope", "it redirects to something that is not an http or https address")
            url, posted = tidy(target), None
        raise PageError("too_many_redirects", f"it redirects more than {MAX_REDIRECTS} times")

    async def ask(self, request: Request) -> Response:
        """One hop, at the host's pace, and again if the host asks for that."""
        origin = split_url(request.url)[0]
        throttle = self.throttle(origin)
        for attempt in range(RETRIES + 1):
            async with throttle.slot():
                if throttle.has_given_up:
                    raise PageError("unreachable", "not asked for, as the host kept failing or asked for a long wait")
                try:
                    response = await self._send(request, origin)
                except (aiohttp.ClientError, OSError, ValueError) as error:
                    throttle.refusals += 1
                    raise _explain(error, self._settings.timeout) from error
            if response.is_challenge:
                throttle.refusals += 1
                raise PageError("bot_challenge", STAND_INS["bot_challenge"])
            if response.status not in (429, 503):
                throttle.refusals = 0
                break
            wait = retry_after(response.retry_after)
            wait = _FIRST_BACKOFF * 2**attempt if wait is None else wait
            if wait > self._settings.max_wait:
                throttle.refusals = PATIENCE
                break
            if attempt == RETRIES:
                throttle.refusals += 1
                break
            await throttle.pace.pause(wait)
            if wait >= 5:
                self._report(Notice(f"{origin} answered {response.status}. Waiting {wait:.0f} s, as it asks."))
        return response

    async def _way_to(self, origin: str) -> tuple[aiohttp.ClientSession, str | None]:
        is_trusted = origin in self._named and not self._settings.public_only
        if origin not in self._proxies:
            proxy = proxy_for(origin)
            if proxy and not is_trusted:
                await check_beyond_proxy(origin)
            self._proxies[origin] = proxy
        return self._open if is_trusted or self._proxies[origin] else self._guarded, self._proxies[origin]

    async def _send(self, request: Request, origin: str) -> Response:
        url, extra, limit, pages_only, posted = request
        is_named = origin in self._named
        # A site that moves its visitors from http to https is still the site that the credentials are for.
        if is_named or origin.replace("https:", "http:", 1) in self._named:
            extra = {**self._headers, **extra}
        session, proxy = await self._way_to(origin)
        method, address = "GET" if posted is None else "POST", URL(url, encoded=True)
        async with session.request(
            method, address, headers=extra, data=posted, proxy=proxy, allow_redirects=False
        ) as reply:
            header = reply.headers.get
            response = Response(
                url, reply.status, location=header("Location", ""), retry_after=header("Retry-After", "")
            )
            if reply.status not in (200, 203):
                if reply.status in _CHALLENGE_STATUSES:
                    is_marked = header("CF-Mitigated") == "challenge" or "X-Amzn-Waf-Action" in reply.headers
                    response.is_challenge = is_marked or is_challenge(await reply.content.read(1 << 16))
                return response
            response.content_type = _ascii(header("Content-Type", "text/html"))
            if pages_only:
                response.content_type = web_media_type(url, response.content_type)
            response.body = await _read_body(reply, limit)
            if _can_validate(header("Last-Modified", ""), header("Date", "")):
                response.etag, response.modified = _ascii(header("ETag", "")), _ascii(header("Last-Modified", ""))
            return response


async def _read_body(reply: aiohttp.ClientResponse, limit: int) -> bytes:
    chunks, size = [], 0
    if (reply.content_length or 0) <= limit:
        async for chunk in reply.content.iter_any():
            chunks.append(chunk)
            if (size := size + len(chunk)) > limit:
                break
        else:
            return b"".join(chunks)
    raise PageError("too_large", f"it is larger than {limit:,} bytes")


def _ascii(header: str) -> str:
    return header.encode("ascii", "ignore").decode()


def _can_validate(modified: str, date: str) -> bool:
    """A page can change again within the second of its `Last-Modified`, and then wrongly get a 304 (RFC 9110, 8.8.2.2).

    Static servers make their ETags from the same second.
    """
    changed, sent = http_date(modified), http_date(date)
    return changed is None or sent is None or (sent - changed).total_seconds() > 1


def _explain(error: Exception, timeout: float) -> PageError:
    if isinstance(error, TimeoutError):
        return PageError("timeout", f"no full answer came within {timeout:g} s")
    if REFUSAL in str(error):
        return PageError("private_address", REFUSAL)
    match error:
        case aiohttp.ClientProxyConnectionError():
            cause = f"cannot connect to the proxy {error.host}:{error.port}"
        case aiohttp.ClientHttpProxyError():
            cause = f"the proxy answered {error.status}"
        case aiohttp.ClientConnectorDNSError():
            cause = f"the host {error.host} was not found"
        case aiohttp.ClientConnectorCertificateError():
            cause = f"its certificate is not trusted ({getattr(error.certificate_error, 'verify_message', 'invalid')})"
            cause += ". If it is from your own authority, name that in the `ca_file` setting"
        case aiohttp.ClientSSLError():
            cause = "the secure connection failed (is it an http address?)"
        case aiohttp.ClientConnectorError() if error.errno:
            cause = f"cannot connect to {error.host}:{error.port} ({os.strerror(error.errno).lower()})"
        case aiohttp.ClientResponseError():
            # Its own text holds the request's headers, which may be credentials.
            cause = "the server's answer is not valid HTTP"
        case _:
            cause = f"the connection broke ({type(error).__name__})"
    return PageError("unreachable", cause)
