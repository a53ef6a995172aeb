"""Pass outside claims through the gate, and store them for this build and all later ones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace
from sqlalchemy import select

from sitegraph.build.claims_file import Malformed, Submitted
from sitegraph.errors import NotFoundError, UsageError
from sitegraph.extract.prose.gate import ProseGate
from sitegraph.extract.prose.sections import Section
from sitegraph.records.claims import Claim
from sitegraph.records.proposals import WHOLE_PAGE, ClaimOutcome
from sitegraph.store import proposals
from sitegraph.store.session import Session
from sitegraph.store.tables import rejections
from sitegraph.views.pages import find_page
from sitegraph.views.records import AnyRow
from sitegraph.views.redaction import Redactor
from sitegraph.views.sections import PageProse

_SCHEMA_REASONS = (
    "type_not_in_schema",
    "predicate_not_in_schema",
    "subject_type_not_allowed",
    "object_type_not_allowed",
)
_UNKNOWN_SECTION = "The site has no section with this id, or its text has changed."


class Import:
    def __init__(self, strict: bool) -> None:
        self.outcomes: list[ClaimOutcome] = []
        self.sections_read: set[str] = set()
        self._strict = strict
        self._accepted: list[tuple[str, Claim, ClaimOutcome]] = []

    def store(self, session: Session, lines: Iterable[Submitted | Malformed], read: Sequence[str]) -> None:
        """`read` has the ids of sections to mark as read, though no claim may come from them."""
        rows: dict[str, AnyRow] = {}
        # A search for a page that is not there reads all the site's addresses, so it is not repeated.
        unknown: dict[str, NotFoundError | UsageError] = {}
        wanted: defaultdict[str, defaultdict[str, list[Submitted]]] = defaultdict(lambda: defaultdict(list))

        def page_of(url: str, section: str) -> str:
            name = section.partition("-")[0] or url
            if name in unknown:
                raise unknown[name].with_traceback(None)
            if name not in rows:
                try:
                    row = find_page(session, name)
                except (NotFoundError, UsageError) as error:
                    unknown[name] = error
                    raise
                rows[name] = rows[row.id] = row
            return str(rows[name].id)

        for section in read:
            wanted[page_of("", section or "-")].setdefault(section, [])
        for line in lines:
            if isinstance(line, Malformed):
                self.outcomes.append(ClaimOutcome(line.line, False, "malformed", "", line.detail))
                continue
            try:
                wanted[page_of(line.url, line.section)][line.section].append(line)
            except (NotFoundError, UsageError) as error:
                self._turn_away(
                    [line], *(("unknown_section", _UNKNOWN_SECTION) if line.section else ("unknown_page", str(error)))
                )
        redactor = Redactor(session)
        for page, batches in wanted.items():
            self._store_page(session, PageProse(session, rows[page], redactor), batches, read)
        self.outcomes.sort(key=lambda outcome: outcome.line)

    def note_schema(self, session: Session) -> None:
        """A schema judges by the types that entities have after merging, so its verdict comes with the new graph."""
        columns = select(*rejections.c["url", "quote", "statement", "reason"])
        objections = defaultdict(list)
        for row in session.rows(columns.where(session.ours(rejections), rejections.c.reason.in_(_SCHEMA_REASONS))):
            objections[row.url, row.quote].append(row)
        for url, claim, outcome in self._accepted:
            for row in objections.get((url, claim.quote.text), ()):
                name, *rest = row.statement.split(" · ", 2)
                is_its_predicate = row.reason != "predicate_not_in_schema" or rest[:1] == [claim.predicate]
                if name == claim.subject.name and "".join(rest[1:]) == claim.written and is_its_predicate:
                    outcome.accepted, outcome.reason = False, row.reason

    def _store_page(
        self, session: Session, page: PageProse, batches: dict[str, list[Submitted]], read: Sequence[str]
    ) -> None:
        gate = page.gate(self._strict)
        sections = {page.text_of(each).id: each for each in page.prose.sections()} if any(batches) else {}
        for name, lines in batches.items():
            if not name or name in sections:
                self._store_batch(session, page, gate, sections.get(name), lines)
                self.sections_read.update(filter(None, [name]))
            elif name in read:
                raise NotFoundError(f"{name}: {_UNKNOWN_SECTION}")
            else:
                self._turn_away(lines, "unknown_section", _UNKNOWN_SECTION)

    def _store_batch(
        self, session: Session, page: PageProse, gate: ProseGate, section: Section | None, lines: list[Submitted]
    ) -> None:
        key = page.prose.key(section) if section else WHOLE_PAGE
        # Sent again, a claim takes its own earlier place, so that the same file gives the same graph.
        batch = {replace(each, refused=""): each for each in proposals.load(session, page.id, "import", key)}
        batch |= {line.proposal: line.proposal for line in lines}
        verdicts = dict(zip(batch, gate.judge(list(batch.values()), section), strict=True))
        for line in lines:
            claim, objections = verdicts[line.proposal]
            reason = "" if claim else objections[0].reason
            left_out = "; ".join(f"{each.reason}: {each.statement}" for each in objections) if claim else ""
            self.outcomes.append(ClaimOutcome(line.line, bool(claim), reason, line.proposal.statement, left_out))
            batch[line.proposal] = replace(line.proposal, refused=reason)
            if claim:
                self._accepted.append((page.url, claim, self.outcomes[-1]))
        proposals.save(session, page.id, "import", key, list(batch.values()))

    def _turn_away(self, lines: Iterable[Submitted], reason: str, detail: str) -> None:
        self.outcomes += (ClaimOutcome(line.line, False, reason, line.proposal.statement, detail) for line in lines)
