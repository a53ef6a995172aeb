"""Runs: the record of each build, and the pointer to the current one."""

import re
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec
from msgspec import Struct
from sqlalchemy import func, insert, select, update

from sitegraph.errors import NotFoundError, UsageError
from sitegraph.records.crawl import now, timestamp
from sitegraph.records.events import Summary
from sitegraph.store.session import Session
from sitegraph.store.tables import runs, sites

type Status = Literal["running", "complete", "interrupted", "failed"]
type RunName = int | str
"""A run's number, or a date or time, which stands for the last run that had finished by then."""


class Run(Struct):
    number: int
    status: Status
    started_at: str
    finished_at: str | None
    cost_usd: float
    summary: Summary | None
    error: str | None


def begin_run(session: Session) -> tuple[int, list[int]]:
    """The new run's number, and those of the runs that were cut short just before. The caller holds the lock."""
    mark_interrupted(session)
    ended = (
        session.scalar(select(func.max(runs.c.number)).where(session.ours(runs), runs.c.status != "interrupted")) or 0
    )
    cut_short = [
        number for (number,) in session.rows(select(runs.c.number).where(session.ours(runs), runs.c.number > ended))
    ]
    number = max(cut_short, default=ended) + 1
    session.execute(
        insert(runs).values(site=session.site, number=number, status="running", started_at=now(), cost_usd=0, inputs=0)
    )
    return number, cut_short


def mark_interrupted(session: Session) -> None:
    """The caller holds the lock, so no run can still be going on."""
    session.execute(update(runs).where(session.ours(runs), runs.c.status == "running").values(status="interrupted"))


def complete_run(session: Session, summary: Summary, inputs: int, proposals: int) -> None:
    _change(session, summary.run, status="complete", finished_at=now(), inputs=inputs, proposals=proposals)
    revise_summary(session, summary)
    session.execute(update(sites).where(sites.c.id == session.site).values(current_run=summary.run))


def revise_summary(session: Session, summary: Summary) -> None:
    _change(session, summary.run, summary=msgspec.json.encode(summary).decode())


def add_cost(session: Session, number: int, usd: float) -> None:
    _change(session, number, cost_usd=runs.c.cost_usd + usd)


def fail_run(session: Session, number: int, error: str) -> None:
    _change(session, number, status="failed", finished_at=now(), error=error)


def _change(session: Session, number: int, **values: Any) -> None:
    session.execute(update(runs).where(session.ours(runs), runs.c.number == number).values(values))


def current_state(session: Session) -> tuple[int | None, int | None]:
    """The digests of the inputs and of the proposals that the current graph was made from."""
    found = session.rows(select(*runs.c["inputs", "proposals"]).where(session.ours(runs), runs.c.number == session.run))
    return (found[0].inputs, found[0].proposals) if found else (None, None)


def list_runs(session: Session, only: int | None = None) -> list[Run]:
    found = (
        select(runs)
        .where(session.ours(runs), *([] if only is None else [runs.c.number == only]))
        .order_by(runs.c.number)
    )
    return [
        Run(
            r.number,
            r.status,
            r.started_at,
            r.finished_at,
            r.cost_usd,
            r.summary and msgspec.json.decode(r.summary, type=Summary),
            r.error,
        )
        for r in session.rows(found)
    ]


def finish_times(session: Session) -> dict[int, str]:
    """When each complete run finished, in order."""
    found = select(*runs.c["number", "finished_at"]).where(session.ours(runs), runs.c.status == "complete")
    return session.mapping(found.order_by(runs.c.number))


def find_run(session: Session, name: RunName) -> int:
    times = finish_times(session)
    if re.fullmatch(r"\d{1,7}", str(name)):
        number = int(name)
        if number not in times:
            raise NotFoundError(
                f"{session.name} has no complete run {number}. `sitegraph runs {session.name}` lists them."
            )
    else:
        moment = _end_of(str(name))
        number = max((run for run, finished in times.items() if finished <= moment), default=0)
        if not number:
            raise NotFoundError(f"{session.name} had not been built by {name}.")
    oldest = session.site_value(sites.c.oldest_run)
    if number < oldest:
        raise NotFoundError(f"The history of {session.name} before run {oldest} was pruned.")
    return number


def _end_of(text: str) -> str:
    """A date means its end, and a time without a zone is in UTC, as all stored times are."""
    try:
        moment = datetime.fromisoformat(text)
        if len(text) <= len("2000-01-01"):
            moment = moment.replace(hour=23, minute=59, second=59)
        return timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except ValueError, OverflowError:
        raise UsageError(f"{text!r} is neither a run's number nor a date such as 2027-01-31.") from None
