"""What a task has at hand in a worker process: the sites, the operator's limits and a way to report."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, Self

from sitegraph.build.crew import Crew
from sitegraph.ownership.domain import origin_of
from sitegraph.records.jobs import Limits
from sitegraph.service.access import Access
from sitegraph.settings import Settings, load_settings
from sitegraph.site import Site
from sitegraph.sources.target import Target, parse_target
from sitegraph.store.catalog import Catalog, Only, open_catalog
from sitegraph.workspace import Workspace

_MOST_OPEN_SITES = 8


class _Opened(NamedTuple):
    site: Site
    workspace: Workspace
    serial: int | None


class _CallersWorkspace(Workspace):
    def __init__(self, desk: Desk, public_only: bool | None = None) -> None:
        super().__init__(public_only=public_only)
        self._only, self._crew, self._desk = desk.only, desk.crew, desk

    def name_of(self, text: str) -> str:
        return self._name_of(text)

    def _limits(self) -> Limits:
        access = self._desk.access
        return Limits(list(access.hosts), list(map(str, access.roots)))


class Desk:
    """Sites stay open between tasks, as an open site remembers its search index."""

    def __init__(self, access: Access, emit: Callable[[object], None], crew: Crew | None = None) -> None:
        self.emit = emit
        self.crew = crew
        self.settings = Settings()
        self.only: Only = None
        self._access = access
        self._opened: dict[str, _Opened] = {}

    def __enter__(self) -> Self:
        self.refresh(None)
        return self

    def __exit__(self, *_: object) -> None:
        while self._opened:
            self._opened.popitem()[1].workspace.close()

    @property
    def catalog(self) -> Catalog:
        return open_catalog(self.settings, self.only)

    @property
    def access(self) -> Access:
        """A token for some sites reads only their own folders, as the rest of a root may hold other sites' files."""
        if self.only is None:
            return self._access
        sources = (Path(each.source) for each in self.workspace().sites())
        own = (source for source in sources if any(map(source.is_relative_to, self._access.roots)))
        return Access(self._access.hosts, tuple(own))

    def refresh(self, only: Only) -> None:
        """Begin a task. Let go of what a changed settings file has made stale, and of the files of removed sites."""
        before, self.settings, self.only = self.settings, load_settings()[0], only
        for name, opened in list(self._opened.items()):
            if self.settings != before or not (self.settings.database_url or self._is_current(opened)):
                self._opened.pop(name).workspace.close()

    def site(self, name: str) -> Site:
        """By its name or its source."""
        # The serial is taken first, so that a site which is replaced while it opens counts as stale.
        if (serial := self.catalog.serial(name)) is None:
            name = _CallersWorkspace(self).name_of(name)
            serial = self.catalog.serial(name)
        opened = self._opened.get(name)
        if opened is None or opened.serial != serial:
            workspace = self.unlimited_workspace()
            self._opened[name] = _Opened(workspace.site(name), workspace, serial)
            if opened:
                opened.workspace.close()
            elif len(self._opened) > _MOST_OPEN_SITES:
                self._opened.pop(next(iter(self._opened))).workspace.close()
        self._opened[name] = self._opened.pop(name)
        return self._opened[name].site

    def _is_current(self, opened: _Opened) -> bool:
        return open_catalog(self.settings).serial(opened.site.name) == opened.serial

    def reach(self, source: str) -> Target:
        """An address with its scheme, or else a path, if the operator allows it."""
        if source.strip().lower().startswith(("http://", "https://")):
            target = parse_target(source)
            self.access.check_address(target.source)
            return target
        return Target(str(self.access.path(source)), {})

    def workspace(self) -> Workspace:
        return _CallersWorkspace(self, public_only=True)

    def unlimited_workspace(self) -> Workspace:
        """One that may dial any address that it is given."""
        return _CallersWorkspace(self)

    def workspace_for_proof(self, site: str) -> Workspace:
        """One that may read the proof of a site's domain."""
        with closing(self.catalog.open(self.site(site).name)) as store, store.session() as session:
            return self.workspace_for(Target(origin_of(session), {}))

    def workspace_for(self, target: Target) -> Workspace:
        """One that dials no private address, unless the operator lists the target's host."""
        return self.unlimited_workspace() if target.is_web and self.access.lists(target.source) else self.workspace()
