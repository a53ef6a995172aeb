"""One site's rows in a PostgreSQL database."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import batched
from operator import itemgetter
from typing import Any

import psycopg
from sqlalchemy import Connection, Table, Text

from sitegraph.errors import BusyError
from sitegraph.store.database import Database
from sitegraph.store.postgres import full_text, vectors
from sitegraph.store.postgres.owners_files import StoredFile
from sitegraph.store.postgres.server import Lock, Server, as_text, driver_of, take_turn


class SiteRows(Database):
    full_text = full_text
    vector_search = vectors
    rows_per_fetch = 500

    def __init__(self, server: Server, site: int, site_name: str) -> None:
        self.name = server.name
        self.site = site
        self._server = server
        self._site_name = site_name
        self._lock_holder: psycopg.Connection | None = None

    @contextmanager
    def transaction(self, write: bool = False, durable: bool = False) -> Iterator[Connection]:
        with self._server.transaction(write) as connection:
            if write:
                take_turn(connection, Lock.WRITING, self.site)
                if self._lock_holder:
                    # If this connection was lost, so was the lock, and another build may have begun.
                    self._lock_holder.execute("SELECT")
            yield connection

    def load(self, connection: Connection, table: Table, rows: Iterable[tuple[Any, ...]]) -> None:
        names = ", ".join(f'"{column.name}"' for column in table.columns)
        texts = [place for place, column in enumerate(list(table.columns)[1:]) if isinstance(column.type, Text)]
        # Drawing the rows may run queries, which a connection cannot do while it copies.
        for batch in batched(rows, 5000, strict=False):
            has_nul = any("\0" in "".join(filter(None, map(itemgetter(place), batch))) for place in texts)
            with (
                driver_of(connection).cursor() as cursor,
                cursor.copy(f"COPY {table.name} ({names}) FROM STDIN") as copy,
            ):
                for row in batch:
                    copy.write_row((self.site, *(map(as_text, row) if has_nul else row)))

    @contextmanager
    def lock(self, refusal: BusyError) -> Iterator[None]:
        with self._server.holding(Lock.BUILDING, self.site, refusal) as self._lock_holder:
            try:
                yield
            finally:
                self._lock_holder = None

    def owners_file(self, kind: str, path: str) -> StoredFile:
        return StoredFile(self._server, self._site_name, kind, path)

    def make_room(self, connection: Connection, pages: int) -> None:
        """The planner has no statistics of rows that are not committed. A join by hash is linear whatever it thinks."""
        connection.exec_driver_sql("SET LOCAL enable_nestloop = off")

    def give_back_space(self) -> None:
        """Autovacuum does that."""

    def close(self) -> None:
        """The connections are the server's, and serve other sites."""
