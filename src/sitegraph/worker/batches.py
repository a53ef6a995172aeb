"""Do one batch of a build's work. Nothing is written but the reply, so doing it twice does no harm."""

import asyncio
import socket
from functools import partial
from typing import Any

from msgspec.structs import replace

from sitegraph.build.jobs import read_job
from sitegraph.build.pool import Pool
from sitegraph.errors import PageError, UsageError
from sitegraph.queue.batches import JOBS, Calls, Fetched, Fetches, Outcome, Wanted, arguments_of, pack
from sitegraph.queue.pace import SharedPace
from sitegraph.records.events import BuildEvent
from sitegraph.records.ids import checksum
from sitegraph.settings import Settings
from sitegraph.sources.target import headers_from_env
from sitegraph.sources.web.fetch import Fetcher, Response
from sitegraph.store.postgres.server import Server


async def run_calls(calls: Calls, pool: Pool) -> bytes:
    async def call(arguments: tuple[Any, ...]) -> Outcome[Any]:
        try:
            return Outcome(await pool.run(JOBS[calls.job], *arguments))
        except PageError as error:
            return Outcome(error=(error.reason, error.detail))

    return pack(await asyncio.gather(*map(call, arguments_of(calls))))


async def run_fetches(batch: Fetches, pool: Pool, settings: Settings, server: Server) -> bytes:
    """Empty if this host is not one to make these requests."""
    if batch.only_on not in ("", socket.gethostname()) or settings.public_only > batch.settings["public_only"]:
        return b""
    try:
        headers = headers_from_env(batch.header_env)
    except UsageError:
        return b""

    def report(event: BuildEvent) -> None:
        batch.attempt.report(server, [event])

    async def fetch(wanted: Wanted) -> Outcome[Response]:
        try:
            response = await fetcher.ask(wanted.request)
        except PageError as error:
            # The build's own host may reach what this one cannot.
            is_local = error.reason in ("unreachable", "private_address")
            return Outcome() if is_local else Outcome(error=(error.reason, error.detail))
        if response.body and checksum(response.body) != wanted.known:
            try:
                response.reading = await pool.run(read_job, response.url, response.body, response.content_type)
            except PageError as error:
                return Outcome(error=(error.reason, error.detail))
            # The reading holds it.
            response.body = b""
        return Outcome(response)

    settings = replace(settings, **batch.settings)
    fetcher = Fetcher(settings, batch.named, headers=headers, report=report, pace_of=partial(SharedPace, server))
    throttle = fetcher.throttle(batch.origin)
    throttle.refusals = batch.refusals
    async with fetcher:
        outcomes = await asyncio.gather(*map(fetch, batch.wanted))
    is_judged = any(each.value or each.error for each in outcomes)
    return pack(Fetched(outcomes, throttle.refusals if is_judged else None))
