"""Compare refreshes of a site with its first build, in one run.

    python benchmarks/refresh.py FOLDER [--page PATH] [--repeats N]

FOLDER holds a static site. A copy of it is served on loopback, and built by the `sitegraph` command. The figures are
CPU time, of the command and its workers, so that they hold on a busy machine. Each refresh is the median of several.
"""

import argparse
import json
import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import served


def cpu_of_build(url: str, changed_pages: int) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    summary = json.loads(
        subprocess.check_output([sys.executable, "-m", "sitegraph", "build", url, "--authorized", "--json"])
    )
    if summary["page_changes"]["changed"] != changed_pages:
        sys.exit(f"The crawl did not reach the edited page. Choose another with --page. {summary['page_changes']}")
    return spent() - before


def add_a_closing_comment(text: bytes, number: int) -> bytes:
    return text + b"<!-- %d -->" % number


def add_an_opening_paragraph(text: bytes, number: int) -> bytes:
    """It moves all that follows, so every fact of the page gets new evidence."""
    edited, count = re.subn(rb"(?i)</h[12]>", rb"\g<0><p>This is note number %d.</p>" % number, text, count=1)
    if not count:
        sys.exit("The page has no heading to add a paragraph to. Choose another with --page.")
    return edited


EDITS: dict[str, Callable[[bytes, int], bytes]] = {
    "one page changed, and none of its facts": add_a_closing_comment,
    "one page changed, with all its evidence": add_an_opening_paragraph,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--page", help="the page to edit; by default, the one of median size")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SITEGRAPH_HOME"] = f"{scratch}/home"
        site = shutil.copytree(arguments.folder, Path(scratch, "site"), ignore_dangling_symlinks=True)
        by_size = sorted(site.rglob("*.html"), key=lambda path: (path.stat().st_size, path))
        page = site / arguments.page if arguments.page else by_size[len(by_size) // 2]
        with served(site) as url:
            first = cpu_of_build(url, 0)
            times: dict[str, list[float]] = {name: [] for name in ("nothing changed", *EDITS)}
            # In turns, so that a busy spell falls on all alike.
            for number in range(arguments.repeats):
                times["nothing changed"].append(cpu_of_build(url, 0))
                for name, edit in EDITS.items():
                    page.write_bytes(edit(page.read_bytes(), number))
                    times[name].append(cpu_of_build(url, 1))
        print(f"The edited page is {page.relative_to(site)}.\n{'':42}{'of a first build':>18}{'of no change':>14}")
    unchanged = statistics.median(times["nothing changed"])
    for name, seconds in {"first build": [first], **times}.items():
        print(f"{name:42}{statistics.median(seconds) / first:18.2f}{statistics.median(seconds) / unchanged:14.2f}")


if __name__ == "__main__":
    main()
