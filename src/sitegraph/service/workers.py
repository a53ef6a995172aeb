"""Worker processes. A search is Python's work, so threads would queue behind each other and behind any build."""

import asyncio
import pickle
from collections.abc import AsyncGenerator, Callable, Coroutine
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Concatenate

from sitegraph.build.pool import start_process
from sitegraph.build.worker import SIZE_BYTES, frame
from sitegraph.service.access import Access, callers_sites
from sitegraph.service.errors import WorkerError

if TYPE_CHECKING:
    from sitegraph.service.desk import Desk

type Task[**Arguments, Result] = Callable[Concatenate[Desk, Arguments], Result]
type _Process = asyncio.subprocess.Process

_SECONDS_TO_STOP = 3


class Workers:
    """Up to `size` processes. They start on demand, and end when they have been idle for `idle_seconds`."""

    def __init__(self, access: Access, size: int, *, niceness: int, idle_seconds: float) -> None:
        self.size = size
        self._greeting = frame((access, niceness))
        self._idle_seconds = idle_seconds
        self._room = asyncio.Semaphore(size)
        self._idle: dict[_Process, asyncio.TimerHandle] = {}
        self._alive: set[_Process] = set()
        self._chores: set[asyncio.Task[Any]] = set()

    async def call[**P, R](self, task: Task[P, R], *arguments: P.args, **_: P.kwargs) -> R:
        """The task runs to its end even if the caller leaves, so that no change is made by half."""

        async def run() -> R:
            result: R = [each async for each in self.stream(task, *arguments, **_)][-1]
            return result

        return await asyncio.shield(self._keep(run()))

    async def stream[**P](self, task: Task[P, Any], *arguments: P.args, **_: P.kwargs) -> AsyncGenerator[Any]:
        """What the task emits, and last its result. Closing the stream before that interrupts the task."""
        async with self._room:
            process, kind = await self._take(), "event"
            assert process.stdin is not None
            try:
                process.stdin.write(frame((callers_sites.get(), task, arguments)))
                while kind == "event":
                    kind, value = await _receive(process)
                    if kind == "event":
                        yield value
            finally:
                if kind == "event":
                    await asyncio.shield(self._keep(self._end(process)))
                else:
                    self._rest(process)
        if kind == "error":
            raise value
        yield value

    async def close(self) -> None:
        for timer in self._idle.values():
            timer.cancel()
        if self._chores:
            await asyncio.wait(self._chores, timeout=_SECONDS_TO_STOP)
        for chore in self._chores:
            chore.cancel()
        while self._chores:
            await asyncio.wait(self._chores)
        await asyncio.gather(*map(self._end, list(self._alive)))

    async def _take(self) -> _Process:
        while self._idle:
            # The last to be used has the warmest caches.
            process, timer = self._idle.popitem()
            timer.cancel()
            if process.returncode is None:
                return process
            self._alive.discard(process)
        # In a session of its own, as a Ctrl-C at the terminal is for the server to handle.
        process = await start_process("sitegraph.service.worker", start_new_session=True)
        assert process.stdin is not None
        process.stdin.write(self._greeting)
        self._alive.add(process)
        return process

    def _rest(self, process: _Process) -> None:
        def retire() -> None:
            del self._idle[process]
            self._keep(self._end(process))

        self._idle[process] = asyncio.get_running_loop().call_later(self._idle_seconds, retire)

    async def _end(self, process: _Process) -> None:
        self._alive.discard(process)
        deadline = asyncio.get_running_loop().call_later(_SECONDS_TO_STOP, _signal, process.kill)
        _signal(process.terminate)
        await process.communicate(b"")
        deadline.cancel()

    def _keep[R](self, work: Coroutine[Any, Any, R]) -> asyncio.Task[R]:
        def forget(chore: asyncio.Task[R]) -> None:
            self._chores.discard(chore)
            # Its caller may have left, and an error that nobody reads would be logged.
            if not chore.cancelled():
                chore.exception()

        chore = asyncio.create_task(work)
        self._chores.add(chore)
        chore.add_done_callback(forget)
        return chore


def _signal(send: Callable[[], None]) -> None:
    with suppress(ProcessLookupError):
        send()


async def _receive(process: _Process) -> tuple[str, Any]:
    assert process.stdout is not None
    try:
        size = int.from_bytes(await process.stdout.readexactly(SIZE_BYTES))
        reply: tuple[str, Any] = pickle.loads(await process.stdout.readexactly(size))
    except asyncio.IncompleteReadError:
        raise WorkerError("The worker process ended before it answered. It may have run out of memory.") from None
    return reply
