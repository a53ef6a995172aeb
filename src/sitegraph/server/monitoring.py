"""What an operator watches: health, figures for Prometheus, and a log entry for each request."""

import asyncio
import logging
import time

from fastapi import FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, Counter, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sitegraph.errors import RefusedError, SitegraphError
from sitegraph.server.failures import json_response
from sitegraph.server.gate import HEALTH
from sitegraph.service.metrics import Metrics
from sitegraph.service.service import Service, site_names

_log = logging.getLogger("sitegraph.requests")


def add_monitoring(app: FastAPI, service: Service, metrics: Metrics) -> None:
    async def health(_: Request) -> Response:
        try:
            await service.quick.call(site_names)
        except SitegraphError:
            return json_response({"status": "no_database"}, 503)
        return json_response({"status": "ok"})

    async def figures(request: Request) -> Response:
        if request.state.caller.sites is not None:
            raise RefusedError("The metrics need a token for all sites.")
        body = await asyncio.to_thread(metrics.render, service.jobs.own(), service.jobs.queue())
        return Response(body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    app.add_route(HEALTH, health, ["GET"], include_in_schema=False)
    app.add_route("/metrics", figures, ["GET"], include_in_schema=False)


class Observed:
    """Labels hold a route's pattern and never its address, so their number is bounded."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, registry = app, metrics.registry
        self._requests = Counter("sitegraph_requests", "HTTP requests.", ["route", "status"], registry=registry)
        self._seconds = Histogram("sitegraph_request_seconds", "Until the reply began.", ["route"], registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def send_noted(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._note(scope, message["status"], time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, send_noted)

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        route = getattr(scope.get("route"), "path", "other")
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)
        token = getattr(scope.get("state", {}).get("caller"), "name", "")
        details = {"method": scope["method"], "path": scope["path"], "status": status, "token": token}
        _log.info("%s %s", scope["method"], scope["path"], extra=details | {"seconds": round(seconds, 4)})
