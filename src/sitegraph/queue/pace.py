"""The pace of the requests to a host, kept in the database so that it holds across all workers."""

import asyncio
import time

from sqlalchemy import TextClause, text

from sitegraph.sources.web.throttle import Pace
from sitegraph.store.postgres.server import Server

_SECONDS_UNCHECKED = 0.25
"""How long a crawl with no delay goes on before it looks for a pause that another worker was asked for."""
_NOW = "CAST(extract(epoch FROM clock_timestamp()) AS float8)"
_WAIT = text(f"SELECT greatest(asked_at + :delay, paused_until) - {_NOW} FROM hosts WHERE origin = :origin")
_TAKE = text(f"""
    INSERT INTO hosts VALUES (:origin, {_NOW}, 0) ON CONFLICT (origin) DO UPDATE SET asked_at = {_NOW}
    WHERE greatest(hosts.asked_at + :delay, hosts.paused_until) <= {_NOW} RETURNING 1
""")
_PAUSE = text(f"""
    INSERT INTO hosts VALUES (:origin, 0, {_NOW} + :delay)
    ON CONFLICT (origin) DO UPDATE SET paused_until = greatest(hosts.paused_until, excluded.paused_until) RETURNING 1
""")
_MOMENT = 0.001


class SharedPace(Pace):
    def __init__(self, server: Server, origin: str) -> None:
        super().__init__()
        self._server, self._origin = server, origin
        self._unchecked_until = 0.0

    async def take_turn(self, delay: float) -> float:
        if delay:
            return 0 if await self._run(_TAKE, delay) else max(await self._run(_WAIT, delay), _MOMENT)
        if time.monotonic() < self._unchecked_until:
            return 0
        if (wait := await self._run(_WAIT, 0.0)) > 0:
            return wait
        self._unchecked_until = time.monotonic() + _SECONDS_UNCHECKED
        return 0

    async def pause(self, seconds: float) -> None:
        self._unchecked_until = 0
        await self._run(_PAUSE, seconds)

    async def _run(self, statement: TextClause, delay: float) -> float:
        def run() -> float:
            with self._server.transaction(write=True) as connection:
                return connection.scalar(statement, {"origin": self._origin, "delay": delay}) or 0.0

        return await asyncio.to_thread(run)
