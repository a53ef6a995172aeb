import os
import random
import resource
import signal
import subprocess
import sys
import threading

import pytest

from sitegraph import BusyError, NotFoundError, Workspace
from tests.sites import COMMAND, html, product, run, timeless, write

SIZE = 30

# Kills itself just before its n-th SQL statement, which reaches every stage of a build with no timing involved.
DYING_BUILD = """
import itertools, os, signal, sys
from sqlalchemy import Engine, event
import sitegraph, sitegraph.build.intake, sitegraph.build.pool
sitegraph.build.intake._SAVE_EVERY_PAGES = 4
sitegraph.build.pool._WORK_WORTH_A_POOL = float(sys.argv[3])
statements = itertools.count()
def count(*_):
    if next(statements) == int(sys.argv[2]):
        os.kill(os.getpid(), signal.SIGKILL)
event.listen(Engine, "before_cursor_execute", count)
sitegraph.Workspace(workers=2).build(sys.argv[1], name="shop")
print(next(statements))
"""


def shop(price):
    pages = {f"{n}.html": product(f"Tool {n}", price + n, [f"{(n + price) % SIZE}.html"]) for n in range(SIZE)}
    return pages | {"index.html": html("Shop", links=list(pages))}


def fresh_graph(source, home):
    with Workspace(home, database_url="") as workspace:
        return timeless(workspace.site(workspace.build(source, name="shop").site))


def graph_or_none(workspace):
    try:
        workspace.site("shop").stats()
    except NotFoundError:
        return None
    return timeless(workspace.site("shop"))


def test_a_build_that_is_killed_at_any_point_loses_nothing(workspace, tmp_path):
    def build(dies_at, pool_after=100):
        return subprocess.run(
            [sys.executable, "-c", DYING_BUILD, folder, str(dies_at), str(pool_after)], capture_output=True
        )

    folder = write(tmp_path / "shop", shop(1))
    statements = int(build(-1).stdout)
    rng, killed = random.Random(0), 0
    for price in range(2, 10):
        is_first = price % 4 == 0
        if is_first:
            workspace.remove("shop")
        before = None if is_first else timeless(workspace.site("shop"))
        write(folder, shop(price))
        expected = fresh_graph(folder, tmp_path / f"fresh{price}")
        # Reading the workers' output to its end also shows that they do not outlive their parent.
        if build(rng.randrange(statements), pool_after=price % 2 * 100).returncode == -signal.SIGKILL:
            killed += 1
            # The last statements of a build come after its commit.
            assert graph_or_none(workspace) in (before, expected)
        workspace.build(folder, name="shop")
        assert timeless(workspace.site("shop")) == expected
    assert killed >= 3


@pytest.fixture
def stalled_build(web):
    """A build in another process that has read most pages, and waits for the last."""
    web.pages = {f"/{path}": text for path, text in shop(1).items()}
    web.pages["/0.html"] = product("Tool 0", 1, ["last.html"])
    arrived, release = threading.Event(), threading.Event()
    web.pages["/last.html"] = lambda _: arrived.set() or (release.wait(60) and html("Last"))
    program = "import sitegraph.build.intake as i; i._SAVE_EVERY_PAGES = 1; from sitegraph.cli import main; main()"
    command = [sys.executable, "-c", program, "build", web.url + "index.html", "--name", "shop"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert arrived.wait(60)
        yield process, release
        release.set()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_the_next_run_goes_on_from_what_was_fetched(workspace, web, stalled_build, tmp_path, how):
    process, release = stalled_build
    process.send_signal(how)
    assert "Traceback" not in process.communicate()[1]
    release.set()
    assert workspace.site("shop").runs()[0].status == ("interrupted" if how == signal.SIGINT else "running")
    web.requests.clear()
    workspace.build(web.url + "index.html")
    assert [path for path in web.asked() if path.endswith(".html")] == ["/last.html"]
    assert [run.status for run in workspace.site("shop").runs()] == ["interrupted", "complete"]
    assert timeless(workspace.site("shop")) == fresh_graph(web.url + "index.html", tmp_path / "fresh")


@pytest.mark.usefixtures("stalled_build")
def test_a_second_build_is_refused(workspace):
    with pytest.raises(BusyError, match="Another process is building shop"):
        workspace.build("shop")
    with pytest.raises(BusyError):
        workspace.remove("shop")


def test_readers_see_no_half_built_graph(workspace, tmp_path):
    folder = tmp_path / "shop"
    graphs = [fresh_graph(write(folder, shop(price)), tmp_path / f"fresh{price}") for price in (1, 2)]
    workspace.build(folder, name="shop")
    done, seen, errors = threading.Event(), set(), []

    def read():
        try:
            with Workspace() as own:
                site = own.site("shop")
                while not done.wait(0.01):
                    seen.add(graphs.index(timeless(site)))
                    assert site.search("tool")
        except Exception as error:  # noqa: BLE001
            errors.append(error)

    readers = [threading.Thread(target=read) for _ in range(4)]
    for reader in readers:
        reader.start()
    builds = [run("build", write(folder, shop(price))).returncode for price in (1, 2, 1, 2)]
    done.set()
    for reader in readers:
        reader.join()
    assert (builds, errors, seen) == ([0] * 4, [], {0, 1})


@pytest.mark.only_on("sqlite")
def test_a_full_disk_gets_one_line_and_loses_nothing(workspace, tmp_path):
    folder = write(tmp_path / "shop", shop(1))
    workspace.build(folder)
    before = timeless(workspace.site("shop"))
    write(folder, {f"big{n}.html": html("Big", os.urandom(100_000).hex()) for n in range(20)})
    failed = subprocess.run(
        [*COMMAND, "build", folder],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
    )
    assert failed.returncode == 1
    assert len(failed.stderr.splitlines()) == 1
    assert "full" in failed.stderr
    assert timeless(workspace.site("shop")) == before
