"""The API's routes."""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from fastapi import Request, Response
from msgspec import Struct

from sitegraph.build.reading import Reading
from sitegraph.build.single import Unread
from sitegraph.errors import RefusedError, UsageError
from sitegraph.export import FORMATS
from sitegraph.llm.presets import PRESETS
from sitegraph.records.answers import Answer, AskEvent
from sitegraph.records.events import BuildEvent
from sitegraph.records.jobs import JobStatus, Schedule
from sitegraph.server import tasks
from sitegraph.server.calls import Call
from sitegraph.server.failures import Failure, json_response
from sitegraph.server.gate import Rules
from sitegraph.server.operations import OPERATIONS, Ask, Export, Operation, perform
from sitegraph.server.routing import Route, Router
from sitegraph.server.streams import EVENT_STREAM, Stream, ending_in_error, event, stream, wants_events
from sitegraph.service.building import Order
from sitegraph.service.errors import READ_ONLY
from sitegraph.service.job import Job
from sitegraph.service.service import Service
from sitegraph.settings import Setting, load_settings
from sitegraph.site import Site
from sitegraph.version import VERSION
from sitegraph.workspace import SiteInfo, Workspace

_SITE = "/api/sites/{site}"
_JOB = "/api/builds/{job}"
_EXPORTS = {each.media_type: Any for each in FORMATS.values()}
_BUILD_EVENTS = {EVENT_STREAM: BuildEvent | JobStatus}


class Config(Struct):
    version: str
    settings: list[Setting]
    allow_hosts: list[str]
    allow_roots: list[str]
    max_builds: int
    max_request_bytes: int
    needs_token: bool
    may_write: bool
    """Of this request's token."""
    providers: list[str]
    formats: list[str]


def add_routes(route: Router, service: Service, rules: Rules) -> None:
    _add_workspace(route, service, rules)
    _add_builds(route, service)
    _add_streaming(route, service)
    for name, operation in OPERATIONS.items():
        _add_operation(route, service, name, operation)


def _add_workspace(route: Router, service: Service, rules: Rules) -> None:
    @route(Route("GET", "/api/sites", "sites", "Sites", list[SiteInfo]))
    async def sites(*_: object) -> object:
        """Every site, with the summary of its last build."""
        return await service.quick.call(tasks.list_sites)

    @route(Route("DELETE", _SITE, "remove", "Sites", tasks.Removed, writes=True), Workspace.remove)
    async def remove(*_: object, site: str) -> object:
        return await service.quick.call(tasks.remove_site, site)

    @route(Route("POST", "/api/read", "read", "Sites", Reading | Unread, tasks.ReadRequest, writes=True))
    async def read(_: Request, request: tasks.ReadRequest) -> object:
        """Read one page and store nothing."""
        return await service.slow.call(tasks.read_page, request)

    @route(Route("GET", "/api/config", "config", "Sites", Config))
    async def config(request: Request, _: object) -> object:
        """The settings and limits in force. It holds no key, password or token."""
        return Config(
            VERSION,
            await service.quick.call(tasks.list_settings),
            [f"{host}:{port}" if port else host for host, port in service.access.hosts],
            [str(root) for root in service.access.roots],
            service.builders.size,
            rules.max_request_bytes,
            rules.needs_token,
            request.state.caller.writes,
            list(PRESETS),
            list(FORMATS),
        )


def _add_builds(route: Router, service: Service) -> None:
    @route(Route("POST", "/api/builds", "build", "Builds", JobStatus, tasks.BuildRequest, True, 202, _BUILD_EVENTS))
    async def build(request: Request, order: tasks.BuildRequest) -> object:
        """Start building or refreshing a site. With `Accept: text/event-stream`, the reply is the build's events.

        The build goes on if the connection drops. A second build of the same site gets 409.
        """
        job = await service.jobs.start(Order(order.source, order.given("source")))
        response = _events_of(job, 0) if wants_events(request) else json_response(job.status, 202)
        response.headers["Location"] = _JOB.format(job=job.status.job)
        return response

    @route(Route("GET", "/api/builds", "builds", "Builds", list[JobStatus]))
    async def builds(*_: object) -> object:
        """The builds that wait or run, and the last that ended."""
        return await service.jobs.all()

    @route(Route("GET", _JOB, "job_status", "Builds", JobStatus))
    async def status(*_: object, job: str) -> object:
        """A build's progress, or its result."""
        return (await service.jobs.get(job)).status

    @route(Route("GET", f"{_JOB}/events", "job_events", "Builds", None, streams=_BUILD_EVENTS))
    async def events(request: Request, _: object, job: str) -> object:
        """Join a build's events: from the first, or from after the one that a `Last-Event-ID` header names."""
        last = request.headers.get("last-event-id") or "0"
        if not (last.isascii() and last.isdigit() and len(last) < 10):
            raise UsageError("Last-Event-ID takes the `id` of an event.")
        return _events_of(await service.jobs.get(job), int(last))

    @route(Route("DELETE", _JOB, "cancel", "Builds", JobStatus, writes=True))
    async def cancel(*_: object, job: str) -> object:
        """Stop a build. The site's last graph stays, and the next build goes on from what was fetched."""
        found = await service.jobs.get(job)
        await found.cancel()
        return found.status

    @route(Route("GET", "/api/schedules", "schedules", "Builds", list[Schedule]))
    async def schedules(*_: object) -> object:
        """The sites that workers refresh by themselves. This needs PostgreSQL."""
        return await service.quick.call(tasks.schedule, None, None)

    @route(Route("POST", f"{_SITE}/schedule", "schedule", "Builds", list[Schedule], tasks.ScheduleRequest, True))
    async def schedule(_: Request, request: tasks.ScheduleRequest, site: str) -> object:
        """Have workers refresh a site at an interval, within this server's limits. This needs PostgreSQL."""
        return await service.quick.call(tasks.schedule, site, request.every)


def _events_of(job: Job, after: int) -> Stream:
    async def events() -> AsyncGenerator[bytes]:
        async with aclosing(job.events(after)) as numbered:
            async for number, each in numbered:
                yield event(each, number)
        if not job.status.is_open:
            yield event(job.status, name="end")

    return Stream(event(job.status, name="job"), events(), EVENT_STREAM)


def _add_streaming(route: Router, service: Service) -> None:
    @route(Route("POST", f"{_SITE}/ask", "ask", "Search", Answer, Ask, streams={EVENT_STREAM: AskEvent | Failure}))
    async def ask(request: Request, question: Ask, site: str) -> object:
        """Answer with citations, or abstain. With `Accept: text/event-stream`, each step is sent as it happens."""
        brings_model = bool(question.model_url or question.model_key)
        if not (brings_model or request.state.caller.writes):
            if question.model:
                raise RefusedError(f"{READ_ONLY} An answer by a model needs your own `model_key` or `model_url`.")
            question.model = False
        waits_for_model = question.model is not False and (brings_model or question.model or load_settings()[0].model)
        workers = service.slow if waits_for_model else service.quick
        if not wants_events(request):
            return await workers.call(tasks.ask, site, question, False)

        async def events() -> AsyncGenerator[bytes]:
            async with aclosing(workers.stream(tasks.ask, site, question, True)) as steps:
                async for step in steps:
                    if not isinstance(step, Answer):
                        yield event(step)

        return await stream(ending_in_error(events()), EVENT_STREAM)

    @route(Route("GET", f"{_SITE}/export", "export", "Graph", None, Export, streams=_EXPORTS), Site.export)
    async def export(_: Request, request: Export, site: str) -> object:
        # An unknown format is refused by the worker, before anything is sent.
        ending, media_type = FORMATS.get(request.format, ("", ""))
        response = await stream(service.slow.stream(tasks.export, site, request), media_type)
        response.headers["Content-Disposition"] = (
            f'attachment; filename="{re.sub(r"[^\w.-]", "-", site, flags=re.ASCII)}.{ending}"'
        )
        return response


def _add_operation(route: Router, service: Service, name: str, operation: Operation) -> None:
    path, workers = f"{_SITE}/{operation.path or name}", service.slow if operation.is_slow else service.quick
    described = Route(
        operation.verb, path, name, operation.topic, operation.returns, operation.arguments, operation.writes
    )

    @route(described, getattr(Site, name))
    async def handle(_: Request, call: Call, site: str) -> object:
        return Response(await workers.call(perform, site, name, call), media_type="application/json")
