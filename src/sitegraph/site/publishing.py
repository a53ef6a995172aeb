"""Publishing a site's graph as static files."""

from collections.abc import Callable
from os import PathLike
from typing import TYPE_CHECKING

from sitegraph.errors import UsageError
from sitegraph.settings import user_path
from sitegraph.site.owning import Owning
from sitegraph.sources.target import parse_base_url

if TYPE_CHECKING:
    from sitegraph.llm.choice import Model
    from sitegraph.node.report import Published


class Publishing(Owning):
    def publish(
        self,
        out: str | PathLike[str] | None = None,
        *,
        url: str | None = None,
        license: str | None = None,
        contact: str | None = None,
        purge: bool = False,
        model: str | bool | Model | None = None,
        model_url: str | None = None,
        model_key: str | None = None,
        max_input_tokens: int | None = None,
        max_usd: float | None = None,
        on_notice: Callable[[str], None] = lambda _: None,
    ) -> Published:
        """Write a new version of the site's node, if anything changed. By default it goes where a server hosts it.

        `url`, `license` and `contact` stay as in the last version unless they are given. `purge` deletes the old
        versions that hold a hidden fact. A model adds to the node if `model` names one, or is True.
        """
        from sitegraph.node.folder import NodeFolder
        from sitegraph.node.publisher import Publisher, Terms
        from sitegraph.store.pushed import applied_revision

        settings, order, enriched = self._settings, None, None
        terms = Terms(license, contact, url and parse_base_url(url, "--url"))
        if model is not False and (model or model_url or model_key):
            from sitegraph.build.model_plan import Order
            from sitegraph.llm.choice import choose_model

            self._store.options().allow_models(self.name, "Enrichment by a model")
            chosen = choose_model(settings, model, model_url, model_key)
            order = Order.checked(chosen, settings, max_input_tokens, max_usd, None, None, False, False)
        elif max_input_tokens is not None or max_usd is not None:
            raise UsageError("The caps on a model need a model. Add --model PROVIDER:NAME.")
        self._check_again()
        folder = (
            NodeFolder(user_path(out).absolute(), self.name) if out else NodeFolder.hosted(settings.home, self.name)
        )
        with folder.lock():
            if order:
                from sitegraph.node.enrichment import enrich
                from sitegraph.sources.lanes import run_blocking

                enriched = run_blocking(enrich(self._store, settings, order, on_notice))
            with self._all_records() as records:
                published = Publisher(records, folder, terms).publish(purge)
                if not out:
                    folder.note_pushed_revision(applied_revision(records.session))
        published.model = enriched
        return published
