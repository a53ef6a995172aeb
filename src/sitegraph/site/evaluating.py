"""Measuring a site's answers."""

import time
from collections.abc import Sequence
from functools import lru_cache
from os import PathLike
from typing import TYPE_CHECKING

from sitegraph.errors import NotFoundError, UsageError
from sitegraph.records.answers import MODES, Citation, Mode
from sitegraph.settings import user_path
from sitegraph.site.asking import Asking
from sitegraph.store.vectors import embedder_of
from sitegraph.views.pages import find_page, load_page
from sitegraph.views.stats import count_graph

if TYPE_CHECKING:
    from sitegraph.evaluation.questions import Question
    from sitegraph.evaluation.scoring import ModeReport


class Evaluating(Asking):
    def generate_questions(self, limit: int = 100, *, seed: int = 0) -> list[Question]:
        """Questions with their answers, made from the values that the site both structures and shows."""
        from sitegraph.evaluation.generation import generate_questions

        if limit < 1:
            raise UsageError(f"`limit` is at least 1, and not {limit}.")
        with self._records() as records:
            return generate_questions(records, self._index(records), limit, seed)

    def evaluate(
        self, questions: Sequence[Question] | str | PathLike[str], modes: Sequence[Mode] = MODES
    ) -> list[ModeReport]:
        """Ask each question, of a list or a file, in each mode, and score the answers."""
        from sitegraph.evaluation.questions import read_questions
        from sitegraph.evaluation.scoring import report

        asked = read_questions(user_path(questions)) if isinstance(questions, str | PathLike) else questions
        if not asked:
            raise UsageError("There are no questions to ask.")
        with self._session() as session:

            @lru_cache(maxsize=64)
            def blocks_of(source: str) -> list[tuple[str, str]]:
                try:
                    row = find_page(session, source)
                except NotFoundError:
                    # A pinned fact outlives its page.
                    return []
                return [(block.locator, block.text) for block in load_page(session, row).blocks]

            def is_stored(citation: Citation) -> bool:
                # An owner's edit cites the decisions file, which is no page.
                return not citation.locator.startswith("/") or any(
                    locator == citation.locator and text[slice(*citation.span)] == citation.quote
                    for locator, text in blocks_of(citation.source)
                )

            embedder, reports = embedder_of(session), []
            for mode in modes:
                results = []
                for question in asked:
                    started = time.perf_counter()
                    results.append(
                        (question, self.ask(question.question, mode=mode, model=False), time.perf_counter() - started)
                    )
                cost = None if embedder and embedder[1] and mode != "bm25" else 0.0
                reports.append(report(mode, results, is_stored, count_graph(session), cost))
        return reports
