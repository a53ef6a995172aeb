"""Spread the work on pages over the cores, once there is enough of it to pay for starting processes.

`multiprocessing` would import the user's own script again in each worker, and leaves its workers behind
after `kill -9`. These are plain child processes that do neither.
"""

import asyncio
import math
import os
import pickle
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from sitegraph.build.worker import SIZE_BYTES, attempt, frame
from sitegraph.errors import PageError

_MOST_WORKERS = 8
_WORK_WORTH_A_POOL = 0.1
"""Seconds of work done in this process, which is about what a worker takes to start."""
_JOBS_IN_HAND = 8
"""For each worker, so that it does not wait while this process writes to the store."""
_SECONDS_PER_JOB = 120
_PIPE_BYTES = 1 << 20
_KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(64 << 20), "MALLOC_MMAP_THRESHOLD_": str(16 << 20)}
"""Or glibc gives a page's memory back to the system after each page, and has to fault it in again for the next."""


def cores_to_use(wanted: int = 0) -> int:
    return wanted or min(os.process_cpu_count() or 1, _MOST_WORKERS)


async def start_process(module: str, *needed: str, **options: Any) -> asyncio.subprocess.Process:
    """A child process that imports what will be `needed`, and runs the module's `serve` on two pipes."""
    # It must import the very package that this process did, and nothing from the working folder.
    program = f"import sys; sys.path[:] = {sys.path!a}; import {', '.join((module, *needed))}; {module}.serve()"
    pipe = asyncio.subprocess.PIPE
    return await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-c", program, stdin=pipe, stdout=pipe, limit=_PIPE_BYTES, pipesize=_PIPE_BYTES, **options
    )


class _WorkerLost(Exception):
    def __init__(self, is_culprit: bool) -> None:
        self.is_culprit = is_culprit


class _Worker:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self.waiting: deque[asyncio.Future[Any]] = deque()
        self.load = 0
        self.is_alive = True
        self._process = process
        self._listener = asyncio.create_task(self._listen())

    @classmethod
    async def start(cls) -> Self:
        return cls(await start_process("sitegraph.build.worker", "sitegraph.build.jobs", env=_KEEP_MEMORY | os.environ))

    async def run(self, message: bytes) -> Any:
        assert self._process.stdin is not None
        reply = asyncio.get_running_loop().create_future()
        self.waiting.append(reply)
        self.load += len(message)
        self._process.stdin.write(message)
        try:
            return await reply
        finally:
            self.load -= len(message)

    async def _listen(self) -> None:
        replies = self._process.stdout
        assert replies is not None
        with suppress(asyncio.IncompleteReadError):
            while True:
                was_busy = bool(self.waiting)
                try:
                    async with asyncio.timeout(_SECONDS_PER_JOB):
                        size = await replies.readexactly(SIZE_BYTES)
                except TimeoutError:
                    if was_busy:
                        break
                    continue
                result = pickle.loads(await replies.readexactly(int.from_bytes(size)))
                if not (reply := self.waiting.popleft()).done():
                    reply.set_result(result)
        self.is_alive = False
        for position, reply in enumerate(self.waiting):
            if not reply.done():
                reply.set_exception(_WorkerLost(is_culprit=position == 0))
        await self._end_process()

    async def stop(self) -> None:
        self._listener.cancel()
        await asyncio.wait([self._listener])
        await self._end_process()

    async def _end_process(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        await self._process.communicate()


class Pool:
    def __init__(self, workers: int) -> None:
        cores = cores_to_use(workers)
        self._size = cores if cores > 1 else 0
        self.lanes = max(self._size * _JOBS_IN_HAND, 1)
        self._workers: list[_Worker] = []
        self._starting = asyncio.Lock()
        self._worked = 0.0

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(worker.stop() for worker in self._workers))

    async def start(self) -> None:
        """Have every worker running, and send them all jobs from now on."""
        self._worked = math.inf
        async with self._starting:
            while sum(worker.is_alive for worker in self._workers) < self._size:
                self._workers.append(await _Worker.start())

    async def run[*Arguments, Result](self, job: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Raises `PageError` if the job fails in any way."""
        if self._size and self._worked > _WORK_WORTH_A_POOL:
            result = await self._run_in_worker(frame((job, arguments)))
        else:
            started = time.perf_counter()
            result = attempt(job, arguments)
            self._worked += time.perf_counter() - started
        if isinstance(result, PageError):
            raise result
        return result  # type: ignore[no-any-return]

    async def _run_in_worker(self, message: bytes) -> Any:
        """A job is tried twice, as its worker may have been killed for a reason that is not the page's."""
        strikes = 0
        while strikes < 2:
            while len(alive := [worker for worker in self._workers if worker.is_alive]) < self._size:
                await self.start()
            try:
                return await min(alive, key=lambda worker: worker.load).run(message)
            except _WorkerLost as lost:
                strikes += lost.is_culprit
        return PageError("unreadable", f"the reader crashed on it, or took over {_SECONDS_PER_JOB} s")
