"""What a source hands to a build: each address's outcome, and a copy of each page that was read."""

from datetime import UTC, datetime
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from sitegraph.errors import PageError, UsageError
from sitegraph.records.page import Link, StandIn

type FoundBy = Literal[
    "start", "links", "objects.inv", "doxygen", "sitemap", "llms.txt", "folder", "warc", "earlier_build", "push"
]

READ = "read"
ALIASES = frozenset({"redirect", "duplicate"})
"""Outcomes of an address that stands for another page."""
PRUNED = "pruned"
"""The outcome of a folder that was not entered."""
GONE = frozenset({"not_found", "soft_404", "excluded", "ignored", "noise", "secret", "binary"})
"""Outcomes that retire a page at once."""
CAPS = frozenset({"max_pages", "max_depth"})
FAILURES = frozenset(
    {"forbidden", "http_error", "timeout", "unreachable", "login_wall", "too_many_redirects"}
    | {"too_large", "too_deep", "unreadable", "bot_challenge", "needs_browser"}
)
"""Outcomes that leave it open what the page says and links to, so that nothing may be retired by them."""
OUTCOMES = (
    {READ, PRUNED, "robots", "trap", "unsupported", "out_of_scope", "private_address", "outside_folder"}
    | ALIASES
    | GONE
    | CAPS
    | FAILURES
)


STAND_INS = {
    "login_wall": "it asks for a login",
    "bot_challenge": "the site answered with a challenge for bots",
    "soft_404": "it says that there is no such page, although the server answered 200",
}
"""What a server may send in the place of a page, in words."""


def status_error(status: int) -> PageError:
    reasons = {404: "not_found", 410: "not_found", 401: "forbidden", 403: "forbidden", 204: "unsupported"}
    return PageError(reasons.get(status, "http_error"), f"the server answered {status}")


def now() -> str:
    return timestamp(datetime.now(UTC))


def timestamp(moment: datetime) -> str:
    """RFC 3339 in UTC. Stored times are all of this one form, so they compare as text."""
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


class BuildOptions(Struct, frozen=True, omit_defaults=True):
    """The options that a site keeps from one build to the next. None means that the settings decide."""

    base_url: str = ""
    max_pages: Annotated[int, Meta(ge=1)] | None = None
    max_depth: Annotated[int, Meta(ge=0)] | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    """Paths to read although they seem to be noise or traps, or are ignored."""
    gitignore: bool = True
    relations: str = "auto"
    authorized: bool = False
    schema: str = ""
    decisions: str = ""
    header_names: tuple[str, ...] = ()
    """The headers that a refresh must be given again. Their values are never stored."""
    header_env: tuple[tuple[str, str], ...] = ()
    """Headers, each with the environment variable that holds its value."""
    strict_subjects: bool = False
    """A quote from a model or an import must name its subject."""
    deterministic: bool = False
    """No model may work on the site, and the claims of models and imports stay out of its graph."""

    def allow_models(self, site: str, work: str) -> None:
        if self.deterministic:
            raise UsageError(
                f"{work} is refused, as {site} is deterministic-only. "
                f"`sitegraph build {site} --no-deterministic` lifts that."
            )


class Copy(Struct, gc=False):
    """One state of a page, whose bytes are stored under `checksum`."""

    url: str
    checksum: str
    content_type: str
    retrieved_at: str
    etag: str = ""
    modified: str = ""
    """A `Last-Modified` header, or a file's times and size."""
    resumable: bool = False
    """Fetched a moment ago by a build that was cut short, so that there is no need to ask again."""


class Outline(Struct, array_like=True):
    """The little of a page that the steps over the whole site need."""

    title: str
    language: str
    links: list[Link]
    fingerprints: bytes
    canonical: str
    moved_to: str
    indexes: list[str]
    stand_in: StandIn
    substance: bytes
    """For an address that may be a trap, the fingerprints of the texts that are more than an echo of the address."""
    provides: list[tuple[str, str]]


class PackedReading(NamedTuple):
    """What a build keeps of a page that it has read."""

    outline: bytes
    page: bytes
    snapshot: bytes


class Visit(Struct, gc=False):
    """What became of one address."""

    url: str
    outcome: str
    detail: str = ""
    """The cause in words; for a redirect or a duplicate, the address of the page that it stands for."""
    depth: int = 0
    found_by: FoundBy = "links"


class Haul(Struct):
    """All that one pass over a source found."""

    visits: list[Visit]
    pages: dict[str, Copy]
    """By identity."""
    complete: bool
    """A page that has no visit is surely no longer part of the site."""
    notes: list[str] = []
