"""The opening paragraph of a doc comment, exactly as the file writes it."""

import re
from typing import NamedTuple

_LONGEST = 600
_LEADER = r"[ \t]*(?:/\*[*!]*<?|\*+(?!/)|//[/!]*|\#+:?)?[ \t]*"
_LINE = re.compile(rf"""{_LEADER}(?:[rRuU]{{0,2}}(?:\"\"\"|''')\s*)?(.*?)\s*+(?:\*+/|\"\"\"|''')?\s*+""")
_LATER_LEADER = re.compile(rf"\n{_LEADER}")
_NOT_PROSE = re.compile(
    r"[@\\](?!brief)[\w.]|:(?:param|return|raise)|\W*$|(?:Args|Returns|Parameters):$|(?:TODO|FIXME|XXX|NOTE)\b"
    r"|(?:eslint|prettier|noqa|pylint|type:|go:|nolint|rubocop|frozen_string|:nodoc|:stopdoc|:call-seq|call-seq)"
)
_NOTICE = re.compile(r"Copyright|SPDX-|\bLicensed? (?:under|to)\b")
_BRIEF = re.compile(r"[@\\]brief\s+")


class Comment(NamedTuple):
    written: str
    row: int


def opening_paragraph(text: str, row: int) -> Comment | None:
    """`text` is a comment or a docstring with its delimiters, and starts on `row`."""
    start = end = offset = 0
    for number, line in enumerate(text[: 4 * _LONGEST].split("\n")):
        parts = _LINE.fullmatch(line[:_LONGEST])
        if parts and not _NOT_PROSE.match(parts[1]) and len(line) < _LONGEST:
            if not end:
                brief = _BRIEF.match(line, parts.start(1))
                start, row = offset + (brief.end() if brief else parts.start(1)), row + number
            elif offset + parts.end(1) - start > _LONGEST:
                break
            end = offset + parts.end(1)
        elif end or (parts and any(map(str.isalpha, parts[1]))):
            break
        offset += len(line) + 1
    return Comment(text[start:end], row) if end > start and not _NOTICE.search(text, start, end) else None


def as_prose(written: str) -> str:
    """Without the signs that open each further line of a comment."""
    return " ".join(_LATER_LEADER.sub(" ", written).split())
