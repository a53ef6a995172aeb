"""The hands of a queued build. It runs the usual stages, and their work on single pages goes to any worker."""

import socket
from collections.abc import Callable, Collection, Mapping
from compression import zstd
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from msgspec import Raw

from sitegraph.build.crew import Crew
from sitegraph.build.intake import StoreIntake
from sitegraph.build.pool import Pool
from sitegraph.errors import PageError
from sitegraph.queue.attempts import Attempt, JobLedger
from sitegraph.queue.batches import JOBS, Calls, Fetched, Fetches, Outcome, Wanted, encode, outcomes_of, pack, unpack
from sitegraph.queue.exchange import Batcher, Exchange
from sitegraph.queue.pace import SharedPace
from sitegraph.records.crawl import BuildOptions
from sitegraph.records.urls import is_loopback, split_url
from sitegraph.settings import Settings
from sitegraph.sources.web.fetch import Fetcher, Request, Response
from sitegraph.store.postgres.server import Server, server_at

DONE_AT_HOME = 32
"""How many pages a build fetches, and how many jobs it runs, before it hands any out. A small site needs no help."""
_BATCH_SIZE = 32
_BATCHES_AT_ONCE = 12
_FETCHES_AT_ONCE = 8
_SECONDS_PER_BATCH = 4
"""At a host's pace. A page shows in the progress only when its whole batch is back."""
_SHARED_SETTINGS = ("timeout", "max_wait", "public_only")
_JOB_NAMES = {job: name for name, job in JOBS.items()}


class SpreadCrew(Crew):
    has_owners_files = False

    def __init__(self, url: str, attempt: Attempt, has_help: bool) -> None:
        """There is no help if the package was changed under a running worker, as none then has this code."""
        self.ledger = JobLedger(url, attempt)
        self._server, self._attempt = server_at(url), attempt
        self._exchange = Exchange(self._server, attempt.job) if has_help else None

    def pool(self, settings: Settings) -> Pool:
        return _SpreadPool(settings.workers, self._exchange) if self._exchange else super().pool(settings)

    def fetcher(
        self,
        intake: StoreIntake,
        settings: Settings,
        named: Collection[str],
        options: BuildOptions,
        headers: Mapping[str, str],
    ) -> Fetcher:
        return _SpreadFetcher(intake, settings, named, options, headers, self._server, self._attempt, self._exchange)


class _SpreadPool(Pool):
    def __init__(self, workers: int, exchange: Exchange) -> None:
        super().__init__(workers)
        self.lanes = _BATCH_SIZE * _BATCHES_AT_ONCE
        self._exchange = exchange
        self._runs = 0
        self._batchers = {
            name: Batcher(partial(self._send, name), _BATCHES_AT_ONCE, lambda: _BATCH_SIZE) for name in JOBS
        }

    async def run[*Arguments, Result](self, job: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        self._runs += 1
        if self._runs > DONE_AT_HOME:
            encoded = encode(arguments)
            outcome: Outcome[Result] = await self._batchers[_JOB_NAMES[job]].do(Raw(encoded), len(encoded))
            if outcome.error:
                raise PageError(*outcome.error)
            if outcome.value:
                return outcome.value
        return await super().run(job, *arguments)

    async def _send(self, job: str, arguments: list[Raw]) -> list[Outcome[Any]]:
        reply = await self._exchange.ask(pack(Calls(job, arguments)))
        return outcomes_of(job, reply) if reply else [Outcome()] * len(arguments)


class _SpreadFetcher(Fetcher):
    """Each hop to a page is handed out. Redirects, robots.txt, listings and the browser stay with the build."""

    def __init__(
        self,
        intake: StoreIntake,
        settings: Settings,
        named: Collection[str],
        options: BuildOptions,
        headers: Mapping[str, str],
        server: Server,
        attempt: Attempt,
        exchange: Exchange | None,
    ) -> None:
        super().__init__(
            settings,
            named,
            authorized=options.authorized,
            headers=headers,
            report=intake.report,
            pace_of=partial(SharedPace, server),
        )
        self._intake, self._options, self._attempt, self._exchange = intake, options, attempt, exchange
        self._at_once = min(self.connections, _FETCHES_AT_ONCE)
        self._batchers: dict[str, Batcher[Wanted, Outcome[Response]]] = {}
        self._pages = 0

    async def ask(self, request: Request) -> Response:
        origin = split_url(request.url)[0]
        self._pages += request.pages_only
        if self._exchange and request.pages_only and self._pages > DONE_AT_HOME:
            if origin not in self._batchers:
                send = partial(self._send_batch, self._exchange, origin)
                self._batchers[origin] = Batcher(send, self._at_once, partial(self._batch_size, origin))
            copy = self._intake.copy_of(request.url)
            known = copy.checksum if copy and self._intake.has_read(copy) else ""
            outcome = await self._batchers[origin].do(Wanted(request, known))
            if outcome.error:
                raise PageError(*outcome.error)
            if response := outcome.value:
                response.body = zstd.decompress(response.reading.snapshot) if response.reading else response.body
                return response
        return await super().ask(request)

    def _batch_size(self, origin: str) -> int:
        delay = self.throttle(origin).delay * self._at_once
        return max(min(int(_SECONDS_PER_BATCH / delay), _BATCH_SIZE), 1) if delay else _BATCH_SIZE

    async def _send_batch(self, exchange: Exchange, origin: str, wanted: list[Wanted]) -> list[Outcome[Response]]:
        throttle, connections = self.throttle(origin), self.connections // self._at_once
        shared = {name: getattr(self._settings, name) for name in _SHARED_SETTINGS}
        # The batch has its share of the host's connections, which this process then does without.
        async with throttle.lend(connections):
            batch = Fetches(
                attempt=self._attempt,
                origin=origin,
                named=sorted(self._named),
                header_env=list(self._options.header_env),
                settings=shared | {"delay": throttle.delay, "connections": connections},
                refusals=throttle.refusals,
                only_on=socket.gethostname() if is_loopback(urlsplit(origin).hostname or "") else "",
                wanted=wanted,
            )
            reply = b"" if throttle.has_given_up else await exchange.ask(pack(batch))
        if not reply:
            return [Outcome()] * len(wanted)
        fetched: Fetched = unpack(reply, Fetched)
        if fetched.refusals is not None:
            throttle.refusals = fetched.refusals
        return fetched.outcomes
