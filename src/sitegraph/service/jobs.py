"""A server's builds. They outlive the request that began them, and those in the queue outlive the server."""

import asyncio
from contextlib import aclosing
from typing import TYPE_CHECKING

from sitegraph.errors import JobBusyError, NotFoundError
from sitegraph.records.events import Started
from sitegraph.records.jobs import JobStatus
from sitegraph.service.access import callers_sites
from sitegraph.service.building import Order, check_build, enqueue_build
from sitegraph.service.errors import OverloadedError
from sitegraph.service.job import Job, OwnJob
from sitegraph.service.workers import Workers
from sitegraph.settings import Settings

if TYPE_CHECKING:
    from sitegraph.queue.builds import Queue

_MOST_ENDED = 50


class Jobs:
    def __init__(self, checkers: Workers, builders: Workers, queueing: Settings | None) -> None:
        """`queueing` names the database whose workers build. Without it, the server does."""
        self._checkers = checkers
        self._builders = builders
        self._queueing = queueing
        self._own: dict[str, OwnJob] = {}
        self._closing = asyncio.Event()

    def queue(self) -> Queue | None:
        """As the caller may see it."""
        if self._queueing is None:
            return None
        from sitegraph.queue.builds import Queue

        return Queue(self._queueing, callers_sites.get())

    def own(self) -> list[JobStatus]:
        sites = callers_sites.get()
        return [job.status for job in self._own.values() if sites is None or job.status.site in sites]

    async def all(self) -> list[JobStatus]:
        if (queue := self.queue()) is None:
            return self.own()
        from sitegraph.service.queued_job import reworded_status

        queued = map(reworded_status, await asyncio.to_thread(queue.jobs))
        return sorted([*queued, *self.own()], key=lambda status: status.started_at)

    async def get(self, name: str) -> Job:
        if any(status.job == name for status in self.own()):
            return self._own[name]
        if (queue := self.queue()) is None:
            raise NotFoundError(f"There is no job {name!r}. A server forgets its jobs when it stops.")
        from sitegraph.service.queued_job import QueuedJob

        return QueuedJob(queue, await asyncio.to_thread(queue.look, name), self._checkers, self._closing)

    async def start(self, order: Order) -> Job:
        """Returns once the build is in the queue, or has the site's lock. Whatever stops it before that is raised."""
        source, site = await self._checkers.call(check_build, order)
        for status in self.own():
            if status.is_open and (status.site == site or (status.source == source and not site)):
                raise JobBusyError(status.site, status.job)
        if self._queueing:
            from sitegraph.workspace.queueing import holds_secret

            # A secret stays in this server's memory, so its build does too.
            if not holds_secret(order.source, order.options):
                return await self.get(await self._checkers.call(enqueue_build, order))
        return await self._start_own(order, source, site)

    async def close(self) -> None:
        self._closing.set()
        await asyncio.gather(*(job.cancel() for job in self._own.values()))

    async def _start_own(self, order: Order, source: str, site: str | None) -> Job:
        if sum(job.status.is_open for job in self._own.values()) >= self._builders.size:
            names = ", ".join(status.job for status in self.own() if status.is_open)
            advice = f"Wait for one of these jobs: {names}." if names else "Try again later."
            raise OverloadedError(f"The server is at its limit of builds at once. {advice}")
        for name in [name for name, job in self._own.items() if not job.status.is_open][:-_MOST_ENDED]:
            del self._own[name]
        job = OwnJob(order, source, site or "", self._builders)
        self._own[job.status.job] = job
        async with aclosing(job.events()) as events:
            async for _, event in events:
                if isinstance(event, Started):
                    return job
        if job.error:
            self._own.pop(job.status.job, None)
            raise job.error
        return job
