import os
import shutil
import signal

import pytest
from hypothesis import settings

from sitegraph import Workspace
from sitegraph.cli import main
from tests.databases import empty, new_database
from tests.sites import EXAMPLES, Output
from tests.web import Web

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


ON_BOTH_DATABASES = {"ask", "build", "embed", "push", "resolve", "store", "views"}
"""The folders of the store's and the pipeline's tests."""


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="Run the other folders' tests on PostgreSQL too.")


def pytest_generate_tests(metafunc):
    if only := metafunc.definition.get_closest_marker("only_on"):
        metafunc.parametrize("database", only.args, indirect=True)
    elif metafunc.definition.path.parent.name in ON_BOTH_DATABASES or metafunc.config.getoption("postgres"):
        metafunc.parametrize("database", ["sqlite", "postgres"], indirect=True)


@pytest.fixture(scope="session")
def _postgres():
    with new_database("shared") as url:
        yield url


@pytest.fixture
def postgres_url(_postgres):
    yield _postgres
    empty(_postgres)


@pytest.fixture(autouse=True)
def database(request, own_settings, monkeypatch):
    kind = getattr(request, "param", "sqlite")
    if kind == "postgres":
        monkeypatch.setenv("SITEGRAPH_DATABASE_URL", request.getfixturevalue("postgres_url"))
    return kind


@pytest.fixture
def own_settings(tmp_path, monkeypatch):
    """No test sees the developer's sites or settings."""
    for name in [name for name in os.environ if name.startswith("SITEGRAPH_") and "TEST" not in name]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SITEGRAPH_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SITEGRAPH_DELAY", "0")
    monkeypatch.setenv("SITEGRAPH_BROWSER", "off")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def workspace():
    with Workspace() as opened:
        yield opened


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture
def other_web():
    with Web() as server:
        yield server


@pytest.fixture
def college_folder(tmp_path):
    return shutil.copytree(EXAMPLES / "college", tmp_path / "college")


@pytest.fixture
def college(workspace, college_folder):
    return workspace.site(workspace.build(college_folder).site)


@pytest.fixture
def cli(capfd, monkeypatch):
    """Runs a command as the `sitegraph` script does, in this process."""

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["sitegraph", *map(str, arguments)])
        capfd.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        return Output(ended.value.code, *capfd.readouterr())

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Where every server has been started, a test that misses its server has failed."""
    report = yield
    if report.skipped and os.environ.get("SITEGRAPH_TEST_NO_SKIPS") and not item.get_closest_marker("opt_in"):
        report.outcome = "failed"
    return report
