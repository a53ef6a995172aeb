"""Questions to the graph that need no search."""

from collections.abc import Sequence

from sitegraph.errors import UsageError
from sitegraph.records.graph import AnyStatement, Entity, Relation
from sitegraph.site.base import SiteBase
from sitegraph.store.runs import RunName
from sitegraph.views.audit import CONCERNS, Audit, Concern, audit_counts, find_concerns
from sitegraph.views.entities import find_entities
from sitegraph.views.explain import Explanation, explain
from sitegraph.views.facts import Vocabulary, count_vocabulary, find_statements
from sitegraph.views.paths import find_path
from sitegraph.views.sql import SqlResult, run_sql


class Querying(SiteBase):
    def entities(self, name: str, *, as_of: RunName | None = None) -> list[Entity]:
        """The entities with this name, alias or id."""
        with self._records(as_of) as records:
            return find_entities(records, name)

    def facts(
        self,
        entity: str | None = None,
        *,
        type: str | None = None,
        predicate: str | None = None,
        where: str | Sequence[str] = (),
        as_of: RunName | None = None,
        limit: int | None = None,
    ) -> list[AnyStatement]:
        """Facts and relations. `where` holds conditions, such as `price<50`, that an entity must all pass."""
        _refuse_negative(limit=limit)
        with self._records(as_of) as records:
            return find_statements(
                records, entity, type, predicate, [where] if isinstance(where, str) else where, limit
            )

    def vocabulary(self, *, as_of: RunName | None = None) -> Vocabulary:
        """The types and predicates that the graph uses."""
        with self._records(as_of) as records:
            return count_vocabulary(records)

    def path(self, start: str, goal: str, *, hops: int = 4) -> list[Relation] | None:
        """The shortest chain of relations between two entities, or None if there is none within `hops`."""
        with self._records() as records:
            return find_path(records, start, goal, hops)

    def sql(self, query: str) -> SqlResult:
        """Run one SELECT over the documented views."""
        with self._records() as records:
            return run_sql(records, query)

    def explain(self, name: str, predicate: str | None = None, *, as_of: RunName | None = None) -> list[Explanation]:
        """The quotes, times and forerunners of a record, given by its id or as an entity and a predicate."""
        with self._records(as_of) as records:
            return explain(records, name, predicate)

    def audit(self, *, only: Concern | None = None, stale_days: int | None = None, limit: int | None = 20) -> Audit:
        """Count the records that deserve a second look, and list up to `limit` of each kind."""
        if only is not None and only not in CONCERNS:
            raise UsageError(f"There is no concern {only!r}. There are: {', '.join(CONCERNS)}.")
        _refuse_negative(stale_days=stale_days, limit=limit)
        days = self._settings.stale_days if stale_days is None else stale_days
        with self._session() as session:
            return Audit(audit_counts(session, days), find_concerns(session, days, only, limit))


def _refuse_negative(**numbers: int | None) -> None:
    for name, number in numbers.items():
        if number is not None and number < 0:
            raise UsageError(f"`{name}` is at least 0, and not {number}.")
