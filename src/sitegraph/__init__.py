"""Turn a website into a knowledge graph in which every fact carries a verified quote."""

from importlib import import_module
from typing import TYPE_CHECKING

from sitegraph.errors import BuildError, BusyError, ModelError, NotFoundError, SitegraphError, StoreError, UsageError

if TYPE_CHECKING:
    from sitegraph.build.reading import Reading
    from sitegraph.build.single import Unread
    from sitegraph.node.report import Published
    from sitegraph.records.answers import Answer, Hit
    from sitegraph.records.crawl import Visit
    from sitegraph.records.events import Summary
    from sitegraph.records.graph import Entity, Evidence, Fact, Relation
    from sitegraph.records.jobs import JobStatus, Schedule
    from sitegraph.records.ownership import Connector, Ownership
    from sitegraph.settings import Setting
    from sitegraph.site import Site
    from sitegraph.store.runs import Run
    from sitegraph.verify.quotes import Check
    from sitegraph.views.diff import Change, Diff
    from sitegraph.views.links import Neighbor, Unresolved
    from sitegraph.views.pages import PageView
    from sitegraph.views.stats import Stats
    from sitegraph.workspace import SiteInfo, Workspace

__all__ = [
    "Answer",
    "BuildError",
    "BusyError",
    "Change",
    "Check",
    "Connector",
    "Diff",
    "Entity",
    "Evidence",
    "Fact",
    "Hit",
    "JobStatus",
    "ModelError",
    "Neighbor",
    "NotFoundError",
    "Ownership",
    "PageView",
    "Published",
    "Reading",
    "Relation",
    "Run",
    "Schedule",
    "Setting",
    "Site",
    "SiteInfo",
    "SitegraphError",
    "Stats",
    "StoreError",
    "Summary",
    "Unread",
    "Unresolved",
    "UsageError",
    "Visit",
    "Workspace",
]

_MODULES = {
    **dict.fromkeys(("Entity", "Evidence", "Fact", "Relation"), "records.graph"),
    **dict.fromkeys(("Answer", "Hit"), "records.answers"),
    **dict.fromkeys(("Change", "Diff"), "views.diff"),
    "PageView": "views.pages",
    **dict.fromkeys(("Neighbor", "Unresolved"), "views.links"),
    **dict.fromkeys(("SiteInfo", "Workspace"), "workspace"),
    "Check": "verify.quotes",
    **dict.fromkeys(("Connector", "Ownership"), "records.ownership"),
    **dict.fromkeys(("JobStatus", "Schedule"), "records.jobs"),
    "Published": "node.report",
    "Reading": "build.reading",
    "Run": "store.runs",
    "Setting": "settings",
    "Stats": "views.stats",
    "Site": "site",
    "Summary": "records.events",
    "Unread": "build.single",
    "Visit": "records.crawl",
}


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import on first use. Worker processes and `--help` load this package too, and need none of these."""
        if name not in _MODULES:
            raise AttributeError(f"module 'sitegraph' has no attribute {name!r}")
        return getattr(import_module(f"sitegraph.{_MODULES[name]}"), name)
