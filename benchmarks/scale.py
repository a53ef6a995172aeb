"""How a build's time and memory grow with a site, and how busy a crawl keeps its connections to a slow server.

    python benchmarks/scale.py [PAGES ...]

Each number is that of the pages of a made-up shop on loopback.
"""

import os
import sys
import tempfile
import time

from harness import folder_of, measure, served

from sitegraph.settings import Settings

_DELAY = 0.1
_SLOW_PAGES = 2000


def build(url: str, scratch: str) -> tuple[float, int]:
    os.environ["SITEGRAPH_HOME"] = scratch
    return measure("build", url, "--authorized", "--max-pages", "10000000")


def growth(sizes: list[str]) -> None:
    before = None
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch, served(folder_of(size, scratch)) as url:
            seconds, peak = build(url, scratch)
        ratios = (
            f": {seconds / before[0]:.1f} times the time, {peak / before[1]:.1f} times the memory" if before else ""
        )
        print(f"{int(size):,} pages in {seconds:.1f} s and {peak:,} MB{ratios}", flush=True)
        before = seconds, peak


def slow_server() -> None:
    waits: list[float] = []

    def wait() -> None:
        waits.append(time.perf_counter())
        time.sleep(_DELAY)

    with tempfile.TemporaryDirectory() as scratch, served(folder_of(str(_SLOW_PAGES), scratch), wait) as url:
        build(url, scratch)
    busy = len(waits) * _DELAY / (max(waits) + _DELAY - min(waits))
    print(f"With {_DELAY} s for each reply, {busy:.1f} of {Settings().authorized_connections} connections were busy")


if __name__ == "__main__":
    slow_server()
    growth(sys.argv[1:] or ["1000", "10000"])
