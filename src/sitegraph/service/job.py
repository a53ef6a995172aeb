"""A build in the background, as a server follows it. This kind runs in one of the server's own processes."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import aclosing
from itertools import islice
from typing import Protocol

from sitegraph.errors import SitegraphError
from sitegraph.records.events import BuildEvent, Finished, Notice, Summary
from sitegraph.records.jobs import MOST_EVENTS, JobStatus
from sitegraph.service.building import Order, run_build
from sitegraph.service.errors import reworded
from sitegraph.service.workers import Workers


class Job(Protocol):
    status: JobStatus
    error: SitegraphError | None
    count: int
    """How many events there have been. Each has its place in that count as its number."""

    async def wait(self, seconds: float) -> None:
        """Until the job has ended, or the time is up."""

    async def cancel(self) -> None: ...

    def events(self, after: int = 0) -> AsyncGenerator[tuple[int, BuildEvent]]:
        """The numbered events that are still kept, then each new one until the job ends."""


def in_callers_words(event: BuildEvent) -> BuildEvent:
    match event:
        case Notice():
            event.text = reworded(event.text)
        case Finished():
            event.summary.notes = [reworded(note) for note in event.summary.notes]
    return event


class OwnJob:
    def __init__(self, order: Order, source: str, site: str, workers: Workers) -> None:
        self.status = JobStatus(state="running", source=source, site=site)
        self.error: SitegraphError | None = None
        self.count = 0
        self._events: deque[BuildEvent] = deque(maxlen=MOST_EVENTS)
        self._news = asyncio.Event()
        self._task = asyncio.create_task(self._run(order, workers))
        self._task.add_done_callback(self._end)

    async def wait(self, seconds: float | None) -> None:
        await asyncio.wait([self._task], timeout=seconds)

    async def cancel(self) -> None:
        if not self._task.cancelling():
            self._task.cancel()
        await self.wait(None)

    async def events(self, after: int = 0) -> AsyncGenerator[tuple[int, BuildEvent]]:
        while after < self.count or self.status.is_open:
            if after >= self.count:
                await self._news.wait()
                continue
            unseen = list(islice(reversed(self._events), self.count - after))[::-1]
            after = self.count
            for numbered in enumerate(unseen, after - len(unseen) + 1):
                yield numbered

    async def _run(self, order: Order, workers: Workers) -> None:
        try:
            async with aclosing(workers.stream(run_build, order)) as events:
                async for event in events:
                    if not isinstance(event, Summary):
                        self.status.apply(in_callers_words(event))
                        self._events.append(event)
                        self.count += 1
                        self._wake()
        except SitegraphError as error:
            self.error, self.status.error = error, reworded(str(error))

    def _end(self, task: asyncio.Task[None]) -> None:
        self.status.state = "finished" if self.status.summary else "cancelled" if task.cancelled() else "failed"
        self._wake()

    def _wake(self) -> None:
        self._news.set()
        self._news = asyncio.Event()
