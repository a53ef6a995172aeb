"""Searching and asking a site."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from sitegraph.ask.answer import answer
from sitegraph.ask.index import Index, Memory, recall
from sitegraph.ask.query import MOST_CHARS
from sitegraph.ask.retrieval import Approach, Retrieval
from sitegraph.errors import UsageError
from sitegraph.records.answers import MODES, Answer, AskListener, Hit, Mode
from sitegraph.site.base import SiteBase
from sitegraph.views.records import Records

if TYPE_CHECKING:
    from sitegraph.llm.choice import Model
    from sitegraph.views.quoting import QuoteCheck

_LIKELY_PASSAGES = 10
MOST_HITS = 1000
MOST_HOPS = 4


class Asking(SiteBase):
    _memory: Memory | None = None

    def search(
        self, query: str, k: int = 5, *, hops: int = 2, embeddings: bool = True, on_event: AskListener | None = None
    ) -> list[Hit]:
        """The `k` passages that fit best, found by their words, through the graph, and by any embeddings."""
        if not 1 <= k <= MOST_HITS:
            raise UsageError(f"`k` is from 1 to {MOST_HITS:,}, and not {k}.")
        with self._retrieval(query, "kg+sections", hops, embeddings, on_event) as retrieval:
            return retrieval.hits(retrieval.find(k))

    def ask(
        self,
        question: str,
        *,
        mode: Mode = "kg+sections",
        hops: int = 2,
        embeddings: bool = True,
        model: str | bool | Model | None = None,
        model_url: str | None = None,
        model_key: str | None = None,
        on_event: AskListener | None = None,
    ) -> Answer:
        """The facts or sentences that answer a question, each cited, or "Not stated on this site.".

        A model writes the answer if `model` names one, or if the settings do and `model` is not False.
        No configured key is sent to `model_url`.
        """
        settings, is_asked = self._settings, bool(model or model_url or model_key)
        if model is False or not (is_asked or (settings.model and not self._store.options().deterministic)):
            with self._retrieval(question, mode, hops, embeddings, on_event) as retrieval:
                return answer(retrieval)
        from sitegraph.ask.written import written_answer
        from sitegraph.llm.choice import choose_model

        self._store.options().allow_models(self.name, "An answer by a model")
        chosen = choose_model(settings, model, model_url, model_key)
        chosen.require_key()
        with self._retrieval(question, mode, hops, embeddings, on_event) as retrieval:
            return written_answer(retrieval, chosen, settings)

    def check_quote(self, quote: str, url: str | None = None) -> QuoteCheck:
        """Whether a stored page has these very words. With no `url`, the pages that a search for them finds."""
        from sitegraph.views.quoting import check_quote

        if not quote.strip():
            raise UsageError("The quote is empty.")

        def likely_pages() -> list[str]:
            return [hit.url for hit in self.search(quote[:MOST_CHARS], _LIKELY_PASSAGES, hops=0, embeddings=False)]

        with self._session() as session:
            return check_quote(session, quote, url, likely_pages)

    @contextmanager
    def _retrieval(
        self, text: str, mode: Mode, hops: int, embeddings: bool, listener: AskListener | None
    ) -> Iterator[Retrieval]:
        if mode not in MODES:
            raise UsageError(f"There is no mode {mode!r}. There are: {', '.join(MODES)}.")
        if not 0 <= hops <= MOST_HOPS:
            raise UsageError(f"`hops` is from 0 to {MOST_HOPS}, and not {hops}.")
        with self._records() as records:
            approach = Approach(mode, hops, embeddings, self._settings.rerank_model)
            yield Retrieval(text, self._index(records), records, approach, listener)

    def _index(self, records: Records) -> Index:
        memory = self._memory
        if memory is None or not memory.serves(records.session):
            memory = self._memory = recall(records.session)
        return Index(records, memory)
