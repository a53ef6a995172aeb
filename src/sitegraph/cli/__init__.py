"""The command line. Each command calls the Python API and prints the result."""

import atexit
import gc
import io
import os
import sys

import click

from sitegraph.build.collector import WHILE_READING
from sitegraph.cli import (
    asking,
    browsing,
    building,
    evaluating,
    exporting,
    history,
    importing,
    publishing,
    querying,
    queueing,
    reviewing,
    serving,
    viewing,
)
from sitegraph.cli.output import printable
from sitegraph.errors import SitegraphError, UsageError
from sitegraph.version import VERSION

SECTIONS: dict[str, list[click.Command]] = {
    "Build": [*building.COMMANDS, *importing.COMMANDS],
    "Ask": [*asking.COMMANDS, *evaluating.COMMANDS],
    "Browse": browsing.COMMANDS,
    "Query and review": [*querying.COMMANDS, *reviewing.COMMANDS],
    "Follow changes": history.COMMANDS,
    "Export and publish": [*exporting.COMMANDS, *publishing.COMMANDS],
    "Serve and view": [*serving.COMMANDS, *viewing.COMMANDS],
    "PostgreSQL and workers": queueing.COMMANDS,
}


class _Sectioned(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """By topic, and each with its whole first sentence."""
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{each.name:<10}", each.get_short_help_str(200)) for each in commands])


@click.group(
    cls=_Sectioned,
    commands=[command for commands in SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(VERSION, prog_name="sitegraph")
def cli() -> None:
    """Turn a website into a knowledge graph in which every fact carries a verified quote.

    \b
    Start with:  sitegraph build https://docs.example.com/
    Then:        sitegraph ask docs.example.com "what is the default port?"
    """


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8" and os.environ.get("PYTHONUTF8") != "1":
        # A file's name must give the same address under any locale. From Python 3.15 on, this mode is the default.
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
    if sys.stdout is None:
        _fail("The standard output is closed. Send it to /dev/null instead.", 1)
    gc.set_threshold(WHILE_READING)
    # A collection at exit would free nothing that the system does not.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        cli(prog_name="sitegraph")
    except SitegraphError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except UnicodeEncodeError:
        # Such bytes arrive as lone surrogates. They can name a file to read, so they are not refused at the door.
        if not any("\udc80" <= character <= "\udcff" for character in "".join(sys.argv)):
            raise
        _fail("An argument is not UTF-8 text.", 2)
    except OSError as error:
        # What could not be written must not be tried again on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.", 1)


def _fail(message: str, status: int) -> None:
    click.echo(f"Error: {printable(message)}", err=True)
    sys.exit(status)
