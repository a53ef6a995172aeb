"""A schema file, which closes the vocabulary: only its types and predicates reach the graph."""

from collections.abc import Sequence
from typing import Any, Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sitegraph.errors import UsageError
from sitegraph.extract.text.vocabulary import predicate_of
from sitegraph.files import TextFile, parse_toml
from sitegraph.records.claims import Claim, Mention
from sitegraph.records.graph import Entity
from sitegraph.records.names import predicate_key


class TypeRule(Struct, forbid_unknown_fields=True):
    definition: str = ""
    synonyms: list[str] = []


class PredicateRule(Struct, forbid_unknown_fields=True):
    definition: str = ""
    synonyms: list[str] = []
    """Labels on the site that mean this predicate."""
    subjects: list[str] = []
    """The types that may have it. Empty allows all."""
    objects: list[str] = []
    """The types that it may lead to, which makes it a relation. Empty allows a value or any type."""
    single: bool | None = None
    """None leaves it to the built-in list."""


class _File(Struct, forbid_unknown_fields=True):
    types: dict[str, Any] | list[str] = {}
    predicates: dict[str, Any] | list[str] = {}


class Schema:
    """Leaving out `types` or `predicates` leaves that half of the vocabulary open."""

    def __init__(
        self, types: dict[str, TypeRule] | None = None, predicates: dict[str, PredicateRule] | None = None
    ) -> None:
        self.types = types or {}
        self.predicates = {predicate_key(name): rule for name, rule in (predicates or {}).items()}
        self._type_names = _by_spelling(self.types)
        self._predicate_names = _by_spelling(self.predicates)
        for name, rule in self.predicates.items():
            for listed in (rule.subjects, rule.objects):
                listed[:] = (self._type_names.get(predicate_key(each), each) for each in listed)
                if self.types and (unknown := set(listed) - set(self.types)):
                    raise ValueError(f"`{name}` names the type `{min(unknown)}`, which is not under [types]")

    @classmethod
    def load(cls, source: TextFile) -> Self:
        try:
            file = msgspec.convert(parse_toml(source.read(), source), _File)
            if not (file.types or file.predicates):
                raise ValueError("it has neither [types] nor [predicates]")
            return cls(_rules(file.types, TypeRule), _rules(file.predicates, PredicateRule))
        except (msgspec.ValidationError, ValueError) as error:
            raise UsageError(f"{source} is not a valid schema: {error}.") from error

    @property
    def is_closed(self) -> bool:
        return bool(self.types or self.predicates)

    def translate(self, claims: Sequence[Claim]) -> list[Claim]:
        """One page's claims in the schema's words, where it has some."""
        # Markup's Restaurant is read as an Organization, and a schema may know it only as a Restaurant.
        subtypes = {
            claim.subject: subtype
            for claim in claims
            if claim.predicate == "additional_type" and (subtype := self._type_names.get(predicate_key(claim.written)))
        }

        def retype(mention: Mention) -> Mention:
            known = self._type_names.get(predicate_key(mention.type))
            return replace(mention, type=known or subtypes.get(mention, mention.type))

        return [
            replace(c, subject=retype(c.subject), object=c.object and retype(c.object), predicate=self._predicate(c))
            for c in claims
        ]

    def _predicate(self, claim: Claim) -> str:
        """The page's own label counts first: "Cost" has become `price`, and may be a synonym of `tuition`."""
        labels = (quote.text for quote in claim.context if claim.method == "text_extraction")
        spellings = (*(label for label in labels if predicate_of(label) == claim.predicate), claim.predicate)
        return next(filter(None, map(self._predicate_names.get, map(predicate_key, spellings))), claim.predicate)

    def allows(self, entity: Entity) -> bool:
        return not self.types or entity.type in self.types

    def objection(self, claim: Claim, subject: Entity, target: Entity | None) -> str | None:
        """The reason why a claim does not fit, judged by the types that its entities have after merging."""
        if not self.allows(subject) or (target is not None and not self.allows(target)):
            return "type_not_in_schema"
        if not claim.predicate or not self.predicates:
            return None
        rule = self.predicates.get(claim.predicate)
        if rule is None:
            return "predicate_not_in_schema"
        if rule.subjects and subject.type not in rule.subjects:
            return "subject_type_not_allowed"
        if rule.objects and (claim.value is not None or (target is not None and target.type not in rule.objects)):
            return "object_type_not_allowed"
        return None


def _rules[R](entries: dict[str, Any] | list[str], kind: type[R]) -> dict[str, R]:
    """Read one at a time, so that an error can name its entry. A plain list of names has no rules."""
    rules = {}
    for name, entry in (entries if isinstance(entries, dict) else dict.fromkeys(entries, kind())).items():
        try:
            rules[name] = msgspec.convert(msgspec.to_builtins(entry), kind)
        except msgspec.ValidationError as error:
            raise ValueError(f"in `{name}`: {error}") from error
    return rules


def _by_spelling(rules: dict[str, TypeRule] | dict[str, PredicateRule]) -> dict[str, str]:
    names: dict[str, str] = {}
    for name, rule in rules.items():
        for spelling in (name, *rule.synonyms):
            if names.setdefault(key := predicate_key(spelling), name) != name:
                raise ValueError(f"`{spelling}` stands for both `{names[key]}` and `{name}`")
    names.pop("", None)
    return names
