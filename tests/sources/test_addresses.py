import gzip

import pytest

from sitegraph import UsageError
from sitegraph.records.urls import resolve
from sitegraph.sources.cookies import cookie_header
from sitegraph.sources.target import parse_target
from sitegraph.sources.web.listings import parse_llms_txt, parse_sitemap


def test_only_what_stands_before_the_host_is_a_login():
    assert resolve("https://x.example/", "/go?to=ftp://me@y.example/") == "https://x.example/go?to=ftp://me@y.example/"
    assert resolve("https://x.example/", "//ada:pw@y.example/a@b") == "https://y.example/a@b"
    assert parse_target("https://x.example?mail=ada@y.example").headers == {}
    assert parse_target("https://a:b@x.example?mail=ada@y.example").headers == {"Authorization": "Basic YTpi"}


def test_a_listed_address_is_read_whole():
    body = b"<urlset><loc>https://x.example/?a[]=1</loc><loc><![CDATA[https://x.example/?b[1]]]></loc></urlset>"
    assert parse_sitemap(body).pages == ["https://x.example/?a[]=1", "https://x.example/?b[1]"]
    assert parse_llms_txt(b"[A](/a.md#top) [B](/b/index.md)").pages == ["/a", "/b/"]


def test_a_sitemap_that_is_cut_off_does_not_pass_for_the_whole_list():
    packed = gzip.compress("".join(f"https://x.example/{n}\n" for n in range(1000)).encode())
    assert len(parse_sitemap(packed + b"<!-- cached -->").pages) == 1000
    with pytest.raises(ValueError, match="cut off"):
        parse_sitemap(packed[: len(packed) // 2])


def test_a_cookie_whose_time_is_no_number(tmp_path):
    (jar := tmp_path / "jar").write_text("x.example\tFALSE\t/\tFALSE\t--5\tname\tvalue")
    with pytest.raises(UsageError, match="line 1"):
        cookie_header(jar, "https://x.example/")
