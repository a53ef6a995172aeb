"""The tables. Every row carries its site, and rows of the graph carry the runs in which they begin and end."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    PrimaryKeyConstraint,
    Table,
    Text,
)
from sqlalchemy.schema import SchemaItem

metadata = MetaData()
TEXT = Text().with_variant(Text(collation="C"), "postgresql")
"""Compared and sorted by its bytes on both databases, whatever the server's locale."""


def column(name: str, kind: Any = TEXT, *, optional: bool = False) -> Column[Any]:
    return Column(name, kind, nullable=optional)


def site_table(name: str, key: tuple[str, ...], *items: SchemaItem) -> Table:
    keys = [PrimaryKeyConstraint("site", *key)] if key else []
    return Table(name, metadata, column("site", Integer), *items, *keys)


def _span_of_runs() -> list[Column[Any]]:
    """The row holds from `begin_run` up to, and not including, `end_run`. A current row has no end."""
    return [column("begin_run", Integer), column("end_run", Integer, optional=True)]


def _versioned(name: str, *items: SchemaItem) -> Table:
    """A table with a row for each state of each record. A record lives from `first_run` until `retired_run`."""
    return site_table(
        name,
        ("id", "begin_run"),
        column("id"),
        *_span_of_runs(),
        column("first_run", Integer),
        column("retired_run", Integer, optional=True),
        column("digest", BigInteger),
        *items,
    )


def _provenance() -> list[Column[Any]]:
    return [column("method"), column("confidence", Double), column("sources", Integer)]


def _statement() -> list[Column[Any]]:
    flags = [column(name, Boolean) for name in ("conflict", "pinned", "orphaned")]
    return [column("subject"), column("subject_name"), column("predicate"), column("position", Integer), *flags]


sites = Table(
    "sites",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", TEXT, nullable=False, unique=True),
    column("source"),
    column("source_key"),
    column("options"),
    column("current_run", Integer),
    column("oldest_run", Integer),
    # The digest of what the derived relations were made from.
    column("related", BigInteger, optional=True),
)

runs = site_table(
    "runs",
    ("number",),
    column("number", Integer),
    column("status"),
    column("started_at"),
    column("finished_at", optional=True),
    column("cost_usd", Double),
    column("inputs", BigInteger),
    column("proposals", BigInteger, optional=True),
    column("summary", optional=True),
    column("error", optional=True),
)

visits = site_table(
    "visits",
    (),
    column("url"),
    column("outcome"),
    column("detail"),
    column("depth", Integer),
    column("found_by"),
    Index("visits_by_depth", "site", "depth"),
    # An address that was not read can be longer than PostgreSQL indexes.
    Index("visits_by_url", "site", "url").ddl_if("sqlite"),
)

unresolved = site_table("unresolved", (), column("url"), column("locator"), column("target"))
"""A folder's references to files that are not there."""

snapshots = site_table("snapshots", ("checksum",), column("checksum"), column("body", LargeBinary))

# `readings` and `extractions` are caches. Their blobs are only ever decoded by the code version that wrote them.
readings = site_table(
    "readings",
    ("url", "checksum"),
    column("url"),
    column("checksum"),
    column("content_type"),
    column("retrieved_at"),
    column("etag"),
    column("modified"),
    column("run", Integer),
    column("version", BigInteger),
    column("outline", LargeBinary),
    column("page", LargeBinary),
)

extractions = site_table(
    "extractions",
    ("page",),
    column("page"),
    column("version", BigInteger),
    column("digest", BigInteger),
    column("links_digest", BigInteger),
    column("repeats", LargeBinary),
    column("claims", LargeBinary),
    column("traits", LargeBinary),
    # For a page that is resolved alone, the ids of its records, with spaces between them. Any version reads these.
    column("records", optional=True),
)

proposals = site_table(
    "proposals",
    ("page", "origin", "section"),
    column("page"),
    column("origin"),
    column("section", BigInteger),
    column("digest", BigInteger),
    column("content", LargeBinary),
)
"""What a model or an import said of a section, as JSON. The graph is made from these, so they are no cache."""

replies = site_table(
    "replies", ("key",), column("key", BigInteger), column("digest", BigInteger), column("content", LargeBinary)
)
"""A model's valid replies, by the digest of the prompt's version, the model and the section."""

routes = site_table("routes", ("page",), column("page"), column("checksum"), column("types"))

pages = _versioned(
    "pages",
    column("url"),
    column("title"),
    column("about", optional=True),
    column("checksum"),
    column("content_type"),
    column("language"),
    # The rest is not history: each build updates it in the current row.
    column("last_seen"),
    column("etag"),
    column("modified"),
    column("confirmed", Boolean),
    column("rank", Double),
    column("links_in", Integer),
    column("links_out", Integer),
    Index("pages_by_url", "site", "url"),
)

links = site_table(
    "links",
    (),
    *_span_of_runs(),
    column("source"),
    column("target"),
    column("locator"),
    column("text"),
    column("chrome", Boolean),
    column("type"),
    column("derived", Boolean),
    column("score", Double, optional=True),
    column("reason"),
    Index("links_by_source", "site", "source"),
    Index("links_by_target", "site", "target"),
)

entities = _versioned(
    "entities",
    *_provenance(),
    column("type"),
    column("name"),
    column("name_key"),
    column("aliases"),
    column("context"),
    column("generic", Boolean),
    column("former_ids"),
    column("language"),
    Index("entities_by_name", "site", "name_key"),
)

facts = _versioned(
    "facts",
    *_provenance(),
    *_statement(),
    column("value"),
    column("value_type"),
    column("number", Double, optional=True),
    column("display"),
    column("unit", optional=True),
    column("currency", optional=True),
    column("language"),
    Index("facts_by_subject", "site", "subject"),
)

relations = _versioned(
    "relations",
    *_provenance(),
    *_statement(),
    column("object"),
    column("object_name"),
    column("dangling", Boolean),
    Index("relations_by_subject", "site", "subject"),
    Index("relations_by_object", "site", "object"),
)

quotes = site_table(
    "quotes",
    ("record", "begin_run", "position"),
    column("record"),
    column("begin_run", Integer),
    column("position", Integer),
    column("url"),
    column("locator"),
    column("block", Integer),
    column("start", Integer),
    column("quote"),
    column("retrieved_at"),
)
"""The evidence of each row of `entities`, `facts` and `relations`."""

rejections = site_table(
    "rejections", (), column("url"), column("reason"), column("locator"), column("statement"), column("quote")
)

hidden = site_table(
    "hidden",
    (),
    column("subject"),
    column("predicate", optional=True),
    column("display", optional=True),
    column("decision", BigInteger),
    Index("hidden_by_subject", "site", "subject"),
)
"""What the owner hid. It is kept out of earlier runs too. No predicate hides the entity, and no display all values."""

redactions = site_table(
    "redactions", (), column("url"), column("locator"), column("text"), column("decision", BigInteger)
)
"""Where a hidden value is written."""

# The search index holds the current graph only, and is made again from the snapshots whenever the code changes.
passages = Table(
    "passages",
    metadata,
    column("site", Integer),
    Column("id", Integer, nullable=False, autoincrement=False),
    column("page"),
    column("position", Integer),
    column("kind"),
    # 0 for the first part of an entry.
    column("part", Integer),
    column("anchor"),
    # From 0 to 1: how likely this kind of text is to state a thing, and not just to point at it.
    column("prior", Double),
    column("name_terms"),
    column("context_terms"),
    column("body_terms"),
    column("content", LargeBinary),
    # The text of the links that lead to the page, on its first passage.
    column("incoming_terms"),
    # Each site numbers its own. SQLite's full-text index needs the number alone as the key.
    PrimaryKeyConstraint("id").ddl_if("sqlite"),
    Index("passages_by_id", "site", "id", unique=True).ddl_if("postgresql"),
    Index("passages_by_page", "site", "page", "position", "anchor").ddl_if("sqlite"),
    Index("passages_of_page", "site", "page", "position").ddl_if("postgresql"),
)

passage_names = site_table(
    "passage_names",
    (),
    column("name"),
    column("passage", Integer),
    column("strength", Double),
    Index("passage_names_by_name", "site", "name"),
)
"""The names by which a question, or another passage, may mention a passage."""

search_totals = site_table("search_totals", (), column("passages", Integer), column("body_chars", BigInteger))

vectors = site_table("vectors", ("digest",), column("digest", BigInteger), column("vector", LargeBinary))
"""A passage's embeddings, one after another, by the digest of the model and the text. Each is of unit length,
in little-endian 16-bit floats."""

passage_vectors = site_table("passage_vectors", ("passage",), column("passage", Integer), column("digest", BigInteger))

embedders = site_table("embedders", (), column("model"), column("url"), column("revision", Integer))
"""The model of a site's vectors. `revision` counts the times that they were brought up to date."""

ownership = site_table(
    "ownership",
    (),
    column("domain"),
    column("method"),
    column("token"),
    column("state"),
    column("since"),
    column("verified_at", optional=True),
    column("checked_at", optional=True),
    column("detail"),
)

connectors = site_table(
    "connectors",
    ("id",),
    column("id"),
    column("name"),
    column("types"),
    # Derived from the token's secret, which is not kept.
    column("key", LargeBinary),
    column("created_at"),
    column("revoked_at", optional=True),
    column("seen_at", optional=True),
    column("software"),
)

nonces = site_table(
    "nonces",
    ("connector", "nonce"),
    column("connector"),
    column("nonce"),
    column("expires", BigInteger),
    Index("nonces_by_expiry", "site", "expires"),
)

receipts = site_table(
    "receipts",
    ("connector", "key"),
    column("connector"),
    column("key"),
    column("expires", BigInteger),
    column("request"),
    column("reply", LargeBinary),
    Index("receipts_by_expiry", "site", "expires"),
)
"""The reply to each idempotency key."""

items = site_table(
    "items",
    ("type", "id"),
    column("type"),
    column("id"),
    column("url"),
    column("checksum"),
    column("received_at"),
    column("revision", BigInteger),
    column("is_waiting", Boolean),
    column("body", LargeBinary, optional=True),
    Index("items_by_revision", "site", "revision"),
    Index("items_waiting", "site", "is_waiting"),
)
"""What a CMS pushed. A deleted item has no body."""

field_names = site_table("field_names", ("type",), column("type"), column("names"))

enrichments = site_table("enrichments", ("key",), column("key", BigInteger), column("content", LargeBinary))
"""What a model added to a chunk of a node, as JSON, by the digest of the text and the facts that it was shown."""
