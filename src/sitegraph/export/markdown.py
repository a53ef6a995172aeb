"""Each page as a Markdown file, in a folder or, as a stream, in a zip archive."""

import io
import re
from collections.abc import Buffer, Iterator
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import yaml
from sqlalchemy import select

from sitegraph.errors import UsageError
from sitegraph.files import write_whole
from sitegraph.records.urls import route_of, split_url
from sitegraph.store.tables import pages
from sitegraph.structure.markdown import to_markdown
from sitegraph.views.pages import load_page
from sitegraph.views.records import AnyRow, Records

_LISTING = ".sitegraph-pages"
"""Names the files that an export wrote, which are the only ones that the next may replace or delete."""
_DOCUMENT_ENDING = re.compile(r"\.(?:x?html?|php|aspx?|mdx?|markdown|rst|adoc|txt)$", re.IGNORECASE)
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)
_MOST_STEPS, _MOST_STEP_BYTES = 12, 160


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self._written: list[bytes] = []

    def write(self, data: Buffer, /) -> int:
        self._written.append(bytes(data))
        return len(self._written[-1])

    def take(self) -> bytes:
        written, self._written = self._written, []
        return b"".join(written)


def export(records: Records) -> Iterator[bytes]:
    pipe = _Pipe()
    with ZipFile(pipe, "w") as archive:
        for name, row in _named_pages(records):
            # `ZipInfo` has a fixed date, so the same graph gives the same bytes.
            member = ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, _document(records, row), ZIP_DEFLATED, 3)
            yield pipe.take()
    yield pipe.take()


def write_folder(records: Records, folder: Path) -> None:
    listing = folder / _LISTING
    earlier = set(listing.read_text(encoding="utf-8").splitlines()) if listing.exists() else set()
    names = {name for name, _ in _named_pages(records)}
    if taken := [name for name in sorted(names - earlier) if (folder / name).exists()]:
        raise UsageError(f"{folder / taken[0]} is not from an export, and would be replaced. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    # Listed first, so that an export which is cut short can be run again.
    _write_listing(listing, names | earlier)
    for name, row in _named_pages(records):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_whole(str(folder / name), [_document(records, row)])
    for name in earlier - names:
        if (path := folder / name).resolve().is_relative_to(folder.resolve()):
            path.unlink(missing_ok=True)
    _write_listing(listing, names)


def _write_listing(path: Path, names: set[str]) -> None:
    write_whole(str(path), (f"{name}\n".encode() for name in sorted(names)))


def _named_pages(records: Records) -> Iterator[tuple[str, AnyRow]]:
    taken: set[str] = set()
    for row in records.session.stream(select(pages).where(records.visible(pages)).order_by(pages.c.url)):
        _, path, query = split_url(row.url)
        path = _DOCUMENT_ENDING.sub("", f"{path}index" if path.endswith("/") else path)
        steps = [_step(each) for each in f"{path}{route_of(row.url)[1:]}{query and f'_{query}'}".split("/") if each]
        name = "/".join([*steps[:-1][:_MOST_STEPS], *steps[-1:]]) or "index"
        # Some file systems ignore case.
        name = f"{name}-{row.id}" if name.casefold() in taken else name
        taken.add(name.casefold())
        yield f"{name}.md", row


def _step(text: str) -> str:
    """A name that any file system takes, that leads nowhere else, and that no page's file has."""
    step = re.sub(r"[^\w.-]+|^\.", "_", unquote(text))
    step = step.encode()[:_MOST_STEP_BYTES].decode(errors="ignore").rstrip(".")
    step = re.sub(r"\.(?=md$)", "_", step, flags=re.IGNORECASE)
    return f"_{step}" if _RESERVED.match(step) else step


def _document(records: Records, row: AnyRow) -> bytes:
    source = records.source(row)
    fields = {name: getattr(source, name) for name in ("url", "title", "language", "checksum", "last_seen")}
    front_matter = yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=1 << 20)
    return f"---\n{front_matter}---\n\n{to_markdown(load_page(records.session, row))}\n".encode()
