"""Score answers against the right ones."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean, median

from msgspec import Struct

from sitegraph.ask.analyser import fold
from sitegraph.evaluation.questions import Place, Question
from sitegraph.extract.values import NO_HINTS, find_dates, parse_value
from sitegraph.records.answers import Answer, Citation, Mode
from sitegraph.records.urls import identity
from sitegraph.views.stats import Counts

_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)*")
_WORD = re.compile(r"\w+")
_ARTICLES = frozenset({"a", "an", "the"})
RIGHT_ENOUGH = 0.5


class Miss(Struct):
    question: str
    expected: list[str | int | float]
    answer: str
    score: float


class ModeReport(Struct):
    """Shares run from 0 to 1. One that has no questions to count is None."""

    mode: Mode
    questions: int
    correctness: float
    by_type: dict[str, float]
    """Correctness for each type of answer, and for `two_hop` questions."""
    page_precision: float | None
    page_recall: float | None
    block_precision: float | None
    block_recall: float | None
    unsupported: float | None
    """Of sentences, those with no citation, or with one whose quote is not in the stored page."""
    refused: float | None
    """Of questions that the site does not answer, those that got "Not stated on this site."."""
    wrongly_refused: float | None
    median_ms: float
    cost_usd: float | None
    """None where an endpoint was called, as its price is not known."""
    graph: dict[str, int]
    misses: list[Miss]


def correctness(question: Question, answer: Answer) -> float:
    if question.type == "not_on_site" or answer.abstained:
        return float(answer.abstained and question.type == "not_on_site")
    said = [sentence.text for sentence in answer.sentences]
    wanted = [str(each) for each in question.answers]
    if question.type == "number":
        right = {_as_number(each) for each in question.answers} - {None}
        asked = _NUMBER.findall(question.question)
        found = Counter(_NUMBER.findall(" ".join(said))) - Counter(asked)
        return float(any(_as_number(each) in right for each in found) or _has_any(" ".join(said), wanted, asked))
    if question.type == "date":
        right_dates = {parse_value(each).value for each in wanted}
        dates = {value.value for text in said for *_, value in find_dates(text, NO_HINTS)}
        return float(bool(dates & right_dates) or _has_any(" ".join(said), wanted, []))
    if question.type == "list":
        items = [item for text in said for item in text.split("; ")]
        found_items = sum(_has_any(" ".join(said), [each], []) for each in wanted)
        return _f1(sum(_has_any(item, wanted, []) for item in items) / len(items), found_items / len(wanted))
    return max(_token_f1(text, each, question.question) for text in said for each in wanted)


def _as_number(written: str | int | float) -> float | None:
    value = parse_value(written).value if isinstance(written, str) else written
    return None if isinstance(value, str) else value


def _tokens(text: str) -> list[str]:
    return [word for word in _WORD.findall(fold(text).casefold()) if word not in _ARTICLES]


def _has_any(text: str, wanted: Iterable[str], except_for: Sequence[str]) -> bool:
    text = fold(text).casefold()
    patterns = (
        rf"(?<![\w.,]){re.escape(fold(each).casefold())}(?!\w|[.,]\d)" for each in wanted if each not in except_for
    )
    return any(re.search(pattern, text) for pattern in patterns)


def _token_f1(sentence: str, wanted: str, question: str) -> float:
    """Over what the sentence gives as its value, or else over the words that it adds to the question."""
    right = Counter(_tokens(wanted))
    added = Counter(word for word in _tokens(sentence) if word in right or word not in _tokens(question))
    value = Counter(_tokens(sentence.partition(": ")[2]))
    return max(
        _f1((words & right).total() / (words.total() or 1), (words & right).total() / (right.total() or 1))
        for words in (added, value)
    )


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _is_on_page(citation: Citation, place: Place) -> bool:
    """A place may give only the ending of its address."""
    return f"/{identity(citation.url)}".endswith(f"/{identity(place.url)}")


def _is_in_block(citation: Citation, place: Place) -> bool:
    quotes = [" ".join(fold(text).split()) for text in (citation.quote, place.quote)]
    is_same = citation.locator == place.locator if place.locator else quotes[0] in quotes[1] or quotes[1] in quotes[0]
    return is_same and _is_on_page(citation, place)


def report(
    mode: Mode,
    results: Sequence[tuple[Question, Answer, float]],
    is_stored: Callable[[Citation], bool],
    counts: Counts,
    cost_usd: float | None,
) -> ModeReport:
    """Each result is a question, its answer and the seconds that it took."""
    shares: defaultdict[str, list[float]] = defaultdict(list)
    by_type: defaultdict[str, list[float]] = defaultdict(list)
    misses = []
    for question, answer, _ in results:
        shares["correctness"].append(score := correctness(question, answer))
        for kind in (question.type, "two_hop")[: 1 + (question.hops > 1)]:
            by_type[kind].append(score)
        if score < RIGHT_ENOUGH:
            misses.append(Miss(question.question, question.answers, answer.answer, round(score, 3)))
        shares["wrongly_refused" if question.answers else "refused"].append(answer.abstained)
        stored = {citation.n for citation in answer.citations if is_stored(citation)}
        shares["unsupported"] += [not each.citations or not stored >= set(each.citations) for each in answer.sentences]
        pages = [Place(url) for url in dict.fromkeys(place.url for place in question.evidence)]
        blocks = [place for place in question.evidence if place.locator or place.quote]
        for level, places, agrees in (("page", pages, _is_on_page), ("block", blocks, _is_in_block)):
            if places:
                hits = [[agrees(citation, place) for place in places] for citation in answer.citations]
                shares[f"{level}_precision"] += [fmean(map(any, hits))] if hits else []
                shares[f"{level}_recall"].append(fmean(map(any, zip(*hits, strict=True))) if hits else 0)

    def mean(name: str) -> float | None:
        return round(fmean(shares[name]), 3) if shares[name] else None

    return ModeReport(
        mode=mode,
        questions=len(results),
        correctness=mean("correctness") or 0.0,
        by_type={kind: round(fmean(scores), 3) for kind, scores in sorted(by_type.items())},
        page_precision=mean("page_precision"),
        page_recall=mean("page_recall"),
        block_precision=mean("block_precision"),
        block_recall=mean("block_recall"),
        unsupported=mean("unsupported"),
        refused=mean("refused"),
        wrongly_refused=mean("wrongly_refused"),
        median_ms=round(median(seconds for _, _, seconds in results) * 1000, 1),
        cost_usd=cost_usd,
        graph=counts._asdict(),
        misses=misses,
    )
