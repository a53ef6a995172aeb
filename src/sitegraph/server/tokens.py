"""Tokens, and what each allows."""

import hmac
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from sitegraph.errors import UsageError
from sitegraph.files import parse_toml, read_text

MAKE_ONE = "`openssl rand -hex 24` makes one."
_SHORTEST = 16


@dataclass(frozen=True)
class Token:
    secret: str = field(repr=False)
    writes: bool
    sites: frozenset[str] | None = None
    """None stands for all."""
    name: str = ""
    """For the log."""


ANYONE = Token("", writes=True)
"""The caller of a server that has no tokens."""


class _Entry(Struct, forbid_unknown_fields=True):
    token: str
    sites: Annotated[frozenset[str], Meta(min_length=1)]
    write: bool = False


def read_tokens(path: Path) -> list[Token]:
    tokens = []
    for name, table in parse_toml(read_text(path), path).items():
        try:
            entry = msgspec.convert(table, _Entry)
        except msgspec.ValidationError as error:
            advice = "Each [NAME] has a `token`, a list of `sites` and optionally `write = true`."
            raise UsageError(f"{path}: [{name}]: {str(error).replace('$.', '')}. {advice}") from None
        tokens.append(Token(entry.token, entry.write, entry.sites, name))
    if not tokens:
        # Or the server would start with no token at all.
        raise UsageError(f"{path} has no tokens.")
    return tokens


def check_tokens(tokens: Sequence[Token]) -> None:
    for token in tokens:
        if len(token.secret) < _SHORTEST or not all("!" <= character <= "~" for character in token.secret):
            raise UsageError(f"A token has at least {_SHORTEST} ASCII characters and no space. {MAKE_ONE}")
    if any(uses > 1 for uses in Counter(token.secret for token in tokens).values()):
        raise UsageError("Each token must differ from the others.")


def token_in(authorization: str, tokens: Sequence[Token]) -> Token | None:
    scheme, _, given = authorization.partition(" ")
    matches = (token for token in tokens if hmac.compare_digest(given.strip().encode(), token.secret.encode()))
    return next(matches, None) if scheme.lower() == "bearer" else None
