import itertools
import threading
import time

import pytest

from examples.push_client import Connector, with_checksum
from sitegraph import BuildError, UsageError, Workspace
from sitegraph.queue.crew import DONE_AT_HOME
from sitegraph.records.events import Notice, Started, Visited
from tests.databases import Cluster, run_sql
from tests.llm.scripted import Scripted, firms, read_honestly
from tests.node.nodes import records_of
from tests.queue.workers import figures, shop, working
from tests.serve.servers import build, eventually, problem, serving, stall
from tests.sites import EXAMPLES, html, outcomes, product, timeless, values, write
from tests.web import Reply, redirect


def built_locally(source, tmp_path, **options):
    with Workspace(tmp_path / "local", database_url="") as workspace:
        site = workspace.site(workspace.build(source, **options).site)
        return timeless(site), outcomes(site)


def graph(workspace, name):
    return timeless(workspace.site(name)), outcomes(workspace.site(name))


def status_of(workspace, job):
    return next(each for each in workspace.jobs() if each.job == job)


def test_workers_share_a_site_and_give_the_local_graph(workspace, web, tmp_path, database):
    web.pages = shop(300) | {"/290.html": redirect("/1.html"), "/291.html": Reply("", 500), "/292.html": b"<i>" * 9999}
    (schema := tmp_path / "schema.toml").write_text('types = ["Product"]\n[predicates.price]\nsubjects = ["Product"]')
    code = write(tmp_path / "code", {f"m{n}.py": f"import m{n + 1}\ndef f{n}(): ...\n" for n in range(80)})
    secret = {"SITEGRAPH_SECRET_SHOP": "hunter2"}
    with working(2, SITEGRAPH_CONNECTIONS="8", **secret) as workers:
        job = workspace.enqueue(web.url, name="shop", header_env={"X-Key": "SITEGRAPH_SECRET_SHOP"}, schema=schema).job
        events = []
        summary = workspace.follow(job, events.append)
        assert all(each.pages("fetch") for each in workers)
        assert sum(each.pages("extract") for each in workers) >= 298 - DONE_AT_HOME
        assert {headers["X-Key"] for _, headers in web.requests} == {"hunter2"}
        assert len(web.asked()) == len(set(web.asked())) + 1, "Only the redirect's target is asked for twice."
        assert (events[0], events[-1].summary) == (Started("shop"), summary)
        assert sum(isinstance(each, Visited) for each in events) == 301
        assert graph(workspace, "shop") == built_locally(web.url, tmp_path, name="shop", schema=schema)

        web.pages["/200.html"] = product("Tool 200", 7)
        assert workspace.follow(workspace.enqueue("shop").job).page_changes["changed"] == 1
        assert values(workspace.site("shop"), "Tool 200", "price") == ["7"]

        schema.write_text('types = ["Function", "Module"]')
        for options in ({"name": "code"}, {"name": "closed", "schema": schema}):
            workspace.follow(workspace.enqueue(code, **options).job)
            assert graph(workspace, options["name"]) == built_locally(code, tmp_path, **options)
        assert sum(each.pages("read") for each in workers) == 2 * (80 - DONE_AT_HOME)
        assert workers[0].get("/healthz").json() == {"status": "ok"}
        assert figures(workers[0].get("/metrics"))["sitegraph_workers",] == 2
    kept = [run_sql(database, f"SELECT t::text FROM {name} t") for name in ("builds", "sites", "procrastinate_jobs")]
    assert "hunter2" not in str([kept, [each.lines for each in workers]])


def test_a_killed_worker_and_a_crashed_database_lose_nothing(web, tmp_path, monkeypatch):
    def held(page, gate):
        return lambda _: gate[0].set() or (gate[1].wait(60) and page)

    web.pages = shop(400)
    expected = built_locally(web.url, tmp_path, name="shop")
    gates = [(threading.Event(), threading.Event()) for _ in range(3)]
    for path, gate in zip(("/190.html", "/290.html", "/90.html"), gates, strict=True):
        web.pages[path] = held(web.pages[path], gate)
    later = write(tmp_path / "later", {"index.html": product("Anvil", 5)})
    with Cluster("SITEGRAPH_TEST_POSTGRES_PROGRAMS") as cluster:
        monkeypatch.setenv("SITEGRAPH_DATABASE_URL", cluster.url)
        with Workspace() as workspace, working(3) as workers:
            job = workspace.enqueue(web.url, name="shop").job
            assert gates[0][0].wait(60)
            next(each for each in workers if each.said("Building shop")).kill()
            gates[0][1].set()
            eventually(lambda: sum(len(each.said("Building shop")) for each in workers) > 1)
            assert gates[1][0].wait(60)
            acknowledged = workspace.enqueue(later).job
            cluster.crash()
            alive = [each for each in workers if each.poll() is None]
            eventually(lambda: all(each.get("/healthz").status_code == 503 for each in alive))
            for _, release in gates:
                release.set()
            cluster.start()
            assert [workspace.follow(each).pages for each in (job, acknowledged)] == [401, 1]
            assert graph(workspace, "shop") == expected
            assert all(each.get("/healthz").status_code == 200 for each in alive)
            eventually(lambda: run_sql(cluster.url, "SELECT id FROM procrastinate_jobs") == [])


def test_a_helper_that_dies_costs_only_its_batches(workspace, web, tmp_path):
    web.pages = shop(200)
    expected, released = built_locally(web.url, tmp_path, name="shop"), threading.Event()
    asked = itertools.count()
    for path, page in web.pages.items():
        web.pages[path] = lambda _, page=page: (next(asked) < DONE_AT_HOME or released.wait(60)) and page
    web.requests.clear()
    with working(2, SITEGRAPH_CONNECTIONS="8") as workers:
        job = workspace.enqueue(web.url, name="shop").job
        # Each worker does four batches at once, so both have some by then.
        eventually(lambda: len([path for path in web.asked() if path in web.pages]) >= DONE_AT_HOME + 5)
        leader, helper = sorted(workers, key=lambda each: not each.said("Building shop"))
        helper.kill()
        released.set()
        assert workspace.follow(job).run == 1
        assert leader.said("Putting back a batch job")
    assert graph(workspace, "shop") == expected


def test_the_delay_and_a_pause_hold_across_workers_and_sites(workspace, web):
    times, turned_away = [], []

    def noted(page):
        def reply(_):
            times.append(time.monotonic())
            if len(times) == 100:
                turned_away.append(times[-1])
                return Reply("", 429, {"Retry-After": "1"})
            return page

        return reply

    web.pages = {
        f"/{part}{path}": noted(page.replace('href="/', 'href="')) for part in "ab" for path, page in shop(60).items()
    }
    with working(2, SITEGRAPH_DELAY="0.03") as workers:
        jobs = [workspace.enqueue(f"{web.url}{part}/", name=part).job for part in "ab"]
        assert [workspace.follow(job).pages for job in jobs] == [61, 61]
        assert sum(each.pages("fetch") for each in workers) > 40
    # Lower bounds, which a slow machine can only keep more easily.
    assert times[-1] - times[0] >= 0.03 * (len(times) - 10) + 0.7
    assert len([moment for moment in times if 0 < moment - turned_away[0] < 0.95]) < 8


def test_a_models_caps_hold_over_the_death_of_a_worker(workspace, tmp_path):
    arrived, released = threading.Event(), threading.Event()

    def script(request):
        if len(server.bodies) == 3:
            arrived.set()
            released.wait(60)
        return read_honestly(request)

    folder = write(tmp_path / "firms", firms(12, padding=32))
    with Scripted() as server, working(3, SITEGRAPH_MODEL_CALLS="1") as workers:
        server.script = script
        estimate = workspace.build(folder, name="tokens", estimate=True, **server.model()).model.estimate
        cap = estimate.input_tokens // 2
        for name, caps in (("tokens", {"max_input_tokens": cap}), ("sections", {"max_sections": 5})):
            for used in (arrived, released, server.bodies, server.tokens):
                used.clear()
            job = workspace.enqueue(folder, name=name, **caps, **server.model()).job
            assert arrived.wait(60)
            next(each for each in workers if each.said(f"Building {name}")).kill()
            released.set()
            assert workspace.follow(job).model.cap == next(iter(caps))
            if name == "tokens":
                assert cap / 2 < sum(sent for sent, _ in server.tokens) <= cap
        assert len(workspace.site("sections").facts(predicate="founded")) == 5


def test_failing_cancelling_and_stopping_show_as_for_a_local_build(cli, workspace, web, other_web):
    released = stall(web)
    local = cli("build", other_web.url)
    with working() as (worker,):
        assert cli("build", other_web.url, "--queue", "--wait") == local
        with pytest.raises(UsageError, match="SITEGRAPH_SECRET_X, which is not set"):
            workspace.follow(workspace.enqueue(web.url, header_env={"X": "SITEGRAPH_SECRET_X"}).job)
        assert workspace.sites() == []

        job = workspace.enqueue(web.url, name="docs").job
        eventually(lambda: status_of(workspace, job).done == 2)
        assert "read: 2 of 3" in cli("jobs").out
        workspace.cancel(job)
        with pytest.raises(BuildError, match="cancelled"):
            workspace.follow(job)
        eventually(lambda: worker.said("was stopped"))
        assert [run.status for run in workspace.site("docs").runs()] == ["interrupted"]

        job = workspace.enqueue("docs").job
        eventually(lambda: status_of(workspace, job).done == 2)
    assert status_of(workspace, job).state == "waiting"
    released.set()
    events = []
    with working():
        assert workspace.follow(job, events.append).pages == 3
    assert Notice("Its worker was stopped, and the build waits for another.") in events


def test_a_job_waits_for_a_local_build_and_a_schedule_comes_round(workspace, college, database):
    with working():
        with college._store.lock():
            job = workspace.enqueue("college").job
            eventually(lambda: "Another process is building" in status_of(workspace, job).notice)
        assert workspace.follow(job).run == 2
        workspace.schedule("college", "1m")
        run_sql(database, "UPDATE schedules SET due = now()")
        eventually(lambda: [(each.cause, each.state) for each in workspace.jobs()][1:] == [("schedule", "finished")])


def test_the_api_and_pushed_items_go_through_the_queue(workspace, web, other_web, college_folder, tmp_path):
    def prices():
        return [each["value"] for each in records_of(manifest)["facts.jsonl"] if each["predicate"] == "price"]

    web.pages = {"/": html("Shop", links=["anvil"]), "/anvil": product("Anvil", 5)}
    other_web.pages["/"] = html("Private")
    site = workspace.site(workspace.build(web.url, name="shop").site)
    site.challenge("manual")
    site.approve_ownership()
    manifest, token = site.publish().manifest, site.add_connector("cms").token
    fields = {"name": "Anvil", "price": {"value": 7, "unit": "currency", "currency": "EUR"}}
    item = with_checksum({"type": "product", "id": "Anvil", "url": web.url + "anvil", "json": fields})
    flags = "--allow-root", tmp_path, "--allow-host", web.url
    with serving(*flags) as api:
        accepted = api.post("/api/builds", json={"source": str(college_folder)})
        assert (accepted.status_code, accepted.json()["state"]) == (202, "waiting")
        assert problem(api.post("/api/builds", json={"source": "college"})) == (409, "busy")
        assert problem(api.post("/api/builds", json={"source": other_web.url})) == (403, "forbidden")
        for price in (6, 7):
            fields["price"]["value"] = price
            assert Connector(str(api.base_url), "shop", "127.0.0.1", token).send("item", item=with_checksum(item))["ok"]
        assert [(each["cause"], each["state"]) for each in api.get("/api/builds").json()] == [
            ("request", "waiting"),
            ("push", "waiting"),
        ]
        assert figures(api.get("/metrics"))["sitegraph_jobs", "waiting"] == 2
        assert api.post("/api/sites/shop/schedule", json={"every": "1d"}).json() == api.get("/api/schedules").json()
        # A header's value stays with the server, which therefore builds this one itself.
        assert build(api, web.url, name="members", headers={"X-Key": "hunter2"})["state"] == "finished"
    with serving(*flags) as api, working():
        eventually(lambda: api.get(accepted.headers["Location"]).json()["state"] == "finished")
        eventually(lambda: prices() == [7])
        assert build(api, "college")["summary"]["run"] == 2
    # The operator's limits go with the job, and are checked again when it runs.
    with serving(*flags) as api:
        job = api.post("/api/builds", json={"source": "college"}).json()["job"]
    college_folder.rename(tmp_path / "moved")
    college_folder.symlink_to(EXAMPLES / "college")
    with serving(*flags) as api, working():
        eventually(lambda: "outside the folders" in (api.get(f"/api/builds/{job}").json()["error"] or ""))
