"""One address of a crawl to a page, or to the reason why it gives none."""

import re
from collections.abc import Awaitable, Callable, Mapping

from msgspec.structs import replace

from sitegraph.errors import PageError
from sitegraph.readers.media import RENDERED
from sitegraph.records.crawl import STAND_INS, Copy, Outline, now
from sitegraph.records.ids import checksum
from sitegraph.records.urls import identity, route_of
from sitegraph.sources import Intake
from sitegraph.sources.web.browser import Renderer
from sitegraph.sources.web.fetch import Fetcher, Response

_LOGIN_ADDRESS = re.compile(r"log[-_]?[io]n|sign[-_]?(in|up)|regist|account|password|auth", re.IGNORECASE)


class PageReader:
    def __init__(
        self, fetcher: Fetcher, renderer: Renderer, intake: Intake, check: Callable[[str], Awaitable[None]]
    ) -> None:
        """`check` may refuse each address on the way to a page."""
        self._fetcher = fetcher
        self._renderer = renderer
        self._intake = intake
        self._check = check

    async def read(self, url: str, is_start: bool = False) -> tuple[Copy, Outline]:
        known = self._intake.known.get(identity(url))
        try:
            response = await self._fetcher.page(url.partition("#")[0], self._before_hop)
            copy, outline = await self._take(response)
            if outline.stand_in == "shell" and copy.content_type != RENDERED:
                copy, outline = await self._render(route_of(url), response, copy, outline, known)
        except PageError as error:
            if known and error.reason in ("out_of_scope", "private_address"):
                # Single sign-on looks just like this.
                raise PageError("login_wall", f"{error}, which may be a login") from error
            raise
        if outline.stand_in == "login_wall":
            is_diverted = identity(copy.url) != identity(url) and (
                response.moved_for_now or copy.content_type == RENDERED
            )
            was_login = known and (await self._intake.recall(known)).stand_in == "login_wall"
            # A site's own login page is a page like any other.
            if (
                is_diverted
                or is_start
                or not (was_login or (not known and _LOGIN_ADDRESS.search(copy.url.split("/", 3)[-1])))
            ):
                raise PageError("login_wall", STAND_INS["login_wall"])
        elif outline.stand_in in STAND_INS:
            raise PageError(outline.stand_in, STAND_INS[outline.stand_in])
        return copy, outline

    async def _take(self, response: Response) -> tuple[Copy, Outline]:
        intake = self._intake
        if response.status != 304:
            body = response.body
            copy = Copy(response.url, checksum(body), response.content_type, now(), response.etag, response.modified)
            return copy, await intake.read(copy, body, response.reading)
        if stored := intake.copy_of(response.url):
            copy = stored if stored.resumable else replace(stored, retrieved_at=now())
            return copy, await intake.recall(copy)
        raise PageError("http_error", "the server answered 304 to a plain request")

    async def _render(
        self, route: str, response: Response, copy: Copy, outline: Outline, known: Copy | None
    ) -> tuple[Copy, Outline]:
        """A rendered copy has no validators, as its data can change while its shell does not."""
        rendered = await self._renderer.render(copy.url + route, response if response.body else None)
        if rendered is not None:
            if identity(rendered.url) != identity(copy.url + route):
                await self._check(rendered.url)
            return await self._take(rendered)
        if route or (known and known.content_type == RENDERED):
            raise PageError("needs_browser", "it needs a browser to show its content")
        return copy, outline

    async def _before_hop(self, url: str) -> Mapping[str, str] | Response:
        await self._check(url)
        copy = self._intake.copy_of(url)
        if copy is None or copy.content_type == RENDERED:
            return {}
        if copy.resumable:
            return Response(url, 304)
        conditions = {"If-None-Match": copy.etag, "If-Modified-Since": copy.modified}
        return {name: value for name, value in conditions.items() if value}
