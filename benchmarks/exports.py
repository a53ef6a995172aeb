"""Compare each export of a site, and its node, with its build, in one run.

    python benchmarks/exports.py FOLDER_OR_PAGES ...

Each is a static site, or the number of pages of a made-up shop, and is served on loopback.
"""

import os
import sys
import tempfile
from pathlib import Path

from harness import folder_of, measure, served

from sitegraph.export import FORMATS


def compare(folder: Path, scratch: str) -> None:
    os.environ["SITEGRAPH_HOME"] = scratch
    with served(folder) as url:
        build, _ = measure("build", url, "--authorized", "--name", "site", "--max-pages", "1000000", "--json")
    print(f"built in {build:.1f} s\n{'':10}{'of the build':>14}{'peak':>10}")
    commands = {name: ("export", "site", "--format", name) for name in FORMATS} | {"publish": ("publish", "site")}
    for name, command in commands.items():
        seconds, peak = measure(*command, "--out", f"{scratch}/{name}")
        print(f"{name:10}{seconds / build:14.2f}{peak:7} MB")


def main() -> None:
    for site in sys.argv[1:] or sys.exit(__doc__):
        print(site, end=", ")
        with tempfile.TemporaryDirectory() as scratch:
            compare(folder_of(site, scratch), scratch)


if __name__ == "__main__":
    main()
