"""The errors that only a server has, and the library's messages in the words of a remote caller."""

import re

from sitegraph.errors import SitegraphError
from sitegraph.settings import without_secrets

READ_ONLY = "This token can only read."
_OPTION = re.compile(
    r"(?<![\w'\"-])--(max-[\w-]+|estimate|include|exclude|authorized|name|base-url|reset-options|allow-loss|embed"
    r"|typed-edges|url|header|page|type|keep|before|stored|schema|model(?:-url)?)(?![\w-])"
)


class OverloadedError(SitegraphError):
    """The server already does as much of this as it may."""


class WorkerError(SitegraphError):
    """A worker process crashed, or met a fault of ours."""


def reworded(message: str) -> str:
    """A remote caller has `max_pages` where the command line has `--max-pages`."""
    named = _OPTION.sub(lambda match: f"`{match[1].replace('-', '_').replace('header', 'headers')}`", message)
    return without_secrets(named)
