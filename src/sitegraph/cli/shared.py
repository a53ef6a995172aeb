"""The options and arguments that several commands take."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from sitegraph.site import Site
    from sitegraph.workspace import Workspace

type _Command = Callable[..., Any]

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
site_argument = click.argument("site")
as_of_option = click.option(
    "--as-of", metavar="RUN_OR_DATE", help="Show the graph as it was after a run, or on a date."
)


def together(*options: Callable[[_Command], _Command]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _parse_headers(context: click.Context, _: click.Parameter, lines: tuple[str, ...]) -> dict[str, str]:
    if not all(":" in line for line in lines):
        raise click.BadParameter('a header is written "Name: value".')
    given = {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    return {**context.meta.get("authorization", {}), **given}


def _parse_user(context: click.Context, _: click.Parameter, user: str | None) -> None:
    if user is not None:
        from sitegraph.sources.target import basic_authorization

        user = user if ":" in user else f"{user}:{click.prompt('Password', hide_input=True, err=True)}"
        context.meta["authorization"] = basic_authorization(user.encode(errors="surrogateescape"))


credential_options = together(
    click.option(
        "--header",
        "headers",
        multiple=True,
        metavar='"NAME: VALUE"',
        callback=_parse_headers,
        help="Send this header to the origin that you name, and to no other. It is never stored.",
    ),
    click.option(
        "--cookies", type=click.Path(exists=True, dir_okay=False), help="The same, for the cookies in this file."
    ),
    click.option(
        "--user",
        metavar="NAME[:PASSWORD]",
        callback=_parse_user,
        is_eager=True,
        expose_value=False,
        help="The same, for basic authentication.",
    ),
)
"""They give the command `headers` and `cookies`."""


def open_workspace(**settings: str | None) -> Workspace:
    # Imported here, so that `--help` needs nothing but click.
    from sitegraph.workspace import Workspace

    return click.get_current_context().with_resource(Workspace(**settings))


def open_site(name: str) -> Site:
    return open_workspace().site(name)
