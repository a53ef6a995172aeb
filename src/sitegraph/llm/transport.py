"""POST to a model's server, with one back-off for all calls. Chat, embeddings and reranking all go through here."""

import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Self

import aiohttp

from sitegraph.errors import ModelError
from sitegraph.sources.web.guard import public_socket
from sitegraph.sources.web.throttle import Pace, Throttle, retry_after

MOST_REPLY_BYTES = 64 << 20
_CONNECT_SECONDS = 10
_LEAST_KEY = 6
_OUT_OF_CREDIT = re.compile(r"insufficient_quota|insufficient.(?:balance|credit)|credit balance", re.IGNORECASE)
_WRONG_KEY = re.compile(r"api.key (?:is )?(?:not valid|invalid)|(?:invalid|incorrect|valid) api.key", re.IGNORECASE)
_MESSAGE = re.compile(r'"(?:message|error|detail)"\s*:\s*"((?:[^"\\]|\\.)+)"')


class StatusError(ModelError):
    """The server answered with an error, and so charged nothing."""

    def __init__(self, message: str, status: int, body: str) -> None:
        super().__init__(message)
        self.status = status
        self.body = body

    @property
    def is_about_account(self) -> bool:
        return self.status in (401, 402, 403) or any(each.search(self.body) for each in (_OUT_OF_CREDIT, _WRONG_KEY))


class UnansweredError(ModelError):
    """The request was sent and no whole answer came. It may have been charged."""


@dataclass
class Transport:
    url: str
    key: str = field(repr=False)
    key_advice: str
    headers: Mapping[str, str] = field(repr=False)
    seconds: float = 120
    max_wait: float = 60
    tries: int = 4
    lanes: int = 1
    public_only: bool = False
    on_wait: Callable[[str], None] = lambda _: None

    async def __aenter__(self) -> Self:
        self._throttle = Throttle(self.lanes, 0, Pace())
        self._has_connected = False
        self._client = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, socket_factory=public_socket if self.public_only else None),
            headers=self.headers,
            timeout=aiohttp.ClientTimeout(self.seconds, sock_connect=_CONNECT_SECONDS),
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    def scrubbed(self, text: str) -> str:
        """Servers repeat the key in their errors."""
        return text.replace(self.key, "…") if len(self.key) >= _LEAST_KEY else text

    @asynccontextmanager
    async def post(
        self, path: str, request: object, is_lasting: Callable[[StatusError], bool] = lambda _: False
    ) -> AsyncIterator[aiohttp.StreamReader]:
        """The body of a 200. `is_lasting` picks out the server errors that waiting will not cure."""
        url = f"{self.url}/{path}"
        for attempt in count(1):
            failure: ModelError
            try:
                # A redirect would take the key to another address.
                async with self._throttle.slot(), self._client.post(url, json=request, allow_redirects=False) as reply:
                    self._has_connected = True
                    if reply.status == 200:
                        yield reply.content
                        return
                    failure = self._refusal(url, reply.status, await read_all(reply.content))
                is_passing = reply.status in (408, 409, 429) or reply.status >= 500
                if not is_passing or failure.is_about_account or is_lasting(failure):
                    raise failure
                asked = _asked_wait(reply.headers)
            except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.InvalidURL) as error:
                cause = getattr(error, "strerror", None) or error
                failure, asked = ModelError(f"Cannot reach {url}: {cause}. Check the address and the server."), None
                if not self._has_connected:
                    raise failure from None
            except (aiohttp.ClientError, TimeoutError) as error:
                # The library's own error holds the request's headers.
                cause = f"it took over {self.seconds:g} s" if isinstance(error, TimeoutError) else type(error).__name__
                raise UnansweredError(f"{url} gave no whole answer: {cause}.") from None
            wait = 2.0 ** (attempt - 1) if asked is None else asked
            if attempt >= self.tries or wait > self.max_wait:
                raise failure
            self.on_wait(f"{failure} Waiting {wait:.0f} s.")
            await self._throttle.pace.pause(wait)

    def _refusal(self, url: str, status: int, content: bytes) -> StatusError:
        body = self.scrubbed(content.decode(errors="replace"))
        said = " ".join((found[1] if (found := _MESSAGE.search(body)) else body).split())[:240].rstrip(".")
        advice = ""
        if status in (401, 403) or _WRONG_KEY.search(body):
            advice = f" {'It refused the key' if self.key else 'No key was sent'}. {self.key_advice}"
        elif status in (404, 405) or 300 <= status < 400:
            advice = " Check the model's name and the address."
        return StatusError(f"{url} answered {status}: {said or 'with no reason'}.{advice}", status, body)


async def read_all(body: aiohttp.StreamReader) -> bytes:
    content = bytearray()
    async for chunk in body.iter_any():
        content += chunk
        if len(content) > MOST_REPLY_BYTES:
            raise ModelError(f"The model's server sent over {MOST_REPLY_BYTES >> 20} MiB in one reply.")
    return bytes(content)


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    milliseconds = headers.get("retry-after-ms", "").partition(".")[0]
    return float(milliseconds) / 1000 if milliseconds.isdecimal() else retry_after(headers.get("Retry-After", ""))
