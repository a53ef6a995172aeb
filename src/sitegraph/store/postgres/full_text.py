"""PostgreSQL's full-text index over the passages.

The analyser has made the terms, so they become lexemes as they are. Each begins with its site's number, which keeps a
search from ever reading another site's postings.
"""

import math
from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Connection, Text, any_, bindparam, delete, func, literal, select, text, union_all
from sqlalchemy.dialects.postgresql import ARRAY, insert

from sitegraph.store.database import FIELDS, Frequency
from sitegraph.store.postgres.tables import passage_terms
from sitegraph.store.session import Session
from sitegraph.store.tables import passages, search_totals

_ALL_TERMS = " || ".join(FIELDS)
_PREFIX = "site::text || ':'"
_LEXEMES = f"array_to_tsvector(string_to_array({_PREFIX} || replace(btrim({_ALL_TERMS}), ' ', ' ' || {_PREFIX}), ' '))"
_K1, _B = 1.2, 0.75
"""BM25's constants, as SQLite has them."""
_USES = " + ".join(
    f"{weight} * (octet_length({field}) - octet_length(replace({field}, phrase, ' ')))"
    for field, weight in FIELDS.items()
)
# `ts_rank` knows nothing of how rare a term is, so matches are scored by BM25. OFFSET keeps each lookup on the index.
_BEST = text(f"""
    SELECT id FROM
        unnest(
            CAST(:queries AS tsquery[]), CAST(:phrases AS text[]), CAST(:rarities AS float8[]), CAST(:groups AS int[])
        ) AS wanted(query, phrase, rarity, grp),
        LATERAL (
            SELECT id, CAST(({_USES}) AS float8) / (octet_length(phrase) - 1) AS uses, octet_length(body_terms) AS size
            FROM passages WHERE {_LEXEMES} @@ query OFFSET 0
        ) AS found
    WHERE uses > 0 GROUP BY id HAVING bit_or(grp) = :all_groups
    ORDER BY sum(rarity * uses / (uses + {_K1 * (1 - _B)} + size * :per_char)) DESC, id LIMIT :most
""")
_COUNTS = select(passage_terms).where(
    passage_terms.c.site == bindparam("s"), passage_terms.c.term == any_(bindparam("terms", type_=ARRAY(Text)))
)


def create(connection: Connection) -> None:
    connection.exec_driver_sql(f"CREATE INDEX passage_index ON passages USING gin (({_LEXEMES}))")
    # A sample of all sites' lexemes says nothing of one site's, and takes long to make.
    connection.exec_driver_sql("ALTER INDEX passage_index ALTER COLUMN 1 SET STATISTICS 0")


def add(session: Session, which: ColumnElement[bool]) -> None:
    """The index follows the table by itself, and only the counts of the terms are left to do."""
    _count(session, which, 1)
    # Until new entries are merged, each search of any site reads all of them.
    session.execute(text("SELECT gin_clean_pending_list('passage_index')"))


def remove(session: Session, which: ColumnElement[bool]) -> None:
    _count(session, which, -1)
    unused = (passage_terms.c[field] == 0 for field in FIELDS)
    session.execute(delete(passage_terms).where(session.ours(passage_terms), *unused))


def frequencies(session: Session, terms: Collection[str]) -> dict[str, Frequency]:
    found = dict.fromkeys(terms, Frequency(0, 0, 1.0))
    for row in session.rows(_COUNTS, {"s": session.site, "terms": list(terms)}) if terms else ():
        repeats = row.body_uses / row.body_terms if row.body_terms else 1.0
        found[row.term] = Frequency(max(getattr(row, field) for field in FIELDS), row.name_terms, repeats)
    return found


def nominate(session: Session, groups: Sequence[Collection[str]], most: int) -> list[int]:
    if not all(groups):
        return []
    wanted = [(phrase.split(), 1 << place) for place, group in enumerate(groups) for phrase in group]
    wanted = [(terms, group) for terms, group in wanted if terms]
    counts = frequencies(session, {term for terms, _ in wanted for term in terms})
    totals = select(*search_totals.c["passages", "body_chars"]).where(session.ours(search_totals))
    total, chars = session.rows(totals)[0]
    holders = (min(counts[term].passages for term in terms) for terms, _ in wanted)
    lookups = [(" & ".join(_quoted(f"{session.site}:{term}") for term in terms), group) for terms, group in wanted]
    either = {group: " | ".join(query for query, its in lookups if its == group) for _, group in lookups}
    parameters = {
        # The index alone then rules out the passages that lack another group.
        "queries": [
            " & ".join([query, *(f"({any_of})" for other, any_of in either.items() if other != group)])
            for query, group in lookups
        ],
        "phrases": [f" {' '.join(terms)} " for terms, _ in wanted],
        "rarities": [max(math.log((total - count + 0.5) / (count + 0.5)), 1e-6) for count in holders],
        "groups": [group for _, group in wanted],
        "all_groups": (1 << len(groups)) - 1,
        "per_char": _K1 * _B * total / max(chars, 1),
        "most": most,
    }
    return [passage for (passage,) in session.rows(_BEST, parameters)]


def _count(session: Session, which: ColumnElement[bool], sign: int) -> None:
    counted = [*FIELDS, "body_uses"]
    each_term = []
    for name in counted:
        terms = func.string_to_array(func.btrim(passages.c[name if name in FIELDS else "body_terms"]), " ")
        if name in FIELDS:
            terms = func.tsvector_to_array(func.array_to_tsvector(func.array_remove(terms, "")))
        listed = select(func.unnest(terms).label("term")).where(session.ours(passages), which).subquery()
        counts = ((func.count() * sign if other == name else literal(0)).label(other) for other in counted)
        each_term.append(select(listed.c.term, *counts).group_by(listed.c.term))
    parts = union_all(*each_term).subquery()
    sums = select(literal(session.site), parts.c.term, *(func.sum(parts.c[name]) for name in counted))
    added = insert(passage_terms).from_select(
        ["site", "term", *counted], sums.where(parts.c.term != "").group_by(parts.c.term)
    )
    totals = {name: passage_terms.c[name] + added.excluded[name] for name in counted}
    session.execute(added.on_conflict_do_update(index_elements=["site", "term"], set_=totals))


def _quoted(lexeme: str) -> str:
    return "'{}'".format(lexeme.replace("\\", "\\\\").replace("'", "''"))
