"""SQLite looks rows up by their keys, although every index starts with the site."""

import pytest
from sqlalchemy import Engine, event

pytestmark = pytest.mark.only_on("sqlite")
LARGE_TABLES = {"facts", "relations", "quotes", "passages"}


def test_a_question_and_a_path_scan_no_large_table(college):
    def explain(_connection, cursor, statement, parameters, *_):
        if statement.startswith(("SELECT", "WITH")):
            steps.extend(row[3] for row in cursor.connection.execute(f"EXPLAIN QUERY PLAN {statement}", parameters))

    # The first question also loads what the index keeps in memory.
    college.ask("What is the tuition of Boatbuilding?")
    steps = []
    event.listen(Engine, "before_cursor_execute", explain)
    try:
        assert college.ask("Who teaches Marine Biology?").citations
        assert college.path("Ada Okafor", "Marine Biology")
    finally:
        event.remove(Engine, "before_cursor_execute", explain)
    reads = [step for step in steps if LARGE_TABLES.intersection(step.split())]
    assert reads
    assert [step for step in reads if step.startswith("SCAN") or step.endswith("(site=?)")] == []
