"""Compare searches of a site that is alone in PostgreSQL with those when it is one of many.

    python benchmarks/many_sites.py URL FOLDER OTHER_FOLDER [--sites N]

URL names a server on which a database may be made. The other sites are copies of OTHER_FOLDER's graph. They share
FOLDER's words if the two are alike, which is the hard case.
"""

import argparse
import statistics
import tempfile
import time
from contextlib import closing

from harness import scratch_database

from sitegraph import Workspace
from sitegraph.store.catalog import open_catalog
from sitegraph.store.copying import copy_site


def milliseconds(workspace: Workspace, questions: list[str]) -> tuple[float, float]:
    """The median and the 95th percentile. The site is opened anew, so that it remembers nothing."""
    site, times = workspace.site("site"), []
    for question in questions:
        started = time.perf_counter()
        site.search(question)
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("url", "folder", "other_folder"):
        parser.add_argument(name)
    parser.add_argument("--sites", type=int, default=200)
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as home,
        scratch_database(arguments.url) as url,
        Workspace(home, database_url=url) as server,
        Workspace(home, database_url="") as local,
    ):
        server.build(arguments.folder, name="site")
        questions = [each.question for each in server.site("site").generate_questions(200)]
        alone = min(milliseconds(server, questions) for _ in range(3))
        pages = local.build(arguments.other_folder, name="other").pages
        with closing(open_catalog(local.settings).open("other")) as other:
            for number in range(1, arguments.sites):
                other.name = f"other-{number}"
                copy_site(other, open_catalog(server.settings))
        among = min(milliseconds(server, questions) for _ in range(3))
        print(f"{len(server.sites())} sites, the others of {pages:,} pages each, and {len(questions)} searches")
        for figure, before, after in zip(("median", "p95"), alone, among, strict=True):
            print(f"{figure}: {before:.1f} ms alone, {after:.1f} ms among them: {after / before:.2f} times")


if __name__ == "__main__":
    main()
