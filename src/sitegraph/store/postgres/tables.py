"""The tables that only PostgreSQL has: its index of terms, the owner's files, and what workers share."""

from sqlalchemy import (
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


def _key(name: str, kind: object = TEXT) -> Column[object]:
    return Column(name, kind, primary_key=True, autoincrement=False)  # type: ignore[arg-type]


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
    column("site_name"),
    column("cause"),
    column("state"),
    column("request"),
    column("status"),
    column("error_kind"),
    # Only the latest attempt may report.
    column("attempt", Integer),
    column("events", Integer),
    # What a model has been asked for over all attempts, with each unanswered call at its worst.
    column("spent"),
    Column("changed_at", DateTime(timezone=True), nullable=False, server_default=func.now()),
    Index("builds_by_state", "state"),
    Index("builds_by_site", "site_name", "number"),
)

build_events = Table("build_events", metadata, _key("build"), _key("number", Integer), column("event", LargeBinary))

batches = Table(
    "batches",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    column("build"),
    column("request", LargeBinary),
    column("reply", LargeBinary, optional=True),
    Index("batches_by_build", "build"),
)

schedules = Table(
    "schedules",
    metadata,
    _key("site", Integer),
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
