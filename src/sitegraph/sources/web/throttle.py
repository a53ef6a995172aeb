"""The pace of the requests to one host."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache

PATIENCE = 25
"""Requests in a row that may go unanswered or be turned away before the host is left in peace."""


class Pace:
    """When a host may be asked next, as far as this process knows."""

    def __init__(self) -> None:
        self._last_start = -float("inf")
        self._paused_until = 0.0

    async def take_turn(self, delay: float) -> float:
        """0 if the caller may ask now, which counts as a request. Else the seconds until the next try."""
        present = time.monotonic()
        if not (wait := max(self._last_start + delay, self._paused_until, present) - present):
            self._last_start = present
        return wait

    async def pause(self, seconds: float) -> None:
        """Hold back every request to the host, and not only the one that was turned away."""
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)


class Throttle:
    def __init__(self, connections: int, delay: float, pace: Pace) -> None:
        self.delay = delay
        self.pace = pace
        self.refusals = 0
        self._slots = asyncio.Semaphore(connections)
        self._turn = asyncio.Lock()

    @property
    def has_given_up(self) -> bool:
        return self.refusals >= PATIENCE

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._slots:
            async with self._turn:
                while not self.has_given_up and (wait := await self.pace.take_turn(self.delay)):
                    await asyncio.sleep(wait)
            yield

    @asynccontextmanager
    async def lend(self, connections: int) -> AsyncIterator[None]:
        """For another process to use meanwhile."""
        async with AsyncExitStack() as held:
            for _ in range(connections):
                await held.enter_async_context(self._slots)
            yield


@lru_cache(maxsize=256)
def http_date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except ValueError, OverflowError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def retry_after(header: str) -> float | None:
    """The seconds that a `Retry-After` header asks for, whether it gives a number or a date."""
    if header.strip().isdecimal():
        return float(header)
    moment = http_date(header)
    return None if moment is None else max((moment - datetime.now(UTC)).total_seconds(), 0)
