"""The crawl. It goes one depth at a time and in order of address, so a cap always takes the same pages."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from sitegraph.errors import PageError
from sitegraph.readers.media import RENDERED
from sitegraph.records.crawl import CAPS, FAILURES, READ, BuildOptions, Copy, FoundBy, Haul, Outline, Visit
from sitegraph.records.ids import digest
from sitegraph.records.urls import directory, identity
from sitegraph.settings import Settings
from sitegraph.sources import Intake
from sitegraph.sources.filters import is_kept, is_wanted
from sitegraph.sources.lanes import in_lanes
from sitegraph.sources.roster import Roster
from sitegraph.sources.web.browser import Renderer
from sitegraph.sources.web.discovery import Discovery
from sitegraph.sources.web.fetch import Fetcher
from sitegraph.sources.web.frontier import Frontier
from sitegraph.sources.web.reading import PageReader
from sitegraph.sources.web.robots import Robots
from sitegraph.sources.web.scope import Scope, is_pdf, looks_like_a_file
from sitegraph.sources.web.traps import PATIENCE, Families, family_of, trap_in
from sitegraph.structure.profile import unpack

REQUESTS_PER_PAGE = 4
"""Dead links and duplicates do not count towards the cap on pages, so this bounds them."""
_LISTED_PER_PAGE = 40
_NO_SUCH_PAGE = "sitegraph-asks-for-a-page-that-is-not-there"


class WebSource:
    def __init__(self, start: str, options: BuildOptions, fetcher: Fetcher, settings: Settings) -> None:
        self._start = start
        self._options = options
        self._fetcher = fetcher
        self._settings = settings

    async def collect(self, intake: Intake) -> Haul:
        options, settings, fetcher = self._options, self._settings, self._fetcher
        robots = Robots(fetcher, not options.authorized, intake.report)
        async with fetcher, Renderer(fetcher, settings, robots.check) as renderer:
            crawl = _Crawl(fetcher, robots, renderer, intake, options, options.max_pages or settings.max_pages)
            return await crawl.run(self._start)


class _Crawl:
    def __init__(
        self, fetcher: Fetcher, robots: Robots, renderer: Renderer, intake: Intake, options: BuildOptions, cap: int
    ) -> None:
        self._fetcher = fetcher
        self._robots = robots
        self._renderer = renderer
        self._intake = intake
        self._options = options
        self._cap = cap
        self._requests_left = cap * REQUESTS_PER_PAGE + 100
        self._reader = PageReader(fetcher, renderer, intake, self._check)
        self._roster = Roster(intake)
        self._scope: Scope | None = None
        self._frontier = Frontier()
        self._families = Families()
        self._menus: set[str] = set()
        self._texts: set[int] = set()
        """The fingerprints of all main text so far."""
        self._alike: defaultdict[int, set[str]] = defaultdict(set)
        """Pages by the digest of their main text."""

    async def run(self, start: str) -> Haul:
        first = Visit(start, READ, found_by="start")
        links: list[str] = []
        try:
            copy, outline = await self._reader.read(start, is_start=True)
        except PageError as error:
            self._fail(first, error)
            if error.reason in ("unreachable", "timeout", "private_address", "bot_challenge"):
                return await self._roster.haul(False, [], self._renderer.lack)
            # A sitemap may still list pages. A start that is not there must not widen the crawl, though.
            is_file = "." in start.rpartition("/")[2]
            self._scope = scope = Scope(directory(start) if is_file else directory(f"{start.rstrip('/')}/"))
        else:
            links = [link.url for link in outline.links]
            self._scope = scope = Scope.around(start, copy.url, links)
            self._keep(first, copy, outline)

        discovery = Discovery(self._fetcher, self._robots, scope.admit, max(self._cap * _LISTED_PER_PAGE, 200_000))
        self._enqueue_listed(await discovery.usual_places(scope.root))
        await self._drain(discovery)
        if self._outcomes() & FAILURES and not self._outcomes() & CAPS:
            # A page that failed may be the only way to others. Asking for those shows which are really gone.
            self._enqueue_listed((copy.url, "earlier_build") for copy in self._intake.known.values())
            await self._drain(discovery)
        await self._find_soft_404s(scope)

        notes = discovery.notes
        explained = CAPS | FAILURES | {"robots", "excluded"}
        if 0 < len(self._roster.pages) <= 2 and not self._outcomes() & explained and not self._renderer.lack:
            better = scope.better_start(links)
            hint = f"Try starting at {better}" if better else "Try starting at a page that lists the others."
            notes.append(f"The crawl stays under {scope.root} and found little there. {hint}")
        is_complete = discovery.is_complete and not self._outcomes() & (FAILURES | CAPS)
        if self._renderer.lack and any(copy.content_type == RENDERED for copy in self._intake.known.values()):
            is_complete = False
        return await self._roster.haul(is_complete, notes, self._renderer.lack)

    def _outcomes(self) -> set[str]:
        """A PDF that cannot be read hides no links, and so does not leave the crawl in doubt."""
        return {each.outcome for each in self._roster.visits.values() if each.outcome in CAPS or not is_pdf(each.url)}

    async def _drain(self, discovery: Discovery) -> None:
        while True:
            if self._menus:
                self._enqueue_listed(await discovery.menus(self._menus))
                self._menus.clear()
            if (level := self._frontier.next_level()) is None:
                return
            await self._visit_level([visit for visit in level[1] if not self._skip(visit)], level[0])

    async def _visit_level(self, level: list[Visit], are_suspects: bool) -> None:
        while level and (room := min(self._cap - len(self._roster.pages), self._requests_left)) > 0:
            window, level = self._suspects(level, room) if are_suspects else (level[:room], level[room:])
            self._requests_left -= len(window)
            # What a redirect reached in an earlier window is not asked for again.
            window = [visit for visit in window if identity(visit.url) not in self._roster.visits]
            await (self._visit_suspects if are_suspects else self._visit_usual)(window)
            await self._roster.fold_duplicates()
        for visit in level:
            if identity(visit.url) not in self._roster.visits:
                self._roster.add(replace(visit, outcome="max_pages", detail=f"past the cap of {self._cap:,} pages"))

    async def _visit_usual(self, window: list[Visit]) -> None:
        async def visit_page(visit: Visit) -> None:
            if found := await self._read(visit):
                self._keep(visit, *found)

        await in_lanes(self._fetcher.connections + self._intake.lanes, window, visit_page)

    def _suspects(self, level: list[Visit], room: int) -> tuple[list[Visit], list[Visit]]:
        """A few of each family to ask for now, and those to wait until these are judged."""
        window: list[Visit] = []
        later: list[Visit] = []
        taken: Counter[str] = Counter()
        for visit in level:
            if not (allowed := self._families.room(family := family_of(visit.url))):
                detail = f"{PATIENCE} addresses like it in a row brought nothing new"
                self._roster.add(replace(visit, outcome="trap", detail=detail))
            else:
                taken[family] += 1
                (window if taken[family] <= allowed and len(window) < room else later).append(visit)
        return window, later

    async def _visit_suspects(self, window: list[Visit]) -> None:
        """They are judged in order, once all have come, so that what counts as new does not depend on timing."""
        found: dict[str, tuple[Copy, Outline] | None] = {}

        async def visit_page(visit: Visit) -> None:
            found[visit.url] = await self._read(visit)

        await in_lanes(self._fetcher.connections + self._intake.lanes, window, visit_page)
        for visit in window:
            if (page := found[visit.url]) is None:
                continue
            copy, outline = page
            known = len(self._frontier.queued)
            has_news = not self._texts.issuperset(unpack(outline.substance))
            is_view = bool(texts := unpack(outline.fingerprints)) and self._texts.issuperset(texts)
            has_new_links = self._follow(visit, outline, only_usual=True) > known
            self._families.note(family_of(visit.url), has_news or has_new_links)
            if is_view and identity(copy.url) == identity(visit.url) and not outline.canonical:
                self._roster.add(replace(visit, outcome="trap", detail="other pages have all of its text"))
            else:
                self._keep(visit, copy, outline, follows=False)
            self._follow(visit, outline, family=None if has_news or has_new_links else family_of(visit.url))

    def _skip(self, visit: Visit) -> bool:
        """Record the outcome of an address that needs no request."""
        assert self._scope is not None
        options, root = self._options, self._scope.root
        if identity(visit.url) in self._roster.visits:
            return True
        if looks_like_a_file(visit.url):
            outcome, detail = "unsupported", "its name is not a page's"
        elif not is_wanted(visit.url, root, options):
            outcome, detail = "excluded", "left out by --include or --exclude"
        elif (detail := trap_in(visit.url, bool(options.header_names or options.header_env))) and not is_kept(
            visit.url, root, options
        ):
            outcome = "trap"
        elif options.max_depth is not None and visit.depth > options.max_depth:
            outcome, detail = "max_depth", f"deeper than {options.max_depth}"
        else:
            return False
        self._roster.add(replace(visit, outcome=outcome, detail=detail))
        return True

    async def _read(self, visit: Visit) -> tuple[Copy, Outline] | None:
        # Some servers know `/guide/` and not `/guide`, so another spelling may work where the first does not.
        for url in (visit.url, *self._frontier.other_spellings(visit.url)[:2]):
            try:
                return await self._reader.read(url)
            except PageError as error:
                failure = error
                if error.reason != "not_found":
                    break
        if identity(visit.url) not in self._roster.pages:
            self._fail(visit, failure)
        return None

    def _fail(self, visit: Visit, error: PageError) -> None:
        self._roster.add(replace(visit, outcome=error.reason, detail=error.detail))

    async def _check(self, url: str) -> None:
        if self._scope is not None:
            if not self._scope.admit_linked(url):
                raise PageError("out_of_scope", f"it redirects out of the site, to {url.partition('?')[0]}")
            # A hash route's shell is fetched for the route's sake, and may itself be left out.
            if not is_wanted(url, self._scope.root, self._options) and identity(url) not in self._roster.visits:
                raise PageError("excluded", "it redirects to a page that --include or --exclude leaves out")
        await self._robots.check(url)

    def _keep(self, visit: Visit, copy: Copy, outline: Outline, follows: bool = True) -> None:
        self._roster.add_page(visit, copy, outline)
        self._texts.update(texts := unpack(outline.fingerprints))
        if texts and copy.content_type != RENDERED and outline.stand_in != "shell":
            self._alike[digest(texts.tobytes())].add(identity(copy.url))
        if follows:
            self._follow(visit, outline)

    def _follow(self, visit: Visit, outline: Outline, only_usual: bool = False, family: str | None = None) -> int:
        """With a `family`, no other doubtful address is followed. Returns how many addresses are known."""
        assert self._scope is not None
        self._menus.update(filter(self._scope.admit, outline.indexes))
        for url in filter(None, (outline.moved_to, outline.canonical, *(link.url for link in outline.links))):
            if only_usual and (family_of(url) or trap_in(url, False) or looks_like_a_file(url)):
                continue
            if family is None or family_of(url) in ("", family):
                self._enqueue(url, visit.depth + 1, "links", visit.url)
        return len(self._frontier.queued)

    def _enqueue_listed(self, listed: Iterable[tuple[str, FoundBy]]) -> None:
        """A listed page is as deep as its path, or a large sitemap would crowd out the start page's own links."""
        assert self._scope is not None
        above = identity(self._scope.root).count("/")
        for url, found_by in listed:
            self._enqueue(url, max(identity(url).partition("?")[0].count("/") - above, 1), found_by)

    def _enqueue(self, address: str, depth: int, found_by: FoundBy, via: str = "") -> None:
        assert self._scope is not None
        if identity(address) not in self._roster.visits and (url := self._scope.admit_linked(address)):
            self._frontier.add(url, depth, found_by, is_kept(url, self._scope.root, self._options))
            self._roster.referrers.setdefault(identity(url), via)
            self._roster.known_addresses = len(self._frontier.queued) + 1

    async def _find_soft_404s(self, scope: Scope) -> None:
        """Where pages are alike, see whether the server says the same for an address that cannot exist."""
        if not any(len(keys) > 1 for keys in self._alike.values()):
            return
        with suppress(PageError):
            copy, outline = await self._reader.read(scope.root + _NO_SUCH_PAGE)
            alike = self._alike[digest(unpack(outline.fingerprints).tobytes())]
            # A notice in the place of most pages is an outage, which must retire nothing.
            if copy.url.endswith(_NO_SUCH_PAGE) and 2 * len(alike & self._intake.known.keys()) <= len(
                self._intake.known
            ):
                for key in sorted(alike & self._roster.pages.keys()):
                    # Some servers answer any address with their home page.
                    if (visit := self._roster.visits[key]).depth and key != identity(scope.root):
                        del self._roster.pages[key]
                        self._fail(visit, PageError("soft_404", "the server sends it for any address"))
