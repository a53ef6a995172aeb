"""Which addresses and files a remote caller may have the server read. Agents pass on what hostile pages tell them."""

import re
from collections.abc import Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from sitegraph.errors import RefusedError, UsageError
from sitegraph.settings import user_path

_HOST = re.compile(r"(?P<name>[\w.-]+|\[[\da-f:.]+\])(?::(?P<port>\d{1,5}))?")


callers_sites: ContextVar[frozenset[str] | None] = ContextVar("callers_sites", default=None)
"""The sites to which the current request's token is limited. Each task for a worker process carries it along."""


def parse_host(text: str) -> tuple[str, int | None] | None:
    """The name and any port of `HOST` or `HOST:PORT`. None if it is neither."""
    parts = _HOST.fullmatch(text.lower())
    return parts and (parts["name"].strip("[]"), int(parts["port"]) if parts["port"] else None)


def listed_host(text: str, option: str) -> tuple[str, int | None]:
    if host := parse_host(re.sub(r"^https?://|/$", "", text)):
        return host
    raise UsageError(f"{option} takes a host such as docs.internal, localhost:8000 or [::1], and not {text!r}.")


@dataclass(frozen=True)
class Access:
    hosts: tuple[tuple[str, int | None], ...] = ()
    """Each with a port, or with None for all of its ports."""
    roots: tuple[Path, ...] = ()
    """Real paths. A relative path starts from the first."""

    @classmethod
    def of(cls, hosts: Iterable[str], roots: Iterable[str | Path]) -> Self:
        return cls(
            tuple(listed_host(host, "--allow-host") for host in hosts), tuple(Path(root).resolve() for root in roots)
        )

    def lists(self, url: str) -> bool:
        """`url` is as `parse_target` gives it, so that its host has the one spelling that will be dialled."""
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        return not {(parts.hostname, None), (parts.hostname, port)}.isdisjoint(self.hosts)

    def check_address(self, url: str) -> None:
        """Refuse what is plainly private. Where a name leads shows only on dialling, and the fetcher checks that."""
        from sitegraph.sources.web.guard import is_public

        host = urlsplit(url).hostname or ""
        try:
            is_private = not is_public(host)
        except ValueError:
            is_private = host.rstrip(".").rpartition(".")[2] == "localhost"
        if is_private and not self.lists(url):
            raise RefusedError(f"{urlsplit(url).netloc} is a private address. {how_to_list(url)}")

    def path(self, text: str) -> Path:
        """The real path, if it is under a root. The refusal is the same whether or not the file exists."""
        if not self.roots:
            raise RefusedError("This server reads no files. Its operator can start it with --allow-root FOLDER.")
        try:
            path = (self.roots[0] / user_path(text)).resolve()
        except ValueError, OSError:
            raise UsageError(f"{text!r} is not a path.") from None
        # The library trims a source, and the trimmed name could be a link that leads out.
        if str(path) != str(path).strip() or not any(map(path.is_relative_to, self.roots)):
            raise RefusedError(
                f"{text} is outside the folders that this server may read: {', '.join(map(str, self.roots))}. "
                "Its operator can add one with --allow-root FOLDER."
            )
        return path


def how_to_list(url: str) -> str:
    return f"The server's operator can allow it with --allow-host {urlsplit(url).netloc}."


def default_roots() -> list[Path]:
    """An agent is started in its project. A desktop program is often started in the home folder, or in `/`."""
    folder = Path.cwd().resolve()
    return [] if Path.home().resolve().is_relative_to(folder) or folder == folder.parent else [folder]
