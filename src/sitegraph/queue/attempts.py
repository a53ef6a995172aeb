"""One worker's attempt at a queued build. Once another has taken it up, nothing that this one says counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import msgspec
from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, literal, select, update

from sitegraph.errors import BuildError, SitegraphError
from sitegraph.queue.builds import Request, status_of
from sitegraph.records.events import BuildEvent, Notice
from sitegraph.records.jobs import MOST_EVENTS, OPEN, JobStatus, State
from sitegraph.store.postgres.server import Server, server_at
from sitegraph.store.postgres.tables import batches, build_events, builds
from sitegraph.store.tables import sites

MOST_LOST_ATTEMPTS = 5
_TAKEN_UP = "The build was cut short, and a worker goes on from what was fetched."


class SupersededError(SitegraphError):
    """The job was cancelled, or another worker has it now."""


@dataclass(frozen=True)
class Attempt:
    job: str
    number: int

    @classmethod
    def begin(cls, server: Server, job: str) -> tuple[Self, JobStatus, Request] | None:
        """None if there is nothing left to do."""
        with server.transaction(write=True) as connection:
            found = select(builds).where(builds.c.id == job, builds.c.state.in_(OPEN)).with_for_update()
            if (row := connection.execute(found).first()) is None:
                return None
            attempt, was_lost = cls(job, row.attempt + 1), row.state == "running"
            lost = row.lost_attempts + was_lost
            taken = {"state": "running", "attempt": attempt.number, "lost_attempts": lost}
            connection.execute(update(builds).where(builds.c.id == job).values(taken))
            connection.execute(delete(batches).where(batches.c.build == job))
            if not connection.scalar(select(exists().where(sites.c.id == row.site_id))):
                attempt._record(connection, [], "cancelled")
            elif lost >= MOST_LOST_ATTEMPTS:
                cause = (
                    f"The build was cut short {lost} times. It may need more memory, and the workers' logs say more."
                )
                attempt._record(connection, [], "failed", BuildError(cause))
            else:
                attempt._record(connection, [Notice(_TAKEN_UP)] * was_lost)
                return attempt, status_of(row), msgspec.json.decode(row.request, type=Request)
        return None

    def report(
        self, server: Server, events: Sequence[BuildEvent], state: State | None = None, error: Exception | None = None
    ) -> bool:
        """Whether the attempt was still wanted. With a `state`, it is over."""
        with server.transaction(write=True) as connection:
            return self._record(connection, events, state, error)

    @property
    def is_latest(self) -> ColumnElement[bool]:
        return (builds.c.id == self.job) & (builds.c.attempt == self.number)

    def _record(
        self,
        connection: Connection,
        events: Sequence[BuildEvent],
        state: State | None = None,
        error: Exception | None = None,
    ) -> bool:
        found = select(*builds.c["status", "state", "events"]).where(self.is_latest).with_for_update()
        if (row := connection.execute(found).first()) is None:
            return False
        status, is_wanted, count = status_of(row), bool(row.state == "running"), row.events + len(events)
        if not (events or state):
            return is_wanted
        for event in events:
            status.apply(event)
        if events:
            rows = [
                {"build": self.job, "number": number, "event": msgspec.msgpack.encode(event)}
                for number, event in enumerate(events, row.events + 1)
            ]
            connection.execute(insert(build_events), rows)
            old = build_events.c.number.between(row.events - MOST_EVENTS, count - MOST_EVENTS)
            connection.execute(delete(build_events).where(build_events.c.build == self.job, old))
        changes: dict[str, object] = {"events": count, "changed_at": func.now()}
        # A cancellation that came too late to stop the build must not hide that the graph has changed.
        if status.summary or (state and is_wanted):
            changes["state"] = "finished" if status.summary else state
            if error:
                status.error, changes["error_kind"] = str(error), type(error).__name__
        connection.execute(
            update(builds).where(self.is_latest).values(status=msgspec.json.encode(status).decode(), **changes)
        )
        if state:
            connection.execute(delete(batches).where(batches.c.build == self.job))
        return is_wanted


class JobLedger:
    """What a model was asked for, in the job's row."""

    def __init__(self, url: str, attempt: Attempt) -> None:
        self._server, self._attempt = server_at(url), attempt

    def spent(self) -> tuple[int, float]:
        with self._server.transaction() as connection:
            found = select(*builds.c["model_tokens", "model_usd"]).where(builds.c.id == self._attempt.job)
            tokens, usd = connection.execute(found).one()
        return tokens, usd

    def note(self, tokens: int, usd: float) -> None:
        self._change(model_tokens=tokens, model_usd=usd)

    def first_plan(self, sections: set[int]) -> set[int]:
        return set(
            self._change(
                model_sections=func.coalesce(
                    builds.c.model_sections, literal(sorted(sections), builds.c.model_sections.type)
                )
            )
        )

    def _change(self, **values: object) -> list[int]:
        with self._server.transaction(write=True) as connection:
            changed = update(builds).where(self._attempt.is_latest).values(values).returning(builds.c.model_sections)
            if (row := connection.execute(changed).first()) is None:
                raise SupersededError("Another worker has taken the build over.")
        return row.model_sections or []
