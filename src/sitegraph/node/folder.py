"""A node's folder: its frozen versions, the contents that they share, and `latest/`."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import msgspec

from sitegraph.errors import IncompleteVersionError, PublishConflictError, UsageError
from sitegraph.files import exclusively, write_whole
from sitegraph.node import wire

_PUSHED = ".pushed"


def folder_name(site: str) -> str:
    return hashlib.sha256(site.encode()).hexdigest()[:16]


def checksum_of(path: Path) -> str | None:
    """None if there is no such file."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"


def read_descriptor[T](path: Path, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(path.read_bytes(), type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UsageError(f"{path} is damaged, or is not of a node that this version can read: {error}.") from error


class NodeFolder:
    def __init__(self, root: Path, site: str) -> None:
        self.path = root / folder_name(site)
        self.manifest_path = self.path / wire.LATEST / wire.MANIFEST
        self._site = site
        self._draft = self.path / ".draft"

    @classmethod
    def hosted(cls, home: str, site: str) -> Self:
        """The one in the data folder, which a server hosts."""
        return cls(Path(home, "nodes"), site)

    @contextmanager
    def lock(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        refusal = PublishConflictError(f"Another process is publishing {self._site} to {self.path}.")
        with exclusively(self.path / ".lock", refusal):
            try:
                shutil.rmtree(self._draft, ignore_errors=True)
                self._draft.mkdir()
                yield
            finally:
                shutil.rmtree(self._draft, ignore_errors=True)

    def current(self) -> wire.Manifest | None:
        return read_descriptor(self.manifest_path, wire.Manifest) if self.manifest_path.exists() else None

    def pushed_revision(self) -> int:
        """The last revision of the pushed items that was published here."""
        return read_descriptor(path, int) if (path := self.path / _PUSHED).exists() else 0

    def note_pushed_revision(self, revision: int) -> None:
        if revision != self.pushed_revision():
            write_whole(str(self.path / _PUSHED), [b"%d" % revision], durable=True)

    def versions(self) -> list[str]:
        """The oldest first."""
        return sorted(path.name for path in self.version("").glob("*") if re.fullmatch(wire.ULID, path.name))

    def version(self, name: str) -> Path:
        return self.path / wire.VERSIONS / name

    def is_whole(self, manifest: wire.Manifest) -> bool:
        return all(checksum_of(self.version(manifest.version) / f.name) == f.checksum for f in manifest.files)

    def drafted(self, name: str) -> Path:
        return self._draft / name

    def write(self, name: str, chunks: Iterable[bytes], language: str = "") -> wire.File:
        """Add a file to the next version."""
        digest, lines = hashlib.sha256(), 0
        with (path := self.drafted(name)).open("wb") as file:
            for chunk in chunks:
                digest.update(chunk)
                file.write(chunk)
                lines += 1
            file.flush()
            os.fsync(file.fileno())
        records = lines if name.endswith(".jsonl") else 1
        checksum = f"sha256:{digest.hexdigest()}"
        self._share(path, checksum)
        size = path.stat().st_size
        return wire.File(name=name, path=name, checksum=checksum, bytes=size, records=records, language=language)

    def freeze(self, manifest: wire.Manifest) -> None:
        """The version appears whole or not at all."""
        self.write(wire.MANIFEST, [wire.encode(manifest) + b"\n"])
        for file in manifest.files:
            if not (path := self.drafted(file.name)).is_file() or path.stat().st_size != file.bytes:
                raise IncompleteVersionError(f"{path} went missing while it was published. The old node is whole.")
        self.version("").mkdir(exist_ok=True)
        self._draft.rename(self.version(manifest.version))

    def switch(self, descriptors: dict[str, bytes]) -> None:
        """Readers follow the manifest, which lists only frozen files. So writing it, last, is the switch."""
        self.manifest_path.parent.mkdir(exist_ok=True)
        for name in sorted(descriptors, key=lambda name: name == wire.MANIFEST):
            if not (path := self.manifest_path.with_name(name)).exists() or path.read_bytes() != descriptors[name]:
                write_whole(str(path), [descriptors[name]], durable=True)

    def delete(self) -> None:
        if self.path.exists():
            shutil.rmtree(self.path)

    def purge(self, versions: Iterable[str]) -> None:
        for name in versions:
            shutil.rmtree(self._draft, ignore_errors=True)
            # First out of sight, so that half a version is never left to be served.
            self.version(name).rename(self._draft)

    def drop_unlisted_contents(self) -> None:
        """Those of purged versions, and of any that a killed process left unfinished."""
        listed = set()
        for name in self.versions():
            if (path := self.version(name) / wire.MANIFEST).exists():
                listed |= {checksum_of(path), *re.findall(r"sha256:\w+", path.read_text(errors="replace"))}
        for path in (self.path / wire.CONTENTS).glob("??/*"):
            if f"sha256:{path.name}" not in listed:
                path.unlink()

    def _share(self, path: Path, checksum: str) -> None:
        digest = checksum.partition(":")[2]
        stored = self.path / wire.CONTENTS / digest[:2] / digest
        stored.parent.mkdir(parents=True, exist_ok=True)
        original, copy = (stored, path) if checksum_of(stored) == checksum else (path, stored)
        copy.unlink(missing_ok=True)
        try:
            copy.hardlink_to(original)
        except OSError:
            # Mounted buckets and memory sticks have no hard links.
            shutil.copyfile(original, copy)
