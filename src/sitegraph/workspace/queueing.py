"""Leave builds to workers, now or on a schedule."""

import inspect
import time
from annotationlib import Format
from contextlib import closing, suppress
from os import fspath
from typing import TYPE_CHECKING, Any

from sitegraph.errors import BuildError, BusyError, NotFoundError, UnreachableError, UsageError
from sitegraph.records.crawl import BuildOptions
from sitegraph.records.events import Listener, Notice, Summary
from sitegraph.records.jobs import JobStatus, Limits, Schedule
from sitegraph.settings import without_secrets
from sitegraph.workspace.base import StrPath
from sitegraph.workspace.building import Building
from sitegraph.workspace.options import OWNERS_FILES, adopt_files, kept_choices, merged

if TYPE_CHECKING:
    from sitegraph.queue.builds import Queue

_SECONDS_BETWEEN_LOOKS = 0.1
_NO_SECRETS = (
    "A secret never goes into the queue. Put a header's value into a variable on the workers, and name that: "
    "--header-env Authorization=SITEGRAPH_SECRET_DOCS. A model's key comes from the workers' environment."
)


def holds_secret(source: str, options: dict[str, Any]) -> bool:
    addresses = [source.partition("?")[0], options.get("model_url") or "", options.get("embed_url") or ""]
    is_given = any(options.get(name) for name in ("headers", "cookies", "model_key"))
    return is_given or any(without_secrets(address) != address for address in addresses)


class Queueing(Building):
    def enqueue(self, source: StrPath, **options: Any) -> JobStatus:
        """Leave a build to the workers. It takes the options of `build`, except those that hold a secret."""
        queue = self._queue()
        from msgspec import to_builtins

        from sitegraph.queue.builds import Request
        from sitegraph.resolve.decisions_file import DecisionsFile
        from sitegraph.resolve.schema import Schema

        inspect.signature(self.build, annotation_format=Format.STRING).bind(source, **options)
        if "on_event" in options or not isinstance(options.get("model"), str | bool | None):
            raise UsageError("A queued build takes a model by its name, and `follow` gives its events.")
        crawl, catalog = options.get("crawl", True), self._catalog()
        target, name = self._target(fspath(source), options.pop("name", None), crawl)
        if target.headers or holds_secret(target.source, options):
            raise UsageError(_NO_SECRETS)
        given = kept_choices(**options)
        with closing(catalog.open_or_create(target.source, target.key, name, target.default_name)) as store:
            try:
                kept = merged(
                    BuildOptions() if options.get("reset_options") else store.options(), given, target, {}, crawl
                )
                # Reading the owner's files puts their text into the database, where any worker finds it.
                adopt_files(store, kept, given)
                DecisionsFile(store.decisions_file(kept)).load()
                if file := store.schema_file(kept):
                    Schema.load(file)
            except UsageError:
                if not any(each.is_open and each.site == store.name for each in queue.jobs()):
                    catalog.remove_if_empty(store.name)
                raise
            options |= {kind: given[kind] for kind in OWNERS_FILES if kind in given}
            options = to_builtins({name: value for name, value in options.items() if value is not None})
            return queue.submit(store.database.site, Request(options, self._limits()))

    def follow(self, job: str, on_event: Listener = lambda _: None) -> Summary:
        """Wait for a queued build, through any outage. It reports, returns and raises as `build` does."""
        queue, seen, said = self._queue(), 0, ""
        from sitegraph.queue.builds import NO_WORKER

        while True:
            try:
                status, error, seen, unseen = queue.look(job, seen)
            except UnreachableError as outage:
                notice = f"{outage} Trying again."
            else:
                for _, event in unseen:
                    on_event(event)
                if status.summary:
                    return status.summary
                if not status.is_open:
                    raise error or BuildError(f"The job {job} was cancelled.")
                notice = NO_WORKER if status.notice == NO_WORKER else ""
            if notice and notice != said:
                on_event(Notice(said := notice))
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    def jobs(self) -> list[JobStatus]:
        """The queued builds that wait or run, and the last that ended."""
        return self._queue().jobs()

    def cancel(self, job: str) -> JobStatus:
        """Stop a queued build. The site's last graph stays, and the next build goes on from what was fetched."""
        queue = self._queue()
        had_begun = queue.look(job).events
        status = queue.cancel(job)
        if not (had_begun or any(each.is_open and each.site == status.site for each in queue.jobs())):
            with suppress(BusyError, NotFoundError):
                self._catalog().remove_if_empty(status.site)
        return status

    def schedule(self, site: StrPath | None = None, every: str | None = None) -> list[Schedule]:
        """Have workers refresh a site `every` so long, such as `6h`, or no more with `off`. Lists the schedules."""
        queue, catalog = self._queue(), self._catalog()
        from sitegraph.queue.builds import Request
        from sitegraph.queue.schedules import list_schedules, parse_interval, set_schedule

        name = None if site is None else self._name_of(fspath(site))
        if every is not None:
            if name is None:
                raise UsageError("Name the site to refresh.")
            with closing(catalog.open(name)) as store:
                if (seconds := parse_interval(every)) and store.options().header_names:
                    raise UsageError(f"{name} was built with credentials. Build it with --header-env first.")
                set_schedule(queue.server, store.database.site, seconds, Request(limits=self._limits()))
        return [each for each in list_schedules(queue.server) if catalog.shows(each.site) and name in (None, each.site)]

    def _limits(self) -> Limits | None:
        """A server holds its callers' builds to some, wherever they run."""
        return None

    def _queue(self) -> Queue:
        from sitegraph.store.catalog import require_postgres

        require_postgres(self.settings, "The queue")
        from sitegraph.queue.builds import Queue

        return Queue(self.settings, self._only)
