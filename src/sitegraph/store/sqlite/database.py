"""A site's SQLite file: connections, transactions and errors."""

import sqlite3
from collections.abc import Iterable, Iterator
from compression.zstd import ZstdError
from contextlib import AbstractContextManager, contextmanager
from itertools import batched, chain
from pathlib import Path
from typing import Any

from msgspec import DecodeError
from sqlalchemy import URL, Connection, Table, create_engine, event
from sqlalchemy.exc import DBAPIError

from sitegraph.errors import BusyError, StoreError
from sitegraph.files import LocalFile, exclusively
from sitegraph.store.database import DAMAGED, Database, removed
from sitegraph.store.migrations import migrate
from sitegraph.store.sqlite import full_text
from sitegraph.store.tables import metadata

_BUSY_SECONDS = 60
_CACHE, _CACHE_PER_PAGE, _MOST_CACHE, _STREAMING_CACHE = 48 << 10, 3, 1 << 20, 8 << 10
"""In KiB."""
_ROWS_PER_STATEMENT = 32
_ROWS_LEFT = (10**8, 10**8, 10, 2, 1)
"""In all, and after each column of an index. The first is large, so that even thousands of keys are looked up."""
_ADVICE = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space and run the command again; the last graph is intact",
    sqlite3.SQLITE_READONLY: "it is read-only",
    sqlite3.SQLITE_CANTOPEN: "the file cannot be opened. Even reading it needs the right to write to its folder",
    sqlite3.SQLITE_IOERR: "the disk failed or is full. The last graph is intact",
    sqlite3.SQLITE_BUSY: "another program has it locked",
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
}


def lock_path(path: Path) -> Path:
    return path.with_suffix(".lock")


class SiteFile(Database):
    site = 1
    full_text = full_text
    rows_per_fetch = 64

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._path = path
        # The driver's own transactions begin only at a write, and so would let a reader see two runs.
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure)
        try:
            migrate(self.transaction, self.name, _create)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def transaction(self, write: bool = False, durable: bool = False) -> Iterator[Connection]:
        with self._connection() as connection:
            if write:
                # With a write-ahead log, `NORMAL` survives a kill, and spares each commit a wait for the disk.
                connection.exec_driver_sql(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
            connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        # A new connection would make an empty file in its place, and an old one would write to the deleted file.
        if not self._path.exists():
            raise removed(self._path.stem)
        try:
            with self._engine.begin() as connection:
                yield connection
        except (DBAPIError, sqlite3.Error) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            advice = _ADVICE.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF)
            if str(cause).startswith("Could not decode"):
                advice = DAMAGED
            if advice is None:
                raise
            raise StoreError(f"Cannot use {self.name}: {advice}.") from error
        except (UnicodeDecodeError, ZstdError, DecodeError) as error:
            # SQLite notices damage to its own structure, but not to the values that it holds.
            raise StoreError(f"Cannot use {self.name}: {DAMAGED}.") from error

    def load(self, connection: Connection, table: Table, rows: Iterable[tuple[Any, ...]]) -> None:
        names = ", ".join(f'"{column.name}"' for column in table.columns)
        start, row = (
            f"INSERT OR FAIL INTO {table.name} ({names}) VALUES ",
            f"({self.site:d}{', ?' * (len(table.c) - 1)})",
        )
        # Many rows to a statement are faster. `OR FAIL` spares each a journal, and an error undoes them all anyway.
        for batch in batched(rows, 100 * _ROWS_PER_STATEMENT, strict=False):
            groups = list(batched(batch, _ROWS_PER_STATEMENT, strict=False))
            rest = groups.pop() if len(groups[-1]) < _ROWS_PER_STATEMENT else ()
            if groups:
                flat = [tuple(chain.from_iterable(group)) for group in groups]
                connection.exec_driver_sql(start + ", ".join([row] * _ROWS_PER_STATEMENT), flat)
            if rest:
                connection.exec_driver_sql(start + row, list(rest))

    def lock(self, refusal: BusyError) -> AbstractContextManager[None]:
        return exclusively(lock_path(self._path), refusal)

    def owners_file(self, kind: str, path: str) -> LocalFile:
        return LocalFile(Path(path) if path else self._path.with_suffix(f".{kind}.toml"), may_lack=kind == "decisions")

    def make_room(self, connection: Connection, pages: int) -> None:
        """Ids are random, so a build is many times slower once the indexes no longer fit the cache."""
        connection.exec_driver_sql(f"PRAGMA cache_size=-{min(max(pages * _CACHE_PER_PAGE, _CACHE), _MOST_CACHE):d}")

    @contextmanager
    def streaming(self, connection: Connection) -> Iterator[None]:
        """One pass over a whole site gains little from a cache, and each of its sorts may take as much again."""
        connection.exec_driver_sql(f"PRAGMA cache_size=-{_STREAMING_CACHE}")
        try:
            yield
        finally:
            connection.exec_driver_sql(f"PRAGMA cache_size=-{_CACHE}")

    def give_back_space(self) -> None:
        with self._connection() as connection:
            connection.exec_driver_sql("VACUUM")

    def close(self) -> None:
        self._engine.dispose()


def _create(connection: Connection) -> None:
    metadata.create_all(connection, checkfirst=False)
    full_text.create(connection)
    _describe_indexes(connection)


def _describe_indexes(connection: Connection) -> None:
    """Tell the planner that all rows have the same site. It would take that for a narrow search, and scan them all."""
    connection.exec_driver_sql("ANALYZE sqlite_schema")
    found = connection.exec_driver_sql(
        "SELECT tbl_name, s.name, count(*) FROM sqlite_schema AS s, pragma_index_info(s.name) AS c "
        "WHERE type = 'index' GROUP BY s.name HAVING max(c.seqno = 0 AND c.name = 'site')"
    )
    rows = [(table, index, " ".join(map(str, _ROWS_LEFT[: 1 + size]))) for table, index, size in found]
    connection.exec_driver_sql("INSERT INTO sqlite_stat1 VALUES (?, ?, ?)", rows)
    # This time it loads them.
    connection.exec_driver_sql("ANALYZE sqlite_schema")


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # With a write-ahead log, readers keep the last graph while a build writes.
    for pragma in ("page_size=16384", "journal_mode=WAL", f"cache_size=-{_CACHE}"):
        connection.execute(f"PRAGMA {pragma}").close()
