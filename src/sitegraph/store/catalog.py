"""The sites of a workspace, whichever database holds them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from functools import cache
from itertools import count
from pathlib import Path

from sqlalchemy import select

from sitegraph.errors import RefusedError, UsageError
from sitegraph.settings import Settings
from sitegraph.store.database import Database
from sitegraph.store.session import Session
from sitegraph.store.site_store import SiteStore
from sitegraph.store.tables import snapshots

_NAME = re.compile(r"\w[\w.-]{0,99}")

type Only = frozenset[str] | None
"""The names of the sites that a caller may know of. None stands for all."""


def open_catalog(settings: Settings, only: Only = None) -> Catalog:
    if not settings.database_url:
        from sitegraph.store.sqlite.catalog import FolderCatalog

        return FolderCatalog(Path(settings.home), only)
    _require_extra()
    from sitegraph.store.postgres.catalog import ServerCatalog

    return ServerCatalog(settings.database_url, only)


def require_postgres(settings: Settings, work: str) -> None:
    if not settings.database_url:
        raise UsageError(f"{work} needs PostgreSQL. Set SITEGRAPH_DATABASE_URL.")
    _require_extra()


@cache
def _require_extra() -> None:
    from importlib.util import find_spec

    if not (find_spec("psycopg") and find_spec("procrastinate")):
        raise UsageError("PostgreSQL needs an extra. Run `pip install '.[postgres]'` in sitegraph's folder.")


class Catalog(ABC):
    """Every way to a site leads through here, so a site outside `only` is as if it were not there."""

    def __init__(self, only: Only) -> None:
        self.only = only

    def names(self) -> list[str]:
        return sorted(filter(self.shows, self._names()))

    def shows(self, name: str) -> bool:
        return self.only is None or name in self.only

    def has(self, name: str) -> bool:
        return self.serial(name) is not None

    def serial(self, name: str) -> int | None:
        """None if there is no such site. It differs once a site has been removed and another has taken its name."""
        return self._serial(name) if _NAME.fullmatch(name) and self.shows(name) else None

    def open(self, name: str) -> SiteStore:
        self._require_shown(name)
        return SiteStore(self._database(name))

    def name_for(self, source_key: str) -> str | None:
        names = sorted(filter(self.shows, self._built_from(source_key)))
        if len(names) > 1:
            raise UsageError(f"Several sites are built from this source: {', '.join(names)}. Give one by its name.")
        return names[0] if names else None

    def open_or_create(self, source: str, source_key: str, name: str | None, default_name: str) -> SiteStore:
        """The site for a source. A different source never takes the place of one that exists."""
        if name is not None and not _NAME.fullmatch(name):
            raise UsageError(
                f"{name!r} cannot name a site. Use up to 100 letters, digits, dots, dashes and underscores."
            )
        with self._creating():
            name = name or self.name_for(source_key) or self._free_name(default_name)
            self._require_shown(name)
            if not self.has(name):
                self._create(name, source, source_key, lambda _: None)
        store = self.open(name)
        if store.source_key != source_key:
            store.close()
            raise UsageError(
                f"The site {name} is built from {store.source}. Choose another --name, or remove it first."
            )
        return store

    def create_like(self, model: SiteStore, fill: Callable[[Session], None]) -> None:
        """A site of the same name and source. It appears with all that `fill` writes, or not at all."""
        self._require_shown(model.name)
        if self.has(model.name):
            raise UsageError(f"{self} has a site {model.name} already. Remove that first.")
        self._create(model.name, model.source, model.source_key, fill)

    def remove(self, name: str) -> None:
        """Delete a site's graph and snapshots. The owner's decisions stay, as no build can bring those back."""
        self._require_shown(name)
        self._remove(name)

    def remove_if_empty(self, name: str) -> None:
        """A first build that failed leaves no site behind, unless there are fetched pages to go on from."""
        with closing(self.open(name)) as store, store.session() as session:
            fetched = select(snapshots.c.checksum).where(session.ours(snapshots)).limit(1)
            is_empty = not session.run and session.scalar(fetched) is None
        if is_empty:
            self.remove(name)

    def _require_shown(self, name: str) -> None:
        if self.only is not None and name not in self.only:
            raise RefusedError(f"This token is only for these sites: {', '.join(sorted(self.only))}.")

    def _free_name(self, wanted: str) -> str:
        # Some file systems ignore case.
        taken = {name.casefold() for name in self.names()}
        candidates = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
        return next(name for name in candidates if name.casefold() not in taken)

    @abstractmethod
    def _names(self) -> Iterator[str]: ...

    @abstractmethod
    def _serial(self, name: str) -> int | None: ...

    @abstractmethod
    def _built_from(self, source_key: str) -> Iterator[str]: ...

    @abstractmethod
    def _database(self, name: str) -> Database: ...

    @abstractmethod
    def _creating(self) -> AbstractContextManager[None]:
        """Keeps two processes from choosing the same name."""

    @abstractmethod
    def _create(self, name: str, source: str, source_key: str, fill: Callable[[Session], None]) -> None: ...

    @abstractmethod
    def _remove(self, name: str) -> None: ...
