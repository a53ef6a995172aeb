"""The commands for PostgreSQL and its queue."""

from typing import TYPE_CHECKING, Literal

import click

from sitegraph.cli.building import print_result
from sitegraph.cli.output import print_json, print_table, say
from sitegraph.cli.shared import json_option, open_workspace

if TYPE_CHECKING:
    from sitegraph.records.jobs import JobStatus


@click.command()
@click.option(
    "--max-builds", type=click.IntRange(1), default=2, show_default=True, help="Builds that it leads at once."
)
@click.option("--port", type=click.IntRange(0, 65535), help="Serve /healthz and /metrics on this port.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address for --port.")
def worker(max_builds: int, port: int | None, host: str) -> None:
    """Run queued builds, and help with those of other workers."""
    import asyncio

    from sitegraph.logs import start_logging
    from sitegraph.settings import load_settings
    from sitegraph.store.catalog import require_postgres

    settings = load_settings()[0]
    require_postgres(settings, "A worker")
    start_logging(settings)

    from sitegraph.queue.builds import Queue
    from sitegraph.worker.loops import Worker

    asyncio.run(Worker(Queue(settings), max_builds).run(None if port is None else (host.strip("[]"), port)))


@click.command()
@json_option
def jobs(as_json: bool) -> None:
    """List the queued builds that wait or run, and the last that ended."""
    found = open_workspace().jobs()
    if as_json:
        print_json(*found)
    elif not found:
        say("There are no jobs. Add one with `sitegraph build ADDRESS --queue`.")
    else:
        rows = ([each.job, each.site, each.state, each.cause, each.started_at, _detail(each)] for each in found)
        print_table(["job", "site", "state", "cause", "accepted", "detail"], rows)


def _detail(status: JobStatus) -> str:
    if status.summary:
        return f"run {status.summary.run}: {status.summary.pages:,} pages, {status.summary.facts:,} facts"
    return {"running": status.progress, "waiting": status.notice}.get(status.state, status.error or "")


@click.command()
@click.argument("job")
@json_option
def follow(job: str, as_json: bool) -> None:
    """Show a queued build's progress until it ends. Ctrl-C leaves it running."""
    from sitegraph.cli.progress import show_progress

    with show_progress(as_json) as listener:
        summary = open_workspace().follow(job, listener)
    print_result(summary, as_json)


@click.command()
@click.argument("job")
@json_option
def cancel(job: str, as_json: bool) -> None:
    """Stop a queued build. The site's last graph stays."""
    status = open_workspace().cancel(job)
    if as_json:
        print_json(status)
    else:
        say(f"The build of {status.site} {'is cancelled' if status.state == 'cancelled' else f'had {status.state}'}.")


@click.command()
@click.argument("site", required=False)
@click.argument("every", required=False)
@json_option
def schedule(site: str | None, every: str | None, as_json: bool) -> None:
    """Have workers refresh a site EVERY 30m, 6h or 1d, say, or list the schedules.

    `off` ends a schedule.
    """
    found = open_workspace().schedule(site, every)
    if as_json:
        print_json(*found)
    elif not found:
        say(
            f"{site} has no schedule." if site else "No site has a schedule. Add one with `sitegraph schedule SITE 1d`."
        )
    else:
        print_table(["site", "every", "next"], ([each.site, _interval(each.seconds), each.due] for each in found))


def _interval(seconds: int) -> str:
    size, unit = next(each for each in ((86400, "d"), (3600, "h"), (60, "m")) if not seconds % each[0])
    return f"{seconds // size}{unit}"


@click.command()
@click.argument("sites", metavar="SITE...", nargs=-1, required=True)
@click.option("--to", type=click.Choice(["postgres", "sqlite"]), required=True, help="Where the copies go.")
@json_option
def copy(sites: tuple[str, ...], to: Literal["postgres", "sqlite"], as_json: bool) -> None:
    """Copy sites between the data folder and PostgreSQL, with their history and decisions."""
    workspace = open_workspace()
    for site in sites:
        name = workspace.copy(site, to=to)
        if as_json:
            print_json({"copied": name, "to": to})
        else:
            say(f"Copied {name} to {'PostgreSQL' if to == 'postgres' else workspace.settings.home}.")


COMMANDS = [worker, jobs, follow, cancel, schedule, copy]
