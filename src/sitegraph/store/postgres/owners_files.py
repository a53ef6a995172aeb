"""The owner's decisions and schema, kept in the database because hosts share nothing else.

A file that the owner names mirrors the text on the host where it was named, so it can be edited and kept in git.
"""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, select, update
from sqlalchemy.dialects.postgresql import insert

from sitegraph.errors import UsageError
from sitegraph.files import LocalFile
from sitegraph.store.postgres.server import Server
from sitegraph.store.postgres.tables import owners_files


class StoredFile:
    def __init__(self, server: Server, site_name: str, kind: str, path: str) -> None:
        self._server = server
        self._site_name, self._kind, self._path = site_name, kind, path
        self._ours = (owners_files.c.site_name == site_name) & (owners_files.c.kind == kind)

    def __str__(self) -> str:
        return self._path or f"The database's {self._kind} of {self._site_name}"

    def adopt(self) -> None:
        """A file that exists takes the place of the stored text, as it does on SQLite."""
        if self._kind == "schema":
            # A mistyped name must be refused, and not get the last schema written to it.
            LocalFile(Path(self._path)).read()
        with self._row() as (connection, row):
            if (row.host, row.path) != (socket.gethostname(), self._path):
                self._save(connection, host=socket.gethostname(), path=self._path, mirrored=row.text)

    def read(self) -> str:
        with self._server.transaction() as connection:
            held = connection.execute(select(owners_files).where(self._ours)).first()
        if not (held and self._is_mirrored_here(held)):
            return str(held.text) if held else ""
        with self._row() as (connection, row):
            file = LocalFile(Path(self._path))
            if not file.path.exists() or (edited := file.read()) == row.mirrored != row.text:
                if row.text:
                    self._mirror(connection, row.text)
                return str(row.text)
            if row.mirrored != row.text != edited:
                raise UsageError(
                    f"{self._path} was edited, and the site's {self._kind} were changed from another host too. "
                    "Move the file away, and the next command writes the stored ones in its place. Then edit those."
                )
            if edited != row.mirrored:
                self._save(connection, text=edited, mirrored=edited)
            return edited

    def write(self, text: str) -> None:
        with self._row() as (connection, row):
            self._save(connection, text=text)
            if self._is_mirrored_here(row):
                self._mirror(connection, text)

    def _is_mirrored_here(self, row: Row[*tuple[Any, ...]]) -> bool:
        return bool(self._path) and (row.host, row.path) == (socket.gethostname(), self._path)

    def _mirror(self, connection: Connection, text: str) -> None:
        LocalFile(Path(self._path)).write(text)
        self._save(connection, mirrored=text)

    def _save(self, connection: Connection, **values: str) -> None:
        connection.execute(update(owners_files).where(self._ours).values(values))

    @contextmanager
    def _row(self) -> Iterator[tuple[Connection, Row[*tuple[Any, ...]]]]:
        empty = dict.fromkeys(("text", "host", "path", "mirrored"), "")
        with self._server.transaction(write=True) as connection:
            connection.execute(
                insert(owners_files)
                .values(site_name=self._site_name, kind=self._kind, **empty)
                .on_conflict_do_nothing()
            )
            yield connection, connection.execute(select(owners_files).where(self._ours).with_for_update()).one()
