"""Time searches by many clients while their site is rebuilt, and the start of the stdio server.

    python benchmarks/serving.py FOLDER [--clients N]

The clients ask generated questions with no pause, first of an idle server, then while every page is read again.
"""

import argparse
import asyncio
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Awaitable, Iterator
from itertools import cycle
from pathlib import Path

import aiohttp
from harness import COMMAND

from sitegraph import Workspace


async def search_until(api: aiohttp.ClientSession, queries: Iterator[str], clients: int, end: Awaitable[None]) -> str:
    ended, times = asyncio.ensure_future(end), list[float]()

    async def client() -> None:
        while not ended.done():
            started = time.perf_counter()
            async with api.get("/api/sites/site/search", params={"query": next(queries)}) as response:
                await response.read()
            times.append(1000 * (time.perf_counter() - started))

    await asyncio.gather(ended, *(client() for _ in range(clients)))
    median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    return f"{len(times):,} searches with no error, median {median:.0f} ms, p95 {p95:.0f} ms"


async def measure(address: str, questions: list[str], clients: int) -> None:
    async with aiohttp.ClientSession(address, raise_for_status=True) as api:

        async def rebuild() -> None:
            async with api.post("/api/builds", json={"source": "site"}, headers={"Accept": "text/event-stream"}) as job:
                summary = json.loads((await job.text()).rpartition("data: ")[2])["summary"]
            print(f"{summary['page_changes']['changed']} pages were read again in {summary['seconds']} s")

        print("idle:", await search_until(api, cycle(questions[::2]), clients, asyncio.sleep(5)))
        print("rebuilding:", await search_until(api, cycle(questions[1::2]), clients, rebuild()))


def seconds_to_list_tools() -> float:
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    started = time.perf_counter()
    with subprocess.Popen([*COMMAND, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        print(*(json.dumps({"jsonrpc": "2.0"} | each) for each in messages), sep="\n", file=server.stdin, flush=True)
        next(line for line in server.stdout or () if "inputSchema" in line)
        return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--clients", type=int, default=16)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SITEGRAPH_HOME"] = scratch
        folder = Path(scratch, "site")
        shutil.copytree(arguments.folder, folder, ignore_dangling_symlinks=True)
        with Workspace() as workspace:
            questions = [
                each.question for each in workspace.site(workspace.build(folder).site).generate_questions(2000)
            ]
        for page in folder.rglob("*.html"):
            page.write_bytes(page.read_bytes() + b"<p>Revised.</p>")
        command = [*COMMAND, "serve", "--port", "0", "--allow-root", str(folder)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                asyncio.run(measure(next(iter(server.stderr or ())).split()[-1], questions, arguments.clients))
            finally:
                server.terminate()
        print(f"stdio lists its tools in {statistics.median(seconds_to_list_tools() for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main()
