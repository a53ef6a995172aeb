"""A folder of pages, documents and code as a site."""

import time
from pathlib import Path

from msgspec.structs import replace

from sitegraph.errors import PageError
from sitegraph.readers.media import HTML
from sitegraph.records.crawl import PRUNED, READ, BuildOptions, Copy, Haul, Visit, now
from sitegraph.records.ids import checksum
from sitegraph.records.urls import identity
from sitegraph.settings import Settings
from sitegraph.sources import Intake
from sitegraph.sources.folder.files import file_error, read_file
from sitegraph.sources.folder.rules import is_minified
from sitegraph.sources.folder.walk import Listed, Walk
from sitegraph.sources.lanes import in_lanes
from sitegraph.sources.roster import Roster

_CLOCK_GRAIN_NS = 2 * 10**9
"""The coarsest file times in use (FAT's). A file as new as this can change again without its time changing."""
_MOST_PRUNED_NAMED = 6


class FolderSource:
    def __init__(self, root: Path, options: BuildOptions, settings: Settings) -> None:
        self._root = root.resolve()
        self._options = options
        self._settings = settings
        self._walk = Walk(self._root, options)

    async def collect(self, intake: Intake) -> Haul:
        roster, notes = Roster(intake), self._walk.notes
        files = self._walk.files()
        roster.known_addresses = len(files)
        wanted: dict[str, Listed] = {}
        for file in files:
            visit, key = file.visit, identity(file.visit.url)
            if visit.outcome != READ:
                roster.add(visit)
            elif key in wanted:
                # `index.htm` beside `index.html`. A server shows the latter, which sorts last.
                notes.append(f"{wanted[key].visit.url} was left out, as {visit.url} has the same address.")
                wanted[key] = file
            elif cap := self._cap_reached(visit, len(wanted)):
                roster.add(replace(visit, outcome=cap[0], detail=cap[1]))
            else:
                wanted[key] = file

        async def visit_file(file: Listed) -> None:
            try:
                await self._read(file, intake, roster)
            except PageError as error:
                roster.add(replace(file.visit, outcome=error.reason, detail=error.detail))

        await in_lanes(intake.lanes, wanted.values(), visit_file)
        notes += _notes_on([file.visit for file in files], len(wanted))
        is_site = all(copy.content_type in HTML for copy in roster.pages.values())
        return await roster.haul(self._walk.is_complete, notes, "Serve the folder, and build its address." * is_site)

    def _cap_reached(self, visit: Visit, taken: int) -> tuple[str, str] | None:
        options = self._options
        if options.max_depth is not None and visit.depth > options.max_depth:
            return "max_depth", f"deeper than {options.max_depth}"
        if options.max_pages is not None and taken >= options.max_pages:
            return "max_pages", f"past the cap of {options.max_pages:,} pages"
        return None

    async def _read(self, file: Listed, intake: Intake, roster: Roster) -> None:
        visit, path = file.visit, self._root / file.path
        try:
            status = path.stat()
        except OSError as error:
            raise file_error(error) from error
        is_settled = time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) > _CLOCK_GRAIN_NS
        # A copy or an archive can keep a changed file's modification time, but not its status change time.
        stamp = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}" if is_settled else ""
        copy = intake.copy_of(visit.url)
        if copy is not None and stamp and copy.modified == stamp:
            copy = replace(copy, retrieved_at=now())
            outline = await intake.recall(copy)
        else:
            # A large folder is read long after it was listed.
            if path.resolve() != path:
                raise PageError("unreadable", "it became a link during the build")
            body, media_type = read_file(path, self._settings)
            if is_minified(path.name, body) and not self._walk.is_kept(file.path):
                raise PageError("noise", "minified")
            copy = Copy(visit.url, checksum(body), media_type, now(), modified=stamp)
            outline = await intake.read(copy, body)
        roster.add_page(visit, copy, outline)


def _notes_on(visits: list[Visit], wanted: int) -> list[str]:
    notes = []
    if pruned := [visit.url for visit in visits if visit.outcome == PRUNED]:
        more = f" and {len(pruned) - _MOST_PRUNED_NAMED:,} more" if len(pruned) > _MOST_PRUNED_NAMED else ""
        notes.append(f"These folders were not read: {', '.join(pruned[:_MOST_PRUNED_NAMED])}{more}. --keep adds one.")
    if sum(visit.detail.endswith(".gitignore ignores it") for visit in visits) > wanted:
        notes.append("A .gitignore leaves out most of the folder. --no-gitignore reads it all.")
    return notes
