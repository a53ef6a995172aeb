"""The sites in a PostgreSQL database."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sqlalchemy import ColumnElement, delete, select, true, update
from sqlalchemy.exc import IntegrityError

from sitegraph.errors import NotFoundError
from sitegraph.store import tables
from sitegraph.store.catalog import Catalog, Only
from sitegraph.store.postgres import tables as own_tables
from sitegraph.store.postgres import vectors
from sitegraph.store.postgres.database import SiteRows
from sitegraph.store.postgres.server import Lock, server_at, take_turn
from sitegraph.store.session import Session
from sitegraph.store.site_store import being_built, insert_site
from sitegraph.store.tables import sites


class ServerCatalog(Catalog):
    def __init__(self, url: str, only: Only) -> None:
        super().__init__(only)
        self.server = server_at(url)

    def __str__(self) -> str:
        return self.server.name[0].upper() + self.server.name[1:]

    def _names(self) -> Iterator[str]:
        return iter(self._ids(true()))

    def _serial(self, name: str) -> int | None:
        return self._ids(sites.c.name == name).get(name)

    def _built_from(self, source_key: str) -> Iterator[str]:
        return iter(self._ids(sites.c.source_key == source_key))

    def _database(self, name: str) -> SiteRows:
        if (site := self._serial(name)) is None:
            raise NotFoundError(f"There is no site {name!r}.")
        return SiteRows(self.server, site, name)

    @contextmanager
    def _creating(self) -> Iterator[None]:
        with self.server.transaction(write=True) as connection:
            take_turn(connection, Lock.CREATING)
            yield

    def _create(self, name: str, source: str, source_key: str, fill: Callable[[Session], None]) -> None:
        with self.server.transaction(write=True) as connection:
            try:
                site = insert_site(connection, name, source, source_key)
            except IntegrityError:
                raise being_built(name) from None
            fill(Session(SiteRows(self.server, site, name), connection, name))

    def _remove(self, name: str) -> None:
        database = self._database(name)
        with database.lock(being_built(name)), database.transaction(write=True) as connection:
            for table in (*tables.metadata.tables.values(), *own_tables.metadata.tables.values()):
                if "site" in table.c:
                    connection.execute(delete(table).where(table.c.site == database.site))
            jobs = own_tables.builds.c
            waiting = update(own_tables.builds).where(jobs.site_id == database.site, jobs.state == "waiting")
            connection.execute(waiting.values(state="cancelled"))
            vectors.forget(Session(database, connection, name))
            connection.execute(delete(sites).where(sites.c.id == database.site))

    def _ids(self, which: ColumnElement[bool]) -> dict[str, int]:
        with self.server.transaction() as connection:
            return {row.name: row.id for row in connection.execute(select(sites.c.name, sites.c.id).where(which))}
