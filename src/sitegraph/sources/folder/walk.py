"""List a folder: each file that may be a page, and the reason for each file or folder that is left out."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

from sitegraph.errors import PageError
from sitegraph.readers.media import HTML, media_type_of
from sitegraph.readers.text import decode
from sitegraph.records.crawl import PRUNED, READ, BuildOptions, Visit
from sitegraph.sources.filters import is_wanted, matches, may_lie_in
from sitegraph.sources.folder.files import refusal_by_name
from sitegraph.sources.folder.rules import SECRET_FOLDERS, file_noise, folder_noise

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

type Ignores = tuple[tuple[str, GitIgnoreSpec], ...]
"""The `.gitignore` files that bear on a folder, innermost first, each with the path of its own folder."""
type Reason = tuple[str, str]

_ASSETS = (".js", ".mjs", ".css", ".json", ".map", ".xml", ".md5")
_MOST_IGNORE_BYTES = 1 << 20


class Listed(NamedTuple):
    visit: Visit
    path: str
    """Relative to the root, with slashes."""


class _Folder(NamedTuple):
    path: str
    """Empty, or ending in a slash."""
    ignores: Ignores
    left_out: Reason | None
    """It is entered only for what `--keep` names."""


class Walk:
    def __init__(self, root: Path, options: BuildOptions) -> None:
        self.notes: list[str] = []
        self.is_complete = True
        self._root = root
        self._options = options

    def files(self) -> list[Listed]:
        found: list[Listed] = []
        waiting = [_Folder("", (), None)]
        while waiting:
            found += self._list(waiting.pop(), waiting)
        self._leave_out_assets(found)
        return sorted(found, key=lambda each: (each.visit.depth, each.visit.url))

    def is_kept(self, path: str) -> bool:
        return any(matches(pattern, [path, f"/{path}"]) for pattern in self._options.keep)

    def _list(self, folder: _Folder, waiting: list[_Folder]) -> Iterator[Listed]:
        try:
            with os.scandir(self._root / folder.path) as listing:
                entries = list(listing)
        except OSError as error:
            self.is_complete = False
            self.notes.append(f"Cannot list {self._url(folder.path) or '.'}: {error.strerror}.")
            return
        names = {entry.name for entry in entries}
        ignores = self._ignores(folder, names)
        depth = folder.path.count("/") + 1
        for entry in entries:
            path = folder.path + entry.name
            if entry.is_dir(follow_symlinks=False):
                reason = folder.left_out or self._folder_reason(entry, f"{path}/", names, ignores)
                is_open = entry.name not in SECRET_FOLDERS
                if is_open and (reason is None or any(may_lie_in(each, path) for each in self._options.keep)):
                    waiting.append(_Folder(f"{path}/", ignores, None if self.is_kept(path) else reason))
                else:
                    detail = reason[1] if reason else "hidden"
                    yield Listed(Visit(self._url(f"{path}/"), PRUNED, detail, depth, "folder"), path)
            else:
                outcome, detail = self._file_reason(entry, path, folder.left_out, ignores) or (READ, "")
                its_depth = 0 if path.lower() == "index.html" else depth
                yield Listed(Visit(self._url(path), outcome, detail, its_depth, "folder"), path)

    def _url(self, path: str) -> str:
        return self._options.base_url + _quoted(path)

    def _ignores(self, folder: _Folder, names: set[str]) -> Ignores:
        if not self._options.gitignore or ".gitignore" not in names:
            return folder.ignores
        from pathspec import GitIgnoreSpec

        file = self._root / folder.path / ".gitignore"
        if file.is_symlink() or not file.is_file():
            return folder.ignores
        name = _quoted(f"{folder.path}.gitignore")
        try:
            with file.open("rb") as opened:
                lines = decode(opened.read(_MOST_IGNORE_BYTES)).split("\n")
        except (OSError, PageError) as error:
            # Git, too, warns and goes on.
            cause = error.strerror if isinstance(error, OSError) else error.detail
            self.notes.append(f"Cannot read {name}: {cause}. Its patterns do not apply.")
            return folder.ignores
        patterns: list[Any] = []
        for line in lines:
            # Git passes over a pattern that it cannot parse.
            with suppress(ValueError):
                patterns += GitIgnoreSpec.from_lines([line]).patterns
        return (folder.path, GitIgnoreSpec(patterns)), *folder.ignores

    def _folder_reason(self, entry: os.DirEntry[str], path: str, beside: set[str], ignores: Ignores) -> Reason | None:
        if why := folder_noise(entry.name, beside) or ("dependencies" * Path(entry.path, "pyvenv.cfg").exists()):
            return "noise", why
        return _ignored(path, ignores)

    def _file_reason(self, entry: os.DirEntry[str], path: str, above: Reason | None, ignores: Ignores) -> Reason | None:
        if entry.is_symlink():
            real = Path(os.path.realpath(entry.path))
            if not real.is_relative_to(self._root):
                return "outside_folder", "a link that leads out of the folder"
            # What it leads to is judged where it lies, so a link is no way round any rule.
            return "duplicate", self._url(real.relative_to(self._root).as_posix())
        if refusal := refusal_by_name(entry.name):
            return refusal.reason, refusal.detail
        if not is_wanted(self._url(path), self._options.base_url, self._options):
            return "excluded", "left out by --include or --exclude"
        if self.is_kept(path):
            return None
        return above or (("noise", why) if (why := file_noise(entry.name)) else _ignored(path, ignores))

    def _leave_out_assets(self, found: list[Listed]) -> None:
        """In a built or saved site, the scripts and styles are not what the folder is about."""
        wanted = [each for each in found if each.visit.outcome == READ]
        assets = [each for each in wanted if each.path.endswith(_ASSETS) and not self.is_kept(each.path)]
        pages = sum(media_type_of(each.path) in HTML for each in wanted)
        is_project = any(each.path == "package.json" for each in assets)
        if pages > max(len(assets) / 2, len(wanted) - len(assets) - pages) and not is_project:
            for each in assets:
                each.visit.outcome, each.visit.detail = "noise", "an asset of a built site"


def _quoted(path: str) -> str:
    """A name need not be UTF-8, and can then be neither stored nor printed as it is."""
    return quote(os.fsencode(path), safe="/!$&'()*+,;=@")


def _ignored(path: str, ignores: Ignores) -> Reason | None:
    for folder, spec in ignores:
        verdict = spec.check_file(path.removeprefix(folder)).include
        if verdict is not None:
            return ("ignored", f"{_quoted(folder)}.gitignore ignores it") if verdict else None
    return None
