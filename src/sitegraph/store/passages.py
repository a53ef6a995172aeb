"""Keep the passages, and the full-text index over them, in step with the pages."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import batched

from sqlalchemy import bindparam, delete, func, select, update

from sitegraph.records.passages import PagePassages
from sitegraph.store.session import MAX_PARAMETERS, Session
from sitegraph.store.tables import passage_names, passage_vectors, passages, search_totals


class PassageWriter:
    """New passages go into the full-text index all at once, in `finish`, which is several times faster."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._full_text = session.database.full_text
        self._first_new = self._next = 1 + (
            session.scalar(select(func.max(passages.c.id)).where(session.ours(passages))) or 0
        )
        totals = session.rows(select(*search_totals.c["passages", "body_chars"]).where(session.ours(search_totals)))
        self._count: int = totals[0].passages if totals else 0
        self._body_chars: int = totals[0].body_chars if totals else 0

    def remove(self, pages: Iterable[str]) -> None:
        session = self._session
        for batch in batched(pages, MAX_PARAMETERS, strict=False):
            theirs = session.ours(passages) & passages.c.page.in_(batch)
            sizes = session.mapping(select(passages.c.id, func.length(passages.c.body_terms)).where(theirs))
            self._count -= len(sizes)
            self._body_chars -= sum(sizes.values())
            self._full_text.remove(session, theirs)
            session.delete_where_in(passage_names.c.passage, sizes)
            session.delete_where_in(passage_vectors.c.passage, sizes)
            session.execute(delete(passages).where(theirs))

    def add(self, pages: Sequence[tuple[str, PagePassages]]) -> None:
        rows, names = [], []
        for page, found in pages:
            first = self._next
            rows += [(first + passage[0], page, *passage, "") for passage in found.passages]
            names += [(name, first + position, strength) for name, position, strength in found.names]
            self._next += len(found.passages)
            self._body_chars += found.body_chars
        self._count += len(rows)
        self._session.insert(passages, rows)
        self._session.insert(passage_names, names)

    def set_incoming(self, terms: Mapping[str, str]) -> None:
        """Give the first passage of each of these pages the terms of the links that lead to it."""
        session = self._session
        openings = select(*passages.c["id", "page", "incoming_terms"]).where(
            session.ours(passages), passages.c.position == 0
        )
        changed = {
            passage: terms[page] for passage, page, held in session.rows(openings) if terms.get(page, held) != held
        }
        for batch in batched(changed, MAX_PARAMETERS, strict=False):
            if indexed := [passage for passage in batch if passage < self._first_new]:
                self._full_text.remove(session, passages.c.id.in_(indexed))
            one = update(passages).where(session.ours(passages), passages.c.id == bindparam("passage"))
            session.execute(
                one.values(incoming_terms=bindparam("terms")),
                [{"passage": passage, "terms": changed[passage]} for passage in batch],
            )
            if indexed:
                self._full_text.add(session, passages.c.id.in_(indexed))

    def finish(self) -> None:
        self._full_text.add(self._session, passages.c.id >= self._first_new)
        self._session.replace_all(search_totals, [(self._count, self._body_chars)])
