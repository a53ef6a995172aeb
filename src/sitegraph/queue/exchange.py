"""How batches travel: a build posts them, any worker answers, and the build collects the replies."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Sequence

from sqlalchemy import delete, insert, select, update

from sitegraph.queue import tasks
from sitegraph.queue.attempts import SupersededError
from sitegraph.store.postgres.server import Server
from sitegraph.store.postgres.tables import batches

_SOONEST_POLL, _LATEST_POLL = 0.01, 0.25
_SECONDS_TO_GATHER = 0.005
_MOST_BYTES = 2 << 20


def take_request(server: Server, batch: str) -> bytes | None:
    """None if it has been answered, or is no longer wanted."""
    with server.transaction() as connection:
        unanswered = select(batches.c.request).where(batches.c.id == batch, batches.c.reply.is_(None))
        request: bytes | None = connection.scalar(unanswered)
    return request


def give_reply(server: Server, batch: str, reply: bytes) -> None:
    """An empty reply leaves the batch to the build itself."""
    with server.transaction(write=True) as connection:
        unanswered = update(batches).where(batches.c.id == batch, batches.c.reply.is_(None))
        connection.execute(unanswered.values(request=b"", reply=reply))


class Exchange:
    """One build's side."""

    def __init__(self, server: Server, job: str) -> None:
        self._server, self._job = server, job
        self._awaited: dict[str, asyncio.Future[bytes]] = {}
        self._collector: asyncio.Task[None] | None = None

    async def ask(self, request: bytes) -> bytes:
        batch = secrets.token_hex(12)
        await asyncio.to_thread(self._post, batch, request)
        reply: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        self._awaited[batch] = reply
        if self._collector is None or self._collector.done():
            self._collector = asyncio.create_task(self._collect())
        try:
            return await reply
        finally:
            del self._awaited[batch]

    def _post(self, batch: str, request: bytes) -> None:
        with self._server.transaction(write=True) as connection:
            connection.exec_driver_sql("SET LOCAL synchronous_commit = off")
            connection.execute(insert(batches).values(id=batch, build=self._job, request=request))
            tasks.defer_batch(connection, batch)

    async def _collect(self) -> None:
        pause = _SOONEST_POLL
        while names := [name for name, reply in self._awaited.items() if not reply.done()]:
            try:
                replies = await asyncio.to_thread(self._take_replies, names)
            except Exception as error:  # noqa: BLE001 - It is raised where the replies are awaited.
                return _fail(list(self._awaited.values()), error)
            for name, packed in replies.items():
                if (reply := self._awaited.get(name)) and not reply.done():
                    reply.set_result(packed)
            await asyncio.sleep(pause := _SOONEST_POLL if replies else min(pause * 1.2, _LATEST_POLL))
        return None

    def _take_replies(self, names: list[str]) -> dict[str, bytes]:
        with self._server.transaction(write=True) as connection:
            found = connection.execute(select(*batches.c["id", "reply"]).where(batches.c.id.in_(names))).all()
            if len(found) < len(names):
                raise SupersededError("Another worker has taken the build over.")
            if replies := {name: reply for name, reply in found if reply is not None}:
                connection.execute(delete(batches).where(batches.c.id.in_(replies)))
            return replies


class Batcher[Item, Result]:
    """Gathers the items that lanes hand in one by one, and has up to `at_once` batches of them under way."""

    def __init__(
        self, send: Callable[[list[Item]], Awaitable[Sequence[Result]]], at_once: int, size: Callable[[], int]
    ) -> None:
        self._send, self._at_once, self._size = send, at_once, size
        self._waiting: list[tuple[Item, int, asyncio.Future[Result]]] = []
        self._senders: set[asyncio.Task[None]] = set()

    async def do(self, item: Item, weight: int = 0) -> Result:
        """`weight` is in bytes."""
        result: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, weight, result))
        self._senders = {sender for sender in self._senders if not sender.done()}
        if len(self._senders) < self._at_once:
            self._senders.add(asyncio.create_task(self._send_all()))
        return await result

    async def _send_all(self) -> None:
        while self._waiting:
            if len(self._waiting) < self._size():
                await asyncio.sleep(_SECONDS_TO_GATHER)
            batch: list[tuple[Item, asyncio.Future[Result]]] = []
            room = _MOST_BYTES
            while self._waiting and room > 0 and len(batch) < self._size():
                item, weight, result = self._waiting.pop(0)
                room -= weight
                batch += [] if result.done() else [(item, result)]
            try:
                results = await self._send([item for item, _ in batch]) if batch else []
            except Exception as error:  # noqa: BLE001 - It is raised where the results are awaited.
                _fail([result for _, result in batch], error)
                continue
            for (_, result), value in zip(batch, results, strict=True):
                if not result.done():
                    result.set_result(value)


def _fail[T](futures: list[asyncio.Future[T]], error: Exception) -> None:
    for future in futures:
        if not future.done():
            future.set_exception(error)
