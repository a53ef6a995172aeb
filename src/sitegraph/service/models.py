"""Which model a remote caller may use: the operator's within the operator's caps, or one that the caller pays for."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sitegraph.errors import RefusedError

if TYPE_CHECKING:
    from sitegraph.service.desk import Desk


def with_permitted_model(desk: Desk, arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments of `build` or `ask`, with `model`, `model_url` and `model_key` made into one checked model."""
    arguments, settings = dict(arguments), desk.settings
    name, url, key = (arguments.pop(each, None) for each in ("model", "model_url", "model_key"))
    for cap in () if url or key else ("max_input_tokens", "max_usd"):
        if (limit := getattr(settings, cap)) is not None and (arguments.get(cap) or 0) > limit:
            raise RefusedError(f"The server's operator has set `{cap}` to {limit}. More needs your own `model_key`.")
    if not settings.model and (name is True or (name is None and arguments.get("estimate"))):
        raise RefusedError("This server has no model. Its operator can set SITEGRAPH_MODEL.")
    if name is False or not (name or url or key):
        return arguments | {"model": False if name is False else None}
    from sitegraph.llm.choice import choose_model

    chosen, operators = choose_model(settings, name, url, key), choose_model(settings) if settings.model else None
    if chosen.key and not key and chosen != operators:
        raise RefusedError(f"{chosen} is not this server's model, so it needs your own `model_key`.")
    # A model that asks for no key takes a made-up one too, which must not buy a way round the operator's limits.
    if url or not operators or chosen.url != operators.url or (key and not operators.key):
        desk.access.check_address(chosen.url)
        chosen = replace(chosen, public_only=not desk.access.lists(chosen.url))
    return arguments | {"model": chosen}
