"""Create the schema in an empty database."""

from sqlalchemy import Connection, LargeBinary, text

from sitegraph.errors import StoreError
from sitegraph.store import tables
from sitegraph.store.postgres import full_text
from sitegraph.store.postgres import tables as own_tables

NAME = "sitegraph"
_OLDEST_SERVER = 14


def create(connection: Connection) -> None:
    run = connection.exec_driver_sql
    if (connection.dialect.server_version_info or ())[:1] < (_OLDEST_SERVER,):
        raise StoreError(f"sitegraph needs PostgreSQL {_OLDEST_SERVER} or later.")
    if (encoding := connection.scalar(text("SHOW server_encoding"))) != "UTF8":
        raise StoreError(f"The database's encoding is {encoding}. Make one with `createdb -E UTF8 -T template0`.")
    # An administrator may have made it for a role that is not allowed to.
    if connection.scalar(text("SELECT to_regnamespace(:name)"), {"name": NAME}) is None:
        run(f"CREATE SCHEMA {NAME}")
    for metadata in (tables.metadata, own_tables.metadata):
        metadata.create_all(connection, checkfirst=False)
        for table in metadata.tables.values():
            # The planner would take a site that its last sample missed to have one row, and then scan it for each row.
            changes = ["ALTER site SET STATISTICS 0"] if "site" in table.c else []
            # Most blobs are compressed already, and PostgreSQL's own compression is slow.
            changes += [
                f'ALTER "{each.name}" SET STORAGE EXTERNAL' for each in table.c if isinstance(each.type, LargeBinary)
            ]
            run(f"ALTER TABLE {table.name} {', '.join([*changes, 'SET (toast_tuple_target = 8160)'])}")
    full_text.create(connection)
