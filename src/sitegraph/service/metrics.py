"""The figures for Prometheus that servers and workers both give."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

from prometheus_client import CollectorRegistry, Gauge, ProcessCollector, generate_latest

from sitegraph.errors import StoreError
from sitegraph.records.jobs import OPEN, JobStatus

if TYPE_CHECKING:
    from sitegraph.queue.builds import Queue


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._jobs = Gauge("sitegraph_jobs", "Builds that wait or run.", ["state"], registry=registry)
        self._age = Gauge("sitegraph_oldest_waiting_seconds", "Since it was accepted.", registry=registry)
        self._workers = Gauge("sitegraph_workers", "Workers that are alive.", registry=registry)
        self._queue_is_up = Gauge("sitegraph_queue_up", "1 if there is a queue, and it answers.", registry=registry)

    def render(self, own_jobs: list[JobStatus], queue: Queue | None) -> bytes:
        """It waits for the database."""
        try:
            jobs, workers = ([*own_jobs, *queue.jobs()], queue.count_workers()) if queue else (own_jobs, 0)
        except StoreError:
            jobs, workers, queue = own_jobs, 0, None
        self._queue_is_up.set(queue is not None)
        self._workers.set(workers)
        for state in OPEN:
            self._jobs.labels(state).set(sum(each.state == state for each in jobs))
        waiting = (datetime.fromisoformat(each.started_at) for each in jobs if each.state == "waiting")
        self._age.set(max(((datetime.now(UTC) - since).total_seconds() for since in waiting), default=0))
        return generate_latest(self.registry)
