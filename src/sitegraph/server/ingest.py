"""The routes of the ingest API. A connector's signature lets a request in, and not the server's token."""

from contextlib import suppress

from fastapi import FastAPI, Request, Response

from sitegraph.errors import SitegraphError
from sitegraph.push import authentication, wire
from sitegraph.push.ingest import ingest
from sitegraph.server.failures import failure_of, ingest_refusal, json_response
from sitegraph.server.routing import Router
from sitegraph.service.desk import Desk
from sitegraph.service.schemas import description_of, schema_of, struct_schema
from sitegraph.service.service import Service

_HEADERS = "X-Timestamp X-Nonce X-Body-Sha256 X-Signature Idempotency-Key X-Site-Domain X-Connector-Type"
_HEADERS += " X-Connector-Version"


def add_ingest(app: FastAPI, router: Router, service: Service) -> None:
    async def receive(request: Request) -> Response:
        sent = authentication.Request(
            request.url.path.removeprefix(wire.PREFIX), {**request.headers}, await request.body()
        )
        try:
            reply = await service.slow.call(_ingest, sent, service.is_queueing)
        except SitegraphError as error:
            status, failure = failure_of(error)
            # The cause may name a file, which is not for a stranger.
            return ingest_refusal(status, failure.error.code, "The server cannot store this now. Try again later.")
        if isinstance(reply, wire.Refusal):
            return json_response(reply, reply.error.status)
        if reply.meta.waiting:
            service.upkeep.nudge(reply.meta.website_id)
        return json_response(reply)

    def content(schema: object) -> dict[str, object]:
        return {"content": {"application/json": {"schema": schema}}}

    for action, body in wire.BODIES.items():
        app.add_api_route(
            wire.PREFIX + action,
            receive,
            methods=["POST"],
            response_class=Response,
            operation_id=f"ingest_{action}",
            summary=action,
            description=description_of(body),
            tags=["Push"],
            openapi_extra={
                "parameters": [
                    {"name": name, "in": "header", "required": True, "schema": {"type": "string"}}
                    for name in _HEADERS.split()
                ],
                "requestBody": {"required": True, **content(struct_schema(body, router.schemas))},
                "responses": {
                    "200": {"description": "The result", **content(schema_of(wire.Success, router.schemas))},
                    "default": {"description": "An error", **content(schema_of(wire.Refusal, router.schemas))},
                },
            },
        )


def _ingest(desk: Desk, request: authentication.Request, is_queueing: bool) -> wire.Success | wire.Refusal:
    reply = ingest(desk.catalog, request)
    if is_queueing and isinstance(reply, wire.Success) and reply.meta.waiting:
        from sitegraph.queue.builds import Queue

        # The items are stored, and workers look for any that have no job.
        with suppress(SitegraphError):
            Queue(desk.settings).submit_pushed(desk.catalog.serial(reply.meta.website_id) or 0)
    return reply
