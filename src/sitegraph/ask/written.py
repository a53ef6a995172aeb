"""An answer that a model writes. Each sentence is checked as it arrives, and one that fails is marked, not dropped."""

from collections.abc import Sequence

from sitegraph.ask.answer import PASSAGES_READ, abstention, announce
from sitegraph.ask.citing import citation, marked
from sitegraph.ask.from_text import NO_MATCH
from sitegraph.ask.grounding import unbacked
from sitegraph.ask.retrieval import Retrieval
from sitegraph.ask.sentences import sentence_spans
from sitegraph.ask.sources import Source, Sources
from sitegraph.errors import ModelError
from sitegraph.extract.prose.naming import lower_case_words
from sitegraph.llm.answering import NO_ANSWER, Written, prompt_for, written_sentences
from sitegraph.llm.budget import Budget
from sitegraph.llm.choice import Model
from sitegraph.llm.client import Client, without_reasoning
from sitegraph.llm.prices import count_tokens, find_price
from sitegraph.llm.wires import Prompt, Reply
from sitegraph.records.answers import Answer, AnswerDelta, Answered, AskListener, Citation, Sentence
from sitegraph.records.graph import Evidence
from sitegraph.settings import Settings
from sitegraph.sources.lanes import run_blocking

_NO_ANSWERS = {"length": "ran out of tokens", "refusal": "refused", "too_long": "has too small a context"}


def written_answer(retrieval: Retrieval, model: Model, settings: Settings) -> Answer:
    question, matches = retrieval.query.text, retrieval.find(PASSAGES_READ)
    if not (sources := Sources(retrieval).gather(matches)):
        return announce(retrieval, abstention(retrieval, matches, NO_MATCH))
    prompt = prompt_for(question, [(source.heading, source.text) for source in sources])
    checker = _Checker(sources, retrieval.listener)
    reply = run_blocking(_ask(model, settings, prompt, checker))
    text = without_reasoning(reply.text).strip()
    if not text:
        raise ModelError(f"{model} {_NO_ANSWERS.get(reply.stop, 'said nothing')}. --no-model answers without it.")
    is_abstention = text.strip("*`\"'. ").upper().replace(" ", "_") in (NO_ANSWER, "NOT_STATED_ON_THIS_SITE")
    if not is_abstention:
        checker.take(text, is_whole=True)
    result = checker.answer(question) or abstention(retrieval, matches, "The model found no answer in the passages.")
    result.model = str(model)
    if (price := find_price(model, settings)) or reply.usd is not None:
        budget = Budget(0, None, price, settings.model_output_tokens)
        result.usd = round(budget.cost_of(reply, count_tokens(prompt.system + prompt.user)).usd, 9)
    if result.abstained:
        return announce(retrieval, result)
    if retrieval.listener:
        retrieval.listener(Answered(result))
    return result


async def _ask(model: Model, settings: Settings, prompt: Prompt, checker: _Checker) -> Reply:
    async with Client(model, settings) as client:
        return await client.ask(prompt, lambda text: checker.take(without_reasoning(text).lstrip(), is_whole=False))


class _Checker:
    def __init__(self, sources: Sequence[Source], listener: AskListener | None) -> None:
        self._sources = sources
        self._listener = listener
        self._common_words = lower_case_words("\n".join(source.text for source in sources))
        self._sentences: list[Sentence] = []
        self._citations: dict[str, Citation] = {}
        self._seen = 0

    def take(self, text: str, is_whole: bool) -> None:
        # The text is cut anew each time, so a long one is looked at less often.
        if not is_whole and len(text) - self._seen < len(text) // 100:
            return
        self._seen = len(text)
        for written in written_sentences(text, sentence_spans, is_whole)[len(self._sentences) :]:
            sentence = self._check(written)
            if self._listener:
                self._listener(AnswerDelta("\n" * bool(self._sentences) + marked(sentence), sentence.unsupported))
            self._sentences.append(sentence)

    def answer(self, question: str) -> Answer | None:
        text = "\n".join(map(marked, self._sentences))
        return Answer(question, text, False, self._sentences, list(self._citations.values())) if text else None

    def _check(self, written: Written) -> Sentence:
        cited = [self._sources[number - 1] for number in written.cited if 0 < number <= len(self._sources)]
        evidence = [each for source in cited for each in source.evidence]
        backing = [source.text for source in cited]
        missing = unbacked(written.text, " | ".join(backing), self._common_words)
        for above in (each for source in cited for each in source.context):
            fewer = missing and unbacked(written.text, " | ".join([*backing, above.quote]), self._common_words)
            if len(fewer) < len(missing):
                missing, evidence, backing = fewer, [*evidence, above], [*backing, above.quote]
        if len(cited) < len(written.cited):
            reason = "It cites a source that does not exist."
        elif not written.ends_in_citation:
            reason = "It does not end in a citation."
        else:
            reason = f"What it cites does not have: {', '.join(missing)}." if missing else ""
        return Sentence(written.text, sorted(set(map(self._number, evidence))), bool(reason), reason)

    def _number(self, evidence: Evidence) -> int:
        return self._citations.setdefault(evidence.id, citation(len(self._citations) + 1, evidence)).n
