"""PostgreSQL for tests: an empty database on the server that CI starts."""

import os
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg
import pytest

SERVER = os.environ.get("SITEGRAPH_TEST_POSTGRES_URL")


def require_server():
    if not SERVER:
        pytest.skip("SITEGRAPH_TEST_POSTGRES_URL names no server; .ci/run starts one")


def run_sql(url, statement, *parameters):
    with psycopg.connect(url, autocommit=True, options="-c search_path=sitegraph") as connection:
        cursor = connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def new_database(name, how=""):
    require_server()
    name = f"sitegraph_test_{name}_{os.getpid()}"
    run_sql(SERVER, f"CREATE DATABASE {name} {how}")
    try:
        yield SERVER.replace(f"{urlsplit(SERVER).netloc}{urlsplit(SERVER).path}", f"{urlsplit(SERVER).netloc}/{name}")
    finally:
        run_sql(SERVER, f"DROP DATABASE {name} WITH (FORCE)")


def empty(url):
    """Many times faster than making the tables again."""
    tables = run_sql(
        url,
        "SELECT tablename FROM pg_tables WHERE schemaname = 'sitegraph' "
        "AND tablename NOT IN ('alembic_version', 'queue_migrations')",
    )
    if tables:
        run_sql(url, "; ".join(f"DELETE FROM {name}" for (name,) in tables))
