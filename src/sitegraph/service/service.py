"""One server's workers and jobs."""

import asyncio
from typing import TYPE_CHECKING, Self

from sitegraph.build.pool import cores_to_use
from sitegraph.logs import start_logging
from sitegraph.service.access import Access
from sitegraph.service.jobs import Jobs
from sitegraph.service.upkeep import Upkeep
from sitegraph.service.workers import Workers
from sitegraph.settings import load_settings

if TYPE_CHECKING:
    from sitegraph.service.desk import Desk

_SLOW_WORKERS = 4
_BACKGROUND = 5
"""The niceness of work that nobody is waiting on from moment to moment."""


class Service:
    """There are three sets of workers, so that neither a build nor an export can keep a search waiting."""

    def __init__(self, access: Access, max_builds: int, may_queue: bool = False) -> None:
        """With `may_queue` and PostgreSQL, builds are left to workers."""
        # A wrong setting should stop the server now, and not fail each request.
        self.settings = settings = load_settings()[0]
        start_logging(settings)
        self.is_queueing = is_queueing = may_queue and bool(settings.database_url)
        self.access = access
        self.quick = Workers(access, max(cores_to_use(), 2), niceness=0, idle_seconds=1800)
        self.slow = Workers(access, _SLOW_WORKERS, niceness=_BACKGROUND, idle_seconds=60)
        self.builders = Workers(access, max_builds, niceness=_BACKGROUND, idle_seconds=10)
        self.jobs = Jobs(self.quick, self.builders, settings if is_queueing else None)
        self.upkeep = Upkeep(self.quick, self.builders, is_queueing)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.upkeep.close()
        await self.jobs.close()
        await asyncio.gather(self.quick.close(), self.slow.close(), self.builders.close())

    async def warm_up(self) -> None:
        """Start the quick workers, so that the first requests need not wait for them."""
        await asyncio.gather(*(self.quick.call(_nothing) for _ in range(self.quick.size)))


def site_names(desk: Desk) -> list[str]:
    return desk.catalog.names()


def _nothing(_: Desk) -> None:
    pass
