"""What a project's manifests say about how its imports resolve."""

import re
import tomllib

import msgspec

from sitegraph.records.page import ScriptConfig

_GO_MODULE = re.compile(r'^module\s+"?([^\s"]+)', re.MULTILINE)
_STRING = r'("(?:[^"\\\n]|\\.)*"?)'
_JSON_COMMENT = re.compile(rf"{_STRING}|//.*|/\*(?s:.*?)(?:\*/|\Z)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[}}\]])")


def read_manifest(name: str, text: str) -> list[tuple[str, str]]:
    """A manifest that cannot be parsed says nothing, and is searchable all the same."""
    try:
        if name == "go.mod":
            return [("go", module) for module in _GO_MODULE.findall(text)[:1]]
        if name == "Cargo.toml":
            manifest = tomllib.loads(text)
            crate = manifest.get("lib", {}).get("name") or manifest["package"]["name"]
            return [("crate", crate.replace("-", "_"))]
        if name.endswith(".json") and (name.startswith(("tsconfig", "jsconfig")) or '"compilerOptions"' in text):
            strict = _TRAILING_COMMA.sub(r"\1", _JSON_COMMENT.sub(r"\1", text))
            return [("tsconfig", msgspec.json.encode(msgspec.json.decode(strict, type=ScriptConfig)).decode())]
    except ValueError, LookupError, AttributeError, TypeError, RecursionError, msgspec.DecodeError:
        pass
    return []
