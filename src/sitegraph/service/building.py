"""A remote caller's build, as a worker process checks and runs it."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from sitegraph.errors import BuildError, NotFoundError, RefusedError, UsageError
from sitegraph.records.events import BuildEvent, Started, Summary
from sitegraph.service.access import how_to_list
from sitegraph.service.models import with_permitted_model

if TYPE_CHECKING:
    from sitegraph.service.desk import Desk
    from sitegraph.sources.target import Target

_DECISIONS_ENDING = "decisions.toml"


class Order(NamedTuple):
    source: str
    """An address with its scheme, a path, or the name of a site to refresh."""
    options: dict[str, Any]
    """For `Workspace.build`."""


def check_build(desk: Desk, order: Order) -> tuple[str, str | None]:
    """Refuse what the operator has not allowed. Returns the source, and its site's name if that is known yet."""
    target, options = _permitted(desk, order)
    return target.source, options["name"]


def enqueue_build(desk: Desk, order: Order) -> str:
    """Returns the job. The worker checks the order again, against the same limits."""
    target, options = _permitted(desk, order)
    chosen = order.options | {name: options.get(name) for name in ("name", "schema", "decisions")}
    return desk.workspace().enqueue(target.source, **chosen).job


def run_build(desk: Desk, order: Order) -> Summary:
    from sitegraph.sources.web.guard import REFUSAL

    target, options = _permitted(desk, order)
    headers = {**target.headers, **(options.pop("headers", None) or {})}

    def emit(event: BuildEvent) -> None:
        # The folder may have become a link while the site was opened and locked.
        if isinstance(event, Started) and options.get("crawl", True):
            desk.reach(target.source)
        desk.emit(event)

    try:
        with desk.workspace_for(target) as workspace:
            return workspace.build(target.source, headers=headers, on_event=emit, **options)
    except BuildError as error:
        if target.is_web and REFUSAL in str(error) and not desk.access.lists(target.source):
            raise RefusedError(f"{error} {how_to_list(target.source)}") from error
        raise


def _permitted(desk: Desk, order: Order) -> tuple[Target, dict[str, Any]]:
    """A refresh is held to the same limits as a first build, whoever made the site."""
    from sitegraph.sources.target import Target, is_warc

    options, catalog, source = with_permitted_model(desk, order.options), desk.catalog, order.source
    crawls = options.get("crawl", True)
    if options["name"] in (None, source) and catalog.has(source):
        options["name"], source = source, desk.site(source).source
        target = desk.reach(source) if crawls else Target(source, {})
    else:
        target = desk.reach(source)
    if crawls and not (target.is_web or Path(target.source).is_dir() or is_warc(target.source)):
        raise NotFoundError(
            f"{order.source!r} is neither a site nor a folder ({target.source}). An address begins with https://."
        )
    if options["name"] is None:
        options["name"] = catalog.name_for(target.key)
    if crawls:
        check_authorized(desk, target, options)
    for name in ("schema", "decisions"):
        if options.get(name):
            options[name] = str(desk.access.path(options[name]))
    # The server writes this file, so it must not be able to stand in for a program's or a project's own.
    if options.get("decisions") and not options["decisions"].endswith(_DECISIONS_ENDING):
        raise UsageError(f"The name of the `decisions` file must end in {_DECISIONS_ENDING}.")
    return target, options


def check_authorized(desk: Desk, target: Target, options: dict[str, Any]) -> None:
    """Only the operator may say that a host's robots.txt and delays can be ignored."""
    if target.is_web and not desk.access.lists(target.source) and _is_authorized(desk, options):
        raise RefusedError(
            "`authorized` is only for hosts that the operator lists, and a site keeps it from its last build. "
            f"Build with it set to false. {how_to_list(target.source)}"
        )


def _is_authorized(desk: Desk, options: dict[str, Any]) -> bool:
    if options.get("authorized") is not None:
        return bool(options["authorized"])
    if options.get("reset_options") or not desk.catalog.has(options["name"] or ""):
        return False
    with closing(desk.catalog.open(options["name"])) as store:
        return store.options().authorized
