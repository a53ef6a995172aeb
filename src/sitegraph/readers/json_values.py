"""The JSON values in a file that a person saved."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sitegraph.errors import UsageError
from sitegraph.files import read_text


def json_values(path: Path) -> Iterator[tuple[int, Any]]:
    """Each JSON value and its line, whether they come one a line or pretty-printed."""
    text = read_text(path)
    try:
        decode, position, line = json.JSONDecoder().raw_decode, 0, 1
        while (start := json.decoder.WHITESPACE.match(text, position).end()) < len(text):  # type: ignore[attr-defined]
            line += text.count("\n", position, start)
            value, position = decode(text, start)
            # Half of a surrogate pair can be written in JSON, and nowhere else.
            json.dumps(value, ensure_ascii=False).encode()
            yield from ((line, record) for record in (value if isinstance(value, list) else [value]))
            line += text.count("\n", start, position)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not JSON or JSON Lines: {error}.") from error
