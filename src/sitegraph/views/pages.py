"""One page: its text as blocks and Markdown, and its neighbours."""

from typing import Literal
from urllib.parse import unquote

from msgspec import Struct
from sqlalchemy import select

from sitegraph.errors import NotFoundError, UsageError
from sitegraph.readers import read_page
from sitegraph.records.crawl import ALIASES
from sitegraph.records.ids import source_id
from sitegraph.records.page import MARK, Page
from sitegraph.records.urls import absolute, identity, resolve
from sitegraph.store import cache
from sitegraph.store.session import Session
from sitegraph.store.site_store import load_options
from sitegraph.store.tables import pages, readings, visits
from sitegraph.structure.entries import find_entries
from sitegraph.structure.markdown import to_markdown
from sitegraph.structure.packing import code_version, unpack_page, unpack_repeats
from sitegraph.structure.profile import Repeats, label_repeated_chrome
from sitegraph.structure.tables import data_tables
from sitegraph.views.records import AnyRow, Records
from sitegraph.views.redaction import Redactor
from sitegraph.views.stats import list_visits


class BlockView(Struct):
    locator: str
    text: str
    kind: str
    label: Literal["main", "aside", "chrome"]


class EntryView(Struct):
    kind: str
    heading: list[str]
    """From the outermost heading down to the entry's own heading or term."""
    blocks: list[int]
    anchor: str


class PageView(Struct):
    id: str
    url: str
    title: str
    language: str
    about: str | None
    checksum: str
    last_seen: str
    confirmed: bool
    """The last build could read it."""
    rank: float
    text: str
    markdown: str
    blocks: list[BlockView]
    entries: list[EntryView]
    links: list[str]


def start_address(session: Session) -> str:
    """Where the site begins, after redirects."""
    if start := list_visits(session, visits.c.depth == 0):
        return absolute(start[0].detail if start[0].outcome in ALIASES else start[0].url)
    return absolute(load_options(session).base_url)


def find_page(session: Session, name: str) -> AnyRow:
    """The page with this id or address. An address may be relative to the site's start, or only its ending."""
    if found := session.rows(select(pages).where(session.current(pages), pages.c.url == name)):
        return found[0]
    url = resolve(start_address(session), name.replace("\\", "/")) or name
    for _ in range(4):
        if found := session.rows(
            select(pages).where(session.current(pages), pages.c.id.in_([name, source_id(session.name, url)]))
        ):
            return found[0]
        visit = next((visit for visit in list_visits(session) if identity(visit.url) == identity(url)), None)
        if visit is None:
            break
        if visit.outcome not in ALIASES:
            raise NotFoundError(f"{visit.url} was not read: {visit.detail}.")
        url = visit.detail
    everything = session.rows(
        select(*pages.c["id", "url", "title"]).where(session.current(pages)).order_by(pages.c.url)
    )
    ending = "/" + unquote(name).strip("/")
    close = [row for row in everything if f"/{unquote(row.url)}".rstrip("/").endswith(ending) or row.title == name]
    if len(close) == 1:
        return session.rows(select(pages).where(session.current(pages), pages.c.id == close[0].id))[0]
    if close:
        raise UsageError(
            f"{len(close)} pages fit {name!r}, such as {close[0].url} and {close[1].url}. Give the whole address."
        )
    raise NotFoundError(
        f"{session.name} has no page {name!r}. `sitegraph coverage {session.name}` lists its addresses."
    )


def stored_page(session: Session, row: AnyRow) -> tuple[Page, Repeats]:
    """A stored page as the build saw it, hidden values and all, with its part of the site's profile."""
    is_cached = select(readings.c.version).where(
        session.ours(readings), readings.c.url == row.url, readings.c.checksum == row.checksum
    )
    if session.scalar(is_cached) == code_version():
        page = unpack_page(cache.packed_page(session, row.url, row.checksum))
    else:
        page = read_page(row.url, cache.snapshot(session, row.checksum), row.content_type)
    packed = cache.packed_repeats(session, row.id, code_version())
    repeats = unpack_repeats(packed) if packed else Repeats()
    label_repeated_chrome(page, repeats)
    return page, repeats


def load_page(session: Session, row: AnyRow) -> Page:
    """A stored page with hidden values blacked out."""
    page, _ = stored_page(session, row)
    redactor = Redactor(session)
    for block in page.blocks if redactor.affects(page.url) else ():
        text = redactor.apply(page.url, block.locator, block.text)
        marks = MARK.join(block.markup.split(MARK)[1::2])
        # A link's address can repeat the value, as `mailto:` does.
        if text != block.text or redactor.apply(page.url, block.locator, marks) != marks:
            block.text, block.markup = text, ""
    return page


def view_page(session: Session, name: str) -> PageView:
    row = find_page(session, name)
    page, records = load_page(session, row), Records(session)
    blocks = page.blocks
    return PageView(
        id=row.id,
        url=row.url,
        title=records.source(row).title,
        language=row.language,
        about=row.about,
        checksum=row.checksum,
        last_seen=row.last_seen,
        confirmed=row.confirmed,
        rank=row.rank,
        text=page.main_text(),
        markdown=to_markdown(page),
        blocks=[
            BlockView(b.locator, b.text, b.kind, "chrome" if b.chrome else "aside" if b.aside else "main")
            for b in blocks
        ],
        entries=[
            EntryView(e.kind, e.heading(page), e.head + e.body, e.anchor) for e in find_entries(page, data_tables(page))
        ],
        links=[records.redactor.apply(row.url, "", link.url) for link in page.links],
    )
