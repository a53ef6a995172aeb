"""PostgreSQL for tests: databases on the server that CI starts, and servers of their own."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest
from sqlalchemy import text

SERVER = os.environ.get("SITEGRAPH_TEST_POSTGRES_URL")


def require_server():
    if not SERVER:
        pytest.skip("SITEGRAPH_TEST_POSTGRES_URL names no server; .ci/run starts one")


def run_sql(url, statement, *parameters):
    with psycopg.connect(url, autocommit=True, options="-c search_path=sitegraph") as connection:
        cursor = connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else None


def stored(site, statement):
    """Run SQL on the tables of the site's own database, which holds no other site."""
    with site._store.session(write=True) as session:
        result = session.connection.execute(text(statement))
        return list(map(tuple, result)) if result.returns_rows else None


@contextmanager
def new_database(name, how=""):
    require_server()
    name = f"sitegraph_test_{name}_{os.getpid()}"
    run_sql(SERVER, f"CREATE DATABASE {name} {how}")
    try:
        yield SERVER.replace(f"{urlsplit(SERVER).netloc}{urlsplit(SERVER).path}", f"{urlsplit(SERVER).netloc}/{name}")
    finally:
        run_sql(SERVER, f"DROP DATABASE {name} WITH (FORCE)")


class Cluster:
    """A server of a test's own, which it may crash. It listens only on a socket in its folder."""

    def __init__(self, variable):
        if not (programs := os.environ.get(variable)):
            pytest.skip(f"{variable} names no folder of PostgreSQL's programs; .ci/run installs them")
        self._programs = Path(programs)
        # PostgreSQL refuses to run as root, and a socket's path must be short.
        self._user = "postgres" if os.geteuid() == 0 else None
        self._folder = Path(tempfile.mkdtemp())
        if self._user:
            shutil.chown(self._folder, self._user)
        self.url = f"postgresql://postgres@/postgres?host={self._folder}"

    def __enter__(self):
        self._run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale", "C", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "-l", self._folder / "log", "-o", f"-k {self._folder} -h '' -F")

    def crash(self):
        if (self._folder / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-m", "immediate")

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder, *arguments]
        subprocess.run(command, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)


def empty(url):
    """Many times faster than making the tables again."""
    tables = run_sql(
        url,
        "SELECT tablename FROM pg_tables WHERE schemaname = 'sitegraph' "
        "AND tablename NOT IN ('alembic_version', 'queue_migrations')",
    )
    if tables:
        run_sql(url, "; ".join(f"DELETE FROM {name}" for (name,) in sorted(tables)))
