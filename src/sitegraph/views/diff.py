"""What changed between two runs. A quote that only moved is no change."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Literal

from msgspec import Struct
from sqlalchemy import ColumnElement, Table, select

from sitegraph.errors import PageError
from sitegraph.readers import read_page
from sitegraph.records.claims import Scalar
from sitegraph.records.graph import AnyStatement, Fact
from sitegraph.records.urls import link_to_quote
from sitegraph.store import cache
from sitegraph.store.runs import list_runs
from sitegraph.store.session import Session
from sitegraph.store.tables import facts, pages, relations
from sitegraph.views.records import AnyRow, Records

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


class Side(Struct):
    value: Scalar
    display: str
    quote: str
    url: str
    locator: str
    link: str
    currency: str | None = None


class Edit(Struct):
    """A sentence that was reworded, added or removed."""

    before: Side | None
    after: Side | None


class Change(Struct):
    kind: Literal["fact", "relation", "page"]
    change: Literal["added", "changed", "removed"]
    subject: str
    """An entity's name, or a page's address."""
    predicate: str
    """For a page this is `page`, its value is its title, and its quotes are those of its first edit."""
    before: Side | None
    after: Side | None
    edits: list[Edit] = []
    """Of a page that changed, each sentence that differs."""


class Diff(Struct):
    before: int
    """0 before the first build."""
    after: int
    changes: list[Change]
    rules_changed: bool
    """sitegraph, the schema or the decisions changed in between, so that not every change need be the site's."""


def find_changes(session: Session, before: int, after: int) -> Diff:
    old, new = Records(session, before), Records(session, after)
    changes = [change for table in (facts, relations) for change in _statement_changes(old, new, table)]
    changes.sort(key=lambda change: (change.subject, change.predicate, change.change))
    between = (run.summary for run in list_runs(session) if min(before, after) < run.number <= max(before, after))
    rules_changed = any(summary and summary.rules_changed for summary in between)
    return Diff(before, after, changes + list(_page_changes(old, new)), rules_changed)


def _only_in(records: Records, other: Records, table: Table) -> list[ColumnElement[bool]]:
    return [records.visible(table), ~records.session.current(table, other.as_of)]


def _statement_changes(old: Records, new: Records, table: Table) -> Iterator[Change]:
    slots: defaultdict[tuple[str, ...], tuple[list[AnyStatement], list[AnyStatement]]] = defaultdict(lambda: ([], []))
    for side, (records, other) in enumerate(((old, new), (new, old))):
        for each in records.statements(table, records.select(table, *_only_in(records, other, table))):
            slots[each.subject, each.predicate, getattr(each, "language", "")][side].append(each)
    # An entity's id changes with its type, or when a namesake appears. What it states has not changed by that.
    strays: defaultdict[tuple[str, str], tuple[list[AnyStatement], list[AnyStatement]]] = defaultdict(lambda: ([], []))
    for before, after in slots.values():
        if before and after:
            yield from _compare(before, after)
        else:
            first = (before or after)[0]
            strays[first.subject_name, first.predicate][bool(after)].extend(before or after)
    for before, after in strays.values():
        is_one_thing = not {each.evidence[0].url for each in before}.isdisjoint(each.evidence[0].url for each in after)
        yield from _compare(before, after, may_pair=is_one_thing)


def _value(statement: AnyStatement) -> tuple[object, ...]:
    if isinstance(statement, Fact):
        return statement.value_type, statement.value, statement.unit, statement.currency
    return (statement.object_name,)


def _compare(before: Sequence[AnyStatement], after: Sequence[AnyStatement], may_pair: bool = True) -> Iterator[Change]:
    old, new = set(map(_value, before)), set(map(_value, after))
    removed = [each for each in before if _value(each) not in new]
    added = [each for each in after if _value(each) not in old]
    if may_pair and any(each.conflict for each in (*before, *after)):
        # The value that stands can change while the site still states the old one somewhere.
        winners = [next((each for each in side if not each.conflict), None) for side in (before, after)]
        if winners[0] and winners[1] and _value(winners[0]) != _value(winners[1]):
            yield _change(*winners)
            removed, added = ([each for each in side if each.conflict] for side in (removed, added))
    if may_pair and len(removed) == len(added) == 1:
        yield _change(removed[0], added[0])
        return
    successors = {each.evidence[0].citation: each for each in reversed(added)} if may_pair else {}
    paired = set()
    for each in removed:
        successor = successors.pop(each.evidence[0].citation, None)
        paired.add(id(successor))
        yield _change(each, successor)
    yield from (_change(None, each) for each in added if id(each) not in paired)


def _change(before: AnyStatement | None, after: AnyStatement | None) -> Change:
    either = after or before
    assert either is not None
    return Change(
        "fact" if isinstance(either, Fact) else "relation",
        "changed" if before and after else "added" if after else "removed",
        either.subject_name,
        either.predicate,
        _side(before) if before else None,
        _side(after) if after else None,
    )


def _side(statement: AnyStatement) -> Side:
    evidence = statement.evidence[0]
    value = statement.value if isinstance(statement, Fact) else statement.object_name
    return Side(
        value,
        statement.display,
        evidence.quote,
        evidence.url,
        evidence.locator,
        link_to_quote(evidence.url, evidence.locator, evidence.quote),
        statement.currency if isinstance(statement, Fact) else None,
    )


def _page_changes(old: Records, new: Records) -> Iterator[Change]:
    before, after = (
        {row.id: row for row in records.session.rows(select(pages).where(*_only_in(records, other, pages)))}
        for records, other in ((old, new), (new, old))
    )
    for row in sorted((before | after).values(), key=lambda row: row.url):
        if row.id not in before:
            yield Change("page", "added", row.url, "page", None, _page_side(new, row))
        elif row.id not in after:
            yield Change("page", "removed", row.url, "page", _page_side(old, row), None)
        elif (earlier := before[row.id]).checksum != row.checksum:
            was, now = _sentences(old, earlier), _sentences(new, row)
            edits = [
                Edit(
                    None if gone is None else _page_side(old, earlier, gone, was[gone]),
                    None if came is None else _page_side(new, row, came, now[came]),
                )
                for gone, came in _pairs(list(was), list(now))
            ]
            if edits or earlier.title != row.title:
                first = edits[0] if edits else Edit(None, None)
                sides = first.before or _page_side(old, earlier), first.after or _page_side(new, row)
                yield Change("page", "changed", row.url, "page", *sides, edits)


def _pairs(before: list[str], after: list[str]) -> Iterator[tuple[str | None, str | None]]:
    """The sentences that only one side has. Those that follow the same unchanged sentence are paired."""
    shared = set(before) & set(after)
    gaps: dict[str, tuple[list[str], list[str]]] = {
        anchor: ([], []) for anchor in ("", *after) if anchor in shared or not anchor
    }
    for side, sentences in enumerate((before, after)):
        anchor = ""
        for sentence in sentences:
            if sentence in shared:
                anchor = sentence
            else:
                gaps[anchor][side].append(sentence)
    for gone, came in gaps.values():
        yield from zip_longest(gone, came)


def _sentences(records: Records, row: AnyRow) -> dict[str, str]:
    """Each sentence of a snapshot's main content, and where it is."""
    try:
        page = read_page(row.url, cache.snapshot(records.session, row.checksum), row.content_type)
    except PageError:
        return {}
    texts = ((records.redactor.apply(row.url, None, block.text), block.locator) for block in page.main_blocks())
    return {
        sentence.strip(): locator
        for text, locator in texts
        for sentence in _SENTENCE_END.split(text)
        if sentence.strip()
    }


def _page_side(records: Records, row: AnyRow, quote: str = "", locator: str = "") -> Side:
    title = records.redactor.apply(row.url, "", row.title)
    return Side(title, title, quote, row.url, locator, link_to_quote(row.url, locator, quote) if quote else row.url)
