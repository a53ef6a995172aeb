"""One request to the ingest API. What it acknowledges is on the disk by then."""

import time
from collections import Counter
from contextlib import closing
from typing import Any

import msgspec

from sitegraph.errors import NotVerifiedError
from sitegraph.ownership.domain import require_verified
from sitegraph.push import wire
from sitegraph.push.authentication import Request, authenticate, invalid_token, spend_nonce
from sitegraph.push.items import body_of, checked_item, require_type, says_the_same, with_field_names
from sitegraph.push.wire import IngestError, Item, Outcome, Refusal, Result, Success
from sitegraph.records.crawl import now
from sitegraph.records.items import item_url
from sitegraph.records.ownership import Connector
from sitegraph.store import pushed
from sitegraph.store.catalog import Catalog
from sitegraph.store.ownership import update_connector
from sitegraph.store.session import Session

_RECEIPT_SECONDS = 86400


def ingest(catalog: Catalog, request: Request) -> Success | Refusal:
    try:
        body = _parse(request)
        # Before the site is looked for, or the refusal would tell a stranger whether it is there.
        request.header("Authorization", 401)
        if not catalog.has(body.website_id):
            raise invalid_token()
        with closing(catalog.open(body.website_id)) as store:
            # Before the write lock is taken, which a stranger must not be able to hold.
            with store.session() as session:
                authenticate(session, request)
            with store.session(write=True, durable=True) as session:
                connector = authenticate(session, request)
                spend_nonce(session, request, connector)
                try:
                    return _Ingest(session, connector, request).run(body)
                except IngestError as error:
                    # The nonce stays spent, so that the request cannot be played again when it would pass.
                    return Refusal(False, error.problem)
    except IngestError as error:
        return Refusal(False, error.problem)


def _parse(request: Request) -> wire.Body:
    try:
        return msgspec.convert(wire.decode(request.body), wire.BODIES[request.action])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise IngestError(400, "request.invalid", f"The body is not valid: {error}.") from None


class _Ingest:
    """Nothing but the connector's last visit is written before all that can refuse the request has passed."""

    def __init__(self, session: Session, connector: Connector, request: Request) -> None:
        self._session, self._connector, self._request = session, connector, request
        self._items = pushed.Items(session)

    def run(self, body: wire.Body) -> Success:
        session, request, connector = self._session, self._request, self._connector.id
        key = request.header("Idempotency-Key")
        software = f"{request.header('X-Connector-Type')} {request.header('X-Connector-Version')}"
        update_connector(session, connector, seen_at=now(), software=software)
        try:
            domain = require_verified(session)
        except NotVerifiedError as error:
            raise IngestError(409, error.code, str(error)) from None
        if request.header("X-Site-Domain").lower() != domain:
            raise IngestError(403, "website.wrong_domain", f"X-Site-Domain must be {domain}.")
        asked = f"{request.action} {request.header('X-Body-Sha256').lower()}"
        if earlier := pushed.receipt(session, connector, key):
            if earlier.request != asked:
                raise IngestError(409, "request.key_reused", "This Idempotency-Key came with another request.")
            outcome = msgspec.json.decode(earlier.reply, type=Outcome)
        else:
            results = self._apply(body, domain)
            counts = Counter(each.status for each in results)
            outcome = Outcome(counts["accepted"], counts["skipped"], counts["failed"], results)
            expires = int(time.time()) + _RECEIPT_SECONDS
            pushed.save_receipt(session, connector, key, expires, pushed.Receipt(asked, msgspec.json.encode(outcome)))
        return Success(True, outcome, wire.Context(session.name, now(), pushed.count_waiting(session), bool(earlier)))

    def _apply(self, body: wire.Body, domain: str) -> list[Result]:
        match body:
            case wire.Single():
                return [self._store(checked_item(body.item, self._connector, domain))]
            case wire.Batch():
                checked = [self._check(each, domain) for each in body.items]
                for number, each in enumerate(() if body.partial else checked, 1):
                    if isinstance(each, Result) and (error := each.error):
                        message = f"Nothing was stored, as item {number} failed: {error.message}"
                        raise IngestError(error.status, error.code, message)
                return [self._store(each) if isinstance(each, Item) else each for each in checked]
            case wire.Deletion():
                require_type(self._connector, body.type)
                return [Result(n, "accepted" if self._items.delete(body.type, n) else "skipped") for n in body.ids]
            case wire.FieldNames():
                require_type(self._connector, body.type)
                return [Result(body.type, "accepted" if self._rename_fields(body) else "skipped")]
        return []

    def _check(self, given: Any, domain: str) -> Item | Result:
        try:
            return checked_item(given, self._connector, domain)
        except IngestError as error:
            name = given.get("id") if isinstance(given, dict) else None
            return Result(str(name)[:256] if isinstance(name, str | int) else None, "failed", error.problem)

    def _store(self, item: Item) -> Result:
        body, held = body_of(item, self._items.field_names(item.type)), self._items.body(item.type, item.id)
        if held and says_the_same(held, body):
            return Result(item.id, "skipped")
        self._items.save(item.type, item.id, item_url(item.url, item.type, item.id), body)
        return Result(item.id, "accepted")

    def _rename_fields(self, body: wire.FieldNames) -> bool:
        if self._items.field_names(body.type) == body.fields:
            return False
        self._items.save_field_names(body.type, body.fields, lambda held: with_field_names(held, body.fields))
        return True
