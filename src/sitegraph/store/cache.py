"""Snapshots, and what was computed from them."""

from collections.abc import Iterable, Iterator, Sequence
from compression import zstd
from itertools import batched
from typing import Any, NamedTuple

from sqlalchemy import Row, and_, bindparam, delete, exists, select, update

from sitegraph.records.crawl import Copy, PackedReading
from sitegraph.store.session import MAX_PARAMETERS, Session
from sitegraph.store.tables import extractions, pages, proposals, readings, snapshots


class Extracted(NamedTuple):
    """The digests of what a page's stored claims and links were made from."""

    digest: int
    links_digest: int
    is_alone: bool


_ONE_READING = and_(
    readings.c.site == bindparam("s"), readings.c.url == bindparam("u"), readings.c.checksum == bindparam("c")
)
_HAS_READING = select(exists().where(_ONE_READING))
_OUTLINE = select(readings.c.outline).where(_ONE_READING)
_PAGE = select(readings.c.page).where(_ONE_READING)


def stored_readings(session: Session, version: int) -> set[tuple[str, str]]:
    """The address and checksum of each copy that this version of the code has read."""
    found = select(readings.c.url, readings.c.checksum).where(session.ours(readings), readings.c.version == version)
    return {(url, checksum) for url, checksum in session.stream(found)}


def copies_of_runs(session: Session, runs: Sequence[int]) -> list[Copy]:
    columns = readings.c["url", "checksum", "content_type", "retrieved_at", "etag", "modified"]
    found = select(*columns).where(session.ours(readings), readings.c.run.in_(runs)).order_by(readings.c.run)
    return [Copy(*row) for row in session.stream(found)] if runs else []


def save_readings(session: Session, batch: Sequence[tuple[Copy, PackedReading]], run: int, version: int) -> None:
    bodies = {copy.checksum: reading.snapshot for copy, reading in batch}
    held = select(snapshots.c.checksum).where(session.ours(snapshots), snapshots.c.checksum.in_(bodies))
    for (checksum,) in session.rows(held):
        del bodies[checksum]
    session.insert(snapshots, bodies.items())
    session.insert(
        readings,
        (
            (c.url, c.checksum, c.content_type, c.retrieved_at, c.etag, c.modified, run, version, r.outline, r.page)
            for c, r in batch
        ),
    )


def forget_other_versions(session: Session, version: int) -> None:
    session.execute(delete(readings).where(session.ours(readings), readings.c.version != version))


def has_reading(session: Session, copy: Copy) -> bool:
    return bool(session.scalar(_HAS_READING, {"s": session.site, "u": copy.url, "c": copy.checksum}))


def packed_outline(session: Session, copy: Copy) -> bytes:
    return bytes(session.scalar(_OUTLINE, {"s": session.site, "u": copy.url, "c": copy.checksum}))


def packed_page(session: Session, url: str, checksum: str) -> bytes:
    return bytes(session.scalar(_PAGE, {"s": session.site, "u": url, "c": checksum}))


def packed_outlines(session: Session) -> Iterator[Row[*tuple[Any, ...]]]:
    """The address, checksum and outline of every reading."""
    return session.stream(select(*readings.c["url", "checksum", "outline"]).where(session.ours(readings)))


def snapshot(session: Session, checksum: str) -> bytes:
    found = select(snapshots.c.body).where(session.ours(snapshots), snapshots.c.checksum == checksum)
    return zstd.decompress(session.scalar(found))


def extracted(session: Session) -> dict[str, Extracted]:
    found = select(*extractions.c["page", "digest", "links_digest"], extractions.c.records.is_not(None))
    return {page: Extracted(*rest) for page, *rest in session.stream(found.where(session.ours(extractions)))}


def own_records(session: Session, pages: Iterable[str]) -> dict[str, list[str]]:
    """The ids of the records of those of these pages that were resolved alone."""
    found = select(*extractions.c["page", "records"]).where(session.ours(extractions), extractions.c.records != "")
    queries = (found.where(extractions.c.page.in_(batch)) for batch in batched(pages, MAX_PARAMETERS, strict=False))
    return {page: ids.split() for query in queries for page, ids in session.stream(query)}


def all_own_records(session: Session) -> set[str]:
    found = select(extractions.c.records).where(session.ours(extractions), extractions.c.records != "")
    return {record for (ids,) in session.stream(found) for record in ids.split()}


def packed_claims(session: Session) -> dict[str, bytes]:
    """The claims of every page, by its id. Empty for one that was resolved alone."""
    return session.mapping(select(*extractions.c["page", "claims"]).where(session.ours(extractions)))


def packed_repeats(session: Session, page: str, version: int) -> bytes | None:
    found = select(extractions.c.repeats).where(
        session.ours(extractions), extractions.c.page == page, extractions.c.version == version
    )
    repeats: bytes | None = session.scalar(found)
    return repeats


def proposal_digests(session: Session) -> dict[str, list[int]]:
    """For each page of which a model or an import said anything, what tells whether that has changed."""
    found: dict[str, list[int]] = {}
    columns = select(*proposals.c["page", "section", "digest"]).where(session.ours(proposals))
    for page, *digests in session.rows(columns.order_by(proposals.c.origin, proposals.c.section)):
        found.setdefault(page, []).extend(digests)
    return found


def packed_proposals(session: Session, page: str) -> list[tuple[int, bytes]]:
    """Each batch of a page's proposals, with the key of its section."""
    found = select(*proposals.c["section", "content"]).where(session.ours(proposals), proposals.c.page == page)
    return [(key, bytes(content)) for key, content in session.rows(found.order_by(*proposals.c["origin", "section"]))]


def save_links_digests(session: Session, digests: Iterable[tuple[str, int]]) -> None:
    if changes := [{"p": page, "d": digest} for page, digest in digests]:
        statement = update(extractions).where(session.ours(extractions), extractions.c.page == bindparam("p"))
        session.execute(statement.values(links_digest=bindparam("d")), changes)


def drop_unused(session: Session) -> None:
    """Keep the readings of current pages, and the snapshots that any run's pages refer to."""
    is_read = exists().where(
        session.current(pages), pages.c.url == readings.c.url, pages.c.checksum == readings.c.checksum
    )
    session.execute(delete(readings).where(session.ours(readings), ~is_read))
    cited = select(pages.c.checksum).where(session.ours(pages))
    unused = select(snapshots.c.checksum).where(session.ours(snapshots)).except_(cited)
    session.execute(delete(snapshots).where(session.ours(snapshots), snapshots.c.checksum.in_(unused)))
