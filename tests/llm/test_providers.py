import json
import socket
import time

import pytest

from sitegraph import ModelError, UsageError, Workspace
from sitegraph.llm.choice import choose_model
from sitegraph.llm.presets import PRESETS
from sitegraph.llm.prices import find_price
from sitegraph.settings import Settings
from tests.llm.scripted import PROVIDERS, failure, read_honestly
from tests.sites import values
from tests.web import Reply, redirect

KEY = "sk-test-0123456789"


@pytest.mark.parametrize("provider", PROVIDERS)
def test_each_protocol_gives_cited_facts_and_its_usage(workspace, server, small, provider):
    report = workspace.build(small, **server.model(provider)).model
    (fact,) = workspace.site("firms").facts("Firmab Works", predicate="founded")
    assert (fact.display, fact.method, fact.confidence) == ("1901", "llm_inferred", 0.9)
    assert fact.evidence[0].quote == "Firmab Works was founded in 1901."
    assert [(report.input_tokens, report.output_tokens)] == server.tokens
    assert "temperature" not in json.dumps(server.bodies)


def test_each_protocol_asks_in_its_own_way(workspace, server, small):
    for provider in ("openai", "anthropic", "ollama"):
        workspace.build(small, **server.model(provider), model_key=KEY)
    openai, anthropic, ollama = server.bodies
    schema = openai["response_format"]["json_schema"]
    assert (schema["strict"], openai["max_completion_tokens"]) == (True, 8192)
    assert "$ref" not in json.dumps(schema)
    assert anthropic["output_config"] == {"format": {"type": "json_schema", "schema": schema["schema"]}}
    assert ([each["role"] for each in anthropic["messages"]], anthropic["max_tokens"]) == (["user"], 8192)
    assert (ollama["format"], ollama["think"], ollama["truncate"], ollama["shift"]) == (schema["schema"], *[False] * 3)
    assert ollama["options"]["num_ctx"] > 8192
    keys = [(headers["Authorization"], headers["x-api-key"]) for _, headers in server.requests]
    assert keys == [(f"Bearer {KEY}", None), (None, KEY), (f"Bearer {KEY}", None)]


@pytest.mark.parametrize(
    ("refused", "status", "settled"),
    [({"json_schema"}, 400, "json"), ({"json_schema"}, 500, "json"), ({"json_schema", "json_object"}, 422, "plain")],
)
def test_a_refused_format_is_stepped_down_once(workspace, server, large, refused, status, settled):
    def script(request):
        if request.get("response_format", {}).get("type") in refused:
            return failure(status, "This response_format is not available")
        return f"Here it is:\n```json\n{read_honestly(request)}\n```"

    server.script = script
    report = workspace.build(large, **server.model()).model
    assert (report.format, report.read_sections, len(server.bodies)) == (settled, 12, 12 + len(refused))


def test_the_other_name_for_the_limit_is_tried(workspace, server, small):
    refusal = failure(400, "Unsupported parameter: 'max_tokens'")
    server.script = lambda request: refusal if "max_tokens" in request else read_honestly(request)
    assert workspace.build(small, **server.model()).model.format == "schema"


def test_one_refusal_makes_all_calls_wait(workspace, server, large):
    arrivals = []

    def script(request):
        arrivals.append(time.monotonic())
        if len(arrivals) == 2:
            return failure(429, "Slow down", **{"retry-after-ms": "600"})
        time.sleep(0.1)
        return read_honestly(request)

    server.script = script
    assert workspace.build(large, **server.model()).model.read_sections == 12
    # Four were on their way when the refusal came.
    assert min(arrivals[5:]) >= arrivals[1] + 0.6
    assert server.most_in_flight <= 4


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (failure(401, f"Incorrect API key provided: {KEY}"), "It refused the key"),
        (Reply(json.dumps([{"error": {"message": "API key not valid."}}]), 400), "It refused the key"),
        (failure(404, "The model scripted does not exist"), "Check the model's name"),
        (failure(429, "insufficient_quota"), "insufficient_quota"),
        (Reply("<html>Welcome</html>"), "does not answer as vllm does"),
    ],
)
def test_a_slip_fails_at_the_first_call_and_leaves_the_keyless_graph(workspace, server, large, reply, message):
    server.script = lambda _: reply
    with pytest.raises(ModelError, match=message) as raised:
        workspace.build(large, **server.model(), model_key=KEY)
    assert (len(server.bodies), KEY in str(raised.value)) == (1, False)
    assert workspace.site("firms").search("Firmab")


def test_a_dead_address_is_named(workspace, small):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="Cannot reach"):
            workspace.build(small, model="vllm:any", model_url=f"http://127.0.0.1:{unused.getsockname()[1]}")


@pytest.mark.parametrize(
    ("model", "message"),
    [("gpt-5", "PROVIDER:NAME"), ("nobody:x", "one of: openai"), ("openai:gpt-5", "Set OPENAI_API_KEY")],
)
def test_a_wrong_choice_is_refused_before_the_crawl(workspace, web, model, message):
    with pytest.raises(UsageError, match=message):
        workspace.build(web.url, model=model)
    assert (web.requests, workspace.sites()) == ([], [])


@pytest.mark.only_on("sqlite")
def test_a_key_reaches_no_file_or_output_even_if_the_server_repeats_it(server, small, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("SITEGRAPH_MODEL_KEY", KEY)
    server.script = lambda request: read_honestly(request).replace("1901", KEY)
    built = cli("build", small, "--model", "vllm:scripted", "--model-url", server.url, "--json")
    assert server.requests[0][1]["Authorization"] == f"Bearer {KEY}"
    shown = [built, cli("config"), cli("export", "firms", "--format", "jsonl"), cli("review", "firms", "--json")]
    assert [output.status for output in shown] == [0] * 4
    assert KEY not in str(shown)
    assert not any(KEY.encode() in path.read_bytes() for path in (tmp_path / "home/sites").iterdir())


def test_a_configured_key_goes_to_no_address_that_a_request_names(server, small, monkeypatch):
    monkeypatch.setenv("SITEGRAPH_MODEL_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with Workspace(model="openai:scripted") as workspace:
        workspace.build(small, model_url=server.url)
        assert values(workspace.site("firms"), "Firmaa Works", "founded") == ["1900"]
        workspace.site("firms").ask("When was Firmaa Works founded?", model_url=server.url)
    assert [headers["Authorization"] for _, headers in server.requests] == [None, None]


def test_a_key_belongs_to_its_own_provider(monkeypatch):
    monkeypatch.setenv("SITEGRAPH_MODEL_KEY", "own")
    monkeypatch.setenv("OPENAI_API_KEY", "openai")
    proxied = Settings(model="groq:a", model_url="https://proxy.example/v1")
    chosen = [choose_model(proxied, name) for name in (None, "openai:b", "xai:c")]
    assert [(each.url, each.key) for each in chosen] == [
        ("https://proxy.example/v1", "own"),
        (PRESETS["openai"].url, "openai"),
        (PRESETS["xai"].url, ""),
    ]


def test_a_redirect_is_not_followed(workspace, server, web, small):
    server.script = lambda _: redirect(web.url, 307)
    with pytest.raises(ModelError, match="307"):
        workspace.build(small, **server.model(), model_key=KEY)
    assert web.requests == []


@pytest.mark.parametrize("written", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_an_address_may_be_given_in_its_usual_forms(written):
    assert choose_model(Settings(), "llama.cpp:a", f" http://models.example{written}").url == "http://models.example/v1"


@pytest.mark.parametrize("name", ["openai:gpt-4o-mini", "anthropic:claude-haiku-4-5", "gemini:gemini-2.5-flash"])
def test_a_hosted_model_has_a_list_price(name):
    price = find_price(choose_model(Settings(), name), Settings())
    assert 0 < price(1000, 1000, 0) < price(1000, 0, 0) < price(1000, 0, 1000) < 0.1
