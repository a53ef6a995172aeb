"""A build in the queue, as a server follows it."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress

from sitegraph.errors import UnreachableError
from sitegraph.queue.builds import Queue, Sighting
from sitegraph.records.events import BuildEvent, Finished
from sitegraph.records.jobs import JobStatus
from sitegraph.service.desk import Desk
from sitegraph.service.errors import reworded
from sitegraph.service.job import in_callers_words
from sitegraph.service.workers import Workers

_SECONDS_BETWEEN_LOOKS = 0.2


def reworded_status(status: JobStatus) -> JobStatus:
    status.notice, status.error = reworded(status.notice), status.error and reworded(status.error)
    if status.summary:
        in_callers_words(Finished(status.summary))
    return status


class QueuedJob:
    def __init__(self, queue: Queue, seen: Sighting, workers: Workers, closing: asyncio.Event) -> None:
        """Its events end once the server is `closing`, although the job goes on."""
        self._queue, self._workers, self._closing = queue, workers, closing
        self.status, self.error, self.count = reworded_status(seen.status), seen.error, seen.events

    async def wait(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.status.is_open:
                    await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
                    await self._look()

    async def cancel(self) -> None:
        await self._workers.call(_cancel, self.status.job)
        await self._look()

    async def events(self, after: int = 0) -> AsyncGenerator[tuple[int, BuildEvent]]:
        while not self._closing.is_set():
            if (unseen := await self._look(after)) is not None:
                for after, event in unseen:
                    yield after, in_callers_words(event)
                if not self.status.is_open:
                    return
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    async def _look(self, after: int | None = None) -> list[tuple[int, BuildEvent]] | None:
        """None while the database is away."""
        with suppress(UnreachableError):
            status, self.error, self.count, unseen = await asyncio.to_thread(self._queue.look, self.status.job, after)
            self.status = reworded_status(status)
            return unseen
        return None


def _cancel(desk: Desk, job: str) -> None:
    desk.workspace().cancel(job)
