"""A worker's life: Procrastinate's loops, started again whenever the database has been away."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from itertools import count
from typing import Any

import psycopg
from procrastinate import App, PsycopgConnector, RetryStrategy
from procrastinate.exceptions import ConnectorException
from procrastinate.manager import JobManager
from procrastinate.worker import Worker as Loop

from sitegraph.build.pool import Pool, cores_to_use
from sitegraph.errors import BusyError, StoreError
from sitegraph.queue import exchange, schedules, tasks
from sitegraph.queue.batches import Calls, Fetches, unpack
from sitegraph.queue.builds import Queue
from sitegraph.service.access import Access
from sitegraph.service.workers import Workers
from sitegraph.store.postgres.server import Lock
from sitegraph.worker.batches import run_calls, run_fetches
from sitegraph.worker.builds import attempt_build
from sitegraph.worker.monitoring import Monitor

_SECONDS_BETWEEN_TRIES = 1
_SECONDS_BETWEEN_BUILD_TRIES = 3
_BEATS_PER_TIMEOUT = 6
_ROUNDS_BETWEEN_CLEANUPS = 100

_log = logging.getLogger("sitegraph")


class Worker:
    def __init__(self, queue: Queue, max_builds: int) -> None:
        self._settings, self._server, self._max_builds = queue.settings, queue.server, max_builds
        cores = cores_to_use(self._settings.workers)
        # Always in other processes, or a slow page would silence the heartbeat.
        self._pool = Pool(max(cores, 2))
        self._batches_at_once = max(2 * cores, 4)
        self._builders = Workers(Access(), max_builds, niceness=0, idle_seconds=60)
        self._beat = self._settings.worker_timeout / _BEATS_PER_TIMEOUT
        self._stopping = asyncio.Event()
        self.monitor = Monitor(queue)

    async def run(self, listen_on: tuple[str, int] | None) -> None:
        """Until Ctrl-C or SIGTERM, which puts the running jobs back."""
        for each in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(each, self._stopping.set)
        asyncio.get_running_loop().set_exception_handler(_log_unless_an_outage)
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self._builders.close)
            await stack.enter_async_context(self._pool)
            if listen_on:
                await stack.enter_async_context(self.monitor.serving(*listen_on))
            while not self._stopping.is_set():
                with suppress(ConnectorException, StoreError, psycopg.Error):
                    await self._work()
                await self._pause(_SECONDS_BETWEEN_TRIES)

    async def _work(self) -> None:
        """Until it is asked to stop, or loses the database."""
        app = App(
            connector=PsycopgConnector(
                kwargs=self._server.parameters, min_size=1, max_size=4, timeout=self._settings.worker_timeout / 2
            )
        )
        app.job_manager = _PatientManager(app.connector, self._stopping)
        app.task(name=tasks.BUILD_TASK, retry=RetryStrategy(wait=_SECONDS_BETWEEN_BUILD_TRIES))(self._build)
        app.task(name=tasks.BATCH_TASK, retry=RetryStrategy())(self._batch)
        # Builds wait for batches, so the two must not compete for the same places.
        loops = [
            self._loop(app, tasks.BUILDS, self._max_builds),
            self._loop(app, tasks.batch_queue(), self._batches_at_once),
        ]
        await asyncio.to_thread(schedules.add_what_is_due, self._server)
        async with app.open_async():
            running = [asyncio.create_task(loop.run()) for loop in loops]  # type: ignore[no-untyped-call]
            others = [asyncio.create_task(self._tend(app.job_manager)), asyncio.create_task(self._stopping.wait())]
            self.monitor.is_working = True
            _log.info("Waiting for jobs in %s", self._server.name)
            await asyncio.wait([*running, *others], return_when=asyncio.FIRST_COMPLETED)
            self.monitor.is_working = False
            if not self._stopping.is_set():
                _log.warning("Lost %s, and trying again", self._server.name)
            for task in (*running, *others):
                task.cancel()
            for result in await asyncio.gather(*running, *others, return_exceptions=True):
                if isinstance(result, Exception):
                    raise result

    def _loop(self, app: App, queue: str, concurrency: int) -> Loop:
        return Loop(
            app,
            [queue],
            concurrency=concurrency,
            fetch_job_polling_interval=_SECONDS_BETWEEN_TRIES,
            shutdown_graceful_timeout=0,
            delete_jobs="always",
            install_signal_handlers=False,
            update_heartbeat_interval=self._beat,
            stalled_worker_timeout=self._settings.worker_timeout,
        )

    async def _build(self, name: str) -> None:
        if state := await attempt_build(self._server, self._builders, name):
            self.monitor.builds.labels(state).inc()

    async def _batch(self, name: str) -> None:
        if (request := await asyncio.to_thread(exchange.take_request, self._server, name)) is None:
            return
        await self._pool.start()
        try:
            match unpack(request, Calls | Fetches):
                case Calls() as calls:
                    kind, pages, reply = calls.job, len(calls.arguments), await run_calls(calls, self._pool)
                case fetches:
                    reply = await run_fetches(fetches, self._pool, self._settings, self._server)
                    kind, pages = "fetch", len(fetches.wanted) if reply else 0
            self.monitor.pages.labels(kind).inc(pages)
        except StoreError:
            raise
        except Exception:  # noqa: BLE001 - The build does the batch itself, and fails there if it must.
            _log.exception("A batch failed, and is left to its build")
            reply = b""
        await asyncio.to_thread(exchange.give_reply, self._server, name, reply)

    async def _tend(self, manager: JobManager) -> None:
        for done in count(1):
            await asyncio.sleep(self._beat)
            await asyncio.to_thread(schedules.add_what_is_due, self._server)
            # After an outage every worker seems dead, until each has had the time to be heard again.
            if done > _BEATS_PER_TIMEOUT // 2:
                await self._rescue(manager)
            if done % _ROUNDS_BETWEEN_CLEANUPS == 1:
                await asyncio.to_thread(schedules.forget_old_jobs, self._server)

    async def _rescue(self, manager: JobManager) -> None:
        """Put the jobs of dead workers back. Two rescuers at once could take a job from its new worker."""
        timeout = self._settings.worker_timeout
        if await manager.get_stalled_jobs(seconds_since_heartbeat=timeout):
            with suppress(BusyError), self._server.holding(Lock.RESCUING, 0, BusyError()):
                for job in await manager.get_stalled_jobs(seconds_since_heartbeat=timeout):
                    _log.warning("Putting back a %s job whose worker is gone", job.task_name)
                    await manager.retry_job(job)

    async def _pause(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), seconds)


def _log_unless_an_outage(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Procrastinate leaves some failed queries unread when it loses the database, which is logged once already."""
    if not isinstance(context.get("exception"), ConnectorException):
        loop.default_exception_handler(context)


class _PatientManager(JobManager):
    """A job whose end was not recorded would hold its site for as long as this worker lives."""

    def __init__(self, connector: Any, stopping: asyncio.Event) -> None:
        super().__init__(connector)
        self._stopping = stopping

    async def finish_job(self, *arguments: Any, **more: Any) -> None:
        await self._insist(partial(super().finish_job, *arguments, **more))

    async def retry_job(self, *arguments: Any, **more: Any) -> None:
        await self._insist(partial(super().retry_job, *arguments, **more))

    async def _insist(self, record: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                return await record()
            except ConnectorException as error:
                # Any other error says that the job is no longer this worker's.
                if self._stopping.is_set() or not isinstance(error.__cause__, psycopg.OperationalError):
                    return None
                await asyncio.sleep(_SECONDS_BETWEEN_TRIES)
