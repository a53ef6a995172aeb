"""What every request must pass: its `Host`, its `Origin`, its token and its size."""

from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sitegraph.errors import UsageError
from sitegraph.push.wire import PREFIX as INGEST
from sitegraph.records.urls import is_loopback
from sitegraph.server.failures import refusal
from sitegraph.server.tokens import ANYONE, MAKE_ONE, Token, check_tokens, token_in
from sitegraph.service.access import callers_sites, parse_host

DOCS = "/api/docs"
SCHEMA = "/api/openapi.json"
HEALTH = "/healthz"
ASSETS = "/assets"
NODES = "/nodes/"
MAX_REQUEST_BYTES = 4 << 20
_ALWAYS = [(b"x-content-type-options", b"nosniff"), (b"x-frame-options", b"DENY")]


@dataclass(frozen=True)
class Rules:
    """Who may call the server."""

    host: str
    """The address that it listens on."""
    names: frozenset[str]
    """The names by which it is reached, besides that address."""
    max_request_bytes: int
    tokens: Sequence[Token] = ()

    def __post_init__(self) -> None:
        check_tokens(self.tokens)
        if not (self.needs_token or all(map(is_loopback, (self.host, *self.names)))):
            raise UsageError(
                "A server that other machines can reach needs a token. "
                f"Set SITEGRAPH_TOKEN, or SITEGRAPH_READ_TOKEN for one that can only read. {MAKE_ONE}"
            )

    @property
    def needs_token(self) -> bool:
        return bool(self.tokens)

    def is_own_host(self, header: str) -> bool:
        """A stranger's page can point its own name at this machine, but cannot make its name a number."""
        name, _ = parse_host(header) or ("", None)
        is_number = not is_loopback(self.host) and _is_number(name)
        return bool(name) and (is_loopback(name) or is_number or name in (self.host.lower(), *self.names))

    def is_own_origin(self, origin: str, host: str) -> bool:
        """Another port on this machine is another program. A proxy may have rewritten `Host`, though."""
        scheme, _, rest = origin.partition("://")
        name, port = parse_host(rest) or ("", None)
        return scheme in ("http", "https") and (rest.lower() == host.lower() or (name in self.names and port is None))

    def caller(self, authorization: str) -> Token | None:
        """None if the caller may not even read."""
        return token_in(authorization, self.tokens) if self.tokens else ANYONE


def _is_number(host: str) -> bool:
    try:
        return bool(ip_address(host))
    except ValueError:
        return False


class Gate:
    def __init__(self, app: ASGIApp, rules: Rules) -> None:
        self._app = app
        self._rules = rules

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_ALWAYS]
            await send(message)

        headers = Headers(scope=scope)
        caller = self._rules.caller(headers.get("authorization", ""))
        if objection := self._objection(scope, headers, caller is not None):
            return await objection(scope, receive, send_marked)
        body = bytearray()
        while (message := await receive())["type"] == "http.request":
            body += message.get("body", b"")
            if len(body) > self._rules.max_request_bytes:
                return await self._too_large(scope["path"])(scope, receive, send_marked)
            if not message.get("more_body"):
                break
        else:
            return None
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        # What needs no token is public, or is let in by a connector's signature.
        caller = caller or Token("", writes=False)
        scope["state"] = {**scope.get("state", {}), "caller": caller}
        with callers_sites.set(caller.sites):
            return await self._app(scope, receive_again, send_marked)

    def _objection(self, scope: Scope, headers: Headers, may_read: bool) -> Response | None:
        rules, host, path = self._rules, headers.get("host", ""), scope["path"]
        if not rules.is_own_host(host):
            return refusal(
                path, 403, "The Host header is not a name of this server. Its operator can add --server-name."
            )
        if path.startswith(NODES) and scope["method"] in ("GET", "HEAD"):
            return None
        # A browser sends no `Origin` for an image or a script. A link that a person follows is let in.
        is_embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site") and (
            headers.get("sec-fetch-dest") != "document"
        )
        if is_embedded or not all(rules.is_own_origin(origin, host) for origin in headers.getlist("origin")):
            return refusal(path, 403, "A page from another origin may not call this server.")
        # A browser has no token until its user has typed it into the viewer, or the documentation's page.
        # A connector has one of its own.
        if not (may_read or path in ("/", DOCS, SCHEMA, HEALTH) or path.startswith((f"{DOCS}/", f"{ASSETS}/", INGEST))):
            return refusal(
                path, 401, "Send a valid token as `Authorization: Bearer TOKEN`.", {"WWW-Authenticate": "Bearer"}
            )
        if int(headers.get("content-length", 0)) > rules.max_request_bytes:
            return self._too_large(path)
        return None

    def _too_large(self, path: str) -> Response:
        return refusal(path, 413, f"A request may have up to {self._rules.max_request_bytes:,} bytes.")
