"""Queued builds as those who ask for them see them."""

from datetime import timedelta
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, Row, exists, func, insert, select, true, update

from sitegraph import errors
from sitegraph.errors import JobBusyError, NotFoundError, SitegraphError, UsageError
from sitegraph.queue import tasks
from sitegraph.records.events import BuildEvent
from sitegraph.records.jobs import OPEN, Cause, JobStatus, Limits
from sitegraph.settings import Settings
from sitegraph.store.catalog import Only
from sitegraph.store.postgres.server import Lock, server_at, take_turn
from sitegraph.store.postgres.tables import build_events, builds
from sitegraph.store.tables import sites

NO_WORKER = "No worker is running. Start one with `sitegraph worker`."
_MOST_ENDED = 50
_REST_AFTER_FAILURE = timedelta(minutes=10)
"""Before pushed items are tried again, as what failed their build is seldom cured at once."""

_events = msgspec.msgpack.Decoder(BuildEvent)


class Request(Struct):
    options: dict[str, Any] = {}
    """For `Workspace.build`. They hold no secret."""
    limits: Limits | None = None
    """None for one who has the database's address, and so may do anything."""

    def encoded(self) -> str:
        return msgspec.json.encode(self).decode()


class Sighting(NamedTuple):
    """A job at one moment."""

    status: JobStatus
    error: SitegraphError | None
    events: int
    unseen: list[tuple[int, BuildEvent]]


class Queue:
    def __init__(self, settings: Settings, only: Only = None) -> None:
        self.server = server_at(settings.database_url)
        self.settings = settings
        self._shown = true() if only is None else builds.c.site_name.in_(only)
        tasks.install(self.server)

    def submit(self, site: int, request: Request) -> JobStatus:
        with self.server.transaction(write=True) as connection:
            job = add(connection, site, request.encoded(), "request")
        return self.look(job).status

    def submit_pushed(self, site: int) -> None:
        with self.server.transaction(write=True) as connection:
            add_for_pushed(connection, site)

    def jobs(self) -> list[JobStatus]:
        """All that are open, and the last that ended. The oldest come first."""
        ended = select(builds.c.id).where(self._shown, builds.c.state.not_in(OPEN)).order_by(builds.c.number.desc())
        with self.server.transaction() as connection:
            listed = builds.c.state.in_(OPEN) | builds.c.id.in_(ended.limit(_MOST_ENDED))
            return [status for status, _ in self._statuses(connection, listed)]

    def look(self, job: str, after: int | None = None) -> Sighting:
        """With the events that came `after` the one of that number."""
        with self.server.transaction() as connection:
            if not (found := self._statuses(connection, builds.c.id == job)):
                raise NotFoundError(f"There is no job {job!r}. `sitegraph jobs` lists them.")
            ((status, row),), unseen = found, []
            if after is not None and after < row.events:
                newer = select(build_events).where(build_events.c.build == job, build_events.c.number > after)
                rows = connection.execute(newer.order_by(build_events.c.number))
                unseen = [(each.number, _events.decode(each.event)) for each in rows]
        error = getattr(errors, row.error_kind, SitegraphError)(status.error) if status.error else None
        return Sighting(status, error, row.events, unseen)

    def cancel(self, job: str) -> JobStatus:
        """The worker learns of it when it next reports."""
        with self.server.transaction(write=True) as connection:
            still_open = update(builds).where(self._shown, builds.c.id == job, builds.c.state.in_(OPEN))
            connection.execute(still_open.values(state="cancelled", changed_at=func.now()))
        return self.look(job).status

    def count_workers(self) -> int:
        with self.server.transaction() as connection:
            return tasks.count_workers(connection, self.settings.worker_timeout)

    def _statuses(
        self, connection: Connection, which: ColumnElement[bool]
    ) -> list[tuple[JobStatus, Row[*tuple[Any, ...]]]]:
        columns = builds.c["status", "state", "error_kind", "events"]
        rows = connection.execute(select(*columns).where(self._shown, which).order_by(builds.c.number)).all()
        found = [(status_of(row), row) for row in rows]
        still_open = [status for status, _ in found if status.is_open]
        if still_open and not tasks.count_workers(connection, self.settings.worker_timeout):
            for status in still_open:
                status.state, status.notice = "waiting", NO_WORKER
        return found


def status_of(row: Row[*tuple[Any, ...]]) -> JobStatus:
    return msgspec.structs.replace(msgspec.json.decode(row.status, type=JobStatus), state=row.state)


def add(connection: Connection, site: int, request: str, cause: Cause) -> str:
    """The job is in both queues once the transaction is committed, or in neither."""
    take_turn(connection, Lock.QUEUEING, site)
    if not (found := connection.execute(select(*sites.c["name", "source"]).where(sites.c.id == site)).first()):
        raise UsageError("The site has just been removed.")
    rivals = select(builds.c.id).where(builds.c.site_id == site, builds.c.state.in_(OPEN), builds.c.cause != "push")
    if cause != "push" and (rival := connection.scalar(rivals)):
        raise JobBusyError(found.name, rival)
    status = JobStatus(state="waiting", source=found.source, site=found.name, cause=cause)
    row = {"id": status.job, "site_id": site, "site_name": found.name, "cause": cause, "state": status.state}
    connection.execute(insert(builds).values(**row, request=request, status=msgspec.json.encode(status).decode()))
    tasks.defer_build(connection, status.job, site)
    return status.job


def add_for_pushed(connection: Connection, site: int, stand_ins: tuple[str, ...] = ("waiting",)) -> None:
    """Any build takes in the pushed items, so none is added beside one in a state among `stand_ins`."""
    take_turn(connection, Lock.QUEUEING, site)
    has_just_failed = (
        (builds.c.cause == "push")
        & builds.c.state.in_(("failed", "cancelled"))
        & (builds.c.changed_at > func.now() - _REST_AFTER_FAILURE)
    )
    others = exists().where(builds.c.site_id == site, builds.c.state.in_(stand_ins) | has_just_failed)
    if not connection.scalar(select(others)):
        add(connection, site, Request({"crawl": False}, Limits([], [])).encoded(), "push")
