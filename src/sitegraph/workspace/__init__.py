"""The entry to the Python API: a data folder or a database, and the sites in it."""

import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from os import fspath
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec import Struct

from sitegraph.errors import NotFoundError, StoreError, UsageError
from sitegraph.records.events import Summary
from sitegraph.sources.target import check_headers, with_cookies
from sitegraph.workspace.base import StrPath
from sitegraph.workspace.queueing import Queueing

if TYPE_CHECKING:
    from sitegraph.build.reading import Reading
    from sitegraph.build.single import Unread
    from sitegraph.site import Site
    from sitegraph.verify.quotes import Check


class SiteInfo(Struct):
    name: str
    source: str
    built_at: str | None
    summary: Summary | None
    """None until a build has finished."""
    error: str | None = None


class Workspace(Queueing):
    """The sites in one data folder or database. Any setting may be given by name, as in `Workspace(delay=0.5)`."""

    def read(
        self,
        *names: StrPath,
        headers: Mapping[str, str] | None = None,
        cookies: StrPath | None = None,
        on_page: Callable[[Reading | Unread], None] | None = None,
    ) -> list[Reading | Unread]:
        """Read files or addresses and store nothing. With `on_page`, results go to it and not into the list."""
        from sitegraph.build.single import read_each
        from sitegraph.sources.lanes import run_blocking

        check_headers(headers or {})
        results: list[Reading | Unread] = []
        run_blocking(
            read_each(
                [fspath(name) for name in names], self.settings, headers or {}, cookies, on_page or results.append
            )
        )
        return results

    def verify(
        self,
        site_or_file: StrPath,
        *,
        stored: bool = False,
        root: StrPath | None = None,
        allow_hosts: Sequence[str] = (),
        headers: Mapping[str, str] | None = None,
        cookies: StrPath | None = None,
    ) -> list[Check]:
        """Read the sources again, and check each quote of a site, a JSONL export, a saved answer or a node.

        A node's files are checked first, and with `stored`, or if one is damaged, they alone.
        A file is not trusted: it reaches a private address only on `allow_hosts`, and files only under `root`.
        """
        from sitegraph.verify.files import read_citations
        from sitegraph.verify.nodes import Node, find_manifest
        from sitegraph.verify.run import verify_file

        check_headers(headers or {})
        path = Path(site_or_file)
        manifest = find_manifest(path) if path.is_file() or not self._is_site(fspath(site_or_file)) else None
        if not (manifest or path.is_file()):
            if root or allow_hosts:
                raise UsageError(f"--root and --allow-host are for a file, and {fspath(site_or_file)} is not one.")
            with self.site(site_or_file) as site:
                return site.verify(stored=stored, headers=with_cookies(headers, cookies, site.source))
        if cookies or (stored and not manifest):
            raise UsageError("--stored and --cookies need a site, and not a file.")
        node = Node(manifest) if manifest else None
        files = node.check_files() if node else []
        if stored or any(file.status == "damaged" for file in files):
            return files
        cited = node.citations() if node else read_citations(path)
        return files + verify_file(path, cited, self.settings, Path(root) if root else None, allow_hosts, headers or {})

    def site(self, name: StrPath) -> Site:
        """A site, by its name or by the address or folder that it was built from."""
        from sitegraph.site import Site

        store = self._catalog().open(self._name_of(fspath(name)))
        self._opened.add(site := Site(store, self.settings))
        # A program that takes a site for each request, and drops it, would otherwise run out of files.
        weakref.finalize(site, store.close)
        return site

    def sites(self) -> list[SiteInfo]:
        from sitegraph.store.runs import list_runs

        catalog, found = self._catalog(), []
        for name in catalog.names():
            try:
                with closing(catalog.open(name)) as store, store.session() as session:
                    run = next(iter(list_runs(session, session.run)), None)
                    built = (run.finished_at, run.summary) if run else (None, None)
                    found.append(SiteInfo(name, store.source, *built))
            except StoreError as error:
                found.append(SiteInfo(name, "", None, None, str(error)))
            except NotFoundError:
                # It was removed after the names were listed.
                continue
        return found

    def remove(self, name: StrPath) -> str:
        """Delete a site with its history and its hosted node, and return its name. Its decisions file stays."""
        from sitegraph.node.folder import NodeFolder

        found = self._name_of(fspath(name))
        for site in list(self._opened):
            if site.name == found:
                site.close()
        self._catalog().remove(found)
        # Or the next site of that name would serve this one's old versions.
        NodeFolder.hosted(self.settings.home, found).delete()
        return found

    def copy(self, name: StrPath, *, to: Literal["postgres", "sqlite"]) -> str:
        """Copy a site with its history and decisions between the data folder and the database. Returns its name."""
        from sitegraph.store.catalog import open_catalog, require_postgres
        from sitegraph.store.copying import copy_site

        if to not in ("postgres", "sqlite"):
            raise UsageError(f"A site is copied to postgres or to sqlite, and not to {to!r}.")
        require_postgres(self.settings, "Copying a site")
        folder, server = open_catalog(msgspec.structs.replace(self.settings, database_url="")), self._catalog()
        origin, destination = (folder, server) if to == "postgres" else (server, folder)
        with closing(origin.open(self._name_of(fspath(name), origin))) as store:
            copy_site(store, destination)
            return store.name
