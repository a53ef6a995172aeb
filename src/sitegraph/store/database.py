"""What the store asks of a database. `sqlite/` and `postgres/` each give it, and all else is written once."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from sqlalchemy import ColumnElement, Connection, Table

from sitegraph.errors import BusyError, NotFoundError
from sitegraph.files import TextFile

if TYPE_CHECKING:
    from sitegraph.store.session import Session

DAMAGED = "the file is damaged. Restore it from a backup, or remove the site and build it again"
FIELDS = {"name_terms": 3.0, "context_terms": 1.0, "body_terms": 1.0, "incoming_terms": 0.5}
"""The columns of `passages` that are indexed, and their weights in nomination."""


def removed(site: str) -> NotFoundError:
    return NotFoundError(f"The site {site} has been removed.")


class Frequency(NamedTuple):
    """How a site uses a term."""

    passages: int
    names: int
    """How many passages have it in their name."""
    repeats: float
    """How many times a text has it, on average, if it has it at all."""


class FullText(Protocol):
    """The index over the passages. It only nominates candidates, and ranking is done elsewhere."""

    def add(self, session: Session, which: ColumnElement[bool]) -> None: ...

    def remove(self, session: Session, which: ColumnElement[bool]) -> None:
        """The passages must still be as they were when they were added."""

    def frequencies(self, session: Session, terms: Collection[str]) -> dict[str, Frequency]: ...

    def nominate(self, session: Session, groups: Sequence[Collection[str]], most: int) -> list[int]:
        """The passages that match best among those with something from each group: a term, or terms in a row."""


class VectorSearch(Protocol):
    """For a database that can compare vectors itself."""

    def update(self, session: Session, width: int) -> None:
        """Take in the site's new vectors, each of `width` numbers, and drop those that are gone."""

    def width(self, session: Session) -> int:
        """0 if it holds none of the site's vectors."""

    def cosines(self, session: Session, vector: Sequence[float]) -> tuple[list[int], list[float]]:
        """The passages in order, and how near the nearest of each one's vectors is."""


class Database(ABC):
    """The place of one site."""

    name: str
    """For messages. It holds no password."""
    site: int
    full_text: FullText
    vector_search: VectorSearch | None = None
    rows_per_fetch: int

    @abstractmethod
    def transaction(self, write: bool = False, durable: bool = False) -> AbstractContextManager[Connection]:
        """One consistent view. Its writes are all kept, or none, and those to one site take turns.

        `durable` ones outlast a power cut.
        """

    @abstractmethod
    def load(self, connection: Connection, table: Table, rows: Iterable[tuple[Any, ...]]) -> None:
        """Insert in bulk through the driver, which is several times faster. A row has every column but `site`."""

    @abstractmethod
    def lock(self, refusal: BusyError) -> AbstractContextManager[None]:
        """The right to build the site. It is let go when the process ends, however that ends."""

    @abstractmethod
    def owners_file(self, kind: str, path: str) -> TextFile:
        """The site's `decisions` or `schema`, at the path that the owner named or else in the usual place."""

    @abstractmethod
    def make_room(self, connection: Connection, pages: int) -> None:
        """Prepare for the transaction in which a build writes the graph."""

    def streaming(self, connection: Connection) -> AbstractContextManager[None]:
        """Around one pass over the whole site."""
        return nullcontext()

    @abstractmethod
    def give_back_space(self) -> None: ...

    @abstractmethod
    def close(self) -> None: ...
