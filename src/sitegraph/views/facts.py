"""Facts and relations by entity, type and predicate, with comparisons."""

import operator
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import batched
from typing import Any, Self

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, Table, cast, func, select

from sitegraph.errors import UsageError
from sitegraph.extract.values import parse_value
from sitegraph.records.graph import AnyStatement
from sitegraph.records.names import name_key, predicate_key
from sitegraph.store.session import MAX_PARAMETERS
from sitegraph.store.tables import TEXT, entities, facts, relations
from sitegraph.views.entities import entity_ids, find_entities
from sitegraph.views.records import AnyRow, Records, not_dangling

_CONDITION = re.compile(r"([^<>=!~]+)(<=|>=|!=|==|=|<|>|~)(.+)", re.DOTALL)
_is_period = re.compile(r"[0-9]{4}(?:-[01][0-9])?").fullmatch
_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Vocabulary(Struct):
    """How many entities have each type, and how many statements each predicate. The commonest come first."""

    types: dict[str, int]
    predicates: dict[str, int]


class Condition:
    """A test of one predicate, such as `price<50 EUR` or `integrates_with=Slack`."""

    def __init__(self, predicate: str, sign: str, text: str) -> None:
        self.predicate, self.sign, self.text = predicate_key(predicate), sign, text
        self.value = parse_value(text)
        self.period = str(self.value.value) if self.value.kind == "date" else text if _is_period(text) else ""
        """The day, month or year that the text can stand for, in ISO 8601."""
        if sign in _ORDERINGS and self.value.kind != "number" and not self.period:
            raise UsageError(f"`{sign}` compares numbers or dates such as 2027-01-31, and {text!r} is neither.")

    @classmethod
    def parse(cls, written: str) -> Self:
        parts = _CONDITION.fullmatch(written.strip())
        if parts is None or not predicate_key(parts[1]) or parts[3].lstrip()[0] in "<>=":
            raise UsageError(
                f"Cannot read the condition {written!r}. Write it like 'price<50', with = != < <= > >= or ~."
            )
        return cls(parts[1], parts[2], parts[3].strip().strip("\"'"))

    def matches(self, records: Records) -> Iterator[AnyRow]:
        """The rows that pass. A value that lost a conflict passes nothing."""
        for table, passes in ((facts, self._fact_test()), (relations, self._relation_test(records))):
            rows = select(table).where(*_listed(records, table), table.c.predicate == self.predicate, ~table.c.conflict)
            yield from filter(passes, records.session.stream(rows))

    def _fact_test(self) -> Callable[[AnyRow], bool]:
        wanted = self.value

        def passes(row: AnyRow) -> bool:
            value, bound = msgspec.json.decode(row.value), wanted.value
            # 50 EUR is neither more nor less than 60 USD, but "Free" is less than both.
            is_comparable = (
                row.value_type == wanted.kind
                and (wanted.currency in (None, row.currency) or (value == 0 and row.currency is None))
                and (wanted.unit is None or wanted.unit.removesuffix("s") == (row.unit or "").removesuffix("s"))
            )
            if row.value_type == "date" and self.period:
                is_comparable, value, bound = True, value[: len(self.period)], self.period
            if self.sign in _ORDERINGS:
                return is_comparable and _ORDERINGS[self.sign](value, bound)
            return self._accepts((is_comparable and value == bound) or self._is_spelt(str(value)), row.display)

        return passes

    def _relation_test(self, records: Records) -> Callable[[AnyRow], bool]:
        if self.sign in _ORDERINGS:
            return lambda _: False
        named = set(entity_ids(records, self.text))
        return lambda row: self._accepts(row.object in named, row.object_name)

    def _accepts(self, is_equal: bool, display: str) -> bool:
        if self.sign == "~":
            return self.text.casefold() in display.casefold()
        return (is_equal or self._is_spelt(display)) != (self.sign == "!=")

    def _is_spelt(self, text: str) -> bool:
        return name_key(text, "Topic") == name_key(self.text, "Topic")


def _listed(records: Records, table: Table) -> list[ColumnElement[bool]]:
    return [records.visible(table), not_dangling(table)]


def count_vocabulary(records: Records) -> Vocabulary:
    def counts(name: str, *tables: Table) -> dict[str, int]:
        found: Counter[str] = Counter()
        for table in tables:
            query = select(table.c[name], func.count()).where(*_listed(records, table)).group_by(table.c[name])
            found.update(records.session.mapping(query))
        return dict(sorted(found.items(), key=lambda item: (-item[1], item[0])))

    return Vocabulary(counts("type", entities), counts("predicate", facts, relations))


def find_statements(
    records: Records,
    entity: str | None,
    entity_type: str | None,
    predicate: str | None,
    where: Sequence[str],
    limit: int | None,
) -> list[AnyStatement]:
    """The conditions choose the entities that pass them all. Listed is what passed, or else `predicate`."""
    subjects = None if entity is None else {found.id for found in find_entities(records, entity)}
    passed: list[AnyRow] = []
    for condition in map(Condition.parse, where):
        rows = list(condition.matches(records))
        subjects = {row.subject for row in rows if subjects is None or row.subject in subjects}
        passed += rows

    found: list[AnyStatement] = []
    for table in (facts, relations):
        tests = _listed(records, table)
        if predicate is not None:
            tests.append(table.c.predicate == predicate_key(predicate))
        if entity_type is not None:
            typed = select(entities.c.id).where(
                records.visible(entities), func.lower(entities.c.type) == func.lower(cast(entity_type, TEXT))
            )
            tests.append(table.c.subject.in_(typed))
        if subjects is None:
            found += records.statements(table, records.select(table, *tests).limit(limit))
            continue
        by_row = where and predicate is None
        column, keys = (
            (table.c.id, {row.id for row in passed if row.subject in subjects})
            if by_row
            else (table.c.subject, subjects)
        )
        for batch in batched(keys, MAX_PARAMETERS, strict=False):
            found += records.statements(table, records.select(table, *tests, column.in_(batch)).limit(limit))
    return sorted(found, key=lambda each: (each.subject_name, each.subject, each.predicate))[:limit]
