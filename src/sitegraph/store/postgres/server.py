"""A PostgreSQL database: connections, transactions, locks and errors."""

import atexit
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from functools import cache
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, create_engine, event, func, select
from sqlalchemy.exc import DBAPIError

from sitegraph.errors import BusyError, StoreError, UnreachableError, UsageError
from sitegraph.settings import DATABASE_URL_ADVICE
from sitegraph.store.migrations import migrate
from sitegraph.store.postgres import schema

_BUSY_SECONDS = 60
_SESSION = {
    "search_path": schema.NAME,
    "client_encoding": "UTF8",
    "lock_timeout": f"{_BUSY_SECONDS}s",
    # Compiling a query takes longer than any of ours runs.
    "jit": "off",
    "work_mem": "64MB",
    # A cursor is read to its end.
    "cursor_tuple_fraction": "1",
    # A build computes for minutes inside its transaction, and the connection that holds its lock is idle throughout.
    "idle_in_transaction_session_timeout": "0",
    "idle_session_timeout": "0",
    # The server then lets go of a dead host's locks within a minute, and not after two hours.
    "tcp_keepalives_idle": "30",
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
}
_CLIENT = {
    "connect_timeout": "10",
    "application_name": "sitegraph",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
}
_ADVICE: dict[type[Exception], str] = {
    psycopg.errors.DiskFull: "its disk is full. The last graph is intact",
    psycopg.errors.LockNotAvailable: "another program has the site locked",
    psycopg.errors.ReadOnlySqlTransaction: "it is read-only",
}


class Lock(IntEnum):
    """The first key of an advisory lock. Other programs share these numbers, so they begin with "sg"."""

    SCHEMA = 0x73670000
    CREATING = 0x73670001
    BUILDING = 0x73670002
    WRITING = 0x73670003
    QUEUEING = 0x73670004
    RESCUING = 0x73670005


@cache
def server_at(url: str) -> Server:
    """One pool of connections for all the sites that a process opens."""
    server = Server(url)
    atexit.register(server.close)
    return server


class Server:
    def __init__(self, url: str) -> None:
        try:
            # SQLAlchemy's spelling is common in deployments.
            given = conninfo_to_dict(url.replace("+psycopg://", "://", 1))
        except psycopg.Error, UnicodeEncodeError:
            # The driver's message would quote the password.
            raise UsageError(DATABASE_URL_ADVICE) from None
        options = " ".join([str(given.get("options", "")), *(f"-c {name}={to}" for name, to in _SESSION.items())])
        self.parameters: dict[str, Any] = {**_CLIENT, **given, "options": options.strip()}
        self.name = f"the PostgreSQL database {given.get('dbname', '')}".strip()
        # A plan that was kept from when a table was small would be used for all of a bulk load.
        self._engine = create_engine(
            "postgresql+psycopg://",
            connect_args={**self.parameters, "prepare_threshold": None},
            pool_pre_ping=True,
            pool_size=3,
            max_overflow=-1,
            use_native_hstore=False,
        )
        event.listen(self._engine, "before_cursor_execute", _without_nul, retval=True)
        try:
            migrate(self._changing_schema, self.name, schema.create)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[Connection]:
        """A reader sees one state throughout. A writer takes a lock first, and must then see what came before it."""
        with self.errors(), self._engine.connect() as connection:
            if not write:
                connection.execution_options(isolation_level="REPEATABLE READ")
            with connection.begin():
                yield connection

    @contextmanager
    def holding(self, lock: Lock, key: int, refusal: BusyError | None = None) -> Iterator[psycopg.Connection]:
        """The lock lasts as long as the connection that is yielded. With no `refusal`, it is waited for."""
        with self.errors():
            holder = psycopg.connect(autocommit=True, **self.parameters)
        with holder:
            with self.errors():
                function = "pg_try_advisory_lock" if refusal else "pg_advisory_lock"
                taken = holder.execute(f"SELECT {function}({lock:d}, {key:d})").fetchone()
            if refusal and taken != (True,):
                raise refusal
            try:
                yield holder
            finally:
                # Closing lets go of it too, but only after a moment in which the next build would be refused.
                with suppress(psycopg.Error):
                    holder.execute("SELECT pg_advisory_unlock_all()")

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, psycopg.Error) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            assert isinstance(cause, psycopg.Error)
            said = " ".join(str(cause).partition("\n")[0].split()).rstrip(".")
            if advice := _ADVICE.get(type(cause)):
                raise StoreError(f"Cannot use {self.name}: {advice}.") from error
            # Classes 08 and 57P are a lost connection and a server that stops or starts.
            if isinstance(cause, psycopg.OperationalError) and (cause.sqlstate or "08").startswith(("08", "57P")):
                raise UnreachableError(f"Cannot reach {self.name}: {said}.") from error
            if isinstance(cause, psycopg.OperationalError | psycopg.errors.InsufficientPrivilege):
                raise StoreError(f"Cannot use {self.name}: {said}.") from error
            raise

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _changing_schema(self, write: bool) -> Iterator[Connection]:
        with self.transaction(write) as connection:
            if write:
                take_turn(connection, Lock.SCHEMA)
            yield connection


def take_turn(connection: Connection, lock: Lock, key: int = 0) -> None:
    """Wait for a lock that lasts until the transaction ends."""
    connection.execute(select(func.pg_advisory_xact_lock(int(lock), key)))


def driver_of(connection: Connection) -> psycopg.Connection:
    driver = connection.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    return driver


def as_text(value: Any) -> Any:
    """PostgreSQL's text cannot hold a NUL."""
    if isinstance(value, list):
        return list(map(as_text, value))
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value


def _without_nul(_: Any, __: Any, statement: str, parameters: Any, ___: Any, is_many: bool) -> tuple[str, Any]:
    def cleaned(values: Any) -> Any:
        return {name: as_text(value) for name, value in values.items()} if isinstance(values, dict) else values

    return statement, list(map(cleaned, parameters)) if is_many else cleaned(parameters)
