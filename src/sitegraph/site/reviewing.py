"""The owner's decisions. Each is written to the decisions file, and the graph is made again with no crawl."""

from collections.abc import Callable
from itertools import chain

from sitegraph.errors import NotFoundError, SitegraphError, UsageError
from sitegraph.records.decisions import Action, Decision
from sitegraph.records.graph import AnyStatement, Entity
from sitegraph.records.names import name_key, predicate_key
from sitegraph.resolve.decisions_file import DecisionsFile
from sitegraph.site.base import SiteBase
from sitegraph.store.tables import entities
from sitegraph.views.entities import find_one_entity
from sitegraph.views.facts import find_statements
from sitegraph.views.records import Records
from sitegraph.views.review import Review, decision_about, list_rejected, list_review, statement_with_id
from sitegraph.views.stats import count


class Reviewing(SiteBase):
    def review(self) -> Review:
        """Near names, conflicts and rejected claims, and the decisions so far."""
        file = self._decisions_file()
        with self._records() as records:
            return list_review(records, [filed.decision for filed in file.load()], str(file))

    def merge(self, entity: str, into: str) -> Decision:
        """Make two entities one, under the name of the second."""
        return self._decide(lambda records: _about_pair(records, "merge", entity, into))

    def distinct(self, entity: str, other: str) -> Decision:
        """Take a pair of near names off the review list."""
        return self._decide(lambda records: _about_pair(records, "distinct", entity, other))

    def split(self, name: str, *, page: str | None = None, type: str | None = None) -> Decision:
        """Make an entity of its own from one spelling of a name, or from its use on one page or with one type."""

        def make(records: Records) -> Decision:
            from sitegraph.views.pages import find_page

            entity = find_one_entity(records, name)
            spelling = entity.name if name == entity.id else name
            url = find_page(records.session, page).url if page else ""
            return decision_about(records, "split", entity, name=spelling, page=url, type=type or "")

        return self._decide(make)

    def pin(self, record: str, predicate: str | None = None, value: str | None = None) -> Decision:
        """Make a value stand, whatever the site says later. Give its id, or its entity and predicate."""

        def make(records: Records) -> Decision:
            entity, its_predicate, its_value = _meant(records, record, predicate, value)
            if not its_predicate:
                raise UsageError("Give the id of the fact to pin, or its entity and its predicate.")
            chosen = _stated(records, entity, its_predicate, its_value)
            if chosen.conflict:
                _refuse_to_displace_pin(_values(records, entity, its_predicate))
            return decision_about(records, "pin", entity, predicate=its_predicate, value=chosen.display)

        return self._decide(make)

    def hide(self, record: str, predicate: str | None = None, value: str | None = None) -> Decision:
        """Hide one value, every value of a predicate, or a whole entity."""

        def make(records: Records) -> Decision:
            entity, its_predicate, its_value = _meant(records, record, predicate, value)
            if its_predicate:
                stated = _stated(records, entity, its_predicate, its_value)
                its_value = its_value and stated.display
            return decision_about(records, "hide", entity, predicate=its_predicate, value=its_value)

        return self._decide(make)

    def edit(self, entity: str, predicate: str, value: str) -> Decision:
        """State a value on the owner's own authority. What the site states stays visible as a conflict."""
        if not (predicate_key(predicate) and value.strip()):
            raise UsageError("An edit needs a predicate and a value.")

        def make(records: Records) -> Decision:
            subject = find_one_entity(records, entity)
            _refuse_to_displace_pin(_values(records, subject, predicate))
            return decision_about(
                records, "edit", subject, predicate=predicate_key(predicate), value=" ".join(value.split())
            )

        return self._decide(make)

    def undo(self, number: int) -> Decision:
        """Take back a decision, by its number in `review`."""
        with self._store.lock():
            decision = self._decisions_file().remove(number)
            self._rebuild()
        return decision

    def _decide(self, make: Callable[[Records], Decision]) -> Decision:
        with self._store.lock():
            with self._records() as records:
                decision, entities_before = make(records), count(records.session, entities)
            file = self._decisions_file()
            if not file.add(decision):
                self._rebuild()
                return decision
            try:
                self._rebuild()
            except SitegraphError:
                file.discard(decision)
                raise
            with self._records() as records:
                objection = _objection(records, decision, entities_before)
            if objection:
                file.discard(decision)
                self._rebuild()
                raise NotFoundError(f"{objection}, so nothing was decided: {decision.describe()}.")
        return decision

    def _decisions_file(self) -> DecisionsFile:
        return DecisionsFile(self._store.decisions_file(self._store.options()))

    def _rebuild(self) -> None:
        from sitegraph.build.runner import Build
        from sitegraph.sources.lanes import run_blocking

        run_blocking(Build(self._store, self._settings, self._store.options(), lambda _: None, crawl=False).run())


def _objection(records: Records, decision: Decision, entities_before: int) -> str:
    """Why a decision that has just been applied did nothing. Empty if it did something."""
    if any(each.statement == decision.describe() for each in list_rejected(records, "decision_matches_nothing")):
        return "No page mentions it in that way"
    if decision.action == "split" and count(records.session, entities) == entities_before:
        return "With no other spelling, --page or --type, that is the whole entity"
    return ""


def _refuse_to_displace_pin(statements: list[AnyStatement]) -> None:
    if pinned := next((each for each in statements if each.pinned), None):
        raise UsageError(f"{pinned.display!r} is pinned as the `{pinned.predicate}`. Undo that decision first.")


def _about_pair(records: Records, action: Action, name: str, other_name: str) -> Decision:
    entity, other = find_one_entity(records, name), find_one_entity(records, other_name)
    if entity.id == other.id:
        raise UsageError(f"{name!r} and {other_name!r} are one entity already.")
    kept = decision_about(records, "split", other)
    details = {"other_type": kept.type, "other_name": kept.name, "other_context": kept.context, "other_page": kept.page}
    return decision_about(records, action, entity, **details)


def _meant(records: Records, record: str, predicate: str | None, value: str | None) -> tuple[Entity, str, str]:
    if statement := statement_with_id(records, record):
        return find_one_entity(records, statement.subject), statement.predicate, statement.display
    return find_one_entity(records, record), predicate_key(predicate or ""), value or ""


def _values(records: Records, entity: Entity, predicate: str) -> list[AnyStatement]:
    return find_statements(records, entity.id, None, predicate, (), None)


def _stated(records: Records, entity: Entity, predicate: str, value: str) -> AnyStatement:
    """The statement with this value; with none given, the main one."""
    statements = _values(records, entity, predicate)
    # A topic's key keeps what looks like a legal suffix, as in "5 kg" and "Acme Ltd".
    key = name_key(value, "Topic")
    closest_first = chain(
        (each for each in statements if value in ("", each.display)),
        (each for each in statements if key == name_key(each.display, "Topic")),
        (each for each in statements if key in (name_key(each.display), name_key(str(getattr(each, "value", ""))))),
    )
    if found := next(closest_first, None):
        return found
    stated = f"It has: {'; '.join(each.display for each in statements[:5])}." if statements else "It has none."
    raise NotFoundError(f"{entity.name} has no such `{predicate}`. {stated}")
