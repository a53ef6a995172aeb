"""Add the items that a CMS pushed to what the source holds. Only the CMS takes one away."""

from sitegraph.build.intake import StoreIntake
from sitegraph.build.reconcile import Reconciled
from sitegraph.errors import PageError
from sitegraph.records.crawl import READ, Haul, Visit
from sitegraph.records.ids import checksum
from sitegraph.records.urls import identity
from sitegraph.sources.lanes import in_lanes
from sitegraph.store.pushed import Pushed, item_body, last_revision, list_pushed
from sitegraph.store.site_store import SiteStore


async def add_pushed(store: SiteStore, intake: StoreIntake, haul: Haul, site: Reconciled) -> None:
    earlier, visits = intake.known_items, list[Visit]()

    async def add(item: Pushed) -> None:
        copy, key = item.copy, identity(item.copy.url)
        try:
            if not intake.has_read(copy):
                # It may have been pushed again since it was listed.
                with store.session() as session:
                    body = item_body(session, item.type, item.id)
                if body is None:
                    return
                copy.checksum = checksum(body)
                await intake.read(copy, body)
        except PageError as error:
            visits.append(Visit(copy.url, error.reason, error.detail, 1, "push"))
            if key in earlier:
                site.pages[key] = earlier[key]
                site.unconfirmed.add(key)
                site.changes["unconfirmed"] += 1
            return
        visits.append(Visit(copy.url, READ, "", 1, "push"))
        site.pages[key] = copy
        if key not in earlier or earlier[key].checksum != copy.checksum:
            site.changes["changed" if key in earlier else "added"] += 1

    with store.session() as session:
        pushed, site.pushed_revision = list_pushed(session), last_revision(session)
    await in_lanes(intake.lanes, pushed, add)
    site.changes["removed"] += len(earlier.keys() - site.pages.keys())
    haul.visits += sorted(visits, key=lambda visit: visit.url)
