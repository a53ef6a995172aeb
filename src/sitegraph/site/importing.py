"""Claims from an outside extractor, and the sections that it has yet to read."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from itertools import islice
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from sitegraph.errors import UsageError
from sitegraph.files import read_text
from sitegraph.settings import user_path
from sitegraph.site.reviewing import Reviewing

if TYPE_CHECKING:
    from sitegraph.records.proposals import ImportReport, SectionText

MOST_SECTIONS = 200


class Importing(Reviewing):
    def import_claims(
        self,
        claims: str | PathLike[str] | Iterable[Mapping[str, Any]],
        *,
        read: Sequence[str] = (),
        replace: bool = False,
    ) -> ImportReport:
        """Pass claims, or a JSON Lines file of them, through the gate, and add those that pass to the graph.

        A claim has `url`, `quote`, `subject`, `subject_type`, `predicate`, and either `value` or `object` with
        `object_type`. In place of `url` it may have the `section` id and `block` number from `next_sections`, which
        marks that section as read. So does listing its id in `read`. `replace` drops all earlier imports.
        """
        from sitegraph.build.claims_file import parse_claims, parse_text
        from sitegraph.build.importing import Import
        from sitegraph.records.proposals import ImportReport
        from sitegraph.store.proposals import forget

        if isinstance(claims, str | PathLike):
            lines = parse_text(read_text(user_path(claims)), fspath(claims))
        else:
            lines = parse_claims([claims] if isinstance(claims, Mapping) else claims)
        with self._store.lock():
            options = self._store.options()
            options.allow_models(self.name, "An import")
            work = Import(options.strict_subjects)
            with self._session(write=True) as session:
                if replace:
                    forget(session, "import")
                work.store(session, lines, [read] if isinstance(read, str) else read)
            self._rebuild()
            with self._session() as session:
                work.note_schema(session)
                run = session.run
        rejected = Counter(outcome.reason for outcome in work.outcomes if not outcome.accepted)
        accepted = len(work.outcomes) - rejected.total()
        return ImportReport(accepted, dict(rejected.most_common()), work.outcomes, len(work.sections_read), run)

    def next_sections(self, limit: int = 10) -> list[SectionText]:
        """The sections that neither a model nor an import has read, those of the most linked pages first."""
        from sitegraph.store.proposals import read_sections
        from sitegraph.views.sections import readable_sections

        if not 1 <= limit <= MOST_SECTIONS:
            raise UsageError(f"The limit is from 1 to {MOST_SECTIONS}, and not {limit}.")
        self._store.options().allow_models(self.name, "Reading by a model")
        with self._session() as session, closing(readable_sections(session, Counter())) as sections:
            done = read_sections(session)
            unread = (each for each in sections if each.key not in done)
            return [each.page.text_of(each.section) for each in islice(unread, limit)]
