"""One site's place in the store: its row, its transactions and its lock."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

import msgspec
from sqlalchemy import Connection, insert, select, update

from sitegraph.errors import BusyError, StoreError
from sitegraph.files import TextFile
from sitegraph.records.crawl import BuildOptions
from sitegraph.store.database import DAMAGED, Database
from sitegraph.store.session import Session
from sitegraph.store.tables import sites


def being_built(name: str) -> BusyError:
    return BusyError(f"Another process is building {name}. Wait for it to end, or stop it.")


def insert_site(connection: Connection, name: str, source: str, source_key: str) -> int:
    row = {"name": name, "source": source, "source_key": source_key, "options": "{}", "current_run": 0, "oldest_run": 0}
    return int(connection.execute(insert(sites).values(row).returning(sites.c.id)).scalar_one())


class SiteStore:
    def __init__(self, database: Database) -> None:
        self.database = database
        with database.transaction() as connection:
            row = connection.execute(select(sites).where(sites.c.id == database.site)).first()
        if row is None:
            database.close()
            raise StoreError(f"Cannot use {database.name}: {DAMAGED}.")
        self.name: str = row.name
        self.source: str = row.source
        self.source_key: str = row.source_key

    @property
    def is_web(self) -> bool:
        return self.source.startswith(("http://", "https://"))

    def decisions_file(self, options: BuildOptions) -> TextFile:
        return self.database.owners_file("decisions", options.decisions)

    def schema_file(self, options: BuildOptions) -> TextFile | None:
        return self.database.owners_file("schema", options.schema) if options.schema else None

    @contextmanager
    def session(self, write: bool = False, durable: bool = False) -> Iterator[Session]:
        with (
            self.database.transaction(write, durable) as connection,
            closing(Session(self.database, connection, self.name)) as session,
        ):
            yield session

    def lock(self) -> AbstractContextManager[None]:
        return self.database.lock(being_built(self.name))

    def options(self) -> BuildOptions:
        with self.session() as session:
            return load_options(session)

    def close(self) -> None:
        self.database.close()


def mark_deterministic(store: SiteStore, options: BuildOptions, mark: bool | None, needs_model: bool) -> BuildOptions:
    """The options with the site's mark, which only False lifts. A new mark holds even if the build fails."""
    kept = store.options()
    options = msgspec.structs.replace(options, deterministic=kept.deterministic if mark is None else mark)
    if needs_model:
        options.allow_models(store.name, "A build with a model or embeddings")
    if mark and not kept.deterministic:
        with store.session(write=True) as session:
            save_options(session, msgspec.structs.replace(kept, deterministic=True))
    return options


def load_options(session: Session) -> BuildOptions:
    return msgspec.json.decode(session.site_value(sites.c.options), type=BuildOptions)


def save_options(session: Session, options: BuildOptions) -> None:
    session.execute(
        update(sites).where(sites.c.id == session.site).values(options=msgspec.json.encode(options).decode())
    )
