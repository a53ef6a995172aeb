"""What a task has at hand in a worker process: the sites, the operator's limits and a way to report."""

from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from sitegraph.ownership.domain import origin_of
from sitegraph.service.access import Access
from sitegraph.settings import Settings, load_settings
from sitegraph.site import Site
from sitegraph.sources.target import Target, parse_target
from sitegraph.store.catalog import Catalog, open_catalog
from sitegraph.workspace import Workspace

_MOST_OPEN_SITES = 8


class _Opened(NamedTuple):
    site: Site
    workspace: Workspace
    file: int | None


class Desk:
    """Sites stay open between tasks, as an open site remembers its search index."""

    def __init__(self, access: Access, emit: Callable[[object], None]) -> None:
        self.access = access
        self.emit = emit
        self.settings = Settings()
        self._opened: dict[str, _Opened] = {}

    @property
    def catalog(self) -> Catalog:
        return open_catalog(self.settings)

    def refresh(self) -> None:
        """Let go of what a changed settings file or a removed site has made stale."""
        before, self.settings = self.settings, load_settings()[0]
        for name, opened in list(self._opened.items()):
            if self.settings != before or self.catalog.serial(opened.site.name) != opened.file:
                self._opened.pop(name).workspace.close()

    def site(self, name: str) -> Site:
        if name not in self._opened:
            # Taken first, so that a site which is replaced while it opens counts as stale.
            file, workspace = self.catalog.serial(name), Workspace()
            self._opened[name] = _Opened(workspace.site(name), workspace, file)
            if len(self._opened) > _MOST_OPEN_SITES:
                self._opened.pop(next(iter(self._opened))).workspace.close()
        self._opened[name] = self._opened.pop(name)
        return self._opened[name].site

    def reach(self, source: str) -> Target:
        """An address with its scheme, or else a path, if the operator allows it."""
        if source.strip().lower().startswith(("http://", "https://")):
            target = parse_target(source)
            self.access.check_address(target.source)
            return target
        return Target(str(self.access.path(source)), {})

    def workspace(self) -> Workspace:
        return Workspace(public_only=True)

    def workspace_for_proof(self, site: str) -> Workspace:
        """One that may read the proof of a site's domain."""
        with closing(self.catalog.open(self.site(site).name)) as store, store.session() as session:
            return self.workspace_for(Target(origin_of(session), {}))

    def workspace_for(self, target: Target) -> Workspace:
        """One that dials no private address, unless the operator lists the target's host."""
        return Workspace() if target.is_web and self.access.lists(target.source) else self.workspace()
