"""Routes whose arguments and results are msgspec structs, as the Python API's records are."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
from fastapi import FastAPI, Request, Response

from sitegraph.errors import RefusedError, UsageError
from sitegraph.server.failures import Failure, json_response
from sitegraph.server.streams import EVENT_STREAM
from sitegraph.service.errors import READ_ONLY
from sitegraph.service.fields import Arguments, parse
from sitegraph.service.schemas import Schema, description_of, schema_of, struct_schema

_JSON = "application/json"
_PLACEHOLDERS = {"site": "The site's name.", "job": "The job's id."}

type Handler = Callable[..., Awaitable[object]]
"""Takes the request, its parsed arguments, and the path's placeholders by name."""


@dataclass(frozen=True)
class Route:
    verb: Literal["GET", "POST", "DELETE"]
    path: str
    name: str
    topic: str
    returns: Any
    """None for a route that gives no JSON."""
    arguments: type[Arguments] = Arguments
    """In the body of a POST, and otherwise in the query string."""
    writes: bool = False
    status: int = 200
    streams: Mapping[str, Any] = field(default_factory=dict)
    """By media type, what each event or line holds."""


class Router:
    def __init__(self, app: FastAPI) -> None:
        self._app = app
        self.schemas: dict[str, Schema] = {}

    def __call__(self, route: Route, documented: object = None) -> Callable[[Handler], Handler]:
        """The route is described by the docstring of `documented`, or else by its handler's."""

        def add(handler: Handler) -> Handler:
            async def endpoint(request: Request) -> Response:
                if route.writes and not request.state.caller.writes:
                    raise RefusedError(READ_ONLY)
                values = await _body(request) if route.verb == "POST" else _query(request, lists)
                result = await handler(request, parse(route.arguments, values), **request.path_params)
                return result if isinstance(result, Response) else json_response(result, route.status)

            properties = struct_schema(route.arguments)["properties"]
            lists = {name for name, schema in properties.items() if schema.get("type") == "array"}
            self._app.add_api_route(
                route.path,
                endpoint,
                methods=[route.verb],
                status_code=route.status,
                response_class=Response,
                operation_id=route.name,
                summary=route.name,
                description=description_of(documented or handler),
                tags=[route.topic],
                openapi_extra=self._describe(route),
            )
            return handler

        return add

    def _describe(self, route: Route) -> Schema:
        def content(kinds: Mapping[str, Any]) -> Schema:
            return {media: {"schema": schema_of(kind, self.schemas)} for media, kind in kinds.items()}

        parameters = [
            {"name": name, "in": "path", "required": True, "description": text, "schema": {"type": "string"}}
            for name, text in _PLACEHOLDERS.items()
            if f"{{{name}}}" in route.path
        ]
        responses: Schema = {"default": {"description": "An error", "content": content({_JSON: Failure})}}
        for status, kinds in ((route.status, route.returns and {_JSON: route.returns}), (200, route.streams)):
            if kinds:
                about = "The result. As events, each `data` is one of these." if EVENT_STREAM in kinds else "The result"
                responses.setdefault(str(status), {"description": about, "content": {}})["content"] |= content(kinds)
        described: Schema = {"parameters": parameters, "responses": responses}
        arguments = struct_schema(route.arguments, self.schemas)
        if route.verb == "POST":
            described["requestBody"] = {"required": "required" in arguments, "content": {_JSON: {"schema": arguments}}}
            return described
        for name, schema in arguments["properties"].items():
            note = {"description": schema.pop("description")} if "description" in schema else {}
            is_required = name in arguments.get("required", ())
            parameters.append({"name": name, "in": "query", "required": is_required, "schema": schema, **note})
        return described


async def _body(request: Request) -> object:
    if request.query_params:
        raise UsageError("A POST takes its arguments as JSON in the body, and none in the address.")
    try:
        return msgspec.json.decode(await request.body() or b"{}")
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UsageError(f"The body is not valid JSON: {error}.") from None


def _query(request: Request, lists: set[str]) -> dict[str, object]:
    query = request.query_params
    return {name: query.getlist(name) if name in lists else query[name] for name in query}
