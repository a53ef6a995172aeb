"""What all of a workspace's operations share: its settings, and the way from a name to a site."""

from contextlib import suppress
from os import PathLike, fspath
from typing import TYPE_CHECKING, Self
from weakref import WeakSet

from sitegraph.errors import NotFoundError, UsageError
from sitegraph.settings import Setting, load_settings, user_path
from sitegraph.sources.target import parse_target

if TYPE_CHECKING:
    from sitegraph.site import Site
    from sitegraph.store.catalog import Catalog, Only

type StrPath = str | PathLike[str]


class WorkspaceBase:
    _only: Only = None
    """A server narrows this to the sites of the caller's token."""

    def __init__(self, home: StrPath | None = None, **settings: object) -> None:
        self.settings, self._config = load_settings(home=home and fspath(home), **settings)
        self._opened: WeakSet[Site] = WeakSet()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close every site that this workspace opened."""
        for site in list(self._opened):
            site.close()

    def config(self) -> list[Setting]:
        """Each setting's value, and where it comes from."""
        return self._config

    def _catalog(self) -> Catalog:
        from sitegraph.store.catalog import open_catalog

        return open_catalog(self.settings, self._only)

    def _is_site(self, text: str) -> bool:
        with suppress(NotFoundError):
            return bool(self._name_of(text))
        return False

    def _name_of(self, text: str, catalog: Catalog | None = None) -> str:
        catalog = catalog or self._catalog()
        if catalog.has(text):
            return text
        keys = [str(user_path(text).resolve())] if "\0" not in text else []
        with suppress(UsageError):
            keys.append(parse_target(text).key)
        for key in dict.fromkeys(keys):
            if name := catalog.name_for(key):
                return name
        names = catalog.names()
        known = f"There are: {', '.join(names[:10])}." if names else "Make one with `sitegraph build ADDRESS`."
        raise NotFoundError(f"There is no site {text!r}. {known}")
