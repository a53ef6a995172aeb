"""Sources: where a site's bytes come from."""

from collections.abc import Mapping
from typing import Protocol

from sitegraph.records.crawl import Copy, Haul, Outline, PackedReading
from sitegraph.records.events import BuildEvent


class Intake(Protocol):
    """The build, as a source sees it."""

    @property
    def known(self) -> Mapping[str, Copy]:
        """The pages of the site's last graph, by identity."""

    @property
    def lanes(self) -> int:
        """How many pages are worth having in hand at once."""

    def copy_of(self, url: str) -> Copy | None:
        """The latest stored copy of the page at exactly this address."""

    async def read(self, copy: Copy, body: bytes, reading: PackedReading | None = None) -> Outline:
        """Keep a page's bytes, and read them unless that is done. Raises `PageError`."""

    async def recall(self, copy: Copy) -> Outline:
        """The outline of a copy that was kept before."""

    def report(self, event: BuildEvent) -> None: ...


class Source(Protocol):
    async def collect(self, intake: Intake) -> Haul: ...
