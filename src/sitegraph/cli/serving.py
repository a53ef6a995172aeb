"""The commands that serve the graph: `serve` and `mcp`."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitegraph.cli.output import say
from sitegraph.cli.shared import together

if TYPE_CHECKING:
    from collections.abc import Sequence

    from sitegraph.service.service import Service


_limits = together(
    click.option(
        "--allow-host",
        "hosts",
        multiple=True,
        metavar="HOST[:PORT]",
        help="Let callers reach this host although it is private, and crawl it with `authorized`.",
    ),
    click.option(
        "--allow-root",
        "roots",
        multiple=True,
        type=click.Path(exists=True, file_okay=False),
        help="Let callers build from the folders under this one.",
    ),
    click.option("--max-builds", type=click.IntRange(1), default=2, show_default=True, help="Builds at once."),
)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Listen here. Any but loopback needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option("--server-name", "names", multiple=True, metavar="NAME", help="A name by which clients reach the server.")
@click.option("--token", envvar="SITEGRAPH_TOKEN", show_envvar=True, help="Ask callers for this bearer token.")
@click.option("--read-token", envvar="SITEGRAPH_READ_TOKEN", show_envvar=True, help="A token that can only read.")
@click.option(
    "--tokens",
    "tokens_file",
    envvar="SITEGRAPH_TOKENS",
    show_envvar=True,
    type=click.Path(exists=True, dir_okay=False),
    help="A TOML file of tokens that are limited to some sites.",
)
@click.option(
    "--max-request-bytes", type=click.IntRange(1), default=4 << 20, show_default=True, help="The largest request."
)
@_limits
def serve(
    host: str,
    port: int,
    names: tuple[str, ...],
    token: str | None,
    read_token: str | None,
    tokens_file: str | None,
    max_request_bytes: int,
    hosts: tuple[str, ...],
    roots: tuple[str, ...],
    max_builds: int,
) -> None:
    """Serve the viewer at /, the HTTP API at /api, and MCP at /mcp."""
    import logging

    from sitegraph.server.gate import Rules
    from sitegraph.server.tokens import Token, read_tokens
    from sitegraph.service.access import listed_host

    own_names = frozenset(listed_host(name, "--server-name")[0] for name in names)
    tokens = [Token(secret, writes) for secret, writes in ((token, True), (read_token, False)) if secret]
    tokens += read_tokens(Path(tokens_file)) if tokens_file else []
    rules = Rules(host.strip("[]"), own_names, max_request_bytes, tokens)
    service = _service(hosts, roots, max_builds, may_queue=True)

    from sitegraph.server.app import serve_http

    def announce(address: str) -> None:
        if service.settings.log_format == "json":
            return logging.getLogger("sitegraph").info("Serving on %s", address)
        return say(
            f"Serving on {address}\n  Viewer:   {address}/\n  API docs: {address}/api/docs\n  MCP:      {address}/mcp",
            err=True,
        )

    serve_http(service, rules, port, announce)


@click.command()
@_limits
def mcp(hosts: tuple[str, ...], roots: tuple[str, ...], max_builds: int) -> None:
    """Serve MCP on the standard input and output, for a coding agent.

    With no --allow-root, the agent may build from the working folder, unless that holds the home folder.
    """
    # Some clients leave out a server that is slow to start, and the SDK's import makes no garbage to collect.
    gc.disable()
    from sitegraph.mcp.server import serve_stdio
    from sitegraph.service.access import default_roots

    gc.freeze()
    gc.enable()
    serve_stdio(_service(hosts, roots or default_roots(), max_builds))


def _service(hosts: Sequence[str], roots: Sequence[str | Path], max_builds: int, may_queue: bool = False) -> Service:
    from sitegraph.service.access import Access
    from sitegraph.service.service import Service

    return Service(Access.of(hosts, roots), max_builds, may_queue)


COMMANDS = [serve, mcp]
