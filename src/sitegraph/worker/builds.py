"""Run one queued build in a child process, and keep its row up to date."""

import asyncio
import logging
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

from sitegraph.errors import BusyError, SitegraphError, UnreachableError
from sitegraph.queue.attempts import Attempt, SupersededError
from sitegraph.queue.builds import Request
from sitegraph.queue.crew import SpreadCrew
from sitegraph.queue.tasks import batch_queue
from sitegraph.records.events import BuildEvent, Notice, Summary
from sitegraph.records.jobs import JobStatus, State
from sitegraph.service.access import Access
from sitegraph.service.building import Order, run_build
from sitegraph.service.desk import Desk
from sitegraph.service.errors import WorkerError
from sitegraph.service.workers import Workers
from sitegraph.store.postgres.server import Server

_SECONDS_BETWEEN_REPORTS = 0.2

_log = logging.getLogger("sitegraph")


class PutBackError(SitegraphError):
    """The job is to be tried again."""


async def attempt_build(server: Server, builders: Workers, job: str) -> State | None:
    """How it ended, if this attempt ended it."""
    if (begun := await asyncio.to_thread(Attempt.begin, server, job)) is None:
        return None
    attempt, status, request = begun
    about = {"job": job, "site": status.site, "attempt": attempt.number}
    unreported: list[BuildEvent] = []

    async def report(state: State | None = None, error: Exception | None = None) -> bool:
        events, unreported[:] = unreported[:], []
        return await asyncio.to_thread(attempt.report, server, events, state, error)

    async def build() -> None:
        async with aclosing(builders.stream(_build, attempt, status, request, batch_queue())) as events:
            async for event in events:
                unreported.extend(() if isinstance(event, Summary) else [event])

    _log.info("Building %s", status.site, extra=about | {"cause": status.cause})
    building = asyncio.create_task(build())
    try:
        try:
            while (await asyncio.wait([building], timeout=_SECONDS_BETWEEN_REPORTS))[1] and await report():
                pass
        finally:
            building.cancel()
            await asyncio.wait([building])
            error = None if building.cancelled() else building.exception()
    except asyncio.CancelledError:
        unreported.append(Notice("Its worker was stopped, and the build waits for another."))
        with suppress(UnreachableError):
            await report("waiting")
        raise
    state: State
    match error:
        case None | SupersededError():
            state = "cancelled" if error or building.cancelled() else "finished"
            await report(state)
        case BusyError():
            unreported.extend([Notice(str(error))] * (status.notice != str(error)))
            await report("waiting")
            raise PutBackError(error)
        case SitegraphError() if not isinstance(error, UnreachableError | WorkerError):
            await report(state := "failed", error)
        case _:
            # It stays `running`, so the next attempt counts this one as lost.
            await report()
            _log.warning("The build of %s was cut short: %s", status.site, error, extra=about)
            raise PutBackError(error)
    level, why = (logging.WARNING, f": {error}") if state == "failed" else (logging.INFO, "")
    _log.log(
        level,
        "The build of %s %s%s",
        status.site,
        state.replace("cancelled", "was stopped"),
        why,
        extra=about | {"state": state},
    )
    return state


def _build(desk: Desk, attempt: Attempt, status: JobStatus, request: Request, helpers: str) -> Summary:
    """In the child process."""
    crew = SpreadCrew(desk.settings.database_url, attempt, has_help=helpers == batch_queue())
    options: dict[str, Any] = request.options | {"name": status.site}
    if request.limits is None:
        with Desk(Access(), desk.emit, crew).unlimited_workspace() as workspace:
            return workspace.build(status.source, on_event=desk.emit, **options)
    access = Access(tuple(request.limits.hosts), tuple(map(Path, request.limits.roots)))
    with Desk(access, desk.emit, crew) as limited:
        return run_build(limited, Order(status.site, options))
