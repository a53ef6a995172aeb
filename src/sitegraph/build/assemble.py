"""From the site's pages to its graph, redoing only what changed. All of it is one transaction."""

from collections.abc import Callable, Iterator

from sitegraph.ask.indexing import index_link_texts
from sitegraph.build.collector import WHILE_RESOLVING, collecting_after
from sitegraph.build.extracting import Extracting
from sitegraph.build.inputs import Inputs, Proposed
from sitegraph.build.knowledge import Knowledge, stated_by
from sitegraph.build.pool import Pool
from sitegraph.links.graph import LinkGraph, Standing
from sitegraph.records.crawl import Outline
from sitegraph.records.events import Listener, Stage
from sitegraph.records.graph import PageLink, Source
from sitegraph.records.ids import digest, source_id
from sitegraph.store import cache, tables
from sitegraph.store.graph import GraphWriter, current_pages
from sitegraph.store.passages import PassageWriter
from sitegraph.store.session import Session
from sitegraph.structure.packing import unpack_outline

_LINKS_PER_WRITE = 20_000


class Assembly:
    def __init__(self, session: Session, run: int, inputs: Inputs, earlier: Inputs | None, proposed: Proposed) -> None:
        """`earlier` is what the current graph was made from, if that was with the same code, schema and decisions."""
        self._session = session
        self._inputs = inputs
        self._earlier = earlier
        self._ids = {key: source_id(session.name, copy.url) for key, copy in inputs.pages.items()}
        self._keys = {(copy.url, copy.checksum): key for key, copy in inputs.pages.items()}
        self._held = current_pages(session)
        times = {copy.url: copy.retrieved_at for copy in inputs.pages.values()}
        self._writer = GraphWriter(session, run, times)
        self._index = PassageWriter(session)
        self._extracting = Extracting(session, inputs, proposed, self._writer, self._index)
        self._sources: dict[str, Source] = {}
        self._provided: dict[str, list[tuple[str, str]]] = {}

    async def run(self, pool: Pool, report: Listener) -> Callable[[], None]:
        """Returns the last step, which is the database's own work, so that the caller can do more meanwhile."""
        session, extracting = self._session, self._extracting
        knowledge = Knowledge(session, self._writer, self._inputs.schema, self._inputs.decisions)
        before = None if self._earlier is None else stated_by(session, self._held)
        removed = extracting.before.keys() - self._ids.values()
        extracting.drop(removed)
        self._writer.end_links(removed)
        extracted = await extracting.run(self._ids, self._survey(), pool, report)
        report(Stage("link"))
        has_same_links = self._has_same_links()
        standings = self._held_standings() if has_same_links else self._link()
        report(Stage("resolve"))
        with collecting_after(WHILE_RESOLVING):
            about = knowledge.update(None if extracting.has_regrouped else before, stated_by(session, self._sources))
        for source in self._sources.values():
            source.about = about.get(source.url)
        self._writer.write_pages([self._sources[page] for page in self._ids.values()])
        self._writer.update_pages([{"page": page, **standing._asdict()} for page, standing in standings.items()])
        index_link_texts(session, self._index, only=extracted if has_same_links else None)
        return self._index.finish

    def _outlines(self) -> Iterator[tuple[str, Outline]]:
        """Streamed from the store for each use, so that they are never all in memory."""
        for url, checksum, packed in cache.packed_outlines(self._session):
            if (key := self._keys.get((url, checksum))) is not None:
                yield key, unpack_outline(packed)

    def _survey(self) -> dict[str, bytes]:
        """Note each page and what it provides, and return the fingerprints of its texts."""
        texts = {}
        for key, outline in self._outlines():
            page, copy, texts[key] = self._ids[key], self._inputs.pages[key], outline.fingerprints
            self._sources[page] = Source(
                page, copy.url, outline.title, None, copy.checksum, copy.content_type, outline.language
            )
            if outline.provides:
                self._provided[key] = outline.provides
        return texts

    def _link_graph(self) -> LinkGraph:
        inputs = self._inputs
        if inputs.folder is None:
            return LinkGraph(self._ids, inputs.others)
        from sitegraph.links.folder import FolderLinks

        urls = {key: copy.url for key, copy in inputs.pages.items()}
        folder = FolderLinks(inputs.folder.name, inputs.folder.base_url, urls, inputs.others, self._provided)
        return LinkGraph(self._ids, inputs.others, folder)

    def _has_same_links(self) -> bool:
        inputs, earlier = self._inputs, self._earlier
        if earlier is None or earlier.addresses() != inputs.addresses():
            return False
        graph = self._link_graph()
        for key, copy in inputs.pages.items():
            if (copy.url, copy.checksum) != ((old := earlier.pages[key]).url, old.checksum):
                # A build by another version drops the readings, even if it then fails.
                if not cache.has_reading(self._session, old):
                    return False
                now, then = (unpack_outline(cache.packed_outline(self._session, each)) for each in (copy, old))
                held = self._extracting.before[self._ids[key]]
                if now.provides != then.provides or digest(graph.add(key, now.links)) != held.links_digest:
                    return False
        return True

    def _held_standings(self) -> dict[str, Standing]:
        return {page: Standing(row.rank, row.links_in, row.links_out) for page, row in self._held.items()}

    def _link(self) -> dict[str, Standing]:
        graph, before = self._link_graph(), self._extracting.before
        changed: dict[str, int] = {}
        links: list[PageLink] = []
        unresolved: list[tuple[str, str, str]] = []

        def write() -> None:
            self._writer.end_links(page for page in changed if page in before)
            self._writer.add_links(links)
            cache.save_links_digests(self._session, changed.items())
            changed.clear()
            links.clear()

        for key, outline in self._outlines():
            page, linked = self._ids[key], graph.add(key, outline.links)
            unresolved += ((self._sources[page].url, link.locator, link.url) for link in linked.unresolved)
            if (held := before.get(page)) is None or held.links_digest != digest(linked):
                changed[page] = digest(linked)
                links += linked.links
                if len(links) >= _LINKS_PER_WRITE:
                    write()
        write()
        self._session.replace_all(tables.unresolved, unresolved)
        return graph.standings()
