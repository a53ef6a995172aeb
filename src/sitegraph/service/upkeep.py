"""What a server does unasked: it puts pushed items into graphs and nodes, and reads proofs again each day."""

import asyncio
import logging
from contextlib import closing, suppress
from contextvars import Context
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from sitegraph.errors import BusyError, NotFoundError, SitegraphError, StoreError
from sitegraph.service.workers import Workers

if TYPE_CHECKING:
    from sitegraph.service.desk import Desk

_GATHERING_SECONDS = 1
"""A CMS sends many batches in a row, and one build serves them all."""
_SWEEP_SECONDS = 600

_log = logging.getLogger("sitegraph")


class _Due(NamedTuple):
    items: bool
    """Some are not in the graph yet."""
    proof: bool
    node: bool
    """The graph has items that the hosted node lacks."""


class Upkeep:
    """What is due is in the store, so nothing is lost if the server stops."""

    def __init__(self, lookers: Workers, builders: Workers, is_queueing: bool) -> None:
        self._lookers, self._builders, self._is_queueing = lookers, builders, is_queueing
        self._wanted: set[str] = set()
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def start(self) -> None:
        self._tasks[""] = asyncio.create_task(self._sweep())

    def nudge(self, site: str) -> None:
        self._wanted.add(site)
        if site not in self._tasks:
            self._tasks[site] = asyncio.create_task(self._tend(site), context=Context())

    async def close(self) -> None:
        for task in (tasks := list(self._tasks.values())):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _sweep(self) -> None:
        while True:
            try:
                for site in await self._lookers.call(sites_due):
                    self.nudge(site)
            except SitegraphError as error:
                _log.warning("Cannot look for work that is due: %s", error)
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _tend(self, site: str) -> None:
        try:
            while site in self._wanted:
                await asyncio.sleep(_GATHERING_SECONDS)
                self._wanted.discard(site)
                try:
                    await self._catch_up(site)
                except BusyError:
                    self._wanted.add(site)
                except SitegraphError as error:
                    _log.warning("Cannot bring %s up to date, and will try again: %s", site, error)
        finally:
            del self._tasks[site]

    async def _catch_up(self, site: str) -> None:
        if self._is_queueing:
            due = await self._lookers.call(_due, site)
            if due.items:
                # Workers build them in, and this server then has its node to publish.
                self._wanted.add(site)
            if not (due.proof or due.node):
                return
        await self._builders.call(bring_up_to_date, site, not self._is_queueing)


def sites_due(desk: Desk) -> list[str]:
    due = []
    for site in desk.catalog.names():
        # A site that is damaged, or has just been removed, must not stand in the way of the others.
        with suppress(StoreError, NotFoundError):
            if any(_due(desk, site)):
                due.append(site)
    return due


def bring_up_to_date(desk: Desk, site: str, builds: bool) -> None:
    if not desk.catalog.has(site):
        raise NotFoundError("it was removed")
    due = _due(desk, site)
    with desk.workspace_for_proof(site) as workspace:
        if due.proof:
            workspace.site(site).check_ownership()
        if due.items and builds:
            workspace.build(site, crawl=False)
        if _due(desk, site).node:
            workspace.site(site).publish()


def _due(desk: Desk, site: str) -> _Due:
    from sitegraph.node.folder import NodeFolder
    from sitegraph.ownership.domain import challenge_of
    from sitegraph.store.pushed import applied_revision, count_waiting

    folder = NodeFolder.hosted(desk.settings.home, site)
    with closing(desk.catalog.open(site)) as store, store.session() as session:
        challenge = challenge_of(session)
        return _Due(
            items=bool(count_waiting(session)),
            proof=challenge is not None and challenge.is_due(datetime.now(UTC)),
            # Only its owner makes a site public.
            node=folder.manifest_path.exists() and folder.pushed_revision() < applied_revision(session),
        )
