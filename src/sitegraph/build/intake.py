"""The first step of a build: take in pages, read each one, and keep it as soon as it is read."""

import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

from sitegraph.build.jobs import read_job
from sitegraph.build.pool import Pool
from sitegraph.errors import PageError
from sitegraph.readers.media import HTML, PDF, PUSHED_ITEM, media_type
from sitegraph.records.crawl import Copy, Outline, PackedReading, timestamp
from sitegraph.records.events import BuildEvent, Listener
from sitegraph.records.urls import identity
from sitegraph.store import cache
from sitegraph.store.graph import current_copies
from sitegraph.store.runs import begin_run
from sitegraph.store.session import Session
from sitegraph.store.site_store import SiteStore
from sitegraph.structure.packing import code_version, unpack_outline

RESUME_WITHIN = timedelta(hours=1)
"""What an interrupted build fetched longer ago than this is checked with the server again."""
MAX_ADDRESS_BYTES = 2500
"""PostgreSQL indexes no more, and a site must be the same in either database."""
_LARGE_DOCUMENT = 128 << 10
_SAVE_EVERY_SECONDS = 0.5
_SAVE_EVERY_PAGES = 500


class StoreIntake:
    def __init__(self, store: SiteStore, pool: Pool, listener: Listener) -> None:
        self._store = store
        self._pool = pool
        self._listener = listener
        self.lanes = pool.lanes
        self._unsaved: dict[tuple[str, str], tuple[Copy, PackedReading]] = {}
        self._saved_at = time.monotonic()
        self._reading = ExitStack()
        self._session: Session | None = None
        with store.session(write=True) as session:
            self.run, cut_short = begin_run(session)
            self.known: dict[str, Copy] = {}
            self.known_items: dict[str, Copy] = {}
            """What was pushed, which no source can find again."""
            for copy in current_copies(session):
                (self.known_items if copy.content_type == PUSHED_ITEM else self.known)[identity(copy.url)] = copy
            fetched = cache.copies_of_runs(session, cut_short)
            cache.forget_other_versions(session, code_version())
            self._read = cache.stored_readings(session, code_version())
        recent = timestamp(datetime.now(UTC) - RESUME_WITHIN)
        for copy in fetched:
            copy.resumable = copy.retrieved_at >= recent
        self._copies = {copy.url: copy for copy in (*self.known.values(), *fetched)}

    def copy_of(self, url: str) -> Copy | None:
        return self._copies.get(url)

    def report(self, event: BuildEvent) -> None:
        self._listener(event)

    def has_read(self, copy: Copy) -> bool:
        return (copy.url, copy.checksum) in self._read

    async def read(self, copy: Copy, body: bytes, reading: PackedReading | None = None) -> Outline:
        if len(copy.url.encode()) > MAX_ADDRESS_BYTES:
            raise PageError("unsupported", f"its address is longer than {MAX_ADDRESS_BYTES:,} bytes")
        if not self.has_read(copy):
            reading = reading or await self._read_anew(copy, body)
            # Two addresses may have redirected here at the same time.
            if not self.has_read(copy):
                self._read.add((copy.url, copy.checksum))
                self._unsaved[copy.url, copy.checksum] = copy, reading
                if len(self._unsaved) >= _SAVE_EVERY_PAGES or time.monotonic() - self._saved_at > _SAVE_EVERY_SECONDS:
                    self.save()
            return unpack_outline(reading.outline)
        if unsaved := self._unsaved.get((copy.url, copy.checksum)):
            return unpack_outline(unsaved[1].outline)
        return unpack_outline(cache.packed_outline(self._reader(), copy))

    async def recall(self, copy: Copy) -> Outline:
        if self.has_read(copy):
            return await self.read(copy, b"")
        return await self.read(copy, cache.snapshot(self._reader(), copy.checksum))

    async def _read_anew(self, copy: Copy, body: bytes) -> PackedReading:
        if (kind := media_type(copy.content_type)) == PDF or (kind not in HTML and len(body) > _LARGE_DOCUMENT):
            # A file that crashes or hangs its parser then takes only a worker with it.
            await self._pool.start()
        return await self._pool.run(read_job, copy.url, body, copy.content_type)

    def _reader(self) -> Session:
        """A transaction for each page would be much of a refresh. A long one would hold back the database's upkeep."""
        if time.monotonic() - self._saved_at > _SAVE_EVERY_SECONDS:
            self.save()
        self._session = self._session or self._reading.enter_context(self._store.session())
        return self._session

    def save(self) -> None:
        self._session = None
        self._reading.close()
        if self._unsaved:
            with self._store.session(write=True) as session:
                cache.save_readings(session, list(self._unsaved.values()), self.run, code_version())
            self._unsaved.clear()
        self._saved_at = time.monotonic()
