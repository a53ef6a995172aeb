"""Calls to a model within an order's caps, each booked to a run by the time that it returns."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterator

from sitegraph.build.model_plan import Order
from sitegraph.errors import ModelError
from sitegraph.llm.budget import Spend
from sitegraph.llm.client import Client
from sitegraph.llm.transport import UnansweredError
from sitegraph.llm.wires import Prompt, Reply
from sitegraph.records.events import Usage
from sitegraph.settings import Settings
from sitegraph.sources.lanes import in_lanes
from sitegraph.store.runs import add_cost
from sitegraph.store.site_store import SiteStore

PATIENCE = 12
"""Useless replies in a row after which the model is taken to be unfit, and no more is spent on it."""
_NOTHING = Spend(0, 0, 0.0)


class Meter:
    def __init__(
        self, order: Order, settings: Settings, store: SiteStore, run: int, usage: Usage, notify: Callable[[str], None]
    ) -> None:
        self.error: ModelError | None = None
        """What stopped the calls. Those in flight were let finish, as they are paid for."""
        self._has_answered = False
        self.client = Client(order.model, settings, notify)
        self._order, self._store, self._run, self._usage = order, store, run, usage
        self._budget = order.budget(settings)
        self._lanes = settings.model_calls
        self._bad_in_a_row = 0

    async def __aenter__(self) -> None:
        await self.client.__aenter__()

    async def __aexit__(self, *details: object) -> None:
        self._usage.cap = self._budget.reached
        await self.client.__aexit__(*details)

    @property
    def has_stopped(self) -> bool:
        return bool(self.error or self._budget.reached)

    async def in_lanes[T](self, waiting: Iterator[T], work: Callable[[T], Awaitable[None]]) -> None:
        """The first call goes alone. It finds a wrong key or name, the server's formats, and how it counts tokens."""
        if not self._has_answered and (first := next(waiting, None)):
            await work(first)
        await in_lanes(self._lanes, waiting, work)

    async def ask(self, prompt: Prompt) -> Reply | str | None:
        """The reply; or why there is none; or None if there was no call."""
        estimate = self._order.tokens_in(prompt)
        if self.error or (reserved := await self._budget.reserve(estimate)) is None:
            return None
        spent = _NOTHING
        try:
            if self.error:
                return None
            self._note_in_ledger()
            reply = await self.client.ask(prompt)
            self._has_answered = True
            spent = self._budget.cost_of(reply, estimate)
        except UnansweredError as error:
            # It may have been charged, so the caps count it at its worst.
            spent = reserved
            self._usage.calls += 1
            self.error = self.error or (None if self._has_answered else error)
            return self.useless("no_answer")
        except ModelError as error:
            self.error = self.error or error
            return None
        finally:
            self._budget.settle(reserved, spent)
        self._book(spent)
        self._note_in_ledger()
        return reply

    def useful(self) -> None:
        self._bad_in_a_row = 0

    def useless(self, reason: str) -> str:
        bad = self._usage.bad_replies
        bad[reason] = bad.get(reason, 0) + 1
        self._bad_in_a_row += 1
        if self._bad_in_a_row >= PATIENCE and not self.error:
            commonest = Counter(bad).most_common(1)[0][0]
            advice = "Raise `model_output_tokens`." if commonest == "cut_off" else "Try another model."
            self.error = ModelError(
                f"{self._order.model} gave {PATIENCE} useless replies in a row ({commonest}). {advice}"
            )
        return reason

    def _note_in_ledger(self) -> None:
        if self._order.ledger:
            self._order.ledger.note(*self._budget.at_worst())

    def _book(self, spent: Spend) -> None:
        usage = self._usage
        usage.calls += 1
        usage.input_tokens += spent.input_tokens
        usage.output_tokens += spent.output_tokens
        if usage.usd is not None or spent.usd:
            usage.usd = round((usage.usd or 0) + spent.usd, 9)
        with self._store.session(write=True) as session:
            add_cost(session, self._run, spent.usd)
