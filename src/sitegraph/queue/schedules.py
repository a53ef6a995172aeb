"""Work that nobody asks for at the moment: scheduled refreshes, pushed items that wait, and forgetting old jobs."""

import re
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import delete, exists, func, select, update
from sqlalchemy.dialects.postgresql import insert

from sitegraph.errors import JobBusyError, UsageError
from sitegraph.queue.builds import Request, add, add_for_pushed
from sitegraph.records.crawl import timestamp
from sitegraph.records.jobs import OPEN, Schedule
from sitegraph.store.postgres.server import Server
from sitegraph.store.postgres.tables import batches, build_events, builds, schedules
from sitegraph.store.tables import items, sites

_UNITS = {"minutes": 60, "hours": 3600, "days": 86400, "weeks": 7 * 86400}
_NAMED = {"hourly": "1h", "daily": "1d", "weekly": "1w"}
_LONGEST = 366 * 86400
_KEEP_JOBS = timedelta(days=7)
_KEEP_EVENTS = timedelta(hours=1)


def parse_interval(text: str) -> int | None:
    """In seconds. None for `off`."""
    typed = text.strip().lower()
    if typed == "off":
        return None
    if parts := re.fullmatch(r"([0-9]{1,6}) ?([a-z]+)", _NAMED.get(typed, typed)):
        unit = next((seconds for name, seconds in _UNITS.items() if name.startswith(parts[2])), 0)
        if 0 < int(parts[1]) * unit <= _LONGEST:
            return int(parts[1]) * unit
    raise UsageError(f"{text!r} is not an interval of up to a year, such as 30m, 6h, 1d or 2w. `off` ends a schedule.")


def set_schedule(server: Server, site: int, seconds: int | None, request: Request) -> None:
    with server.transaction(write=True) as connection:
        if seconds is None:
            connection.execute(delete(schedules).where(schedules.c.site == site))
            return
        row = {"request": request.encoded(), "seconds": seconds, "due": func.now() + timedelta(seconds=seconds)}
        connection.execute(insert(schedules).values(site=site, **row).on_conflict_do_update(None, ["site"], set_=row))


def list_schedules(server: Server) -> list[Schedule]:
    found = select(sites.c.name, *schedules.c["seconds", "due"]).where(sites.c.id == schedules.c.site)
    with server.transaction() as connection:
        return [Schedule(name, s, timestamp(due)) for name, s, due in connection.execute(found.order_by(sites.c.name))]


def add_what_is_due(server: Server) -> None:
    """Every worker calls this, and each thing is queued once."""
    due = select(schedules).where(schedules.c.due <= func.now()).limit(1).with_for_update(skip_locked=True)
    while True:
        with server.transaction(write=True) as connection:
            if (row := connection.execute(due).first()) is None:
                break
            # The times that were missed while no worker ran make one refresh, and not one each.
            every = timedelta(seconds=row.seconds)
            following = func.date_bin(every, func.now(), row.due) + every
            connection.execute(update(schedules).where(schedules.c.site == row.site).values(due=following))
            with suppress(JobBusyError, UsageError):
                add(connection, row.site, row.request, "schedule")
    with server.transaction() as connection:
        has_waiting = exists().where(items.c.site == sites.c.id, items.c.is_waiting)
        pushed_to = connection.scalars(select(sites.c.id).where(has_waiting)).all()
    for site in pushed_to:
        with suppress(UsageError), server.transaction(write=True) as connection:
            add_for_pushed(connection, site, OPEN)


def forget_old_jobs(server: Server) -> None:
    ended = builds.c.state.not_in(OPEN)
    with server.transaction(write=True) as connection:
        stale = select(builds.c.id).where(ended, builds.c.changed_at < func.now() - _KEEP_EVENTS)
        for table in (build_events, batches):
            connection.execute(delete(table).where(table.c.build.in_(stale)))
        connection.execute(delete(builds).where(ended, builds.c.changed_at < func.now() - _KEEP_JOBS))
