"""The sites in a data folder, one SQLite file each."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sitegraph.errors import BusyError, NotFoundError, StoreError
from sitegraph.files import exclusively
from sitegraph.store.catalog import Catalog, Only
from sitegraph.store.session import Session
from sitegraph.store.site_store import being_built, insert_site
from sitegraph.store.sqlite.database import SiteFile, lock_path


class FolderCatalog(Catalog):
    def __init__(self, home: Path, only: Only) -> None:
        super().__init__(only)
        self._folder = home / "sites"

    def __str__(self) -> str:
        return str(self._folder)

    def _names(self) -> Iterator[str]:
        return (path.stem for path in self._folder.glob("*.db"))

    def _serial(self, name: str) -> int | None:
        with suppress(OSError):
            return self._path(name).stat().st_ino if self._path(name).is_file() else None
        return None

    def _built_from(self, source_key: str) -> Iterator[str]:
        for name in self.names():
            # A file that is damaged, or has just been removed, must not stand in the way of the other sites.
            with suppress(StoreError, NotFoundError), closing(self.open(name)) as store:
                if store.source_key == source_key:
                    yield name

    def _database(self, name: str) -> SiteFile:
        return SiteFile(self._path(name))

    @contextmanager
    def _creating(self) -> Iterator[None]:
        with self._writing(), exclusively(self._folder / ".lock", BusyError("Another process is creating a site."), 30):
            yield

    def _create(self, name: str, source: str, source_key: str, fill: Callable[[Session], None]) -> None:
        path = self._path(name)
        draft = path.with_suffix(".new")
        with self._writing(), exclusively(lock_path(path), being_built(name)):
            if path.exists():
                raise being_built(name)
            self._delete(draft)
            self._delete(path)
            try:
                draft.touch(0o644)
                with closing(SiteFile(draft)) as database, database.transaction(write=True) as connection:
                    insert_site(connection, name, source, source_key)
                    fill(Session(database, connection, name))
                draft.rename(path)
            finally:
                self._delete(draft)

    def _remove(self, name: str) -> None:
        with exclusively(lock_path(self._path(name)), being_built(name)):
            self._delete(self._path(name))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            yield
        except OSError as error:
            raise StoreError(f"Cannot write to {self._folder}: {error.strerror}.") from error

    @staticmethod
    def _delete(path: Path) -> None:
        for ending in ("", "-wal", "-shm"):
            path.with_name(path.name + ending).unlink(missing_ok=True)

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}.db"
