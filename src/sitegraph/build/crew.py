"""Who does a build's work. These are this machine's hands alone, and `queue/crew.py` adds those of other hosts."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from sitegraph.build.pool import Pool
from sitegraph.records.crawl import BuildOptions
from sitegraph.settings import Settings

if TYPE_CHECKING:
    from sitegraph.build.intake import StoreIntake
    from sitegraph.llm.budget import Ledger
    from sitegraph.sources.web.fetch import Fetcher


class Crew:
    ledger: Ledger | None = None
    has_owners_files = True
    """False where the paths that the owner named are those of another host."""

    def pool(self, settings: Settings) -> Pool:
        return Pool(settings.workers)

    def fetcher(
        self,
        intake: StoreIntake,
        settings: Settings,
        named: Collection[str],
        options: BuildOptions,
        headers: Mapping[str, str],
    ) -> Fetcher:
        from sitegraph.sources.web.fetch import Fetcher

        return Fetcher(settings, named, authorized=options.authorized, headers=headers, report=intake.report)
