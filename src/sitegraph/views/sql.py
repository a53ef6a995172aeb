"""A user's SQL, over documented views.

The views that a query names are copied into a scratch database, and the query runs there. So it cannot write to
the store, nor read history, hidden values or another site, and it means the same whichever database holds the site.
"""

import re
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Any

from msgspec import Struct
from sqlalchemy import select

from sitegraph.errors import UsageError
from sitegraph.store import tables
from sitegraph.views.listing import each_entity, each_fact, each_link, each_relation
from sitegraph.views.records import Records

MAX_ROWS = 100_000
MAX_SECONDS = 30
_MAX_BYTES = 200 << 20
_READ_ONLY = frozenset({sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE})
_TIMES = "first_seen last_seen"
_STATEMENT = f"conflict pinned method confidence {_TIMES}"

VIEWS = {
    "pages": "id url title about language rank links_in links_out confirmed last_seen",
    "links": "source target type text locator chrome derived score reason",
    "entities": f"id type name context generic language method confidence {_TIMES}",
    "aliases": "entity alias",
    "facts": f"id subject subject_name predicate value value_type display unit currency language position {_STATEMENT}",
    "relations": f"id subject subject_name predicate object object_name position {_STATEMENT}",
    "evidence": "record url locator quote retrieved_at",
}
"""Each view's columns."""


class SqlResult(Struct):
    columns: list[str]
    rows: list[tuple[Any, ...]]


def run_sql(records: Records, query: str) -> SqlResult:
    # SQLite's authorizer is not told of a table that is only joined with USING, so the query's words decide.
    words = set(re.findall(r"\w+", query.lower()))
    named = {view: columns.split() for view, columns in VIEWS.items() if view in words}
    with closing(sqlite3.connect("")) as scratch:
        for view, columns in named.items():
            scratch.execute(f"CREATE TABLE {view} ({', '.join(columns)})")
            scratch.executemany(f"INSERT INTO {view} VALUES ({', '.join('?' * len(columns))})", _rows(records, view))
        scratch.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _READ_ONLY else sqlite3.SQLITE_DENY)
        try:
            return _run(scratch, query)
        except (sqlite3.Error, UnicodeEncodeError) as error:
            raise UsageError(f"The query failed: {_cause(str(error), named)}.") from error


def _cause(message: str, named: dict[str, list[str]]) -> str:
    if message.startswith(("not authorized", "authorization denied")) or message.endswith("may not be modified"):
        return "only SELECT is allowed"
    if message == "interrupted":
        return f"it ran for over {MAX_SECONDS} s"
    if message.startswith("no such table"):
        return f"{message}. The views are {', '.join(VIEWS)}"
    if message.startswith("no such column"):
        return ". ".join([message, *(f"`{view}` has {', '.join(columns)}" for view, columns in named.items())])
    return message.removesuffix(".")


def _run(scratch: sqlite3.Connection, query: str) -> SqlResult:
    deadline = time.monotonic() + MAX_SECONDS
    scratch.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
    scratch.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 10 << 20)
    cursor = scratch.execute(query)
    rows, size = [], 0
    for row in cursor:
        rows.append(row)
        size += sum(len(cell) for cell in row if isinstance(cell, (str, bytes)))
        if len(rows) > MAX_ROWS or size > _MAX_BYTES:
            raise UsageError(
                f"The result has over {MAX_ROWS:,} rows or {_MAX_BYTES >> 20} MB. Add a LIMIT, or use `export`."
            )
    if cursor.description is None:
        raise UsageError("The query failed: only SELECT is allowed.")
    return SqlResult([column[0] for column in cursor.description], rows)


def _rows(records: Records, view: str) -> Iterator[tuple[Any, ...]]:
    session, redact = records.session, records.redactor.apply
    loaders: dict[str, Callable[[], Iterable[Any]]] = {
        "entities": lambda: each_entity(records),
        "facts": lambda: each_fact(records),
        "relations": lambda: each_relation(records),
    }
    names = VIEWS[view].split()
    if view in loaders:
        yield from (tuple(_cell(getattr(record, name)) for name in names) for record in loaders[view]())
    elif view == "aliases":
        yield from ((entity.id, alias) for entity in loaders["entities"]() for alias in entity.aliases)
    elif view == "evidence":
        for record in (record for load in loaders.values() for record in load()):
            yield from ((record.id, each.url, each.locator, each.quote, each.retrieved_at) for each in record.evidence)
    elif view == "pages":
        for row in session.stream(
            select(*(tables.pages.c[name] for name in names)).where(records.visible(tables.pages))
        ):
            yield row.id, row.url, redact(row.url, "", row.title), *row[3:]
    else:
        yield from (tuple(getattr(link, name) for name in names) for link in each_link(records))


def _cell(value: object) -> object:
    """SQLite's integers have 64 bits."""
    return float(value) if isinstance(value, int) and value.bit_length() > 63 else value
