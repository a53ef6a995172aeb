import json
import os

import pytest

from sitegraph import ModelError, UsageError, Workspace
from tests.databases import Cluster, run_sql
from tests.graphs import build
from tests.sites import html, product
from tests.web import Reply

IDEAS = [("bed", "sleep", "schlafen"), ("lunch", "eat"), ("bus", "travel")]
PAGES = {
    "housing.html": html("Housing", "<p>Each student gets a bed.</p>"),
    "canteen.html": html("Canteen", "<p>We serve lunch.</p>"),
    "transport.html": html("Transport", "<p>Take the bus.</p>"),
}


@pytest.fixture
def endpoint(web):
    """An embedding server whose model knows three ideas. `texts` holds all that it was sent."""

    def embeddings(handler):
        texts = handler.json()["input"]
        web.texts += texts
        vectors = [[*(float(any(word in text for word in idea)) for idea in IDEAS), 0.1] for text in texts]
        return json.dumps({"data": [{"index": n, "embedding": each} for n, each in reversed(list(enumerate(vectors)))]})

    def rerank(handler):
        scores = enumerate(float("bus" in text) for text in handler.json()["documents"])
        return json.dumps({"results": [{"index": n, "relevance_score": score} for n, score in scores]})

    web.texts, web.pages = [], {"/v1/embeddings": embeddings, "/v1/rerank": rerank}
    web.options = {"embed_url": f"{web.url}v1", "embed_model": "ideas"}
    return web


def test_a_paraphrase_and_another_language_are_found_and_answered(workspace, tmp_path, endpoint):
    site = build(workspace, tmp_path / "site", PAGES, **endpoint.options)
    for question in ("Where do I sleep?", "wo kann ich schlafen"):
        assert site.search(question)[0].url == "housing.html"
        assert site.search(question, embeddings=False) == []
        assert "Each student gets a bed." in site.ask(question).answer
    assert site.ask("Where do I park?").abstained


def test_only_new_text_is_sent_and_only_when_asked(workspace, tmp_path, endpoint):
    folder = tmp_path / "site"
    site = build(workspace, folder, PAGES, **endpoint.options)
    endpoint.texts.clear()
    build(workspace, folder, {"canteen.html": PAGES["canteen.html"] + "<!-- same text -->"}, embed=True)
    (folder / "inn.html").write_text(html("Inn", "<p>Come and eat.</p>"))
    assert "1 new passages have no embedding" in workspace.build(folder).notes[-1]
    assert endpoint.texts == []
    workspace.build(folder, embed=True)
    assert endpoint.texts == ["Inn\nCome and eat."]
    assert {hit.url for hit in site.search("lunch", 2)} == {"canteen.html", "inn.html"}
    workspace.build(folder, embed=False)
    assert site.search("sleep") == []


def test_the_site_answers_while_it_is_embedded_and_after_a_failure(workspace, tmp_path, endpoint):
    seen = []

    def refuse(_):
        with Workspace() as other:
            seen.extend(hit.url for hit in other.site("site").search("lunch"))
        return Reply("No such model", 404)

    working, endpoint.pages["/v1/embeddings"] = endpoint.pages["/v1/embeddings"], refuse
    with pytest.raises(ModelError, match=r"404.*No such model"):
        build(workspace, tmp_path / "site", PAGES, **endpoint.options)
    assert seen == ["canteen.html"]
    endpoint.pages["/v1/embeddings"] = working
    assert build(workspace, tmp_path / "site", {}, embed=True).search("sleep")[0].url == "housing.html"


def test_the_key_is_sent_and_never_kept_or_shown(workspace, tmp_path, endpoint, monkeypatch):
    monkeypatch.setenv("SITEGRAPH_EMBED_KEY", "sk-secret-key")
    site = build(workspace, tmp_path / "site", PAGES, **endpoint.options)
    assert endpoint.requests[-1][1]["Authorization"] == "Bearer sk-secret-key"
    assert not any(b"sk-secret" in path.read_bytes() for path in (tmp_path / "home").rglob("*.db*"))
    endpoint.pages["/v1/embeddings"] = Reply("Wrong key sk-secret-key", 401)
    with pytest.raises(ModelError, match="401") as error:
        site.search("sleep")
    assert "sk-secret" not in str(error.value)


def test_a_hidden_value_is_not_sent(workspace, tmp_path, endpoint):
    site = build(workspace, tmp_path / "site", {"index.html": product("Kettle", 20, sku="SECRET-77")})
    site.hide("Kettle", "sku")
    build(workspace, tmp_path / "site", {}, **endpoint.options)
    assert "price" in "".join(endpoint.texts)
    assert "SECRET" not in "".join(endpoint.texts)


def test_a_reranker_has_the_last_word(workspace, tmp_path, endpoint):
    site = build(workspace, tmp_path / "site", PAGES, **endpoint.options)
    assert site.search("student bed transport")[0].url == "housing.html"
    with Workspace(rerank_model="ranker") as reranking:
        assert reranking.site("site").search("student bed transport")[0].url == "transport.html"


def test_a_wrong_model_shows_before_the_crawl(workspace, tmp_path, college_folder):
    with pytest.raises(ModelError, match="has no onnx/model"):
        workspace.build(college_folder, embed_model=str(tmp_path))
    with pytest.raises(UsageError, match="needs --embed-model"):
        workspace.build(college_folder, embed_url="http://127.0.0.1:1/v1")
    assert workspace.sites() == []


@pytest.mark.opt_in
@pytest.mark.skipif(
    not os.environ.get("SITEGRAPH_TEST_DOWNLOADS"), reason="set SITEGRAPH_TEST_DOWNLOADS=1 to download a model"
)
def test_the_default_model_finds_paraphrases(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("SITEGRAPH_EMBED", "1")
    with Workspace() as embedding:
        site = build(embedding, tmp_path / "site", PAGES)
        assert [site.search(query)[0].url for query in ("somewhere to sleep", "hungry")] == [
            "housing.html",
            "canteen.html",
        ]


@pytest.mark.parametrize("count", [3, 600])
def test_pages_with_close_embeddings_are_related(workspace, tmp_path, endpoint, count):
    words = ["bed", "sleep", "lunch"]
    pages = {f"{n}/p.html": html(f"Page {n}", f"<p>{f'{words[n % 3]} {n} ' * 20}</p>") for n in range(count)}
    site = build(workspace, tmp_path / "site", pages, relations="semantic_similar", **endpoint.options)
    related = site.neighbors("0/p.html")
    assert {(each.type, int(each.url.partition("/")[0]) % 3 < 2) for each in related} == {("semantic_similar", True)}
    assert site.stats().summary.derived["semantic_similar"] >= count // 3
    assert workspace.build(tmp_path / "site", embed=False).derived == {}


@pytest.mark.only_on("sqlite")
def test_pgvector_finds_what_sqlite_finds(workspace, tmp_path, endpoint):
    def hits(site):
        return [(hit.url, round(hit.score, 2)) for idea in ("sleep", "eat", "travel") for hit in site.search(idea)]

    folder = tmp_path / "site"
    on_sqlite = build(workspace, folder, PAGES, **endpoint.options)
    with Cluster("SITEGRAPH_TEST_PGVECTOR_PROGRAMS") as cluster, Workspace(database_url=cluster.url) as server:
        copied = server.site(server.copy("site", to="postgres"))
        build(server, tmp_path / "other", {"inn.html": html("Inn", "<p>Eat, sleep, travel.</p>")}, **endpoint.options)
        assert hits(copied) == hits(on_sqlite) != []
        (folder / "canteen.html").write_text(html("Canteen", "<p>No bed here.</p>"))
        for each in (workspace, server):
            each.build(folder, embed=True)
        assert hits(copied) == hits(on_sqlite)
        assert run_sql(cluster.url, "SELECT count(*) FROM vector_windows") == [(4,)]
        server.remove("site")
        assert run_sql(cluster.url, "SELECT count(*) FROM vector_windows") == [(1,)]
