"""Pushed items, and what keeps a request from counting twice."""

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

import msgspec
from sqlalchemy import ColumnElement, Table, and_, delete, func, select, update

from sitegraph.readers.media import PUSHED_ITEM
from sitegraph.records.crawl import Copy, now
from sitegraph.records.ids import checksum
from sitegraph.store.session import Session
from sitegraph.store.tables import field_names, items, nonces, receipts

type FieldNames = Mapping[str, str | None]


class Receipt(NamedTuple):
    request: str
    reply: bytes


class Pushed(NamedTuple):
    type: str
    id: str
    copy: Copy


class Items:
    """All the changes of one transaction share a revision."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._revision = last_revision(session) + 1
        names = session.mapping(select(*field_names.c["type", "names"]).where(session.ours(field_names)))
        self._names: dict[str, FieldNames] = {kind: msgspec.json.decode(text) for kind, text in names.items()}

    def body(self, type: str, name: str) -> bytes | None:
        return item_body(self._session, type, name)

    def save(self, type: str, name: str, url: str, body: bytes) -> None:
        self._session.execute(delete(items).where(_one(self._session, type, name)))
        self._session.insert(items, [(type, name, url, checksum(body), now(), self._revision, True, body)])

    def delete(self, type: str, name: str) -> bool:
        """Whether it was there."""
        if is_there := self.body(type, name) is not None:
            self._change(type, name, body=None, checksum="")
        return is_there

    def field_names(self, type: str) -> FieldNames:
        return self._names.get(type, {})

    def save_field_names(self, type: str, names: FieldNames, rewrite: Callable[[bytes], bytes]) -> None:
        session = self._session
        self._names[type] = names
        session.replace_all(field_names, ((k, msgspec.json.encode(v).decode()) for k, v in self._names.items()))
        for each in list_pushed(session):
            if each.type == type and (body := self.body(type, each.id)):
                self._change(type, each.id, body=(body := rewrite(body)), checksum=checksum(body))

    def _change(self, type: str, name: str, **values: object) -> None:
        changed = update(items).where(_one(self._session, type, name))
        self._session.execute(changed.values(revision=self._revision, is_waiting=True, **values))


def _one(session: Session, type: str, name: str) -> ColumnElement[bool]:
    return and_(session.ours(items), items.c.type == type, items.c.id == name)


def item_body(session: Session, type: str, name: str) -> bytes | None:
    body = session.scalar(select(items.c.body).where(_one(session, type, name)))
    return None if body is None else bytes(body)


def list_pushed(session: Session) -> list[Pushed]:
    found = select(*items.c["type", "id", "url", "checksum", "received_at"])
    rows = session.stream(found.where(session.ours(items), items.c.checksum != ""))
    return [Pushed(type, name, Copy(url, digest, PUSHED_ITEM, when)) for type, name, url, digest, when in rows]


def last_revision(session: Session) -> int:
    return session.scalar(select(func.max(items.c.revision)).where(session.ours(items))) or 0


def applied_revision(session: Session) -> int:
    """The last revision that the graph holds."""
    return session.scalar(select(func.max(items.c.revision)).where(session.ours(items), ~items.c.is_waiting)) or 0


def count_waiting(session: Session) -> int:
    return int(session.scalar(select(func.count()).where(session.ours(items), items.c.is_waiting)))


def mark_applied(session: Session, revision: int) -> None:
    waiting = update(items).where(session.ours(items), items.c.is_waiting, items.c.revision <= revision)
    session.execute(waiting.values(is_waiting=False))


def spend_nonce(session: Session, connector: str, nonce: str, expires: int) -> bool:
    """False if it was spent before."""
    _forget_expired(session, nonces)
    spent = select(nonces.c.nonce).where(session.ours(nonces), nonces.c.connector == connector, nonces.c.nonce == nonce)
    if is_new := session.scalar(spent) is None:
        session.insert(nonces, [(connector, nonce, expires)])
    return is_new


def receipt(session: Session, connector: str, key: str) -> Receipt | None:
    _forget_expired(session, receipts)
    found = select(*receipts.c["request", "reply"]).where(
        session.ours(receipts), receipts.c.connector == connector, receipts.c.key == key
    )
    return next((Receipt(request, bytes(reply)) for request, reply in session.rows(found)), None)


def save_receipt(session: Session, connector: str, key: str, expires: int, given: Receipt) -> None:
    session.insert(receipts, [(connector, key, expires, *given)])


def _forget_expired(session: Session, table: Table) -> None:
    session.execute(delete(table).where(session.ours(table), table.c.expires < int(time.time())))
