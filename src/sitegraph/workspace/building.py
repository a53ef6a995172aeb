"""Build a site in this process."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from os import fspath
from pathlib import Path
from typing import TYPE_CHECKING

from sitegraph.errors import BuildError, ModelError, UsageError
from sitegraph.records.crawl import BuildOptions
from sitegraph.records.events import Listener, Notice, Started, Summary
from sitegraph.sources.target import (
    Target,
    check_headers,
    headers_from_env,
    is_warc,
    parse_target,
    with_cookies,
)
from sitegraph.workspace.base import StrPath, WorkspaceBase
from sitegraph.workspace.options import adopt_files, kept_choices, merged

if TYPE_CHECKING:
    from sitegraph.build.crew import Crew
    from sitegraph.llm.choice import Model


class Building(WorkspaceBase):
    _crew: Crew | None = None
    """A worker gives a build the help of other hosts."""

    def build(
        self,
        source: StrPath,
        *,
        name: str | None = None,
        base_url: str | None = None,
        max_pages: int | None = None,
        max_depth: int | None = None,
        include: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        keep: Sequence[str] | None = None,
        gitignore: bool | None = None,
        relations: str | Sequence[str] | None = None,
        authorized: bool | None = None,
        headers: Mapping[str, str] | None = None,
        header_env: Mapping[str, str] | None = None,
        cookies: StrPath | None = None,
        schema: StrPath | None = None,
        decisions: StrPath | None = None,
        embed: bool | None = None,
        embed_model: str | None = None,
        embed_url: str | None = None,
        model: str | bool | Model | None = None,
        model_url: str | None = None,
        model_key: str | None = None,
        estimate: bool = False,
        max_input_tokens: int | None = None,
        max_usd: float | None = None,
        max_model_pages: int | None = None,
        max_sections: int | None = None,
        glean: bool = False,
        strict_subjects: bool | None = None,
        deterministic: bool | None = None,
        reset_options: bool = False,
        crawl: bool = True,
        allow_loss: bool = False,
        on_event: Listener = lambda _: None,
    ) -> Summary:
        """Build a site from an address, a folder or a WARC file, or refresh one, which may also be given by its name.

        An option that is None stays as it was in the site's last build, unless `reset_options` is set.
        `crawl=False` makes the graph again from the stored snapshots. `header_env` names the environment variable
        that holds a header's value.

        A model reads the prose if `model` names one, or is True for the configured one. The model and its caps hold
        for this build alone. No configured key is sent to `model_url`.
        """
        from sitegraph.build.collector import WHILE_READING, collecting_after
        from sitegraph.build.crew import Crew
        from sitegraph.build.embedding import plan_embedding
        from sitegraph.build.runner import Build
        from sitegraph.sources.lanes import run_blocking
        from sitegraph.store.runs import mark_interrupted
        from sitegraph.store.site_store import mark_deterministic

        target, name = self._target(fspath(source), name, crawl)
        headers = with_cookies({**target.headers, **(headers or {})}, cookies, target.source)
        check_headers(headers)
        given = kept_choices(
            base_url=base_url,
            max_pages=max_pages,
            max_depth=max_depth,
            include=include,
            exclude=exclude,
            keep=keep,
            gitignore=gitignore,
            relations=relations,
            authorized=authorized,
            header_env=header_env,
            schema=schema,
            decisions=decisions,
            strict_subjects=strict_subjects,
        )
        crew = self._crew or Crew()
        catalog, settings = self._catalog(), self.settings
        wants_model = model is not False and bool(model or model_url or model_key or estimate or glean)
        wants_embedding = bool(embed or (embed is None and (embed_model or embed_url)))
        caps = max_input_tokens, max_usd, max_model_pages, max_sections
        if not wants_model and (estimate or any(cap is not None for cap in caps)):
            raise UsageError("--estimate and the caps on a model need a model. Add --model PROVIDER:NAME.")
        if embed is None and (settings.embed or embed_model or embed_url or reset_options):
            embed = bool(settings.embed or embed_model or embed_url)
        store = catalog.open_or_create(target.source, target.key, name, target.default_name)
        if name is None and store.name != fspath(source) and catalog.has(fspath(source)):
            advice = "To refresh the site of that name, give its address or its path, which `sitegraph sites` lists."
            on_event(Notice(f"{fspath(source)} is a folder here, and is built as {store.name}. {advice}"))
        try:
            with closing(store), store.lock(), collecting_after(WHILE_READING):
                options = merged(BuildOptions() if reset_options else store.options(), given, target, headers, crawl)
                if crawl:
                    headers = headers_from_env(options.header_env) | {k.title(): v for k, v in headers.items()}
                if crew.has_owners_files:
                    adopt_files(store, options, given)
                options = mark_deterministic(store, options, deterministic, wants_model or wants_embedding)
                order = None
                if wants_model:
                    from sitegraph.build.model_plan import Order
                    from sitegraph.llm.choice import choose_model

                    chosen = choose_model(settings, model, model_url, model_key)
                    order = Order.checked(chosen, settings, *caps, glean, estimate)
                embed = False if options.deterministic else embed
                embedding = plan_embedding(
                    store, embed, embed_model or settings.embed_model, embed_url or settings.embed_url
                )
                build = Build(store, settings, options, on_event, headers, crawl, allow_loss, embedding, crew=crew)
                try:
                    on_event(Started(store.name))
                    if order is None:
                        return run_blocking(build.run())
                    from sitegraph.build.with_model import build_with_model

                    return run_blocking(build_with_model(build, order))
                except KeyboardInterrupt:
                    with store.session(write=True) as session:
                        mark_interrupted(session)
                    raise
        except BuildError, ModelError, UsageError:
            catalog.remove_if_empty(store.name)
            raise

    def _target(self, text: str, name: str | None, crawl: bool) -> tuple[Target, str | None]:
        catalog = self._catalog()
        # A folder at hand wins over a site of the same name, as it may be another folder than the site's.
        if not crawl or (name in (None, text) and catalog.has(text) and not Path(text).is_dir()):
            name = name or self._name_of(text)
            with closing(catalog.open(self._name_of(name))) as store:
                target = Target(store.source, {})
        else:
            target = parse_target(text)
        if crawl and not target.is_web and not (path := Path(target.source)).is_dir():
            if not path.exists():
                raise BuildError(
                    f"The {'file' if is_warc(target.source) else 'folder'} {path} is not there. Nothing was retired."
                )
            if not is_warc(target.source):
                raise UsageError(f"{path} is not a folder or a WARC file. `sitegraph read` reads a single file.")
        return target, name
