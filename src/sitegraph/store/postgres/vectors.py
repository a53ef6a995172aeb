"""Compare vectors with pgvector, so that no process has to hold a site's vectors.

The comparison is exact. An approximate index would be shared by all sites, and miss most of any one site's neighbours.
"""

import struct
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import batched

from sqlalchemy import column, delete, except_, select, table, text
from sqlalchemy.exc import DBAPIError

from sitegraph.store.postgres.server import Lock, driver_of, take_turn
from sitegraph.store.session import Session
from sitegraph.store.tables import vectors

_windows = table("vector_windows", column("site"), column("digest"))
"""The rows of `vectors` again, each of a passage's embeddings apart."""
_HOME = text("SELECT typnamespace::regnamespace::text FROM pg_type WHERE typname = 'halfvec'")
_MOST_NUMBERS = 16_000


def update(session: Session, width: int) -> None:
    if not (0 < width <= _MOST_NUMBERS and _set_up(session)):
        return forget(session)
    held, wanted = (select(each.c.digest).where(session.ours(each)) for each in (_windows, vectors))
    session.execute(delete(_windows).where(session.ours(_windows), _windows.c.digest.in_(except_(held, wanted))))
    new = select(vectors.c.digest, vectors.c.vector).where(
        session.ours(vectors), vectors.c.digest.in_(except_(wanted, held))
    )
    for batch in batched(session.stream(new), 1000, strict=False):
        with (
            driver_of(session.connection).cursor() as cursor,
            cursor.copy("COPY vector_windows FROM STDIN (FORMAT BINARY)") as copy,
        ):
            copy.set_types(["int4", "int8", "bytea"])
            for digest, packed in batch:
                for window in _as_halfvecs(packed, width):
                    copy.write_row((session.site, digest, window))
    return None


def forget(session: Session) -> None:
    if _is_set_up(session):
        session.execute(delete(_windows).where(session.ours(_windows)))


def width(session: Session) -> int:
    if not _is_set_up(session):
        return 0
    found = text(
        f"SELECT {session.scalar(_HOME)}.vector_dims(embedding) FROM vector_windows WHERE site = :site LIMIT 1"
    )
    return session.scalar(found, {"site": session.site}) or 0


def cosines(session: Session, vector: Sequence[float]) -> tuple[list[int], list[float]]:
    home = session.scalar(_HOME)
    found = text(f"""
        SELECT array_agg(passage ORDER BY passage), array_agg(cosine ORDER BY passage)
        FROM passage_vectors JOIN (
            SELECT digest, max({home}.inner_product(embedding, CAST(:vector AS {home}.halfvec))) AS cosine
            FROM vector_windows WHERE site = :site GROUP BY digest
        ) AS nearest USING (digest) WHERE site = :site
    """)
    passages, nearness = session.rows(found, {"site": session.site, "vector": str(list(vector))})[0]
    return passages or [], nearness or []


def _is_set_up(session: Session) -> bool:
    return bool(session.scalar(text("SELECT to_regclass('vector_windows')")))


def _set_up(session: Session) -> bool:
    """pgvector may be installed at any time, so its table is no part of the migrations."""
    if _is_set_up(session):
        return True
    take_turn(session.connection, Lock.SCHEMA)
    if not session.scalar(_HOME):
        # The server may lack it, or keep it for an administrator to install.
        with suppress(DBAPIError), session.connection.begin_nested():
            session.execute(text("CREATE EXTENSION IF NOT EXISTS vector"))
    if home := session.scalar(_HOME):
        for statement in (
            f"CREATE TABLE IF NOT EXISTS vector_windows (site int, digest bigint, embedding {home}.halfvec)",
            "ALTER TABLE vector_windows ALTER site SET STATISTICS 0, SET (toast_tuple_target = 8160)",
            "CREATE INDEX IF NOT EXISTS vector_windows_by_digest ON vector_windows (site, digest)",
        ):
            session.execute(text(statement))
    return bool(home)


def _as_halfvecs(packed: bytes, width: int) -> Iterator[bytes]:
    """In pgvector's binary form: the count, two unused bytes, and the numbers with their high byte first."""
    numbers = array("H", packed)
    numbers.byteswap()
    for start in range(0, len(numbers), width):
        yield struct.pack(">hh", width, 0) + numbers[start : start + width].tobytes()
