"""A worker's health and its figures for Prometheus. They name no site, and so need no token."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, Counter

from sitegraph.queue.builds import Queue
from sitegraph.service.metrics import Metrics
from sitegraph.service.sockets import address_of, listen

_log = logging.getLogger("sitegraph")


class Monitor:
    def __init__(self, queue: Queue) -> None:
        self.is_working = False
        self._queue = queue
        self._metrics = Metrics()
        registry = self._metrics.registry
        self.builds = Counter("sitegraph_worker_builds", "Builds that this worker ended.", ["state"], registry=registry)
        self.pages = Counter("sitegraph_worker_pages", "Pages in the batches it did.", ["work"], registry=registry)

    @asynccontextmanager
    async def serving(self, host: str, port: int) -> AsyncIterator[None]:
        app = web.Application()
        app.add_routes([web.get("/healthz", self._health), web.get("/metrics", self._figures)])
        runner = web.AppRunner(app, access_log=None)
        with listen(host, port) as listener:
            await runner.setup()
            try:
                await web.SockSite(runner, listener).start()
                _log.info("Health and metrics are on %s", address_of(host, listener))
                yield
            finally:
                await runner.cleanup()

    async def _health(self, _: web.Request) -> web.Response:
        state, status = ("ok", 200) if self.is_working else ("no_database", 503)
        return web.json_response({"status": state}, status=status)

    async def _figures(self, _: web.Request) -> web.Response:
        body = await asyncio.to_thread(self._metrics.render, [], self._queue)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})
