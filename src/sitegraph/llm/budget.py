"""Caps on tokens and dollars. A call counts at its worst from before it starts until its real cost is known."""

import asyncio
import math
from typing import NamedTuple, Protocol

from sitegraph.llm.prices import Price, count_tokens
from sitegraph.llm.wires import Reply

MARGIN = 1.25
"""How far the server's count of a prompt may be above ours, until it shows that it is further."""


class Spend(NamedTuple):
    input_tokens: int
    output_tokens: int
    usd: float


class Ledger(Protocol):
    """Carries the caps of a queued build over to the worker that takes it up after another has died."""

    def spent(self) -> tuple[int, float]:
        """Input tokens and dollars."""

    def note(self, tokens: int, usd: float) -> None: ...

    def first_plan(self, sections: set[int]) -> set[int]:
        """The sections that the first attempt set out to read, which are these if it is this one."""


class Budget:
    def __init__(
        self,
        max_tokens: int,
        max_usd: float | None,
        price: Price | None,
        output_limit: int,
        spent: tuple[int, float] = (0, 0.0),
    ) -> None:
        self.reached = ""
        """The cap that kept a call from starting. No later call starts either, which keeps the order of reading."""
        self._max_tokens = max_tokens
        self._max_usd = math.inf if max_usd is None else max_usd
        self._price = price
        self._output_limit = output_limit
        self._margin = MARGIN
        self._tokens, self._usd = spent
        self._in_flight: list[Spend] = []
        self._turn = asyncio.Lock()
        self._settled = asyncio.Event()

    def cost(self, sent: int, received: int, cached: int = 0) -> Spend:
        return Spend(sent, received, self._price(sent, cached, received) if self._price else 0.0)

    def cost_of(self, reply: Reply, estimate: int) -> Spend:
        """By the server's own figures, where it gives them."""
        sent = estimate if reply.input_tokens is None else max(reply.input_tokens, 0)
        received = count_tokens(reply.text) if reply.output_tokens is None else max(reply.output_tokens, 0)
        self._margin = max(self._margin, 1.1 * sent / estimate)
        spend = self.cost(sent, received, max(reply.cached_tokens, 0))
        return spend if reply.usd is None else spend._replace(usd=max(reply.usd, 0))

    def at_worst(self) -> tuple[int, float]:
        """The input tokens and the dollars so far, with the calls in flight."""
        held = self._in_flight
        return self._tokens + sum(each.input_tokens for each in held), self._usd + sum(each.usd for each in held)

    def try_reserve(self, estimate: int) -> Spend | str:
        """Room for a prompt of about so many tokens, or else the name of the cap that leaves none."""
        worst = self.cost(math.ceil(estimate * self._margin), self._output_limit)
        tokens, usd = self.at_worst()
        if tokens + worst.input_tokens > self._max_tokens:
            return "max_input_tokens"
        if usd + worst.usd > self._max_usd:
            return "max_usd"
        self._in_flight.append(worst)
        return worst

    async def reserve(self, estimate: int) -> Spend | None:
        """Calls in flight mostly cost less than their worst, so a call that does not fit waits for them."""
        async with self._turn:
            while not self.reached:
                if isinstance(room := self.try_reserve(estimate), Spend):
                    return room
                if self._in_flight:
                    self._settled.clear()
                    await self._settled.wait()
                else:
                    self.reached = room
        return None

    def settle(self, reserved: Spend, spent: Spend) -> None:
        self._in_flight.remove(reserved)
        self._tokens += spent.input_tokens
        self._usd += spent.usd
        self._settled.set()
