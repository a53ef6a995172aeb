"""What the resolver takes and what it gives."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from sitegraph.records.claims import Claim, Rejection
from sitegraph.records.graph import Entity, Fact, Relation


class PageClaims(Struct):
    url: str
    language: str
    claims: Sequence[Claim]
    rejections: Sequence[Rejection] = ()
    orphaned: bool = False
    """The page no longer states these. They are kept because the owner pinned them."""


class Hidden(NamedTuple):
    subject: str
    predicate: str | None
    display: str | None
    decision: int
    """The digest of the decision that hides it."""


class Redaction(NamedTuple):
    url: str
    locator: str
    """Empty for the whole page."""
    text: str
    decision: int


class Graph(Struct):
    entities: list[Entity] = []
    facts: list[Fact] = []
    relations: list[Relation] = []
    about: dict[str, str] = {}
    """The id of the entity that a page is about, by the page's address."""
    rejections: list[tuple[str, Rejection]] = []
    hidden: list[Hidden] = []
    redactions: list[Redaction] = []
    idle_decisions: list[int] = []
    """The positions of the decisions that apply to nothing on the site."""
