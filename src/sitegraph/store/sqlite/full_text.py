"""SQLite's full-text index over the passages."""

from collections.abc import Collection, Sequence
from itertools import batched

from sqlalchemy import ColumnElement, Connection, bindparam, column, insert, literal, select, table

from sitegraph.store.database import FIELDS, Frequency
from sitegraph.store.session import MAX_PARAMETERS, Session
from sitegraph.store.tables import passages

_index = table("passage_index", column("passage_index"), column("rowid"), *map(column, FIELDS))
_vocabulary = table("passage_terms", column("term"), column("col"), column("doc"), column("cnt"))
_COUNTS = select(_vocabulary).where(_vocabulary.c.term.in_(bindparam("terms", expanding=True)))
_BEST = (
    "SELECT rowid FROM passage_index WHERE passage_index MATCH ? "
    f"ORDER BY bm25(passage_index, {', '.join(map(str, FIELDS.values()))}) LIMIT ?"
)


def create(connection: Connection) -> None:
    # The analyser has made the terms, so nothing but white space may split them.
    connection.exec_driver_sql(
        f"CREATE VIRTUAL TABLE passage_index USING fts5({', '.join(FIELDS)}, content=passages, content_rowid=id, "
        r"""tokenize="ascii tokenchars '!#$%&*+-./:<=>?@\^_|~'")"""
    )
    connection.exec_driver_sql("CREATE VIRTUAL TABLE passage_terms USING fts5vocab(passage_index, col)")
    # With room to gather terms in memory, a build writes few segments and has none to merge.
    connection.exec_driver_sql("INSERT INTO passage_index (passage_index, rank) VALUES ('hashsize', 33554432)")


def add(session: Session, which: ColumnElement[bool]) -> None:
    rows = select(*passages.c["id", *FIELDS]).where(which).order_by(passages.c.id)
    session.execute(insert(_index).from_select(["rowid", *FIELDS], rows))


def remove(session: Session, which: ColumnElement[bool]) -> None:
    rows = select(literal("delete"), *passages.c["id", *FIELDS]).where(which).order_by(passages.c.id)
    session.execute(insert(_index).from_select(["passage_index", "rowid", *FIELDS], rows))


def frequencies(session: Session, terms: Collection[str]) -> dict[str, Frequency]:
    counts: dict[str, dict[str, tuple[int, int]]] = {term: {} for term in terms}
    for batch in batched(terms, MAX_PARAMETERS, strict=False):
        for term, field, holders, times in session.rows(_COUNTS, {"terms": batch}):
            counts[term][field] = holders, times
    return {
        term: Frequency(
            passages=max((holders for holders, _ in fields.values()), default=0),
            names=fields.get("name_terms", (0, 0))[0],
            repeats=(body := fields.get("body_terms", (1, 1)))[1] / body[0],
        )
        for term, fields in counts.items()
    }


def nominate(session: Session, groups: Sequence[Collection[str]], most: int) -> list[int]:
    if not all(groups):
        return []
    quoted = [" OR ".join('"{}"'.format(phrase.replace('"', '""')) for phrase in group) for group in groups]
    match = " AND ".join(f"({group})" for group in quoted)
    return list(session.connection.exec_driver_sql(_BEST, (match, most)).scalars())
