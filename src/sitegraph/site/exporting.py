"""Taking a site's graph elsewhere."""

import os
from collections.abc import Callable, Iterator
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from sitegraph.files import write_whole
from sitegraph.site.base import SiteBase
from sitegraph.store.runs import RunName

if TYPE_CHECKING:
    from sitegraph.export.neo4j import Synced


class Exporting(SiteBase):
    def export(
        self, format: str = "jsonl", *, as_of: RunName | None = None, typed_edges: bool = False
    ) -> Iterator[bytes]:
        """The graph as a stream of bytes. For `markdown`, that is a zip archive of the pages."""
        from sitegraph.export import export

        with self._all_records(as_of) as records:
            yield from export(records, format, typed_edges)

    def export_to(
        self,
        path: str | PathLike[str],
        format: str = "jsonl",
        *,
        as_of: RunName | None = None,
        typed_edges: bool = False,
    ) -> None:
        """Write an export to a file, whole or not at all. `markdown` fills a folder, unless the name ends in `.zip`."""
        name = os.path.expanduser(path)  # noqa: PTH111 - A `Path` would make stdout of `./-`.
        if format == "markdown" and not (name == "-" or name.lower().endswith(".zip") or typed_edges):
            from sitegraph.export.markdown import write_folder

            with self._all_records(as_of) as records:
                return write_folder(records, Path(name))
        chunks = self.export(format, as_of=as_of, typed_edges=typed_edges)
        # The first chunk comes only after the arguments were checked.
        return write_whole(name, chain([next(chunks, b"")], chunks))

    def sync_neo4j(
        self,
        uri: str = "bolt://localhost:7687",
        *,
        user: str = "neo4j",
        password: str | None = None,
        database: str | None = None,
        typed_edges: bool = False,
        on_progress: Callable[[Synced], None] = lambda _: None,
    ) -> Synced:
        """Write the graph over Bolt, and remove what the site no longer states.

        The password is that in `NEO4J_PASSWORD` by default.
        """
        from sitegraph.export.neo4j import sync

        password = password or os.environ.get("NEO4J_PASSWORD")
        with self._all_records() as records:
            return sync(records, uri, (user, password) if password else None, database, typed_edges, on_progress)
