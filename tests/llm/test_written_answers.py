import re

import pytest

from sitegraph import ModelError
from sitegraph.ask.grounding import unbacked
from sitegraph.ask.sentences import sentence_spans
from sitegraph.llm.answering import written_sentences
from sitegraph.records.answers import NOT_STATED, AnswerDelta, Answered
from tests.llm.scripted import PROVIDERS, Said, user_text

QUESTION = "When was Larkfield College founded?"


def saying(text):
    """`{n}` stands for the number of the source that gives the year."""
    return lambda request: text.format(n=re.search(r"\[(\d+)\] It was founded in 1962", user_text(request))[1])


@pytest.mark.parametrize("provider", PROVIDERS)
def test_sentences_are_streamed_as_they_are_checked(college, server, provider):
    server.script = saying("It was founded in 1962 [{n}]. It has 650 students [{n}].")
    events = []
    answer = college.ask(QUESTION, **server.model(provider), on_event=events.append)
    assert answer.answer == "It was founded in 1962. [1]\nIt has 650 students. [unsupported]"
    assert answer.citations[0].quote == "It was founded in 1962 and has 640 students."
    deltas = [each for each in events if isinstance(each, AnswerDelta)]
    assert ("".join(each.text for each in deltas), events[-1]) == (answer.answer, Answered(answer))
    assert [each.unsupported for each in deltas] == [False, True]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("It was founded in 1962.", "does not end in a citation"),
        ("It was founded in 1962 [{n}] and is very good.", "does not end in a citation"),
        ("It was founded in 1962 [999].", "does not exist"),
        ("It was founded in 1962 by Ada Quill [{n}].", "Ada Quill"),
        ("It was founded on 3 May 1962 [{n}].", "3 May 1962"),
        ("It has six students [{n}].", "six"),
    ],
)
def test_an_unbacked_sentence_is_kept_and_marked(college, server, text, reason):
    server.script = saying(text)
    (sentence,) = college.ask(QUESTION, **server.model()).sentences
    assert sentence.unsupported
    assert reason in sentence.reason


@pytest.mark.parametrize(
    ("sentence", "cited", "missing"),
    [
        ("The fee is 4000 EUR.", "Fee: €4,000", []),
        ("The fee is 400 EUR.", "Fee: 4,000 EUR", ["400"]),
        ("The fee is $40.", "Fee: 40 EUR", ["$"]),
        ("The default is 1GB.", "The default is 1 GB.", []),
        ("The default is 1 MB.", "The default is 1 GB, or 64 MB.", ["1 MB"]),
        ("The term starts on 30 April 2027.", "start date: 2027-04-30", []),
        ("The default is 1.", "The default is -1.", ["1"]),
        ("The setting is `wal_size`.", "See max_wal_size.", ["wal_size"]),
    ],
)
def test_numbers_dates_and_names_must_be_in_what_is_cited(sentence, cited, missing):
    assert unbacked(sentence, cited, {"the"}) == missing


def test_the_model_may_abstain(college, server):
    server.script = lambda _: "NOT_STATED"
    answer = college.ask(QUESTION, **server.model())
    assert (answer.answer, answer.abstained, answer.coverage.read) == (NOT_STATED, True, 14)


def test_a_reply_with_no_text_is_an_error(college, server):
    server.script = lambda _: Said("", "length")
    with pytest.raises(ModelError, match="ran out of tokens"):
        college.ask(QUESTION, **server.model())


def test_a_hidden_value_reaches_no_prompt(college, server):
    college.hide(college.facts("Tomás Lindqvist", predicate="email")[0].id)
    server.script = lambda _: "NOT_STATED"
    college.ask("What is the email of Tomás Lindqvist?", **server.model())
    assert "Lindqvist" in server.prompts().partition("</sources>")[0]
    assert "tomas@" not in server.prompts()


@pytest.mark.usefixtures("college")
def test_a_configured_model_writes_unless_it_is_turned_off(server, cli, monkeypatch):
    monkeypatch.setenv("SITEGRAPH_MODEL", "vllm:scripted")
    monkeypatch.setenv("SITEGRAPH_MODEL_URL", server.url)
    server.script = saying("It was founded in 1963 [{n}].")
    assert "It was founded in 1963. [unsupported]" in cli("ask", "college", QUESTION).out
    assert "1962" in cli("ask", "college", QUESTION, "--no-model", "--json").records[0]["answer"]
    assert len(server.bodies) == 1


def test_a_model_that_is_stuck_on_white_space_does_not_hang_the_answer():
    text = "It costs 5" + " " * 500_000 + "EUR [1]." + "\n" * 500_000 + "So it is [2]."
    found = written_sentences(text, sentence_spans, is_whole=True)
    assert [(each.text, each.cited) for each in found] == [("It costs 5 EUR.", [1]), ("So it is.", [2])]
