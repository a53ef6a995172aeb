"""A build that runs in the background: a server's own, or one in the queue."""

import secrets
from typing import Literal

from msgspec import Struct, field

from sitegraph.records.crawl import now
from sitegraph.records.events import BuildEvent, Finished, Notice, SectionRead, Stage, Started, Summary, Visited

type State = Literal["waiting", "running", "finished", "failed", "cancelled"]
type Cause = Literal["request", "schedule", "push"]

OPEN: tuple[State, ...] = ("waiting", "running")
MOST_EVENTS = 10_000
"""How many of a job's last events are kept for those who join late."""


class JobStatus(Struct, kw_only=True):
    job: str = field(default_factory=lambda: secrets.token_hex(6))
    state: State
    source: str
    site: str
    cause: Cause = "request"
    started_at: str = field(default_factory=now)
    """When the job was accepted."""
    stage: str = "read"
    done: int = 0
    total: int = 0
    """Of the stage's work, as far as it is known. 0 if it is not counted."""
    notice: str = ""
    """The build's last notice, such as why it waits."""
    summary: Summary | None = None
    error: str | None = None

    @property
    def is_open(self) -> bool:
        return self.state in OPEN

    @property
    def progress(self) -> str:
        counted = f": {self.done:,} of {self.total:,}" if self.total else ""
        return f"{'waiting' if self.state == 'waiting' else self.stage + counted}. {self.notice}".rstrip()

    def apply(self, event: BuildEvent) -> None:
        match event:
            case Started():
                self.site, self.stage, self.done, self.total = event.site, "read", 0, 0
            case Visited():
                self.done += 1
                self.total = max(event.known, self.done)
            case Stage():
                self.stage, self.done, self.total = event.name, event.done, event.total
            case SectionRead():
                self.stage, self.done, self.total = "model", event.done, event.total
            case Notice():
                self.notice = event.text
            case Finished():
                self.summary = event.summary


class Limits(Struct):
    """What the operator of a server allows its callers."""

    hosts: list[tuple[str, int | None]]
    roots: list[str]


class Schedule(Struct):
    site: str
    seconds: int
    """From one refresh to the next."""
    due: str
