"""The passages' embeddings. They are kept by content, so a passage that stays the same is embedded once."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, delete, func, select, update

from sitegraph.store.session import Session
from sitegraph.store.tables import embedders, pages, passage_vectors, passages, vectors


def embedder_of(session: Session) -> tuple[str, str, int] | None:
    """The model, its address, and the revision of the vectors: 0 until all have been computed."""
    found = session.rows(select(*embedders.c["model", "url", "revision"]).where(session.ours(embedders)))
    return (found[0].model, found[0].url, found[0].revision) if found else None


def use_embedder(session: Session, name: tuple[str, str] | None) -> None:
    held = embedder_of(session)
    if (held and held[:2]) != name:
        session.replace_all(passage_vectors, [])
        session.replace_all(embedders, [(*name, 0)] if name else [])
        if name is None:
            session.replace_all(vectors, [])
            hand_over(session)


def waiting(session: Session) -> list[int]:
    """The passages that have no vector."""
    done = select(passage_vectors.c.passage).where(session.ours(passage_vectors))
    return sorted(
        passage for (passage,) in session.rows(select(passages.c.id).where(session.ours(passages)).except_(done))
    )


def contents(session: Session, ids: Collection[int]) -> Sequence[Row[*tuple[Any, ...]]]:
    found = select(passages.c.id, passages.c.content, pages.c.url, pages.c.title)
    return session.rows(
        found.where(
            session.ours(passages), passages.c.id.in_(ids), session.current(pages), pages.c.id == passages.c.page
        )
    )


def cached(session: Session, digests: Collection[int]) -> set[int]:
    found = select(vectors.c.digest).where(session.ours(vectors), vectors.c.digest.in_(digests))
    return {digest for (digest,) in session.rows(found)}


def save(session: Session, digests: Mapping[int, int], computed: Mapping[int, bytes]) -> None:
    session.insert(vectors, computed.items())
    session.insert(passage_vectors, digests.items())


def finish(session: Session) -> None:
    """Drop the vectors of text that is gone, and tell searches to load the new ones."""
    session.execute(delete(vectors).where(session.ours(vectors), ~_is_used(session)))
    session.execute(update(embedders).where(session.ours(embedders)).values(revision=embedders.c.revision + 1))
    hand_over(session)


def hand_over(session: Session) -> None:
    if search := session.database.vector_search:
        search.update(session, width(session))


def load(session: Session) -> Sequence[Row[*tuple[Any, ...]]]:
    """Each passage's id and vector."""
    found = select(passage_vectors.c.passage, vectors.c.vector).where(
        session.ours(passage_vectors), session.ours(vectors), vectors.c.digest == passage_vectors.c.digest
    )
    return session.rows(found.order_by(passage_vectors.c.passage))


def width(session: Session) -> int:
    """How many numbers an embedding has. A passage has one embedding or more, of two bytes a number."""
    found = select(func.length(vectors.c.vector)).distinct().where(session.ours(vectors), _is_used(session))
    return math.gcd(*(size for (size,) in session.rows(found))) // 2


def by_page(session: Session) -> Iterator[Row[*tuple[Any, ...]]]:
    """The page and the vector of each passage, in the order of the page."""
    found = select(passages.c.page, vectors.c.vector).where(
        session.ours(passages),
        session.ours(passage_vectors),
        session.ours(vectors),
        passage_vectors.c.passage == passages.c.id,
        vectors.c.digest == passage_vectors.c.digest,
    )
    return session.stream(found.order_by(passages.c.page, passages.c.position))


def _is_used(session: Session) -> ColumnElement[bool]:
    return vectors.c.digest.in_(select(passage_vectors.c.digest).where(session.ours(passage_vectors)))
