import pytest


@pytest.fixture(autouse=True)
def database(own_settings, postgres_url, monkeypatch):
    monkeypatch.setenv("SITEGRAPH_DATABASE_URL", postgres_url)
    return postgres_url
