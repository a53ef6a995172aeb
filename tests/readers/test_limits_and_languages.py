import time

import pytest

from sitegraph import Workspace
from sitegraph.errors import PageError
from sitegraph.readers import read_page
from sitegraph.structure.markdown import to_markdown
from tests.sites import exported, html, outcomes, product, write


def read(text, encoding="utf-8"):
    return read_page("https://x.example/", text.encode(encoding), "text/html")


@pytest.mark.parametrize(
    ("make", "detail"),
    [
        (lambda: "<div>" * 500_000 + "</div>" * 500_000, "512 deep"),
        (lambda: "".join(f"<b id={n}><p>x</p>" for n in range(100_000)), "nested"),
        (lambda: "<pre>" + "<span/>" * 20_000 + "<br>", "elements are nested"),
        (lambda: "<table>" + "<td>x</td>" * 1_000_001, "2,000,000 tags"),
        (lambda: f"<p {' '.join(f'a{n}' for n in range(100_000))}>", "2,000 attributes"),
        (lambda: "<a href=x></a>" * 200_001, "200,000 links"),
    ],
)
def test_a_page_past_a_limit_is_refused_by_name(make, detail):
    with pytest.raises(PageError, match=detail):
        read(make())


def test_what_real_pages_do_is_within_the_limits():
    assert to_markdown(read("<blockquote>" * 500 + "Deep")).endswith("> Deep")
    assert len(read("<table>" + "<tr><td><font>x<br><img>" * 5000).blocks) == 5000
    assert read(f'<p data-x="{"a b " * 50_000}">Long</p>').main_text() == "Long"


@pytest.mark.parametrize(("pause", "outcome"), [(0.05, "timeout"), (0, "too_large")])
def test_a_server_that_drips_or_never_ends_costs_one_page(web, pause, outcome):
    def endless(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
        while True:
            handler.wfile.write(b"x" if pause else b"x" * 4096)
            time.sleep(pause)

    web.pages = {"/": html("Home", links=["endless"]), "/endless": endless}
    with Workspace(max_page_bytes=100_000, timeout=1.5) as workspace:
        assert outcomes(workspace.site(workspace.build(web.url).site), web.url) == {"": "read", "endless": outcome}


def test_translations_have_their_language_and_do_not_conflict(workspace, web):
    head = '<link rel="alternate" hreflang="en" href="/"><link rel="alternate" hreflang="de-ch" href="/de">'
    head += '<link rel="canonical" href="/">'
    web.pages = {"/": head + product("Anvil", 5, sku="A1"), "/de": head + product("Anvil", 7, sku="A1")}
    summary = workspace.build(web.url)
    records = exported(workspace.site(summary.site))
    assert {(r["language"], r["value"]) for r in records if r.get("predicate") == "price"} == {("en", 5), ("de-CH", 7)}
    assert [r["language"] for r in records if r.get("type") == "Product"] == ["en"]
    assert summary.audit["conflicts"] == 0


@pytest.mark.parametrize(
    ("encoding", "text", "query"),
    [
        ("windows-1256", "رسوم \u200fالتسجيل\u200e هنا", "التسجيل"),
        ("iso-8859-8", "שעות הפתיחה", "הפתיחה"),
        ("shift_jis", "営業時間は九時", "営業時間"),
    ],
)
def test_legacy_encodings_and_right_to_left_text_are_found(workspace, tmp_path, encoding, text, query):
    (folder := write(tmp_path / "site", {"b.html": html("B")})).joinpath("a.html").write_bytes(
        f'<meta charset="{encoding}"><p dir="auto">{text}</p>'.encode(encoding)
    )
    assert workspace.site(workspace.build(folder).site).search(query)[0].text == text


def test_an_encoding_that_is_not_declared_is_guessed_and_a_wrong_one_is_reported():
    assert read("<p>Привет, как дела у вас</p>", "cp1251").main_text() == "Привет, как дела у вас"
    assert read('<meta charset="utf-8"><p>Café au lait</p>', "latin-1").faults == [("wrong_encoding", "/html")]
    for encoding in ("latin-1", "utf-8"):
        text = '# Café au lait\nx = "<meta charset=koi8-r>"'
        assert read_page("a.py", text.encode(encoding), "text/x-python").main_text() == text


@pytest.mark.parametrize(
    ("url", "text", "language"),
    [
        ("pt_BR/a", "Olá", "pt-BR"),
        ("it/a", "Help desk", "und"),
        ("a", "Это новый дом", "ru"),
        ("a", "東京へ行きます", "ja"),
    ],
)
def test_a_page_that_declares_no_language(url, text, language):
    assert read_page(url, text.encode(), "text/html").language == language


def test_teasers_leave_the_text_and_stay_searchable_while_closed_panels_are_content(workspace, tmp_path):
    story = "".join(
        f"<p>The forge has made {thing} since 1921, and each one is still cast, ground and hardened by hand here.</p>"
        for thing in ("anvils", "bolts", "chains", "drills", "eyelets", "files", "gates", "hooks")
    )
    menu = "".join(f'<li class="menu-item item-{n}"><a href="/{n}">Section {n}</a></li>' for n in range(70))
    teasers = "".join(
        f'<div class="card"><h3><a href="/t{n}">Another story {n}</a></h3>'
        "<p>A zeppelin came by on a day in May…</p></div>"
        for n in range(6)
    )
    panel = "<details><summary>Care</summary><p>Oil the face.</p></details>"
    page = f"<nav><ul>{menu}</ul></nav><article><h1>Anvils</h1>{story}{panel}</article>"
    page += f"<div class=posts><h2>You may also like</h2>{teasers}</div>"
    site = workspace.site(workspace.build(write(tmp_path / "site", {"a.html": page})).site)
    stored = site.page("a.html")
    assert stored.markdown.endswith("by hand here.\n\nCare\n\nOil the face.")
    assert {block.label for block in stored.blocks if "zeppelin" in block.text} == {"aside"}
    assert "zeppelin" in site.section("a.html", site.search("zeppelin")[0].locator).markdown


def test_a_question_is_stemmed_in_its_own_language_however_rare_that_is_on_the_site(workspace, tmp_path):
    common = ["en", "de", "fr", "es", "it", "nl", "sv", "da", "pt", "fi"]
    pages = {f"{tag}{n}.html": f'<html lang="{tag}"><p>Debian {tag} {n}</p>' for tag in common for n in range(2)}
    pages["ru.html"] = '<html lang="ru"><p>Сетевые экраны и безопасность</p>'
    site = workspace.site(workspace.build(write(tmp_path / "site", pages)).site)
    assert [hit.url for hit in site.search("сетевой экран для безопасности")] == ["ru.html"]
