"""The shape of an error."""

from http import HTTPStatus

import msgspec
from msgspec import Struct
from starlette.responses import Response

from sitegraph import errors
from sitegraph.errors import JobBusyError, RefusedError
from sitegraph.push import wire
from sitegraph.service.errors import OverloadedError, reworded

_KINDS: dict[type[Exception], tuple[int, str]] = {
    errors.UsageError: (400, "bad_request"),
    RefusedError: (403, "forbidden"),
    errors.NotFoundError: (404, "not_found"),
    errors.NotVerifiedError: (409, errors.NotVerifiedError.code),
    errors.BusyError: (409, "busy"),
    errors.BuildError: (422, "build_failed"),
    OverloadedError: (429, "too_many_builds"),
    errors.ModelError: (502, "model_failed"),
    errors.StoreError: (503, "store_failed"),
}
_CODES = {**dict(_KINDS.values()), 413: "too_large", 500: "internal"}


class Problem(Struct, omit_defaults=True):
    code: str
    message: str
    job: str = ""
    """For `busy`: the job that is building the site, if there is one."""


class Failure(Struct):
    error: Problem


def failure_of(error: Exception) -> tuple[int, Failure]:
    status = next((status for kind, (status, _) in _KINDS.items() if isinstance(error, kind)), 500)
    if not isinstance(error, errors.SitegraphError):
        return status, Failure(Problem(_CODES[status], "sitegraph failed. The server's log has the details."))
    job = error.job if isinstance(error, JobBusyError) else ""
    return status, Failure(Problem(error.code or _CODES[status], reworded(str(error)), job))


def refusal(path: str, status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    code = _CODES.get(status) or HTTPStatus(status).name.lower()
    if path.startswith(wire.PREFIX):
        return ingest_refusal(status, code, message, headers)
    return json_response(Failure(Problem(code, message)), status, headers)


def ingest_refusal(status: int, code: str, message: str, headers: dict[str, str] | None = None) -> Response:
    """The node format gives the ingest API a shape of its own."""
    return json_response(wire.Refusal(False, wire.IngestError(status, code, message).problem), status, headers)


def json_response(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(value), status, headers, "application/json")
