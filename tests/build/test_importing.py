from unittest.mock import Mock

from sitegraph.views.pages import find_page


def test_an_unknown_page_is_searched_for_once(college, monkeypatch):
    monkeypatch.setattr("sitegraph.build.importing.find_page", search := Mock(wraps=find_page))
    report = college.import_claims([{"url": "gone.html", "quote": "Acme", "subject": "Acme"}] * 3)
    assert (report.rejected, search.call_count) == ({"unknown_page": 3}, 1)
    assert all("gone.html" in each.detail for each in report.claims)
