import pytest

from sitegraph import BuildError, ModelError, Workspace
from sitegraph.errors import RefusedError
from sitegraph.llm.choice import Model
from sitegraph.server.operations import OPERATIONS
from sitegraph.service.access import Access, default_roots
from sitegraph.service.building import Order, run_build
from sitegraph.service.desk import Desk
from sitegraph.store.site_store import SiteStore
from tests.llm.scripted import Scripted, firms
from tests.serve.servers import build, problem, serving
from tests.sites import html, write
from tests.web import redirect

FORBIDDEN = 403, "forbidden"
TOKEN, READ_TOKEN, KEY = "w" * 20, "r" * 20, "sk-test-0123456789"
SITE = "/api/sites/college"


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_a_foreign_host_or_origin_is_refused_and_no_cors_header_is_sent(api):
    foreign = [
        {"Host": "rebound.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
    ]
    for headers in foreign:
        for verb, path in (("GET", "/api/sites"), ("OPTIONS", "/api/builds"), ("POST", "/mcp")):
            assert problem(api.request(verb, path, headers=headers)) == FORBIDDEN
    own = api.get("/api/sites", headers={"Origin": str(api.base_url).rstrip("/")})
    assert (own.status_code, [name for name in own.headers if name.startswith("access-control")]) == (200, [])


@pytest.mark.parametrize("flags", [["--host", "0.0.0.0"], ["--server-name", "graph.example"]], ids=["host", "name"])
def test_a_wider_reach_needs_a_token(cli, flags):
    result = cli("serve", *flags)
    assert (result.status, "needs a token" in result.err) == (2, True)


def test_a_read_token_changes_nothing_and_sees_nothing_hidden(college):
    college.hide(college.facts("Tomás Lindqvist", predicate="email")[0].id)
    with serving(SITEGRAPH_TOKEN=TOKEN, SITEGRAPH_READ_TOKEN=READ_TOKEN) as api:
        for headers in ({}, bearer("x" * 20)):
            assert {problem(api.post(path, headers=headers))[0] for path in ("/api/builds", "/mcp")} == {401}
        api.headers.update(bearer(READ_TOKEN))
        writing = [(each.verb, f"{SITE}/{each.path or name}") for name, each in OPERATIONS.items() if each.writes]
        for verb, path in [*writing, ("POST", "/api/builds"), ("POST", "/api/read"), ("DELETE", SITE)]:
            assert problem(api.request(verb, path)) == FORBIDDEN
        page = {"url": "staff/tomas-lindqvist.html"}
        shown = [
            *(api.get(f"{SITE}/{name}") for name in ("export", "diff", "audit", "facts", "generate_questions")),
            *(api.get(f"{SITE}/{name}", params=page) for name in ("page", "section", "neighbors")),
            api.get(f"{SITE}/search", params={"query": "Tomás Lindqvist email"}),
            api.get(f"{SITE}/explain", params={"name": "Tomás Lindqvist"}),
            api.post(f"{SITE}/check_quote", json=page | {"quote": "Email: thomas@larkfield.example"}),
            api.get("/api/config"),
        ]
        assert {each.status_code for each in shown} == {200}
        everything = "".join(each.text for each in shown)
        assert [secret for secret in ("tomas@", TOKEN, READ_TOKEN) if secret in everything] == []
        assert api.delete(SITE, headers=bearer(TOKEN)).status_code == 200


def test_a_large_request_is_refused_with_or_without_its_length():
    with serving("--max-request-bytes", 1000) as api:
        for body in (b" " * 1001, iter([b" " * 600] * 2)):
            assert problem(api.post("/api/builds", content=body)) == (413, "too_large")


def test_only_a_listed_private_address_is_reached(api, web, other_web, workspace):
    other_web.pages["/"] = html("Private")
    name = workspace.build(other_web.url, name="private").site
    other_web.requests.clear()
    refused = [
        api.post("/api/builds", json={"source": other_web.url}),
        api.post("/api/builds", json={"source": other_web.url.replace("127.0.0.1", "localhost")}),
        api.post("/api/builds", json={"source": name}),
        api.post("/api/read", json={"source": other_web.url}),
        api.post(f"/api/sites/{name}/verify"),
        api.post(f"/api/sites/{name}/ask", json={"question": "Why?", "model": "vllm:a", "model_url": other_web.url}),
    ]
    assert list(map(problem, refused)) == [FORBIDDEN] * len(refused)
    web.pages["/"] = redirect(other_web.url)
    assert build(api, web.url)["state"] == "failed"
    assert other_web.requests == []


def test_a_name_that_leads_to_a_private_address_is_refused_on_dialling(web, college):
    url = web.url.replace("127.0.0.1", "localhost")
    with Workspace(public_only=True) as guarded, pytest.raises(BuildError, match="private"):
        guarded.build(url)
    with pytest.raises(ModelError, match="Cannot reach"):
        college.ask("Boatbuilding?", model=Model("vllm", "any", url, "", "", public_only=True))
    assert web.requests == []


@pytest.mark.parametrize(
    "host", ["10.0.0.1", "169.254.169.254", "[::ffff:127.0.0.1]", "a.localhost.", "intra.localhost"]
)
def test_a_plainly_private_address_is_refused_before_any_work(host):
    with pytest.raises(RefusedError, match="--allow-host"):
        Access().check_address(f"http://{host}/")
    Access.of([host], []).check_address(f"http://{host}/")


def test_authorized_is_for_listed_hosts(api, web):
    from sitegraph.service.building import check_authorized
    from sitegraph.service.desk import Desk
    from sitegraph.sources.target import parse_target

    with pytest.raises(RefusedError, match="operator lists"):
        check_authorized(Desk(Access(), print), parse_target("https://docs.example/"), {"authorized": True})
    web.pages |= {"/": html("Home"), "/robots.txt": "User-agent: *\nDisallow: /"}
    assert build(api, web.url, authorized=True)["state"] == "finished"


def test_no_path_leads_out_of_a_root(tmp_path):
    root = write(tmp_path / "root", {"site/index.html": html("Inside")})
    outside = write(tmp_path / "root-two", {"index.html": html("Secret"), "schema.toml": ""})
    (root / "link").symlink_to(outside)
    (root / "site/page.html").symlink_to(outside / "index.html")
    with serving("--allow-root", root) as api:
        orders = [{"source": str(each)} for each in (outside, "../root-two", "link", root / "site/../../root-two", "~")]
        orders += [
            {"source": "site", "schema": "link/schema.toml"},
            {"source": "site", "decisions": "../decisions.toml"},
        ]
        assert [problem(api.post("/api/builds", json=order)) for order in orders] == [FORBIDDEN] * len(orders)
        assert problem(api.post("/api/read", json={"source": "site/page.html"})) == FORBIDDEN
        assert build(api, "site")["summary"]["pages"] == 1


def test_a_folder_that_becomes_a_link_as_its_build_starts_is_refused(tmp_path, monkeypatch):
    def swap_and_lock(store, lock=SiteStore.lock):
        folder.rename(tmp_path / "moved")
        folder.symlink_to(write(tmp_path / "outside", {"index.html": html("Secret")}))
        return lock(store)

    folder = write(tmp_path / "root/site", {"index.html": html("Inside")})
    monkeypatch.setattr(SiteStore, "lock", swap_and_lock)
    with Desk(Access((), (folder.parent,)), print) as desk, pytest.raises(RefusedError, match="outside the folders"):
        run_build(desk, Order("site", {"name": None}))


def test_the_home_folder_and_the_file_systems_root_are_no_default_root(tmp_path, monkeypatch):
    assert default_roots() == [tmp_path]
    monkeypatch.setenv("HOME", str(tmp_path))
    assert default_roots() == []
    monkeypatch.chdir("/")
    assert default_roots() == []


def test_a_callers_key_serves_one_request_and_the_operators_serves_the_operators_model(tmp_path):
    folder = write(tmp_path / "firms", firms(2))
    question = {"question": "When was Firmaa Works founded?"}
    with Scripted() as operators, Scripted() as callers:
        variables = {"SITEGRAPH_MODEL": "vllm:own", "SITEGRAPH_MODEL_URL": operators.url, "SITEGRAPH_MODEL_KEY": KEY}
        variables |= {"SITEGRAPH_TOKEN": TOKEN, "SITEGRAPH_READ_TOKEN": READ_TOKEN}
        with serving("--allow-root", folder, "--allow-host", callers.url, **variables) as api:
            api.headers.update(bearer(TOKEN))
            assert build(api, folder, **callers.model(), model_key="callers-key")["summary"]["model"]["calls"] == 1
            api.post("/api/sites/firms/ask", json=question | callers.model())
            assert [headers["Authorization"] for _, headers in callers.requests] == ["Bearer callers-key", None]
            for greedy in ({"model": "vllm:dearer"}, {"model": True, "max_input_tokens": 10**8}):
                assert problem(api.post("/api/builds", json={"source": "firms"} | greedy)) == FORBIDDEN
            assert api.post("/api/sites/firms/ask", json=question, headers=bearer(READ_TOKEN)).json()["model"] == ""
            assert (build(api, folder)["summary"]["model"], operators.requests) == (None, [])
            assert api.post("/api/sites/firms/ask", json=question).json()["model"] == "vllm:own"
            assert operators.requests[0][1]["Authorization"] == f"Bearer {KEY}"
            shown = api.get("/api/config").text + api.get("/api/builds").text + "".join(api.log)
            assert (KEY in shown, "callers-key" in shown) == (False, False)


def test_a_made_up_key_does_not_open_the_operators_keyless_model(tmp_path):
    folder = write(tmp_path / "firms", firms(2))
    question = {"question": "When was Firmaa Works founded?", "model_key": "made-up"}
    with Scripted() as operators:
        variables = {"SITEGRAPH_MODEL": "vllm:own", "SITEGRAPH_MODEL_URL": operators.url}
        with serving(
            "--allow-root", folder, SITEGRAPH_TOKEN=TOKEN, SITEGRAPH_READ_TOKEN=READ_TOKEN, **variables
        ) as api:
            api.headers.update(bearer(TOKEN))
            build(api, folder)
            assert problem(api.post("/api/sites/firms/ask", json=question, headers=bearer(READ_TOKEN))) == FORBIDDEN
        assert operators.requests == []
