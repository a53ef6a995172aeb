import pytest

from sitegraph import UsageError
from sitegraph.evaluation.questions import Place, Question
from sitegraph.evaluation.scoring import correctness, report
from sitegraph.records.answers import Answer, Citation, Sentence
from sitegraph.views.stats import Counts
from tests.graphs import build
from tests.sites import EXAMPLES, html, product


def answer(*texts, citations=()):
    sentences = [Sentence(text, [each.n for each in citations]) for text in texts]
    return Answer("", " ".join(texts), not texts, sentences, list(citations))


def test_the_graph_beats_keywords_on_the_example_questions(college):
    keywords, graph, both = college.evaluate(EXAMPLES / "college-questions.jsonl")
    assert both.misses == []
    assert (both.correctness, both.page_recall, both.refused, both.unsupported) == (1, 1, 1, 0)
    assert keywords.correctness < graph.correctness < both.correctness


def test_generated_questions_are_of_every_kind_and_repeatable(college):
    questions = college.generate_questions(200)
    assert {(each.type, each.hops) for each in questions} >= {
        ("number", 1),
        ("date", 1),
        ("span", 2),
        ("not_on_site", 1),
    }
    assert questions == college.generate_questions(200)
    assert college.generate_questions(5) != college.generate_questions(5, seed=1)
    (result,) = college.evaluate([each for each in questions if each.answers], ["kg+sections"])
    assert result.misses == []


def test_a_value_that_the_page_does_not_show_is_not_asked_for(workspace, tmp_path):
    page = product("Kettle", 20, body="<p>Colour <b>teal</b></p>", color="teal", material="tin")
    asked = [each.question for each in build(workspace, tmp_path / "shop", {"index.html": page}).generate_questions()]
    assert asked == ["What is the color of Kettle?"]


@pytest.mark.parametrize(
    ("kind", "expected", "said", "score"),
    [
        ("number", [4000], ["Tuition: 4,000 EUR"], 1),
        ("number", [400], ["Tuition: 4,000 EUR"], 0),
        ("number", [7], ["Room 7 is large"], 0),
        ("date", ["2027-03-13"], ["It is on 13 March 2027."], 1),
        ("date", ["2027-03-13"], ["It is on 14 March 2027."], 0),
        ("span", ["Main Hall"], ["Open day, location: the Main Hall"], 1),
        ("span", ["Main Hall"], ["Open day, location: Main Street"], 0.5),
        ("list", ["A1", "B2"], ["Items: A1; B2"], 1),
        ("list", ["A1", "B2"], ["Items: A1; C3"], 0.5),
        ("span", ["Main Hall"], [], 0),
        ("not_on_site", [], [], 1),
        ("not_on_site", [], ["A guess."], 0),
    ],
)
def test_correctness(kind, expected, said, score):
    assert correctness(Question("How large is room 7?", kind, expected), answer(*said)) == score


def test_citations_are_scored_by_page_and_by_block():
    def cited(n, url, locator):
        return Citation(n, "", "", "", url, locator, (0, 1), "x", "")

    question = Question("?", "span", ["x"], [Place("a.html", "/p[1]"), Place("b.html", "/p[1]")])
    citations = [
        cited(1, "https://e.example/a.html", "/p[1]"),
        cited(2, "a.html", "/p[2]"),
        cited(3, "ba.html", "/p[1]"),
    ]
    results = [(question, answer("x", citations=citations), 0.0)]
    scores = report("kg", results, lambda citation: citation.n != 3, Counts(0, 0, 0, 0, 0, 0, 0), 0)
    assert (scores.page_precision, scores.page_recall, scores.block_precision, scores.block_recall) == (
        0.667,
        0.5,
        0.333,
        0.5,
    )
    assert scores.unsupported == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "holds no questions"), ('{"question": "?", "type": "span"}', "line 1.*has `answers`"), ("a,b", "not JSON")],
)
def test_a_wrong_file_is_explained(college, tmp_path, text, message):
    (tmp_path / "questions.jsonl").write_text(text)
    with pytest.raises(UsageError, match=message):
        college.evaluate("questions.jsonl")


def test_the_commands_generate_run_and_fail_below_a_need(workspace, college, cli, tmp_path):
    assert cli("eval", "generate", college.name, "--limit", 12, "--out", "q.jsonl").status == 0
    reports = cli("eval", "run", college.name, "q.jsonl", "--json").records
    assert [(each["mode"], each["questions"]) for each in reports] == [("bm25", 12), ("kg", 12), ("kg+sections", 12)]
    failed = cli("eval", "run", college.name, "q.jsonl", "--mode", "bm25", "--need", 0.99, "--misses")
    assert failed.status == 1
    assert "Expected:" in failed.out
    build(workspace, tmp_path / "bare", {"index.html": html("Bare", "<p>Only prose.</p>")})
    assert "no structured values" in cli("eval", "generate", "bare").err


def test_a_pinned_fact_whose_page_is_gone_is_unsupported(workspace, tmp_path):
    pages = {"a.html": product("Anvil", 5, body="<p>teal</p>", color="teal"), "b.html": html("Home")}
    site = build(workspace, tmp_path / "shop", pages)
    site.pin("Anvil", "color")
    (tmp_path / "shop/a.html").unlink()
    workspace.build("shop")
    (result,) = site.evaluate([Question("What is the color of Anvil?", "span", ["teal"])], ["kg"])
    assert (result.correctness, result.unsupported) == (1, 1)


def test_a_number_may_be_too_large_for_a_float():
    assert correctness(Question("How many?", "number", [10**400]), answer("There are 7.")) == 0
