"""The application, and the server that runs it."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi_offline import FastAPIOffline
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from sitegraph.errors import SitegraphError
from sitegraph.mcp.server import make_server
from sitegraph.server.failures import failure_of, json_response, refusal
from sitegraph.server.gate import DOCS, SCHEMA, Gate, Rules
from sitegraph.server.ingest import add_ingest
from sitegraph.server.monitoring import Observed, add_monitoring
from sitegraph.server.nodes import add_nodes
from sitegraph.server.routes import add_routes
from sitegraph.server.routing import Router
from sitegraph.server.viewer import add_viewer
from sitegraph.service.metrics import Metrics
from sitegraph.service.service import Service
from sitegraph.service.sockets import address_of, listen
from sitegraph.store.catalog import open_catalog
from sitegraph.version import VERSION

_SECONDS_TO_FINISH = 5


def make_app(service: Service, rules: Rules) -> ASGIApp:
    # Jobs are the server's, so MCP needs no sessions, and a restart breaks no client.
    mcp = StreamableHTTPSessionManager(
        make_server(service), stateless=True, max_request_body_size=rules.max_request_bytes
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with service, mcp.run():
            await service.warm_up()
            service.upkeep.start()
            yield

    app = FastAPIOffline(
        title="sitegraph",
        version=VERSION,
        summary="Websites as knowledge graphs in which every fact carries a verified quote.",
        openapi_url=SCHEMA,
        docs_url=DOCS,
        redoc_url=None,
        static_url=f"{DOCS}/static",
        swagger_ui_oauth2_redirect_url=f"{DOCS}/oauth2-redirect",
        # Swagger UI would otherwise send the schema's address to a public validator.
        swagger_ui_parameters={"validatorUrl": None},
        redirect_slashes=False,
        lifespan=lifespan,
        exception_handlers={SitegraphError: _failed, HTTPException: _failed, Exception: _failed},
    )
    router = Router(app)
    add_routes(router, service, rules)
    app.add_route("/mcp", StreamableHTTPASGIApp(mcp))  # type: ignore[arg-type]
    add_ingest(app, router, service)
    add_nodes(app, service)
    add_monitoring(app, service, metrics := Metrics())
    add_viewer(app)
    _complete_schema(app, router, rules)
    return Observed(Gate(app, rules), metrics)


def free_port(preferred: int) -> int:
    """That port if nothing listens on it, and else 0 for any."""
    with suppress(OSError), socket.create_server(("127.0.0.1", preferred)):
        return preferred
    return 0


def serve_http(service: Service, rules: Rules, port: int, announce: Callable[[str], None]) -> None:
    """Until Ctrl-C or SIGTERM. `announce` gets the server's address once it answers."""
    if service.settings.database_url:
        # A wrong address should stop the server now, and not fail each request.
        open_catalog(service.settings)
        service.jobs.queue()
    listener = listen(rules.host, port)

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            if self.started:
                announce(address_of(rules.host, listener))

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            # The streams that follow builds end with them, and need not be waited for.
            await asyncio.gather(service.jobs.close(), super().shutdown(sockets))

    config = uvicorn.Config(
        make_app(service, rules),
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    with listener, suppress(KeyboardInterrupt):
        Server(config).run([listener])


async def _failed(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        message = f"There is no {request.method} {request.url.path}. {DOCS} lists the routes."
        return refusal(request.url.path, error.status_code, message, dict(error.headers or {}))
    status, failure = failure_of(error)
    return json_response(failure, status)


def _complete_schema(app: FastAPI, router: Router, rules: Rules) -> None:
    """FastAPI knows nothing of msgspec's records, or of the gate's token."""
    make = app.openapi

    def openapi() -> dict[str, Any]:
        schema = make()
        schema["components"] = {"schemas": dict(sorted(router.schemas.items()))}
        if rules.needs_token:
            schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
            schema["security"] = [{"token": []}]
        return schema

    app.openapi = openapi  # type: ignore[method-assign]
