import hashlib
import json
import os
import secrets
import subprocess
import sys
import time

import pytest
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from hypothesis import given
from hypothesis import strategies as st

from examples.push_client import Connector, with_checksum
from sitegraph.ownership.signing import derive_key
from sitegraph.push import wire
from sitegraph.push.authentication import Request
from sitegraph.push.ingest import ingest
from sitegraph.push.items import checked_item
from sitegraph.records.ownership import Connector as Granted
from sitegraph.store.catalog import open_catalog
from tests.node.nodes import holders, records_of
from tests.serve.servers import eventually, serving
from tests.sites import EXAMPLES, html, product, timeless, values

DOMAIN = "127.0.0.1"


@pytest.fixture
def shop(workspace, web):
    web.pages |= {"/": html("Shop", links=["anvil"]), "/anvil": product("Anvil", 5)}
    site = workspace.site(workspace.build(web.url, name="shop").site)
    site.challenge("manual")
    site.approve_ownership()
    return site


@pytest.fixture
def connector(shop):
    return Connector("", "shop", DOMAIN, shop.add_connector("cms", ["product", "faq"]).token)


@pytest.fixture
def item(web):
    def make(name="Anvil", price=7, **more):
        fields = {"name": name, "price": {"value": price, "unit": "currency", "currency": "EUR"}}
        return with_checksum({"type": "product", "id": name, "url": web.url + name.lower(), "json": fields} | more)

    return make


@pytest.fixture
def deliver(workspace):
    """Hands a request to the ingest API as the server does, with no rebuild after it."""
    return lambda request: ingest(open_catalog(workspace.settings), request)


def signed(connector, action, key="", **fields):
    body = json.dumps({"website_id": connector.site, **fields}).encode()
    headers = connector.headers(f"/api/ingest/{action}", body, key or secrets.token_hex())
    return Request(action, {name.lower(): value for name, value in headers.items()}, body)


def refusal(reply):
    return reply.error.status, reply.error.code


def test_the_key_is_hkdf_sha256():
    assert derive_key("secret", "shöp") == HKDF(SHA256(), 32, "shöp".encode(), b"ingest-v1").derive(b"secret")


@given(
    st.recursive(
        st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
        lambda inner: st.lists(inner | st.none()) | st.dictionaries(st.text(), inner),
        max_leaves=10,
    )
)
def test_the_checksum_is_that_of_any_json_writer(value):
    sent = json.dumps(with_checksum({"type": "doc", "id": "1", "url": "https://a.example/", "json": value}), indent=1)
    assert checked_item(wire.decode(sent), Granted("", "", ["doc"], ""), "a.example").id == "1"


def test_an_item_outranks_its_page_until_it_is_deleted(workspace, shop, connector, item, deliver, web):
    crawled = timeless(shop)
    faq = with_checksum(
        {"type": "faq", "id": "a/1?#", "url": web.url, "json": {"question": "Do you ship?", "answer": "Yes."}}
    )
    assert deliver(signed(connector, "batch", items=[item(), faq])).data.accepted == 2
    assert workspace.build("shop", crawl=False).page_changes["added"] == 2
    pushed, shown = shop.facts("Anvil", predicate="price")
    assert (pushed.value, pushed.method, shown.value, shown.conflict) == (7, "cms_field", 5, True)
    assert pushed.evidence[0].citation == f"{web.url}anvil#/~item/product/Anvil#/json/price/value"
    assert "Yes." in shop.ask("Do you ship?").answer

    with_items = timeless(shop)
    web.requests.clear()
    assert set(workspace.build("shop").page_changes.values()) == {0}
    assert (timeless(shop), web.asked().count("/anvil")) == (with_items, 1)
    assert {check.status for check in shop.verify()} == {"intact"}

    deliver(signed(connector, "item", item=item(price=8)))
    workspace.build("shop", crawl=False)
    assert [(each.before.value, each.after.value) for each in shop.diff().changes if each.predicate] == [(7, 8)]
    results = deliver(signed(connector, "delete", type="product", ids=["Anvil", "Nothing"])).data.results
    assert [each.status for each in results] == ["accepted", "skipped"]
    deliver(signed(connector, "delete", type="faq", ids=[faq["id"]]))
    assert (workspace.build("shop", crawl=False).page_changes["removed"], timeless(shop)) == (2, crawled)


def test_items_do_not_count_against_the_verdict(workspace, connector, item, deliver):
    deliver(signed(connector, "batch", items=[item(f"Tool{number}") for number in range(20)]))
    summary = workspace.build("shop", crawl=False)
    assert (summary.pages, summary.verdict) == (22, "READY")


def test_two_items_of_one_name_and_page_stay_apart(workspace, shop, connector, item, deliver):
    deliver(signed(connector, "batch", items=[item("Tongs", 1, id="1"), item("Tongs", 2, id="2")]))
    workspace.build("shop", crawl=False)
    assert len(shop.entities("Tongs")) == 2


def test_html_and_text_can_be_searched_and_an_unreadable_item_ends_no_build(workspace, shop, connector, item, deliver):
    page = item("Vice", html="<h1>Vice</h1><p>Its jaws open wide.</p>")
    deliver(signed(connector, "batch", items=[page, item("File", title="File", text="It smooths burrs.")]))
    workspace.build("shop", crawl=False)
    assert "burrs" in shop.search("smooths")[0].text
    deliver(signed(connector, "item", item=item("Vice", html="<div>" * 100_000)))
    assert workspace.build("shop", crawl=False).skipped == {"too_deep": 1}
    assert "jaws" in shop.search("jaws")[0].text


def test_only_what_is_new_is_accepted(connector, item, deliver):
    items = [item(), item(), item(updated_at="2027-01-01T00:00:00Z"), item(title="The anvil"), item(price=8)]
    results = deliver(signed(connector, "batch", items=items)).data.results
    assert [each.status for each in results] == ["accepted", "skipped", "skipped", "accepted", "accepted"]


def test_a_faulty_item_fails_alone_unless_the_batch_is_whole(connector, item, deliver):
    faulty = [
        (item() | {"json": {"name": "Other"}}, "item.checksum_mismatch"),
        (item(type="post"), "item.type_forbidden"),
        *[(item(url=url), "item.foreign_url") for url in ("/anvil", f"https://{DOMAIN}@evil.example/", "file:///a")],
        *[(each, "item.invalid") for each in (item(json=None), item(id="x" * 257), item(type="cat"), item(id=7), 5)],
    ]
    items = [item(), *(each for each, _ in faulty)]
    assert refusal(deliver(signed(connector, "batch", items=items, partial=False))) == (422, "item.checksum_mismatch")
    reply = deliver(signed(connector, "batch", items=items))
    assert (reply.ok, reply.data.accepted, reply.meta.waiting) == (True, 1, 1)
    assert [each.error.code for each in reply.data.results[1:]] == [code for _, code in faulty]
    for count in (0, 501):
        assert refusal(deliver(signed(connector, "batch", items=[item()] * count))) == (400, "request.invalid")
    assert refusal(deliver(signed(connector, "delete", type="post", ids=["1"]))) == (403, "item.type_forbidden")


def test_field_names_apply_to_earlier_items_too(workspace, shop, connector, item, deliver):
    deliver(signed(connector, "item", item=item(json={"name": "Anvil", "f_17": "A-1", "supplier": "Secret Ltd"})))
    deliver(signed(connector, "schema", type="product", fields={"f_17": "sku", "supplier": None}))
    workspace.build("shop", crawl=False)
    (sku,) = shop.facts("Anvil", predicate="sku")
    assert (sku.value, sku.evidence[0].locator, holders(shop.publish("public") and "public", "Secret")) == (
        "A-1",
        "/json/f_17",
        [],
    )


def test_a_forged_or_replayed_request_is_refused(shop, connector, item, deliver, monkeypatch):
    good = signed(connector, "item", item=item())
    other = good.body.replace(b"Anvil", b"Anvim")

    def with_headers(request=good, **changed):
        return request._replace(headers=request.headers | {k.replace("_", "-"): v for k, v in changed.items()})

    with monkeypatch.context() as patch:
        earlier = time.time() - 302
        patch.setattr("time.time", lambda: earlier)
        old = signed(connector, "item", item=item())
    forged = [
        (with_headers(authorization=good.headers["authorization"][:-1]), "auth.invalid_token"),
        (signed(Connector("", "nowhere", DOMAIN, connector.token), "heartbeat"), "auth.invalid_token"),
        (good._replace(body=other), "auth.body_mismatch"),
        (
            with_headers(good._replace(body=other), x_body_sha256=hashlib.sha256(other).hexdigest()),
            "auth.invalid_signature",
        ),
        (good._replace(action="heartbeat"), "auth.invalid_signature"),
        (with_headers(x_nonce="another"), "auth.invalid_signature"),
        (with_headers(old, x_timestamp=good.headers["x-timestamp"]), "auth.invalid_signature"),
        (with_headers(x_signature=""), "request.missing_header"),
        (old, "auth.stale_timestamp"),
    ]
    assert [refusal(deliver(request)) for request, _ in forged] == [(401, code) for _, code in forged]
    assert deliver(good).data.accepted == 1
    assert refusal(deliver(with_headers(idempotency_key="new"))) == (401, "auth.replayed")
    assert refusal(deliver(with_headers(signed(connector, "heartbeat"), idempotency_key="")))[0] == 400
    assert refusal(deliver(with_headers(signed(connector, "heartbeat"), x_site_domain="a.example")))[0] == 403
    assert shop.revoke_connector("cms").software == "example 1.0"
    assert refusal(deliver(signed(connector, "heartbeat"))) == (401, "auth.invalid_token")


def test_a_token_is_for_one_site_and_is_not_stored(workspace, connector, deliver, web):
    workspace.build(web.url, name="other")
    assert refusal(deliver(signed(Connector("", "other", DOMAIN, connector.token), "heartbeat")))[0] == 401
    assert holders(workspace.settings.home, connector.token.partition(".")[2]) == []


def test_pushing_needs_a_verified_domain(shop, connector, item, deliver):
    shop.challenge("manual")
    early = signed(connector, "item", item=item())
    assert refusal(deliver(early)) == (409, "website.not_verified")
    shop.approve_ownership()
    assert refusal(deliver(early)) == (401, "auth.replayed")


def test_a_retry_gets_the_first_reply_and_undoes_nothing(workspace, shop, connector, item, deliver):
    first = deliver(signed(connector, "item", "k1", item=item(price=7)))
    deliver(signed(connector, "item", "k2", item=item(price=8)))
    again = deliver(signed(connector, "item", "k1", item=item(price=7)))
    assert (again.data, again.meta.repeated) == (first.data, True)
    assert refusal(deliver(signed(connector, "item", "k1", item=item(price=9)))) == (409, "request.key_reused")
    workspace.build("shop", crawl=False)
    assert values(shop, "Anvil", "price") == ["8", "5"]


@pytest.mark.only_on("sqlite")
def test_the_client_pushes_and_the_server_rebuilds_and_republishes(shop, connector, item):
    def prices():
        return [each["value"] for each in records_of(manifest)["facts.jsonl"] if each["predicate"] == "price"]

    manifest = shop.publish().manifest
    with serving("--max-request-bytes", 5000, SITEGRAPH_TOKEN="s" * 20) as api:
        connector.server = str(api.base_url)
        command = [sys.executable, EXAMPLES / "push_client.py", connector.server, "shop", DOMAIN]
        variables = os.environ | {"SITEGRAPH_PUSH_TOKEN": connector.token, "no_proxy": "*"}
        subprocess.run(command, input=json.dumps(item()), text=True, env=variables, check=True)
        eventually(lambda: not connector.send("heartbeat")["meta"]["waiting"])
        eventually(lambda: prices() == [7])
        for reply in (connector.send("nothing"), connector.send("item", item=item(text="x" * 5000))):
            assert (reply["ok"], reply["error"]["retryable"], reply["error"]["status"] in (404, 413)) == (
                False,
                False,
                True,
            )
        # While a build holds the site, the item can only wait.
        with shop._store.lock():
            assert connector.send("delete", type="product", ids=["Anvil"])["ok"]
            api.process.kill()
            api.process.wait()
    assert prices() == [7]
    with serving():
        eventually(lambda: prices() == [5])


def test_a_request_with_no_token_does_not_learn_whether_the_site_is_there(shop, deliver):
    bodies = [json.dumps({"website_id": name}).encode() for name in ("shop", "nowhere")]
    there, missing = (deliver(Request("heartbeat", {}, body)) for body in bodies)
    assert there == missing
