import asyncio
import os

import pytest

from sitegraph import Workspace
from sitegraph.build.pool import Pool
from sitegraph.errors import PageError
from tests.sites import timeless


@pytest.fixture
def at_once(monkeypatch):
    monkeypatch.setattr("sitegraph.build.pool._WORK_WORTH_A_POOL", -1)


@pytest.mark.only_on("sqlite")
@pytest.mark.usefixtures("at_once")
def test_workers_give_the_same_graph_as_one_process(college_folder, tmp_path):
    graphs = []
    for workers in (1, 3):
        with Workspace(tmp_path / str(workers), workers=workers) as workspace:
            graphs.append(timeless(workspace.site(workspace.build(college_folder).site)))
    assert graphs[0] == graphs[1]


@pytest.mark.usefixtures("at_once")
def test_a_job_that_kills_its_worker_fails_alone():
    async def work():
        async with Pool(2) as pool:
            jobs = [pool.run(os._exit, 1), *(pool.run(abs, -n) for n in range(6)), pool.run(int, "x")]
            return await asyncio.gather(*jobs, return_exceptions=True)

    crashed, *results, raised = asyncio.run(work())
    assert results == list(range(6))
    assert [(type(error), error.reason) for error in (crashed, raised)] == [(PageError, "unreadable")] * 2


def test_builds_inside_a_running_event_loop(workspace, college_folder):
    async def notebook_cell():
        return workspace.build(college_folder)

    assert asyncio.run(notebook_cell()).pages == 14
