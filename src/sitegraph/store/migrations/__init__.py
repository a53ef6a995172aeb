"""Bring a database to the current version. Alembic is slow to import, so only an old database loads it."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from sqlalchemy import Column, Connection, MetaData, String, Table, insert, inspect, select

from sitegraph.errors import StoreError

HEAD = "0001"
_versions = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def migrate(
    transaction: Callable[[bool], AbstractContextManager[Connection]], name: str, create: Callable[[Connection], None]
) -> None:
    """`create` makes the current tables in an empty database."""
    with transaction(False) as connection:
        version = _version(connection)
    if version == HEAD:
        return
    if version is not None and version > HEAD:
        raise StoreError(f"A newer sitegraph has written {name}. Upgrade sitegraph to open it.")
    with transaction(True) as connection:
        # Another process may have been quicker.
        if _version(connection) is not None:
            upgrade(connection)
            return
        create(connection)
        _versions.create(connection)
        connection.execute(insert(_versions).values(version_num=HEAD))


def upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    command.upgrade(config, "head")


def _version(connection: Connection) -> str | None:
    if not inspect(connection).has_table(_versions.name):
        return None
    version: str | None = connection.scalar(select(_versions.c.version_num))
    return version
