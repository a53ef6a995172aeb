"""The graph's records, as the Python API returns them and as exports write them."""

from typing import Literal

from msgspec import Struct

from sitegraph.records.claims import Method, Scalar

BLACKED_OUT = "█"
"""Stands for each character of a value that the owner hid."""


class Evidence(Struct, gc=False):
    """A verbatim quote and its exact place."""

    url: str
    locator: str
    block: int
    """The index, among the page's blocks, of the one whose text `span` counts in."""
    span: tuple[int, int]
    """`[start, end)` in code points."""
    quote: str
    retrieved_at: str = ""
    id: str = ""
    source: str = ""

    @property
    def citation(self) -> str:
        return f"{self.url}#{self.locator}"


class Record(Struct, kw_only=True):
    """What entities, facts and relations have in common. The store fills in the times."""

    id: str
    method: Method
    confidence: float
    evidence: list[Evidence]
    first_seen: str = ""
    last_seen: str = ""
    retired_at: str | None = None

    def __post_init__(self) -> None:
        if not self.evidence:
            raise ValueError(f"{self.id} has no evidence")


class Entity(Record, kw_only=True):
    type: str
    name: str
    aliases: list[str] = []
    context: str = ""
    """What tells it from its namesakes: a person's affiliation, or the thing that it is part of."""
    generic: bool = False
    """Named on most of the site's pages, so that it says little about any one of them."""
    former_ids: list[str] = []
    """The ids that its other names would have had."""
    language: str = "und"
    """That of the first page which gives it its name."""


class Statement(Record, kw_only=True):
    subject: str
    subject_name: str
    predicate: str
    position: int = 0
    """The place among the subject's values for this predicate. The main one has 0."""
    conflict: bool = False
    """The predicate has one value, and a page states this one, but another is better attested."""
    pinned: bool = False
    orphaned: bool = False
    """Pinned, and no longer stated by the site. The evidence is the last that there was."""


class Fact(Statement, kw_only=True):
    value: Scalar
    value_type: Literal["text", "number", "date", "boolean"]
    display: str
    """The value as the page writes it."""
    unit: str | None = None
    currency: str | None = None
    language: str = "und"


class Relation(Statement, kw_only=True):
    object: str
    object_name: str
    dangling: bool = False
    """No page describes the object, of which `object_name` is then the identifier."""

    @property
    def display(self) -> str:
        return self.object_name


type AnyStatement = Fact | Relation


def with_currency(display: str, currency: str | None) -> str:
    """For people. Markup gives an amount and its currency apart."""
    return f"{display} {currency}" if currency and display.replace(".", "").isdigit() else display


def spelt_out(statement: AnyStatement) -> str:
    return with_currency(statement.display, statement.currency if isinstance(statement, Fact) else None)


class Source(Struct):
    """A page of the site."""

    id: str
    url: str
    title: str
    about: str | None
    checksum: str
    content_type: str
    language: str
    first_seen: str = ""
    last_seen: str = ""
    retired_at: str | None = None


class PageLink(Struct, gc=False):
    """A link that one page really has to another, or a relation that was derived between them."""

    source: str
    target: str
    locator: str
    text: str
    chrome: bool
    """It is only in a menu or a footer."""
    type: str = "ref"
    derived: bool = False
    score: float | None = None
    """Of a derived relation, from 0 to 1. Scores compare only within a type."""
    reason: str = ""
