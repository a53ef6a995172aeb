"""Bring a graph database up to date over Bolt."""

import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from sitegraph.errors import StoreError, UsageError
from sitegraph.export.cypher import INDEXES, MARK, merging
from sitegraph.export.property_graph import NODES, batches
from sitegraph.views.records import Records

if TYPE_CHECKING:
    from neo4j import Session

_SYNC = f"{MARK}_sync"
_STALE = f"x.{MARK} = $site AND coalesce(x.{_SYNC}, '') <> $sync"
_MOST_REMOVED = 2000


class Synced(Struct):
    nodes: int = 0
    edges: int = 0
    removed_nodes: int = 0
    removed_edges: int = 0


def sync(
    records: Records,
    uri: str,
    auth: tuple[str, str] | None,
    database: str | None,
    typed_edges: bool,
    on_progress: Callable[[Synced], None],
) -> Synced:
    try:
        from neo4j import GraphDatabase
        from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError
    except ImportError:
        raise UsageError("Neo4j needs an extra. Run `pip install '.[neo4j]'` in sitegraph's folder.") from None
    if "@" in uri:
        raise UsageError("The address takes no password. Give --user, and set NEO4J_PASSWORD.")
    try:
        # The server would warn of each label and property that it has not seen yet.
        with GraphDatabase.driver(uri, auth=auth, notifications_min_severity="OFF") as driver:
            driver.verify_connectivity()
            with driver.session(database=database) as session:
                return _Sync(session, records.session.name, on_progress).run(records, typed_edges)
    except ConfigurationError as error:
        raise UsageError(f"Cannot use {uri!r}, as in bolt://localhost:7687: {error}") from error
    except AuthError as error:
        raise StoreError(f"{uri} refused the login. Give --user, and set NEO4J_PASSWORD.") from error
    except (DriverError, Neo4jError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise StoreError(f"The sync with {uri} stopped, and may be run again: {cause}") from error


class _Sync:
    """Everything that is written gets this sync's mark. Only then is the rest of the site's data removed."""

    def __init__(self, session: Session, site: str, on_progress: Callable[[Synced], None]) -> None:
        self._session = session
        self._marks = {"site": site, "sync": secrets.token_hex(8)}
        self._on_progress = on_progress

    def run(self, records: Records, typed_edges: bool) -> Synced:
        done = Synced()
        for statement in INDEXES:
            self._write(statement)
        for shape, rows in batches(records, typed_edges):
            self._write(f"UNWIND $rows AS r {merging(shape, {MARK: '$site', _SYNC: '$sync'})}", rows=rows)
            if shape.ends:
                done.edges += len(rows)
            else:
                done.nodes += len(rows)
            self._on_progress(done)
        for shape in NODES:
            done.removed_edges += self._remove(f"MATCH (:{shape.name})-[x]->() WHERE {_STALE}", "DELETE x")
        for shape in NODES:
            stale = f"MATCH (x:{shape.name}) WHERE {_STALE}"
            done.removed_nodes += self._remove(f"{stale} AND NOT EXISTS {{ MATCH (x)--() }}", "DELETE x")
            # Someone else's edge holds these. They stay for its sake, and no longer say anything.
            emptied = ", ".join(f"x.{name} = null" for name in shape.properties[1:])
            self._remove(stale, f"SET {emptied}, x.{_SYNC} = $sync")
        return done

    def _remove(self, match: str, change: str) -> int:
        total = 0
        while count := self._write(f"{match} WITH x LIMIT {_MOST_REMOVED} {change} RETURN count(*)")[0]:
            total += count
        return total

    def _write(self, statement: str, **parameters: object) -> list[Any]:
        return self._session.execute_write(lambda work: work.run(statement, self._marks | parameters).value())
