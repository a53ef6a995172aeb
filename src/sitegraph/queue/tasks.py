"""Procrastinate's side of the queue: its tables, and the jobs that are put into them.

A job there holds only an id. What to do, and how it goes, is in our own tables.
"""

from functools import cache
from pathlib import Path

from procrastinate import SyncPsycopgConnector
from procrastinate.jobs import Job
from procrastinate.manager import JobManager
from procrastinate.schema import SchemaManager
from sqlalchemy import Connection, insert, select, text

from sitegraph.store.postgres.server import Lock, Server, driver_of, take_turn
from sitegraph.store.postgres.tables import queue_migrations
from sitegraph.structure.packing import code_version

BUILDS = "builds"
BUILD_TASK, BATCH_TASK = "build", "batch"
_LOOPS_PER_WORKER = 2

# It is only ever given the caller's connection, and so opens none.
_manager = JobManager(SyncPsycopgConnector())


def batch_queue() -> str:
    """Only the same code gives the same results, so workers of two versions never share a build."""
    return f"batches-{code_version():x}"


def defer_build(connection: Connection, job: str, site: int) -> None:
    _defer(connection, BUILDS, BUILD_TASK, job, lock=f"site-{site}")


def defer_batch(connection: Connection, batch: str) -> None:
    _defer(connection, batch_queue(), BATCH_TASK, batch, lock=None)


def _defer(connection: Connection, queue: str, task: str, name: str, lock: str | None) -> None:
    job = Job(id=None, queue=queue, task_name=task, task_kwargs={"name": name}, lock=lock, queueing_lock=None)
    _manager.defer_job(job, driver_of(connection))


def count_workers(connection: Connection, timeout: float) -> int:
    alive = text("SELECT count(*) FROM procrastinate_workers WHERE last_heartbeat > now() - make_interval(secs => :s)")
    return -(-int(connection.scalar(alive, {"s": timeout})) // _LOOPS_PER_WORKER)


@cache
def install(server: Server) -> None:
    """Make Procrastinate's tables, or bring them up to the version that is installed."""
    migrations = {path.name: path for path in sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))}
    while True:
        # Each has a transaction of its own, as a new value of an enum cannot be used before it is committed.
        with server.transaction(write=True) as connection:
            if not migrations.keys() - _applied(connection):
                return
            take_turn(connection, Lock.SCHEMA)
            applied = _applied(connection)
            if missing := [name for name in migrations if name not in applied][: 1 if applied else None]:
                script = migrations[missing[0]].read_text("utf-8") if applied else SchemaManager.get_schema()
                driver_of(connection).execute(script.encode())
                connection.execute(insert(queue_migrations), [{"name": name} for name in missing])


def _applied(connection: Connection) -> set[str]:
    return set(connection.scalars(select(queue_migrations.c.name)))
