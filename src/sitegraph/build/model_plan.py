"""What a model is to read in this build, in which calls, and at about what cost."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import msgspec

from sitegraph.errors import UsageError
from sitegraph.extract.prose.sections import Section
from sitegraph.llm.budget import Budget, Ledger, Spend
from sitegraph.llm.choice import Model
from sitegraph.llm.extraction import REPLY_SCHEMA, Asked, prompt_for
from sitegraph.llm.prices import Price, count_tokens, find_price
from sitegraph.llm.wires import Prompt
from sitegraph.records.events import Estimate
from sitegraph.records.ids import digest
from sitegraph.records.proposals import SectionText
from sitegraph.settings import Settings
from sitegraph.store import proposals
from sitegraph.store.session import Session
from sitegraph.views.sections import readable_sections

TOKENS_PER_CALL = 1500
"""Of page text. More would spread the instructions thinner, and make replies too long to finish."""
OUTPUT_SHARE = 0.8
"""A guess at a reply's size, against its prompt's."""
_CHAT_TOKENS = 12
_SCHEMA_TOKENS = count_tokens(msgspec.json.encode(REPLY_SCHEMA).decode())
_GLEANING_SHARE = 1.15


@dataclass(frozen=True)
class Order:
    """What the user asked of a model. The caps are on what this one build sends."""

    model: Model
    price: Price | None
    max_input_tokens: int
    max_usd: float | None
    max_pages: int | None
    max_sections: int | None
    glean: bool
    estimate_only: bool
    ledger: Ledger | None = None

    @classmethod
    def checked(
        cls,
        model: Model,
        settings: Settings,
        max_input_tokens: int | None,
        max_usd: float | None,
        max_pages: int | None,
        max_sections: int | None,
        glean: bool,
        estimate_only: bool,
    ) -> Self:
        """A slip should show before the crawl, and not after it."""
        max_usd = settings.max_usd if max_usd is None else max_usd
        tokens = settings.max_input_tokens if max_input_tokens is None else max_input_tokens
        if not all(cap is None or cap >= 0 for cap in (tokens, max_usd, max_pages, max_sections)):
            raise UsageError("A cap on the model's work must be a number from 0 up.")
        price = find_price(model, settings)
        if max_usd is not None and price is None:
            advice = "Set `model_input_usd` and `model_output_usd`, or cap with --max-input-tokens."
            raise UsageError(f"No price is known for {model}, so a cap in dollars cannot be kept. {advice}")
        if not estimate_only:
            model.require_key()
        return cls(model, price, tokens, max_usd, max_pages, max_sections, glean, estimate_only)

    def budget(self, settings: Settings) -> Budget:
        spent = self.ledger.spent() if self.ledger else (0, 0.0)
        return Budget(self.max_input_tokens, self.max_usd, self.price, settings.model_output_tokens, spent)

    def tokens_in(self, prompt: Prompt) -> int:
        """A hosted model is shown the schema, and charges for it. A local server turns it into a grammar."""
        schema = _SCHEMA_TOKENS if self.model.url == self.model.preset.url and self.model.preset.key_variable else 0
        return count_tokens(prompt.system) + count_tokens(prompt.user) + _CHAT_TOKENS + schema


class Job(NamedTuple):
    page: str
    section: Section
    key: int
    text: SectionText
    reply_key: int
    gleaned_key: int


class Plan:
    def __init__(self, session: Session, order: Order, system: str) -> None:
        self._order = order
        self._system = system
        self.skipped: Counter[str] = Counter()
        self.reusable: list[tuple[str, int, int]] = []
        """The page, section and key of each cached reply that is not yet what the graph is made from."""
        self.sections_by_page: defaultdict[str, set[int]] = defaultdict(set)
        self.reached = ""
        self.first: list[Job] = []
        self.second: list[Job] = []
        """The sections to glean, if the first pass reads them."""
        self._sections = self._cached = self._hostile = 0
        self._unread: list[Job] = []
        self._survey(session)
        if order.ledger and (order.max_sections, order.max_pages) != (None, None):
            allowed = order.ledger.first_plan({job.reply_key for job in (*self.first, *self.second)})
            for jobs in (self.first, self.second):
                jobs[:] = (job for job in jobs if job.reply_key in allowed)

    def _survey(self, session: Session) -> None:
        order, cached, applied = self._order, proposals.cached_replies(session), proposals.model_batches(session)
        version = digest((self._system, REPLY_SCHEMA, str(order.model)))
        taken_pages: set[str] = set()
        taken_sections = 0
        for each in readable_sections(session, self.skipped):
            keys = digest((version, each.key)), digest((version, each.key, "gleaned"))
            job = Job(each.page.id, each.section, each.key, each.page.text_of(each.section), *keys)
            self._sections += 1
            self._hostile += job.text.hostile
            self.sections_by_page[job.page].add(job.key)
            if best := next((key for key in reversed(keys) if key in cached), None):
                self._cached += 1
                if applied.get((job.page, job.key)) != cached[best]:
                    self.reusable.append((job.page, job.key, best))
                if best == job.gleaned_key or not order.glean:
                    continue
            else:
                self._unread.append(job)
            if taken_sections == order.max_sections:
                self.reached = self.reached or "max_sections"
            elif job.page not in taken_pages and len(taken_pages) == order.max_pages:
                self.reached = self.reached or "max_model_pages"
            else:
                taken_pages.add(job.page)
                taken_sections += 1
                self.first += [] if best else [job]
                self.second += [job] if order.glean else []

    def estimate(self, settings: Settings, routing: Sequence[int]) -> Estimate:
        """`routing` has the tokens of the calls that come before any section is read."""
        budget = self._order.budget(settings)
        routed = [(0, tokens) for tokens in routing]
        calls = [*routed, *self._calls(self.first, self.second)]
        spends: list[Spend] = []
        for _, tokens in calls:
            if isinstance(room := budget.try_reserve(tokens), str):
                break
            spends.append(_expected(budget, tokens))
            budget.settle(room, spends[-1])
        planned = sum(sections for sections, _ in calls[: len(spends)])
        everything = [*routed, *self._calls(self._unread, [])] if self.reached else calls
        has_price = self._order.price is not None
        return Estimate(
            model=str(self._order.model),
            pages=len(self.sections_by_page),
            sections=self._sections,
            cached_sections=self._cached,
            planned_sections=planned,
            calls=len(spends),
            input_tokens=sum(each.input_tokens for each in spends),
            output_tokens=sum(each.output_tokens for each in spends),
            usd=round(sum(each.usd for each in spends), 6) if has_price else None,
            uncapped_input_tokens=sum(tokens for _, tokens in everything),
            uncapped_usd=round(sum(_expected(budget, n).usd for _, n in everything), 6) if has_price else None,
            skipped=dict(sorted(self.skipped.items())),
            hostile_sections=self._hostile,
        )

    def _calls(self, first: Sequence[Job], second: Sequence[Job]) -> Iterator[tuple[int, int]]:
        """For each call, how many sections it reads for the first time, and its input tokens."""
        for jobs, is_first in ((first, True), (second, False)):
            for batch in packed(jobs):
                tokens = self._order.tokens_in(prompt_for(self._system, [Asked(job.text) for job in batch]))
                yield (len(batch), tokens) if is_first else (0, round(tokens * _GLEANING_SHARE))


def _expected(budget: Budget, tokens: int) -> Spend:
    return budget.cost(tokens, round(tokens * OUTPUT_SHARE))


def packed(jobs: Iterable[Job]) -> Iterator[list[Job]]:
    batch: list[Job] = []
    size = 0
    for job in jobs:
        tokens = sum(count_tokens(block.text) for block in job.text.blocks)
        if batch and size + tokens > TOKENS_PER_CALL:
            yield batch
            batch, size = [], 0
        batch.append(job)
        size += tokens
    if batch:
        yield batch
