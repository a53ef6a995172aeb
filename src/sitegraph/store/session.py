"""One transaction on one site."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import batched
from typing import Any

from sqlalchemy import ColumnElement, Connection, Executable, FromClause, Result, Row, Table, and_, delete, or_, select

from sitegraph.store.database import Database, removed
from sitegraph.store.tables import sites

MAX_PARAMETERS = 5000
"""The most values to put in one `IN`."""


class Session:
    def __init__(self, database: Database, connection: Connection, name: str) -> None:
        self.database = database
        self.connection = connection
        self.site = database.site
        self.name = name
        self._streams: set[Result[*tuple[Any, ...]]] = set()

    def close(self) -> None:
        """A stream that was left half read would outlive its connection."""
        while self._streams:
            self._streams.pop().close()

    @cached_property
    def run(self) -> int:
        """The site's current run; 0 before its first build has finished."""
        return int(self.site_value(sites.c.current_run))

    def site_value(self, column: ColumnElement[Any]) -> Any:
        """A value from the site's own row. The column must be one that is never null."""
        if (value := self.scalar(select(column).where(sites.c.id == self.site))) is None:
            raise removed(self.name)
        return value

    def ours(self, table: FromClause) -> ColumnElement[bool]:
        return table.c.site == self.site

    def current(self, table: FromClause, as_of: int | None = None) -> ColumnElement[bool]:
        """Selects the site's rows that hold now, or that held after the run `as_of`."""
        if as_of is None:
            return and_(self.ours(table), table.c.end_run.is_(None))
        return and_(
            self.ours(table), table.c.begin_run <= as_of, or_(table.c.end_run.is_(None), table.c.end_run > as_of)
        )

    def execute(self, statement: Executable, parameters: Any = None) -> None:
        self.connection.execute(statement, parameters)

    def rows(self, statement: Executable, parameters: Any = None) -> Sequence[Row[*tuple[Any, ...]]]:
        return self.connection.execute(statement, parameters).all()

    def mapping(self, statement: Executable) -> dict[Any, Any]:
        """The result of a query for keys and values."""
        return {row[0]: row[1] for row in self.rows(statement)}

    def stream(self, statement: Executable) -> Iterator[Row[*tuple[Any, ...]]]:
        result = self.connection.execute(statement, execution_options={"yield_per": self.database.rows_per_fetch})
        self._streams.add(result)
        try:
            yield from result
        finally:
            if result in self._streams:
                self._streams.remove(result)
                result.close()

    def scalar(self, statement: Executable, parameters: Any = None) -> Any:
        return self.connection.scalar(statement, parameters)

    def insert(self, table: Table, rows: Iterable[tuple[Any, ...]]) -> None:
        """In bulk. A row has every column but `site`."""
        self.database.load(self.connection, table, rows)

    def replace_all(self, table: Table, rows: Iterable[tuple[Any, ...]]) -> None:
        self.execute(delete(table).where(self.ours(table)))
        self.insert(table, rows)

    def delete_where_in(self, column: ColumnElement[Any], values: Iterable[Any]) -> None:
        table = column.table
        for batch in batched(values, MAX_PARAMETERS, strict=False):
            self.execute(delete(table).where(self.ours(table), column.in_(batch)))
