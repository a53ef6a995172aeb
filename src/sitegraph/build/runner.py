"""One build of one site, from the source to the summary."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import astuple

from sitegraph.build.assemble import Assembly
from sitegraph.build.crew import Crew
from sitegraph.build.embedding import Embedding, embed_passages, plan_embedding
from sitegraph.build.inputs import Folder, Inputs, Proposed
from sitegraph.build.intake import StoreIntake
from sitegraph.build.pushed import add_pushed
from sitegraph.build.reconcile import Reconciled, reconcile, refuse_losses
from sitegraph.build.relating import notes_on_relations, relate
from sitegraph.errors import BuildError, PageError
from sitegraph.links.graph import judge
from sitegraph.readers.media import is_code
from sitegraph.records.crawl import CAPS, FAILURES, READ, BuildOptions, Haul
from sitegraph.records.events import Finished, Listener, Stage, Summary
from sitegraph.records.ids import digest, source_id
from sitegraph.records.urls import identity, split_url
from sitegraph.resolve.decisions_file import DecisionsFile
from sitegraph.resolve.schema import Schema
from sitegraph.settings import Settings
from sitegraph.sources import Source
from sitegraph.sources.lanes import in_lanes
from sitegraph.sources.target import is_warc
from sitegraph.store import cache, runs, tables
from sitegraph.store.graph import GraphWriter
from sitegraph.store.pushed import mark_applied
from sitegraph.store.session import Session
from sitegraph.store.site_store import SiteStore, save_options
from sitegraph.views.audit import audit_counts
from sitegraph.views.stats import (
    count_graph,
    count_unresolved,
    derived_counts,
    list_visits,
    rejection_counts,
    unconfirmed_pages,
)

_PAGES_PER_SOURCE_FILE = 5
"""A source file has about as many records as so many pages."""


@dataclass(frozen=True)
class Build:
    store: SiteStore
    settings: Settings
    options: BuildOptions
    listener: Listener
    headers: Mapping[str, str] = field(default_factory=dict)
    crawl: bool = True
    """False makes the graph again from the stored snapshots."""
    allow_loss: bool = False
    embedding: Embedding | None = None
    """None keeps the site's vectors up to date as a plain refresh would."""
    has_model: bool = False
    crew: Crew = field(default_factory=Crew)

    async def run(self) -> Summary:
        """The caller holds the site's lock."""
        started = time.perf_counter()
        # A slip in the owner's files should show before the crawl, and not after it.
        schema = self.schema()
        decisions = DecisionsFile(self.store.decisions_file(self.options)).load()
        async with self.crew.pool(self.settings) as pool:
            intake = StoreIntake(self.store, pool, self.listener)
            if self.crawl and self.store.is_web and self.options.authorized and not intake.known:
                # Pages will come as fast as they can be read, and workers can start while the crawler loads.
                await pool.start()
            haul, site = await self._gather(intake)
            with self.store.session(write=True) as session:
                weights = (_PAGES_PER_SOURCE_FILE if is_code(each.content_type) else 1 for each in site.pages.values())
                self.store.database.make_room(session.connection, sum(weights))
                is_folder = not (self.store.is_web or is_warc(self.store.source))
                folder = Folder.of(self.store.source, self.options) if is_folder else None
                inputs, proposed = (
                    Inputs.of(site.pages, haul.visits, folder, schema, decisions),
                    Proposed.of(session, self.options),
                )
                state, held = (inputs.digest(), digest(proposed)), runs.current_state(session)
                earlier: Inputs | None = inputs
                if state != held:
                    # The old pages give the old digest only if the code, the schema and the decisions are the same.
                    old = Inputs.of(intake.known | intake.known_items, list_visits(session), folder, schema, decisions)
                    earlier = old if old.digest() == held[0] else None
                    finish = await Assembly(session, intake.run, inputs, earlier, proposed).run(pool, self.listener)
                    self.listener(Stage("relate"))
                    relate(session, intake.run, self.options, state, meanwhile=finish)
                else:
                    relate(session, intake.run, self.options, state)
                self._record_visits(session, intake.run, haul, site)
                cache.drop_unused(session)
                mark_applied(session, site.pushed_revision)
                save_options(session, self.options)
                summary = self._summarise(session, intake.run, haul, site)
                summary.rules_changed = earlier is None and bool(intake.known)
                summary.seconds = round(time.perf_counter() - started, 2)
                runs.complete_run(session, summary, *state)
        if left := embed_passages(self.store, self.embedding or plan_embedding(self.store, None), self.listener):
            summary.notes.append(f"{left:,} new passages have no embedding. Add --embed to send them to the endpoint.")
        self.relate_again(summary)
        self.listener(Finished(summary))
        return summary

    def relate_again(self, summary: Summary) -> None:
        """Embeddings and a model's routes come after the graph, and bear on its derived relations."""
        with self.store.session(write=True) as session:
            if relate(session, summary.run, self.options, runs.current_state(session)):
                summary.derived = derived_counts(session)
                runs.revise_summary(session, summary)
            summary.notes += [
                note for note in notes_on_relations(session, self.options, self.has_model) if note not in summary.notes
            ]

    def schema(self) -> Schema:
        return Schema.load(file) if (file := self.store.schema_file(self.options)) else Schema()

    async def _gather(self, intake: StoreIntake) -> tuple[Haul, Reconciled]:
        try:
            haul = await self._source(intake).collect(intake) if self.crawl else self._last_haul(intake)
            site = reconcile(haul, intake.known, self.allow_loss)
            await add_pushed(self.store, intake, haul, site)
            unread = [key for key, copy in site.pages.items() if not intake.has_read(copy)]

            async def read_again(key: str) -> None:
                try:
                    await intake.recall(site.pages[key])
                except PageError as error:
                    haul.notes.append(f"The stored copy of {site.pages.pop(key).url} cannot be read any more: {error}.")

            await in_lanes(intake.lanes, unread, read_again)
            if not site.pages:
                raise BuildError(f"No page was read. {haul.notes[-1]} Nothing was retired.")
            if not self.allow_loss:
                lost = ("stored copy unreadable" for key in unread if key in intake.known and key not in site.pages)
                refuse_losses(Counter(lost), len(intake.known))
        except BuildError as error:
            with self.store.session(write=True) as session:
                runs.fail_run(session, intake.run, str(error))
            raise
        finally:
            intake.save()
        return haul, site

    def _source(self, intake: StoreIntake) -> Source:
        # The web's libraries take longer to import than a small folder takes to build.
        if self.store.is_web:
            from sitegraph.sources.web.crawl import WebSource

            named = [split_url(self.store.source)[0]]
            fetcher = self.crew.fetcher(intake, self.settings, named, self.options, self.headers)
            return WebSource(self.store.source, self.options, fetcher, self.settings)
        if is_warc(self.store.source):
            from sitegraph.sources.warc import WarcSource

            return WarcSource(Path(self.store.source), self.options, self.settings)
        from sitegraph.sources.folder import FolderSource

        return FolderSource(Path(self.store.source), self.options, self.settings)

    def _last_haul(self, intake: StoreIntake) -> Haul:
        if not intake.known:
            raise BuildError(f"{self.store.name} has no stored pages yet. Build it with a crawl first.")
        with self.store.session() as session:
            unconfirmed = set(map(identity, unconfirmed_pages(session)))
            pages = {key: copy for key, copy in intake.known.items() if key not in unconfirmed}
            return Haul(list_visits(session, tables.visits.c.found_by != "push"), pages, complete=False)

    def _record_visits(self, session: Session, run: int, haul: Haul, site: Reconciled) -> None:
        session.replace_all(tables.visits, map(astuple, haul.visits))
        GraphWriter(session, run).update_pages(
            [
                {
                    "page": source_id(session.name, copy.url),
                    "last_seen": copy.retrieved_at,
                    "etag": copy.etag,
                    "modified": copy.modified,
                    "confirmed": key not in site.unconfirmed,
                }
                for key, copy in site.pages.items()
            ]
        )

    def _summarise(self, session: Session, run: int, haul: Haul, site: Reconciled) -> Summary:
        counts = count_graph(session)
        verdict, reason = judge(counts.linked_pages, counts.found_pages)
        skipped = Counter(visit.outcome for visit in haul.visits if visit.outcome != READ)
        return Summary(
            site=session.name,
            run=run,
            pages=counts.pages,
            links=counts.links,
            entities=counts.entities,
            facts=counts.facts,
            relations=counts.relations,
            verdict=verdict,
            reason=reason,
            skipped=dict(sorted(skipped.items())),
            rejected=rejection_counts(session),
            found_by=dict(sorted(Counter(visit.found_by for visit in haul.visits if visit.outcome == READ).items())),
            page_changes=site.changes,
            audit=audit_counts(session, self.settings.stale_days),
            notes=[*_notes_on(skipped, len(site.unconfirmed)), *haul.notes],
            seconds=0,
            derived=derived_counts(session),
            unresolved=count_unresolved(session),
        )


def _notes_on(skipped: Counter[str], unconfirmed: int) -> list[str]:
    notes = [
        f"The cap was reached, and {skipped[cap]:,} addresses were not read. Raise --{cap.replace('_', '-')} for more."
        for cap in sorted(CAPS & skipped.keys())
    ]
    if skipped["robots"]:
        notes.append(f"robots.txt forbids {skipped['robots']:,} addresses. If the site is yours, add --authorized.")
    if unconfirmed:
        causes = ", ".join(
            f"{count:,} {reason}" for reason, count in skipped.most_common() if reason in FAILURES | CAPS
        )
        why = f" ({causes})" if causes else ""
        notes.append(f"{unconfirmed:,} pages could not be confirmed{why}. Their facts were kept, not retired.")
    if skipped["bot_challenge"]:
        notes.append(
            f"{skipped['bot_challenge']:,} addresses gave a challenge for bots, which sitegraph does not try to pass."
        )
    if skipped["login_wall"]:
        notes.append(
            f"{skipped['login_wall']:,} addresses ask for a login. Give one with --cookies, --user or --header."
        )
    return notes
