"""The tables that only PostgreSQL has: its index of terms, the owner's files, and what workers share."""

from typing import Any

from sqlalchemy import (
    ARRAY,
    BigInteger,
    Column,
    DateTime,
    Double,
    Identity,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    func,
)

from sitegraph.store.tables import TEXT, column

metadata = MetaData()


def _key(name: str, kind: Any = TEXT) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _count(name: str, kind: Any = BigInteger) -> Column[Any]:
    return Column(name, kind, nullable=False, server_default="0")


passage_terms = Table(
    "passage_terms",
    metadata,
    _key("site", Integer),
    _key("term"),
    # How many passages have the term in each indexed column.
    *(column(name, Integer) for name in ("name_terms", "context_terms", "body_terms", "incoming_terms")),
    column("body_uses", Integer),
)

owners_files = Table(
    "owners_files",
    metadata,
    # By name, as the decisions outlive their site.
    _key("site_name"),
    _key("kind"),
    column("text"),
    # The file that mirrors the text, and what it held when the two were last the same.
    column("host"),
    column("path"),
    column("mirrored"),
)

builds = Table(
    "builds",
    metadata,
    _key("id"),
    Column("number", BigInteger, Identity()),
    # Not `site`, as a job outlives the site of a first build that failed.
    column("site_id", Integer),
    column("site_name"),
    column("cause"),
    column("state"),
    column("request"),
    column("status"),
    Column("error_kind", TEXT, nullable=False, server_default=""),
    # Only the latest attempt may report.
    _count("attempt"),
    _count("lost_attempts"),
    _count("events"),
    # What a model was asked for over all attempts, with each unanswered call at its worst.
    _count("model_tokens"),
    _count("model_usd", Double),
    column("model_sections", ARRAY(BigInteger), optional=True),
    Column("changed_at", DateTime(timezone=True), nullable=False, server_default=func.now()),
    Index("builds_by_state", "state"),
    Index("builds_by_site", "site_id"),
)

build_events = Table("build_events", metadata, _key("build"), _key("number", Integer), column("event", LargeBinary))

batches = Table(
    "batches",
    metadata,
    _key("id"),
    column("build"),
    column("request", LargeBinary),
    column("reply", LargeBinary, optional=True),
    # A crash of the server ends the build that waits for these, and its next attempt makes its own.
    prefixes=["UNLOGGED"],
)

schedules = Table(
    "schedules",
    metadata,
    _key("site", Integer),
    column("request"),
    column("seconds", BigInteger),
    column("due", DateTime(timezone=True)),
)

hosts = Table(
    "hosts",
    metadata,
    _key("origin"),
    # In seconds since 1970 by the database's clock, which all workers agree on.
    column("asked_at", Double),
    column("paused_until", Double),
    # Each request writes here, and nothing here is worth a wait for the disk.
    prefixes=["UNLOGGED"],
)

queue_migrations = Table("queue_migrations", metadata, _key("name"))
"""Procrastinate's migrations that its tables have had. It keeps no record of them itself."""
