"""Every setting and its default. A value comes from a flag, then `SITEGRAPH_*`, then `sitegraph.toml`."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs
from msgspec import Meta, Struct

from sitegraph.errors import UsageError
from sitegraph.files import parse_toml, read_text

type _Count = Annotated[int, Meta(ge=1)]
type _Seconds = Annotated[float, Meta(ge=0, le=86400)]
type _Amount = Annotated[float, Meta(ge=0, le=1e9)]

FILE_NAME = "sitegraph.toml"
DATABASE_URL_ADVICE = (
    "`database_url` takes an address such as postgresql://USER:PASSWORD@HOST/DATABASE. "
    "Write a %, @ or / in the password as %25, %40 or %2F."
)
_DATABASE_URL = r"^$|^postgres(ql)?(\+psycopg)?://([^/@\s]*@)?[^/@\s]*(/[^@\s]*)?$"
_SECRETS_IN_ADDRESS = re.compile(
    r"(?<=://)[^/\s]*@|(?<=[?&])([\w-]*(?:key|token|secret|sig|password)[\w-]*=)[^&\s]+", re.IGNORECASE
)


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    home: Annotated[str, Meta(description="The folder that holds the sites.")] = ""
    database_url: Annotated[
        str, Meta(pattern=_DATABASE_URL, description="A PostgreSQL database to hold the sites instead.")
    ] = ""
    max_pages: Annotated[_Count, Meta(description="The most pages that a crawl reads.")] = 5000
    connections: Annotated[_Count, Meta(description="Requests in flight to one host.")] = 4
    authorized_connections: Annotated[_Count, Meta(description="The same, with `--authorized`.")] = 16
    delay: Annotated[_Seconds, Meta(description="Seconds between requests, unless Crawl-delay asks for more.")] = 0.1
    timeout: Annotated[float, Meta(gt=0, le=86400, description="Seconds that one request may take in all.")] = 30.0
    max_wait: Annotated[_Seconds, Meta(description="The longest `Retry-After` that is waited for.")] = 120.0
    max_page_bytes: Annotated[_Count, Meta(description="The largest page, after decompression.")] = 32 << 20
    max_code_bytes: Annotated[_Count, Meta(description="The largest source file in a folder.")] = 512 << 10
    public_only: Annotated[bool, Meta(description="Fetch from no private address, even one that you name.")] = False
    ca_file: Annotated[str, Meta(description="More certificate authorities to trust, as a PEM file.")] = ""
    dns_server: Annotated[str, Meta(description="The DNS server that ownership checks ask, as IP[:PORT].")] = ""
    browser: Annotated[str, Meta(description="Chromium's path, or `off`. By default, the one on the PATH.")] = ""
    workers: Annotated[int, Meta(ge=0, description="Processes that read a large site. 0 is one a core, up to 8.")] = 0
    worker_timeout: Annotated[
        float, Meta(ge=1, le=86400, description="Seconds of silence after which a worker's jobs go to another.")
    ] = 30.0
    log_format: Annotated[Literal["text", "json"], Meta(description="Of servers and workers: `text` or `json`.")] = (
        "text"
    )
    stale_days: Annotated[_Count, Meta(description="Days unconfirmed after which a record is stale.")] = 90
    embed: Annotated[bool, Meta(description="Give every build `--embed`.")] = False
    embed_model: Annotated[str, Meta(description="The default for `--embed-model`.")] = ""
    embed_url: Annotated[str, Meta(description="The default for `--embed-url`.")] = ""
    rerank_model: Annotated[str, Meta(description="A model at the embedding endpoint that reorders the hits.")] = ""
    model: Annotated[str, Meta(description="The model that writes answers, as PROVIDER:NAME.")] = ""
    model_url: Annotated[str, Meta(description="The default for `--model-url`.")] = ""
    model_calls: Annotated[_Count, Meta(description="Calls in flight to a model.")] = 4
    model_timeout: Annotated[float, Meta(gt=0, le=86400, description="Seconds that one call may take.")] = 600.0
    model_output_tokens: Annotated[_Count, Meta(description="The longest reply, with its reasoning.")] = 8192
    model_temperature: Annotated[_Amount | None, Meta(description="None sends no temperature.")] = None
    model_input_usd: Annotated[_Amount | None, Meta(description="The price of a million input tokens.")] = None
    model_output_usd: Annotated[_Amount | None, Meta(description="The price of a million output tokens.")] = None
    max_input_tokens: Annotated[_Count, Meta(description="The most that one build sends to a model.")] = 2_000_000
    max_usd: Annotated[_Amount | None, Meta(description="The most that one build spends on a model.")] = None


class Setting(Struct):
    """A setting's value in force, and where it came from."""

    name: str
    value: Any
    origin: str


def load_settings(**given: object) -> tuple[Settings, list[Setting]]:
    """The settings in force. `given` holds flags or arguments, where None means that there was none."""
    names = Settings.__struct_fields__
    chosen: dict[str, tuple[object, str]] = {"home": (platformdirs.user_data_dir("sitegraph"), "default")}
    own_file = platformdirs.user_config_path("sitegraph") / FILE_NAME
    for path in (own_file, Path.cwd() / FILE_NAME):
        if path.is_file():
            chosen |= {name: (value, str(path)) for name, value in _read_settings(path, path == own_file).items()}
    for name in names:
        if value := os.environ.get(variable := f"SITEGRAPH_{name.upper()}"):
            chosen[name] = value, variable
    chosen |= {name: (value, "argument") for name, value in given.items() if value is not None}

    values = {name: _checked(name, value, origin) for name, (value, origin) in chosen.items()}
    # A relative folder in a file means the same from wherever the command is run.
    beside = Path(chosen["home"][1]).parent if chosen["home"][1].endswith(FILE_NAME) else Path.cwd()
    values["home"] = str(beside / user_path(values["home"]))
    settings = Settings(**values)
    shown = msgspec.structs.asdict(settings) | {"database_url": without_secrets(settings.database_url)}
    return settings, [Setting(name, shown[name], chosen.get(name, ("", "default"))[1]) for name in names]


def without_secrets(text: str) -> str:
    """An address may hold a password or a key."""
    return _SECRETS_IN_ADDRESS.sub(lambda match: f"{match[1]}…" if match[1] else "", text)


def _read_settings(path: Path, is_own: bool) -> dict[str, Any]:
    """A working folder may be a stranger's clone, which must not choose where keys are sent or what is run."""
    values = parse_toml(read_text(path), path)
    for name in () if is_own else values:
        if name.endswith(("_url", "browser", "ca_file", "dns_server")) and name in Settings.__struct_fields__:
            raise UsageError(f"{path}: a working folder's file cannot set `{name}`. Use SITEGRAPH_{name.upper()}.")
    return values


def _checked(name: str, value: object, origin: str) -> Any:
    if name not in Settings.__struct_fields__:
        raise UsageError(f"{origin}: there is no setting `{name}`. `sitegraph config` lists them.")
    try:
        return getattr(msgspec.convert({name: value}, Settings, strict=False), name)
    except msgspec.ValidationError as error:
        if name == "database_url":
            # It may hold a password, which is not to be echoed.
            raise UsageError(f"{origin}: {DATABASE_URL_ADVICE}") from None
        raise UsageError(f"{origin}: `{name}` cannot be {value!r}: {str(error).partition(' - at ')[0]}.") from error


def user_path(text: str | os.PathLike[str]) -> Path:
    """A path as a person writes it. A `~name` that is nobody's home stays as it is, as it does in a shell."""
    return Path(os.path.expanduser(text))  # noqa: PTH111 - `Path.expanduser` raises instead.
