"""The entry to the Python API: a data folder, and the sites in it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec
from msgspec import Struct

from sitegraph.errors import BuildError, ModelError, NotFoundError, StoreError, UsageError
from sitegraph.records.crawl import BuildOptions
from sitegraph.records.events import Listener, Notice, Started, Summary
from sitegraph.records.traits import parse_relations
from sitegraph.settings import Setting, load_settings, user_path
from sitegraph.sources.target import (
    Target,
    check_headers,
    is_warc,
    parse_base_url,
    parse_target,
    require_credentials,
    with_cookies,
)

if TYPE_CHECKING:
    from sitegraph.build.reading import Reading
    from sitegraph.build.single import Unread
    from sitegraph.llm.choice import Model
    from sitegraph.site import Site
    from sitegraph.store.catalog import Catalog
    from sitegraph.verify.quotes import Check

type StrPath = str | PathLike[str]


class SiteInfo(Struct):
    name: str
    source: str
    built_at: str | None
    summary: Summary | None
    """None until a build has finished."""
    error: str | None = None


class Workspace:
    """The sites in one data folder. Any setting may be given by name, as in `Workspace(delay=0.5)`."""

    def __init__(self, home: StrPath | None = None, **settings: object) -> None:
        self.settings, self._config = load_settings(home=home and fspath(home), **settings)
        self._opened: list[Site] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close every site that this workspace opened."""
        while self._opened:
            self._opened.pop().close()

    def config(self) -> list[Setting]:
        """Each setting's value, and where it comes from."""
        return self._config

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
        `crawl=False` makes the graph again from the stored snapshots.

        A model reads the prose if `model` names one, or is True for the configured one. The model and its caps hold
        for this build alone. No configured key is sent to `model_url`.
        """
        from sitegraph.build.embedding import plan_embedding
        from sitegraph.build.runner import Build
        from sitegraph.sources.lanes import run_blocking
        from sitegraph.store.runs import mark_interrupted
        from sitegraph.store.site_store import mark_deterministic

        target, name = self._target(fspath(source), name, crawl)
        headers = with_cookies({**target.headers, **(headers or {})}, cookies, target.source)
        check_headers(headers)
        given = {
            "base_url": base_url and parse_base_url(base_url),
            "max_pages": max_pages,
            "max_depth": max_depth,
            "include": [include] if isinstance(include, str) else include,
            "exclude": [exclude] if isinstance(exclude, str) else exclude,
            "keep": [keep] if isinstance(keep, str) else keep,
            "gitignore": gitignore,
            "relations": None if relations is None else parse_relations(relations),
            "authorized": authorized,
            "schema": schema and str(user_path(schema).resolve()),
            "decisions": decisions and str(user_path(decisions).resolve()),
            "strict_subjects": strict_subjects,
        }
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
            with closing(store), store.lock():
                options = _options(BuildOptions() if reset_options else store.options(), given, target, headers, crawl)
                if decisions:
                    store.decisions_file(options).adopt()
                if schema and (file := store.schema_file(options)):
                    file.adopt()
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
                build = Build(store, settings, options, on_event, headers, crawl, allow_loss, embedding)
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

    def read(
        self,
        *names: StrPath,
        headers: Mapping[str, str] | None = None,
        cookies: StrPath | None = None,
        on_page: Callable[[Reading | Unread], None] | None = None,
    ) -> list[Reading | Unread]:
        """Read files or addresses and store nothing. With `on_page`, results go to it and not into the list."""
        from sitegraph.build.single import read_each
        from sitegraph.sources.lanes import run_blocking

        check_headers(headers or {})
        results: list[Reading | Unread] = []
        run_blocking(
            read_each(
                [fspath(name) for name in names], self.settings, headers or {}, cookies, on_page or results.append
            )
        )
        return results

    def verify(
        self,
        site_or_file: StrPath,
        *,
        stored: bool = False,
        root: StrPath | None = None,
        allow_hosts: Sequence[str] = (),
        headers: Mapping[str, str] | None = None,
        cookies: StrPath | None = None,
    ) -> list[Check]:
        """Read the sources again, and check each quote of a site, a JSONL export, a saved answer or a node.

        A node's files are checked first, and with `stored`, or if one is damaged, they alone.
        A file is not trusted: it reaches a private address only on `allow_hosts`, and files only under `root`.
        """
        from sitegraph.verify.files import read_citations
        from sitegraph.verify.nodes import Node, find_manifest
        from sitegraph.verify.run import verify_file

        check_headers(headers or {})
        path = Path(site_or_file)
        manifest = find_manifest(path) if path.is_file() or not self._is_site(fspath(site_or_file)) else None
        if not (manifest or path.is_file()):
            if root or allow_hosts:
                raise UsageError(f"--root and --allow-host are for a file, and {fspath(site_or_file)} is not one.")
            with self.site(site_or_file) as site:
                return site.verify(stored=stored, headers=with_cookies(headers, cookies, site.source))
        if cookies or (stored and not manifest):
            raise UsageError("--stored and --cookies need a site, and not a file.")
        node = Node(manifest) if manifest else None
        files = node.check_files() if node else []
        if stored or any(file.status == "damaged" for file in files):
            return files
        cited = node.citations() if node else read_citations(path)
        return files + verify_file(path, cited, self.settings, Path(root) if root else None, allow_hosts, headers or {})

    def site(self, name: StrPath) -> Site:
        """A site, by its name or by the address or folder that it was built from."""
        from sitegraph.site import Site

        site = Site(self._catalog().open(self._name_of(fspath(name))), self.settings)
        self._opened.append(site)
        return site

    def sites(self) -> list[SiteInfo]:
        from sitegraph.store.runs import list_runs

        catalog, found = self._catalog(), []
        for name in catalog.names():
            try:
                with closing(catalog.open(name)) as store, store.session() as session:
                    run = next(iter(list_runs(session, session.run)), None)
                    built = (run.finished_at, run.summary) if run else (None, None)
                    found.append(SiteInfo(name, store.source, *built))
            except StoreError as error:
                found.append(SiteInfo(name, "", None, None, str(error)))
        return found

    def remove(self, name: StrPath) -> str:
        """Delete a site with its history and its hosted node, and return its name. Its decisions file stays."""
        from sitegraph.node.folder import NodeFolder

        found = self._name_of(fspath(name))
        for site in self._opened:
            if site.name == found:
                site.close()
        self._catalog().remove(found)
        # Or the next site of that name would serve this one's old versions.
        NodeFolder.hosted(self.settings.home, found).delete()
        return found

    def _catalog(self) -> Catalog:
        from sitegraph.store.catalog import open_catalog

        return open_catalog(self.settings)

    def _is_site(self, text: str) -> bool:
        with suppress(NotFoundError):
            return bool(self._name_of(text))
        return False

    def _name_of(self, text: str) -> str:
        catalog = self._catalog()
        if catalog.has(text):
            return text
        keys = [str(user_path(text).resolve())] if "\0" not in text else []
        with suppress(UsageError):
            keys.append(parse_target(text).key)
        for key in dict.fromkeys(keys):
            if name := catalog.name_for(key):
                return name
        names = catalog.names()
        known = f"There are: {', '.join(names[:10])}." if names else "Make one with `sitegraph build ADDRESS`."
        raise NotFoundError(f"There is no site {text!r}. {known}")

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


def _options(
    kept: BuildOptions, given: dict[str, Any], target: Target, headers: Mapping[str, str], crawl: bool
) -> BuildOptions:
    if (target.is_web or is_warc(target.source)) and given["base_url"]:
        raise UsageError("--base-url is for folders. A website's pages have their own addresses.")
    if crawl:
        given["header_names"] = sorted(name.title() for name in headers)
        require_credentials(kept, headers)
    try:
        return msgspec.convert(
            msgspec.to_builtins(kept) | {k: v for k, v in given.items() if v is not None}, BuildOptions
        )
    except msgspec.ValidationError as error:
        raise UsageError(f"Wrong option: {error}.") from error
