"""Check a site's quotes, or a file's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from pathlib import Path

from sqlalchemy import select

from sitegraph.build.pool import Pool
from sitegraph.errors import PageError, UsageError
from sitegraph.records.items import is_item
from sitegraph.records.urls import split_url
from sitegraph.resolve.owner import DECISIONS_URL
from sitegraph.settings import Settings
from sitegraph.sources.lanes import in_lanes, run_blocking
from sitegraph.sources.single import Document
from sitegraph.sources.target import headers_from_env, is_warc, require_credentials
from sitegraph.store import cache
from sitegraph.store.session import Session
from sitegraph.store.site_store import SiteStore
from sitegraph.store.tables import pages
from sitegraph.verify.files import accompany
from sitegraph.verify.origins import Loader, allowed_origins, base_url_of, from_folder, from_warc, from_web
from sitegraph.verify.quotes import Check, Cited, check_document, check_failure
from sitegraph.views.listing import each_entity, each_statement
from sitegraph.views.records import Records


def verify_file(
    path: Path,
    cited: Sequence[Cited],
    settings: Settings,
    root: Path | None,
    allow_hosts: Sequence[str],
    headers: Mapping[str, str],
) -> list[Check]:
    """`cited` has the quotes that the file holds."""
    urls = {each.url for each in cited} - {DECISIONS_URL}
    if root is not None:
        if not (root := root.resolve()).is_dir():
            raise UsageError(f"--root needs a folder, and {root} is not one.")
        loader = from_folder(root, base_url_of(root, urls), settings)
    elif urls and not any(split_url(url)[0] for url in urls):
        raise UsageError(f"{path} cites the files of a folder. Name that folder with --root.")
    elif headers and not allow_hosts:
        raise UsageError("A file could name any host, so --header goes only to those that --allow-host lists.")
    else:
        loader = from_web(settings, allowed_origins(urls, allow_hosts), headers, authorized=False)
    return run_blocking(_check_all(cited, loader, _no_items, settings, None))


def verify_site(
    store: SiteStore, session: Session, settings: Settings, stored: bool, headers: Mapping[str, str]
) -> list[Check]:
    options = store.options()
    if stored:
        loader: AbstractAsyncContextManager[Loader] = nullcontext(_snapshots(session))
    elif store.is_web:
        require_credentials(options, headers)
        named = {name.title() for name in headers}
        headers = {**headers_from_env(each for each in options.header_env if each[0] not in named), **headers}
        loader = from_web(settings, [split_url(store.source)[0]], headers, options.authorized)
    elif is_warc(store.source):
        built_from = session.mapping(select(*pages.c["url", "checksum"]).where(session.current(pages)))
        loader = from_warc(Path(store.source), built_from, settings)
    elif Path(store.source).is_dir():
        loader = from_folder(Path(store.source), options.base_url, settings)
    else:
        raise UsageError(f"The folder {store.source} is not there. --stored checks against the snapshots.")
    decided = store.decisions_file(options).read()
    return run_blocking(_check_all(_site_citations(session), loader, _snapshots(session), settings, decided))


def _site_citations(session: Session) -> list[Cited]:
    records = Records(session)
    cited: dict[str, Cited] = {}
    for statement in each_statement(records):
        accompany([cited.setdefault(each.id, Cited(each.url, each.locator, each.quote)) for each in statement.evidence])
    for entity in each_entity(records):
        for each in entity.evidence:
            cited.setdefault(each.id, Cited(each.url, each.locator, each.quote))
    return list(cited.values())


def _snapshots(session: Session) -> Loader:
    async def load(url: str) -> Document:
        for row in session.rows(select(pages).where(session.current(pages), pages.c.url == url)):
            return url, cache.snapshot(session, row.checksum), row.content_type
        raise PageError("not_found", "the page is no longer part of the site")

    return load


async def _no_items(_: str) -> Document:
    raise PageError("unreachable", "it is a pushed item, which only the site's own store has")


async def _check_all(
    cited: Sequence[Cited],
    loader: AbstractAsyncContextManager[Loader],
    load_item: Loader,
    settings: Settings,
    decisions: str | None,
) -> list[Check]:
    by_url: defaultdict[str, list[Cited]] = defaultdict(list)
    for each in cited:
        by_url[each.url].append(each)
    checks = {DECISIONS_URL: [_check_decision(each, decisions) for each in by_url.pop(DECISIONS_URL, ())]}

    async def check(url: str) -> None:
        try:
            checks[url] = await pool.run(check_document, *await (load_item if is_item(url) else load)(url), by_url[url])
        except PageError as error:
            checks[url] = check_failure(error, by_url[url])

    async with Pool(settings.workers) as pool, loader as load:
        await in_lanes(pool.lanes + settings.connections, by_url, check)
    return [check for url in sorted(checks) for check in checks[url]]


def _check_decision(cited: Cited, decisions: str | None) -> Check:
    if decisions is None:
        return Check(
            cited.url, cited.locator, cited.quote, "unreachable", "the owner's decisions do not come with a file"
        )
    return Check(cited.url, cited.locator, cited.quote, "intact" if cited.quote in decisions else "gone")
