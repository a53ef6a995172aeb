"""What a build hands to other workers, and what they hand back. It is data alone: nothing here is unpickled."""

from collections.abc import Callable
from compression import zstd
from functools import cache
from typing import Any, NamedTuple, get_type_hints

from msgspec import Raw, Struct, convert
from msgspec.msgpack import Decoder, Encoder

from sitegraph.build.jobs import extract_job, read_job
from sitegraph.queue.attempts import Attempt
from sitegraph.resolve.schema import PredicateRule, Schema, TypeRule
from sitegraph.sources.web.fetch import Request, Response
from sitegraph.structure.packing import compress

JOBS: dict[str, Callable[..., Any]] = {"read": read_job, "extract": extract_job}
"""What a build's pool may have another host do."""


class Calls(Struct, tag="calls"):
    job: str
    arguments: list[Raw]


class Wanted(NamedTuple):
    request: Request
    known: str
    """The checksum of the copy that the build has read already."""


class Fetches(Struct, tag="fetches", kw_only=True):
    """Requests to one origin. The build has checked each against its scope and robots.txt."""

    attempt: Attempt
    origin: str
    named: list[str]
    header_env: list[tuple[str, str]]
    settings: dict[str, Any]
    """Those that decide what a request gives, so that it does not matter who makes it."""
    refusals: int
    only_on: str
    """For a loopback address, the name of the host that it stands for."""
    wanted: list[Wanted]


class Outcome[T](Struct, array_like=True):
    """With neither field, the worker could not do it, and the build does it itself."""

    value: T | None = None
    error: tuple[str, str] | None = None


class Fetched(Struct):
    outcomes: list[Outcome[Response]]
    refusals: int | None
    """None if the worker did not get through, and so knows nothing of the host."""


def _encode_schema(schema: Schema) -> object:
    return schema.types, schema.predicates


def _decode_schema(_: type, value: object) -> Schema:
    return Schema(*convert(value, tuple[dict[str, TypeRule], dict[str, PredicateRule]]))


encode = Encoder(enc_hook=_encode_schema).encode


@cache
def _decoder(kind: Any) -> Decoder[Any]:
    return Decoder(kind, dec_hook=_decode_schema)


def pack(value: object) -> bytes:
    return compress(encode(value))


def unpack(packed: bytes, kind: Any) -> Any:
    return _decoder(kind).decode(zstd.decompress(packed))


@cache
def _signature(job: str) -> tuple[Any, Any]:
    *arguments, result = get_type_hints(JOBS[job]).values()
    return tuple[*arguments], list[Outcome[result]]  # type: ignore[valid-type]


def arguments_of(calls: Calls) -> list[tuple[Any, ...]]:
    return list(map(_decoder(_signature(calls.job)[0]).decode, calls.arguments))


def outcomes_of(job: str, reply: bytes) -> list[Outcome[Any]]:
    return unpack(reply, _signature(job)[1])  # type: ignore[no-any-return]
