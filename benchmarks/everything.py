"""Time each feature through each interface that offers it, on SQLite and on PostgreSQL.

    python benchmarks/everything.py [FOLDER_OR_PAGES ...] [--postgres URL] [--only FEATURE ...]

Each input is a static site, or the number of pages of a made-up shop, and is served on loopback. By default, shops of
100, 1,000 and 10,000 pages. A command starts cold. The other interfaces have the site open, and a quick feature is the
median of its first three calls. On PostgreSQL, one worker does the builds that HTTP and MCP ask for.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx2
from harness import COMMAND, folder_of, measure, scratch_database, served

from sitegraph import Site, Workspace
from sitegraph.server.operations import OPERATIONS

INTERFACES = ("command", "python", "http", "mcp")
SITE = "command"
"""Each interface builds a site of its own name, and all then read this one."""
_QUICK_SECONDS = 0.3


@dataclass
class Feature:
    method: str
    """Of `Site`, and so of the HTTP API."""
    arguments: dict[str, Any] = field(default_factory=dict)
    command: list[str] | None = None
    """What follows the site's name."""
    tool: str = ""
    tool_arguments: dict[str, Any] | None = None


def features(site: Site, scratch: str) -> list[Feature]:
    """About things from the middle of the site, whatever it is."""
    (url, title), *_ = site.sql("SELECT url, title FROM pages ORDER BY id LIMIT 1").rows
    rows = site.sql("SELECT subject, object FROM relations WHERE object != subject ORDER BY id LIMIT 2").rows
    entity, name, predicate = site.sql("SELECT subject, subject_name, predicate FROM facts ORDER BY id LIMIT 1").rows[0]
    ends = [(rows[0][0], row[1]) for row in reversed(rows)]
    start, goal = next((pair for pair in ends if site.path(*pair) is not None), (entity, entity))
    question, count = f"What is the {predicate.replace('_', ' ')} of {name}?", "SELECT count(*) FROM facts"
    return [
        Feature("search", {"query": title}, [title], "search"),
        Feature("ask", {"question": question}, [question], "ask"),
        Feature("check_quote", {"quote": name}, None, "check_quote"),
        Feature("stats", {}, [], "site_stats"),
        Feature("coverage", {}, []),
        Feature("page", {"url": url}, [url], "get_page"),
        Feature("neighbors", {"url": url}, [url], "neighbors"),
        Feature("entities", {"name": entity}, None, "get_entity"),
        Feature("facts", {"entity": entity}, [entity], "find_facts"),
        Feature("vocabulary"),
        Feature("path", {"start": start, "goal": goal}, [start, goal]),
        Feature("explain", {"name": entity}, [entity]),
        Feature("sql", {"query": count}, [count]),
        Feature("subgraph"),
        Feature("scene"),
        Feature("next_sections", {}, None, "next_sections"),
        Feature("generate_questions"),
        Feature("audit", {}, []),
        Feature("review", {}, []),
        Feature("runs", {}, []),
        Feature("diff", {}, [], "changes"),
        Feature("verify", {"stored": True}, ["--stored"]),
        Feature("export", {"format": "jsonl"}, ["--format", "jsonl"]),
        Feature("publish", {}, []),
        Feature("render", {"out": f"{scratch}/view.html"}, ["--out", f"{scratch}/view.html"], "render_site", {}),
    ]


class Callers:
    """One way to call for each interface."""

    def __init__(self, workspace: Workspace, api: httpx2.Client) -> None:
        self.workspace, self._api = workspace, api

    def builders(self, url: str) -> dict[str, Callable[[], object]]:
        options: dict[str, Any] = {"authorized": True, "max_pages": 1_000_000}

        def by_http() -> None:
            order = {"source": url, "name": "http", **options}
            events = self._api.post("/api/builds", json=order, headers={"Accept": "text/event-stream"}).text
            assert json.loads(events.rpartition("data: ")[2])["state"] == "finished", events[-500:]

        def by_mcp() -> None:
            reply = self._tool("ingest_url", {"url": url, "name": "mcp", **options})
            while reply["state"] != "finished":
                reply = self._tool("job_status", {"job": reply["job"]})

        return {
            "command": lambda: measure("build", url, "--name", "command", "--authorized", "--max-pages", "1000000"),
            "python": lambda: self.workspace.build(url, name="python", **options),
            "http": by_http,
            "mcp": by_mcp,
        }

    def of(self, site: Site, feature: Feature) -> dict[str, Callable[[], object]]:
        def by_python() -> object:
            result = getattr(site, feature.method)(**feature.arguments)
            return list(result) if isinstance(result, Iterator) else result

        def by_http() -> object:
            path, operation = f"/api/sites/{SITE}/{feature.method}", OPERATIONS.get(feature.method)
            if feature.method == "ask" or (operation and operation.verb == "POST"):
                return self._api.post(path, json=feature.arguments).raise_for_status()
            return self._api.get(path, params=feature.arguments).raise_for_status()

        given = feature.arguments if feature.tool_arguments is None else feature.tool_arguments
        offered = {
            "command": feature.command is not None and (lambda: measure(feature.method, SITE, *feature.command or ())),
            "python": by_python,
            "http": feature.method != "render" and by_http,
            "mcp": bool(feature.tool) and (lambda: self._tool(feature.tool, {"site": SITE, **given})),
        }
        return {interface: call for interface, call in offered.items() if callable(call)}

    def _tool(self, name: str, arguments: dict[str, Any]) -> Any:
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        reply = self._api.post("/mcp", json=call, headers={"Accept": "application/json, text/event-stream"})
        result = json.loads(reply.text.rpartition("\ndata: ")[2])["result"]
        assert not result.get("isError"), result
        return result["structuredContent"]


def timed(call: Callable[[], object], most: int) -> float:
    times: list[float] = []
    while len(times) < most and max(times, default=0) < _QUICK_SECONDS:
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


@contextmanager
def running(*arguments: str) -> Iterator[str]:
    """A server or a worker, and the first thing that it says."""
    with tempfile.TemporaryFile("w+") as log, subprocess.Popen([*COMMAND, *arguments], stderr=log) as process:
        try:
            while not (said := os.pread(log.fileno(), 1000, 0).decode()) and process.poll() is None:
                time.sleep(0.1)
            yield said
        finally:
            process.terminate()


def measure_all(url: str, database: str, scratch: str, only: list[str]) -> dict[str, dict[str, float]]:
    """Seconds, by feature and interface."""
    os.environ |= {"SITEGRAPH_HOME": tempfile.mkdtemp(dir=scratch), "SITEGRAPH_DATABASE_URL": database}
    with ExitStack() as stack:
        said = stack.enter_context(running("serve", "--port", "0", "--allow-host", urlsplit(url).netloc))
        if database:
            stack.enter_context(running("worker"))
        api = stack.enter_context(
            httpx2.Client(base_url=re.findall(r"http\S+", said)[0], timeout=None, trust_env=False)
        )
        callers = Callers(stack.enter_context(Workspace()), api)
        builders = {
            name: call for name, call in callers.builders(url).items() if name == SITE or "build" in only or not only
        }
        times = {step: {name: timed(call, 1) for name, call in builders.items()} for step in ("build", "refresh")}
        site = callers.workspace.site(SITE)
        print(
            f"{site.sql('SELECT count(*) FROM pages').rows[0][0]:,} pages in {'PostgreSQL' if database else 'SQLite'}",
            flush=True,
        )
        for feature in features(site, scratch):
            if feature.method in only or not only:
                times[feature.method] = {name: timed(call, 3) for name, call in callers.of(site, feature).items()}
        return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sites", nargs="*", default=["100", "1000", "10000"])
    parser.add_argument("--postgres", metavar="URL", help="A server on which a database may be made.")
    parser.add_argument("--only", nargs="+", default=[], metavar="FEATURE")
    arguments = parser.parse_args()
    for site in arguments.sites:
        with tempfile.TemporaryDirectory() as scratch, served(folder := folder_of(site, scratch)) as url:
            print(f"\n{site}")
            url += "" if Path(folder, "index.html").exists() else min(path.name for path in folder.glob("*.html"))
            results = [measure_all(url, "", scratch, arguments.only)]
            if arguments.postgres:
                with scratch_database(arguments.postgres) as database:
                    results.append(measure_all(url, database, scratch, arguments.only))
        print(f"{'ms':20}" + " |".join("".join(f"{name:>9}" for name in INTERFACES) for _ in results))
        for feature in results[0]:
            cells = (
                [f"{1000 * each[feature][n]:,.0f}" if n in each[feature] else "" for n in INTERFACES]
                for each in results
            )
            print(f"{feature:20}" + " |".join("".join(f"{cell:>9}" for cell in row) for row in cells), flush=True)


if __name__ == "__main__":
    main()
