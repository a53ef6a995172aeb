"""What holds with no worker at all."""

import re

import pytest

from sitegraph import BusyError, NotFoundError, UsageError, Workspace
from sitegraph.queue import schedules
from sitegraph.queue.attempts import MOST_LOST_ATTEMPTS, Attempt, JobLedger, SupersededError
from sitegraph.records.events import Notice
from sitegraph.store.postgres.server import server_at
from tests.databases import run_sql
from tests.sites import html


def states(workspace):
    return [(each.site, each.cause, each.state) for each in workspace.jobs()]


def test_a_build_is_accepted_kept_and_shown_as_waiting(cli, workspace, college_folder):
    job = re.search(r"job (\w+)\. No worker is running", cli("build", college_folder, "--queue").out)[1]
    assert re.search(rf"{job} +college +waiting .* No worker is running", cli("jobs").out)
    with pytest.raises(BusyError, match=f"as job {job}"):
        workspace.enqueue("college")
    assert cli("cancel", job).out == "The build of college is cancelled.\n"
    assert (states(workspace), workspace.sites()) == ([("college", "request", "cancelled")], [])
    assert cli("follow", job).err == f"Error: The job {job} was cancelled.\n"
    with pytest.raises(NotFoundError, match="no job"):
        workspace.cancel("nothing")


def test_removing_a_site_cancels_its_job_and_ends_its_schedule(workspace, college):
    workspace.enqueue("college")
    workspace.schedule("college", "1d")
    workspace.remove("college")
    assert (states(workspace), workspace.schedule()) == ([("college", "request", "cancelled")], [])


@pytest.mark.parametrize(
    "arguments",
    [
        ["http://docs.test/", "--header", "Authorization: Bearer hunter2"],
        ["http://docs.test/", "--user", "ada:hunter2"],
        ["http://ada:hunter2@docs.test/"],
        ["http://docs.test/", "--model", "vllm:any", "--model-url", "http://models.test/v1?key=hunter2"],
        ["http://docs.test/", "--header-env", "Authorization=hunter2"],
        ["http://docs.test/", "--header-env", "Authorization=OPENAI_API_KEY"],
    ],
)
def test_a_secret_is_refused(cli, workspace, arguments):
    refused = cli("build", *arguments, "--queue")
    assert (refused.status, "--header-env" in refused.err, "hunter2" in refused.err) == (2, True, False)
    assert (workspace.jobs(), workspace.sites()) == ([], [])


def test_a_slip_shows_at_once_and_leaves_nothing(workspace, college_folder, tmp_path):
    (schema := tmp_path / "schema.toml").write_text("[typs]")
    for options in ({"schema": schema}, {"schema": tmp_path / "missing.toml"}, {"max_pages": 0}, {"relations": "no"}):
        with pytest.raises(UsageError):
            workspace.enqueue(college_folder, **options)
    with pytest.raises(TypeError, match="max_page"):
        workspace.enqueue(college_folder, max_page=1)
    assert (workspace.jobs(), workspace.sites()) == ([], [])


@pytest.mark.parametrize("command", [["jobs"], ["worker"], ["schedule"], ["build", ".", "--queue"]])
def test_the_queue_needs_postgres(cli, monkeypatch, command):
    monkeypatch.delenv("SITEGRAPH_DATABASE_URL")
    assert cli(*command).err.endswith("needs PostgreSQL. Set SITEGRAPH_DATABASE_URL.\n")


@pytest.mark.parametrize(
    ("typed", "seconds"), [("30m", 1800), ("6 Hours", 21600), ("daily", 86400), (" 2w", 1209600), ("OFF", None)]
)
def test_intervals(typed, seconds):
    assert schedules.parse_interval(typed) == seconds


@pytest.mark.parametrize("typed", ["", "5", "0m", "10s", "1 month", "1.5h", "400d", "0 * * * *"])
def test_what_is_no_interval(typed):
    with pytest.raises(UsageError, match="such as 30m"):
        schedules.parse_interval(typed)


def test_missed_times_make_one_refresh(cli, workspace, college, database):
    assert re.search(r"college +6h +20", cli("schedule", "college", "6h").out)
    schedules.add_what_is_due(server := server_at(database))
    assert states(workspace) == []
    for _ in range(2):
        run_sql(database, "UPDATE schedules SET due = now() - interval '25 hours'")
        schedules.add_what_is_due(server)
    assert states(workspace) == [("college", "schedule", "waiting")]
    assert run_sql(database, "SELECT round(extract(epoch FROM due - now()) / 3600) FROM schedules") == [(5,)]
    assert cli("schedule", "college", "off").out == "college has no schedule.\n"


def test_a_schedule_needs_credentials_that_a_worker_can_find(workspace, web, monkeypatch):
    web.pages["/"] = html("Home")
    workspace.build(web.url, name="docs", headers={"x-key": "hunter2"})
    with pytest.raises(UsageError, match="--header-env"):
        workspace.schedule("docs", "1d")
    monkeypatch.setenv("SITEGRAPH_SECRET_KEY", "hunter3\n")
    workspace.build("docs", header_env={"x-key": "SITEGRAPH_SECRET_KEY"})
    web.requests.clear()
    workspace.build("docs")
    workspace.site("docs").verify()
    assert {headers["X-Key"] for _, headers in web.requests} == {"hunter3"}
    assert len(workspace.schedule("docs", "1d")) == 1
    monkeypatch.delenv("SITEGRAPH_SECRET_KEY")
    with pytest.raises(UsageError, match="SITEGRAPH_SECRET_KEY, which is not set"):
        workspace.build("docs")


def test_only_the_latest_attempt_counts_and_a_build_is_not_tried_for_ever(workspace, college, database):
    server, job = server_at(database), workspace.enqueue("college").job
    first, second = (Attempt.begin(server, job)[0] for _ in range(2))
    assert [each.report(server, [Notice(str(each.number))]) for each in (second, first)] == [True, False]
    assert workspace._queue().look(job, 1).unseen == [(2, Notice("2"))]
    with pytest.raises(SupersededError):
        JobLedger(database, first).note(1, 0.0)
    assert [bool(Attempt.begin(server, job)) for _ in range(MOST_LOST_ATTEMPTS)] == [True] * 3 + [False] * 2
    assert "cut short 5 times" in workspace.jobs()[0].error


def test_old_jobs_are_forgotten_and_waiting_ones_never(workspace, college, database):
    workspace.cancel(workspace.enqueue("college").job)
    workspace.enqueue("college")
    run_sql(database, "UPDATE builds SET changed_at = now() - interval '8 days'")
    schedules.forget_old_jobs(server_at(database))
    assert states(workspace) == [("college", "request", "waiting")]


def test_a_newer_procrastinate_brings_its_tables_up_to_date(database, tmp_path, monkeypatch):
    from sitegraph.queue import tasks

    Workspace().jobs()
    (tmp_path / "99.00.00_01_pre_more.sql").write_text("COMMENT ON TABLE procrastinate_jobs IS '100% new';")
    monkeypatch.setattr(tasks.SchemaManager, "get_migrations_path", lambda: tmp_path)
    tasks.install.__wrapped__(server_at(database))
    assert run_sql(database, "SELECT obj_description('procrastinate_jobs'::regclass)") == [("100% new",)]
