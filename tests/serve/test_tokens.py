"""A token for some sites, and what an operator watches."""

import json

import pytest

from sitegraph.errors import UsageError
from sitegraph.mcp.tools import TOOLS
from sitegraph.server.tokens import check_tokens, read_tokens
from tests.queue.workers import figures
from tests.serve.servers import eventually, problem, serving
from tests.sites import product, timeless, write

ALL, WRITER, READER = (name * 16 for name in "awr")
TOKENS = (
    f'[team]\ntoken = "{WRITER}"\nsites = ["ours", "next"]\nwrite = true\n[bot]\ntoken = "{READER}"\nsites = ["ours"]'
)
ARGUMENTS = {
    **dict.fromkeys(("query", "question", "quote", "entity", "into", "name", "start", "end", "what"), "Kettle"),
    **dict.fromkeys(("page", "url"), "index.html"),
    "predicate": "price",
    "value": "1",
    "claims": [],
    "kind": "fact",
    "questions": [{"question": "Why?", "type": "not_on_site"}],
    "method": "manual",
    "every": "1d",
    "format": "jsonl",
}


def bearing(token):
    return {"Authorization": f"Bearer {token}"}


def call_mcp(api, method, **params):
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return api.post("/mcp", json=request, headers={"Accept": "application/json, text/event-stream"}).text


@pytest.mark.only_on("sqlite", "postgres")
def test_no_request_reads_or_changes_another_site(workspace, tmp_path):
    for name, thing in (("ours", "Anvil"), ("theirs", "Kettle")):
        workspace.build(write(tmp_path / name, {"index.html": product(thing, 5)}))
    before, tokens = timeless(workspace.site("theirs")), write(tmp_path, {"tokens.toml": TOKENS}) / "tokens.toml"
    with serving("--tokens", tokens, "--allow-root", tmp_path, SITEGRAPH_TOKEN=ALL) as api:
        api.headers = bearing(ALL)
        # Each worker process has the site open by then, which must not let the next caller in.
        for _ in range(4):
            assert api.get("/api/sites/theirs/stats").status_code == 200
        job = api.post("/api/builds", json={"source": "theirs"}).json()["job"]

        api.headers = bearing(WRITER)
        tried = 0
        for path, verbs in api.get("/api/openapi.json").json()["paths"].items():
            for verb, described in verbs.items() if "{" in path else ():
                body = described.get("requestBody", {}).get("content", {}).get("application/json", {})
                needed = body.get("schema", {}).get("required", [])
                needed += [
                    each["name"] for each in described["parameters"] if each["required"] and each["in"] == "query"
                ]
                given = {"json" if verb == "post" else "params": {name: ARGUMENTS.get(name, "1") for name in needed}}
                reply = api.request(verb, path.format(site="theirs", job=job), **given)
                assert reply.status_code == 404 or "needs PostgreSQL" in reply.text, (path, reply.text)
                tried += 1
        assert tried > 35
        for name, tool in TOOLS.items():
            if "site" in tool.arguments.__struct_fields__:
                fields = ("query", "question", "quote", "url", "page", "entity", "name", "claims")
                given = {each: ARGUMENTS[each] for each in fields if each in tool.arguments.__struct_fields__}
                for site in ("theirs", str(tmp_path / "theirs")):
                    assert "There is no site" in call_mcp(
                        api, "tools/call", name=name, arguments=given | {"site": site}
                    )
        listings = [api.get(f"/api/{each}").text for each in ("sites", "builds", "schedules")]
        listings += [call_mcp(api, "resources/list"), call_mcp(api, "tools/call", name="list_sites")]
        assert ("theirs" in str(listings), "ours" in listings[-1]) == (False, True)
        assert "There is no site" in call_mcp(api, "resources/read", uri="site://theirs/graph")

        for order in (
            {"source": "theirs"},
            {"source": "ours", "name": "theirs"},
            {"source": str(tmp_path / "theirs"), "name": "next"},
            {"source": "ours", "decisions": str(tmp_path / "theirs/decisions.toml")},
        ):
            assert api.post("/api/builds", json=order).status_code in (403, 404)
        assert problem(api.post("/api/read", json={"source": str(tmp_path / "theirs/index.html")}))[0] == 403
        for query in ("SELECT * FROM entities", "SELECT * FROM sites", "SELECT * FROM sitegraph.entities"):
            reply = api.post("/api/sites/ours/sql", json={"query": query})
            assert ("Kettle" in reply.text, "Anvil" in reply.text or reply.status_code == 400) == (False, True)
        assert problem(api.get("/metrics")) == (403, "forbidden")
        assert problem(api.post("/api/builds", json={"source": "ours"}, headers=bearing(READER))) == (403, "forbidden")
        assert api.post("/api/builds", json={"source": "ours"}).status_code == 202
        assert api.get(f"/api/builds/{job}", headers=bearing(ALL)).json()["state"] != "cancelled"
    assert timeless(workspace.site("theirs")) == before


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no tokens"),
        (f'[a]\ntoken = "{ALL}"', "missing required field `sites`"),
        (f'[a]\ntoken = "{ALL}"\nsites = []', "length >= 1"),
        (f'[a]\ntoken = "{ALL}"\nsites = "docs"', "Expected `array`"),
        (f'token = "{ALL}"\nsites = ["docs"]', r"Each \[NAME\] has"),
        ('[a]\ntoken = "short"\nsites = ["docs"]', "at least 16"),
        (TOKENS.replace(READER, WRITER), "must differ"),
    ],
)
def test_a_faulty_file_of_tokens_says_why_and_shows_no_token(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause) as raised:
        check_tokens(read_tokens(write(tmp_path, {"tokens.toml": text}) / "tokens.toml"))
    assert ALL not in str(raised.value)


@pytest.mark.usefixtures("college")
def test_health_metrics_and_a_log_of_json():
    with serving(SITEGRAPH_TOKEN=ALL, SITEGRAPH_LOG_FORMAT="json") as api:
        assert (api.get("/healthz").json(), api.get("/metrics").status_code) == ({"status": "ok"}, 401)
        api.headers = bearing(ALL)
        for site in ("college", "college", "no%1B%0Asuch"):
            api.get(f"/api/sites/{site}/search", params={"query": "private words"})
        found = figures(api.get("/metrics"))
        assert [found["sitegraph_requests_total", "/api/sites/{site}/search", each] for each in ("200", "404")] == [
            2,
            1,
        ]
        eventually(lambda: len(api.log) == 6)
    entries = list(map(json.loads, api.log))
    assert [entry["status"] for entry in entries] == [200, 401, 200, 200, 404, 200]
    assert not any(secret in "".join(api.log) for secret in (ALL, "private", "\x1b"))
