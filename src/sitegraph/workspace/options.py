"""From what a caller gives to the options that a site keeps."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import msgspec

from sitegraph.errors import UsageError
from sitegraph.records.crawl import BuildOptions
from sitegraph.records.traits import parse_relations
from sitegraph.settings import user_path
from sitegraph.sources.target import Target, is_warc, parse_base_url, parse_header_env, require_credentials

if TYPE_CHECKING:
    from sitegraph.store.site_store import SiteStore

OWNERS_FILES = ("schema", "decisions")
_PARSERS: dict[str, Callable[[Any], object]] = {
    "base_url": lambda text: text and parse_base_url(text),
    "relations": parse_relations,
    "header_env": parse_header_env,
    **dict.fromkeys(("include", "exclude", "keep"), lambda globs: [globs] if isinstance(globs, str) else globs),
    **dict.fromkeys(OWNERS_FILES, lambda path: path and str(user_path(path).resolve())),
}


def kept_choices(**given: Any) -> dict[str, Any]:
    """Those of a build's arguments that were given and that the site keeps, as it keeps them."""
    return {
        name: _PARSERS[name](value) if name in _PARSERS else value
        for name, value in given.items()
        if value is not None and name in BuildOptions.__struct_fields__
    }


def merged(
    kept: BuildOptions, given: dict[str, Any], target: Target, headers: Mapping[str, str], crawl: bool
) -> BuildOptions:
    if (target.is_web or is_warc(target.source)) and given.get("base_url"):
        raise UsageError("--base-url is for folders. A website's pages have their own addresses.")
    values = msgspec.to_builtins(kept) | given
    if crawl:
        from_env = dict(values.get("header_env", ()))
        values["header_names"] = sorted({name.title() for name in headers} - from_env.keys())
        require_credentials(kept, {**from_env, **headers})
    try:
        return msgspec.convert(values, BuildOptions)
    except msgspec.ValidationError as error:
        raise UsageError(f"Wrong option: {error}.") from error


def adopt_files(store: SiteStore, options: BuildOptions, given: Mapping[str, Any]) -> None:
    for kind in OWNERS_FILES:
        if given.get(kind):
            store.database.owners_file(kind, getattr(options, kind)).adopt()
