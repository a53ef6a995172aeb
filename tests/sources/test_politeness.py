import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from sitegraph import BuildError, Workspace
from sitegraph.records.events import Notice
from sitegraph.sources.web.throttle import Pace, Throttle, retry_after
from tests.sites import html, outcomes
from tests.web import Reply


def test_obeys_robots_txt_unless_authorized(workspace, web):
    web.pages = {
        "/": html("Home", links=["catalog", "catalog?sort=up"]),
        "/robots.txt": "\ufeffUser-agent: *\nDisallow: /*?",
    }
    web.pages |= {"/catalog": html("Catalog"), "/catalog?sort=up": html("Sorted")}
    summary = workspace.build(web.url)
    assert (summary.pages, summary.skipped) == (2, {"robots": 1})
    assert "/catalog?sort=up" not in web.asked()
    assert all(headers["User-Agent"].startswith("sitegraph/") for _, headers in web.requests)
    assert workspace.build(web.url, authorized=True).pages == 3


@pytest.mark.parametrize(
    ("robots", "message"),
    [
        ("User-agent: sitegraph\nDisallow: /", "robots.txt forbids.*--authorized"),
        (Reply(status=500), "robots.txt answered 500"),
    ],
)
def test_a_blocked_crawl_says_so(workspace, web, robots, message):
    web.pages = {"/": html("Home"), "/robots.txt": robots}
    with pytest.raises(BuildError, match=message):
        workspace.build(web.url)
    assert set(web.asked()) == {"/robots.txt"}


@pytest.fixture
def waits(monkeypatch):
    """The delay and the pauses that the throttle was asked to keep."""
    asked = {"delays": set(), "pauses": []}
    slot = Throttle.slot
    monkeypatch.setattr(Throttle, "slot", lambda self: asked["delays"].add(self.delay) or slot(self))

    async def pause(_, seconds):
        asked["pauses"].append(seconds)

    monkeypatch.setattr(Pace, "pause", pause)
    return asked


def test_crawl_delay_sets_the_pace(workspace, web, waits):
    web.pages = {"/": html("Home"), "/robots.txt": "User-agent: *\nCrawl-delay: 0.01"}
    events = []
    workspace.build(web.url, authorized=True)
    assert waits["delays"] == {0}
    workspace.build(web.url, authorized=False, on_event=events.append)
    assert waits["delays"] == {0, 0.01}
    assert any(isinstance(event, Notice) and "0.01 s" in event.text for event in events)


@pytest.mark.parametrize("status", [429, 503])
def test_backs_off_for_as_long_as_the_server_asks(workspace, web, waits, status):
    replies = iter([Reply(status=status, headers={"Retry-After": "7"}), Reply(status=status), html("Home")])
    web.pages = {"/": lambda _: next(replies)}
    assert workspace.build(web.url).pages == 1
    assert waits["pauses"] == [7, 1]


def test_a_server_that_asks_for_a_long_wait_is_left_alone(web):
    names = [f"{n:02}" for n in range(30)]
    web.pages = {f"/{name}": Reply(status=429, headers={"Retry-After": "86400"}) for name in names}
    web.pages["/"] = html("Home", links=names)
    with Workspace(connections=1) as workspace:
        site = workspace.site(workspace.build(web.url).site)
        assert len([path for path in web.asked() if path[1:] in names]) == 1
        assert outcomes(site, web.url)["29"] == "unreachable"


def test_retry_after_may_be_a_date():
    soon = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert 3000 < retry_after(soon) <= 3600
    assert retry_after("Thu, 01 Jan 1998 00:00:00 GMT") == 0
    assert retry_after("soon") is None


def test_keeps_to_the_limit_of_connections(web):
    together, at_most = threading.Barrier(3, timeout=20), threading.BoundedSemaphore(3)

    def page(handler):
        if not at_most.acquire(blocking=False):
            return Reply(status=500)
        together.wait()
        at_most.release()
        return html(handler.path)

    web.pages = {f"/{n}": page for n in range(12)} | {"/": html("Home", links=range(12))}
    with Workspace(connections=3) as workspace:
        assert workspace.build(web.url).pages == 13
