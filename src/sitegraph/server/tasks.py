"""The work behind the routes that are more than one method of `Site`. It is done in worker processes."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from sitegraph.build.reading import Reading
from sitegraph.build.single import Unread
from sitegraph.errors import UsageError
from sitegraph.readers.media import is_document, media_type_of
from sitegraph.records.answers import Answer
from sitegraph.records.jobs import Schedule
from sitegraph.server.operations import Ask, Export
from sitegraph.service import fields
from sitegraph.service.building import Order, check_build
from sitegraph.service.desk import Desk
from sitegraph.service.fields import LARGEST, Arguments, BuildChoices, Text
from sitegraph.service.models import with_permitted_model
from sitegraph.settings import Setting, load_settings, without_secrets
from sitegraph.workspace import SiteInfo

_CHUNK_BYTES = 1 << 16

type Source = Annotated[Text, Meta(description="An address with its scheme, or a path under an allowed root.")]


class BuildRequest(BuildChoices, kw_only=True):
    source: Annotated[Source, Meta(description="An address with its scheme, a folder, or a site's name.")]
    base_url: fields.BaseUrl | None = None
    keep: fields.Keep | None = None
    gitignore: fields.Gitignore | None = None
    authorized: fields.Authorized | None = None
    headers: fields.Headers | None = None
    decisions: Annotated[Text, Meta(description="Keep the owner's decisions in this file.")] | None = None
    reset_options: Annotated[bool, Meta(description="Forget the options that the site was built with.")] = False
    crawl: Annotated[bool, Meta(description="False makes the graph again from the snapshots.")] = True
    model: fields.ModelName | None = None
    model_url: fields.ModelUrl | None = None
    model_key: fields.ModelKey | None = None
    max_model_pages: Annotated[int, Meta(ge=0, le=LARGEST, description="Let a model read this many.")] | None = None
    glean: Annotated[bool, Meta(description="Ask the model a second time for what it missed.")] = False
    strict_subjects: Annotated[bool, Meta(description="A model's quote must name its subject.")] | None = None
    deterministic: Annotated[bool, Meta(description="Refuse all model work on this site.")] | None = None


class ReadRequest(Arguments, kw_only=True):
    source: Source
    headers: fields.Headers | None = None


class ScheduleRequest(Arguments, kw_only=True):
    every: Annotated[Text, Meta(description="Such as 30m, 6h or 1d. `off` ends the schedule.")]


class Removed(Struct):
    removed: str


def list_sites(desk: Desk) -> list[SiteInfo]:
    return desk.workspace().sites()


def remove_site(desk: Desk, site: str) -> Removed:
    removed = Removed(desk.workspace().remove(site))
    desk.refresh(desk.only)
    return removed


def schedule(desk: Desk, site: str | None, every: str | None) -> list[Schedule]:
    if site and every and every.strip().lower() != "off":
        check_build(desk, Order(desk.site(site).name, {"name": None}))
    return desk.workspace().schedule(site, every)


def list_settings(desk: Desk) -> list[Setting]:
    return [
        replace(each, value=without_secrets(each.value)) if isinstance(each.value, str) else each
        for each in load_settings()[1]
    ]


def read_page(desk: Desk, request: ReadRequest) -> Reading | Unread:
    target = desk.reach(request.source)
    # A root also holds logs and settings, which no build has judged.
    if not (target.is_web or is_document(media_type_of(Path(target.source).name))):
        raise UsageError(f"{request.source!r} is neither a document nor an address that begins with https://.")
    headers = {**target.headers, **(request.headers or {})}
    return desk.workspace_for(target).read(target.source, headers=headers)[0]


def ask(desk: Desk, site: str, request: Ask, streams: bool) -> Answer:
    return desk.site(site).ask(**with_permitted_model(desk, request.given()), on_event=desk.emit if streams else None)


def export(desk: Desk, site: str, request: Export) -> bytes:
    """Emits the export in chunks. The one that it returns is the last."""
    chunk = bytearray()
    for piece in desk.site(site).export(**request.given()):
        chunk += piece
        if len(chunk) >= _CHUNK_BYTES:
            desk.emit(bytes(chunk))
            chunk.clear()
    return bytes(chunk)
