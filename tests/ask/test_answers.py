import pytest

from sitegraph.records.answers import NOT_STATED
from tests.graphs import build
from tests.sites import html, product, write
from tests.web import Reply

SETTINGS = html(
    "Settings",
    """<dl><dt>idle_timeout</dt><dd><p>Ends a session that has been idle for this long. Zero turns it off.
    Unless it is changed, sessions end after 15 minutes.</p></dd>
    <dt>pool_limit</dt><dd><p>Bounds the workers. At most 64 are ever started.</p></dd>
    <dt>queue.Queue(size=0)</dt><dd><p>Holds jobs until a shutdown of the pool.</p></dd></dl>""",
)
BACKUP = html("Backups", "<p>A parallel backup is capped by the setting pool_limit.</p><p>Run it at night.</p>")


@pytest.fixture
def manual(workspace, tmp_path):
    return build(workspace, tmp_path / "manual", {"settings.html": SETTINGS, "backup.html": BACKUP})


def said(answer):
    return [sentence.text for sentence in answer.sentences]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How much is the tuition for Marine Biology?", ["Marine Biology, tuition: 4,000 EUR"]),
        ("how much does boatbuilding cost", ["Boatbuilding, tuition: 3,200 EUR"]),
        ("When was Larkfield founded?", ["Larkfield College, founding date: 1962"]),
        ("What is the phone number?", ["Larkfield College, telephone: +353 20 910 0100"]),
        ("What courses are there?", ["4 courses: Boatbuilding; Coastal Ecology; Data Science; Marine Biology"]),
        (
            "Which courses does Ada Okafor teach?",
            ["Coastal Ecology, instructor: Ada Okafor", "Marine Biology, instructor: Ada Okafor"],
        ),
    ],
)
def test_the_graph_answers_directly(college, question, expected):
    assert said(college.ask(question)) == expected


def test_both_hops_of_a_fact_are_cited(college):
    answer = college.ask("What is the email of the instructor of Boatbuilding?")
    assert [(each.url, each.quote) for each in answer.citations] == [
        ("courses/boatbuilding.html", "Tomás Lindqvist"),
        ("staff/tomas-lindqvist.html", "tomas@larkfield.example"),
    ]


def test_both_hops_of_prose_are_cited(manual):
    answer = manual.ask("How many workers can a parallel backup be capped at?")
    assert said(answer)[0] == "A parallel backup is capped by the setting pool_limit."
    assert "At most 64 are ever started." in answer.answer
    assert {each.url for each in answer.citations} == {"backup.html", "settings.html"}


def test_a_sentence_is_led_by_its_term_and_quoted_at_its_place(manual):
    answer = manual.ask("How long until an idle session ends?")
    assert said(answer)[0].startswith("idle_timeout: ")
    assert "15 minutes" in answer.answer
    blocks = {block.locator: block.text for block in manual.page("settings.html").blocks}
    for number, citation in enumerate(answer.citations, 1):
        assert (citation.n, blocks[citation.locator][slice(*citation.span)]) == (number, citation.quote)
        assert f"[{number}]" in answer.answer
        assert citation.link.startswith("settings.html#:~:text=")


def test_a_question_on_the_page_is_answered_by_what_follows_it(college):
    assert said(college.ask("can I live on campus"))[0] == "Yes."


def test_pages_that_disagree_on_a_fact_are_both_shown_until_the_owner_decides(workspace, tmp_path):
    site = build(workspace, tmp_path / "shop", {"a.html": product("Kettle", 20), "b.html": product("Kettle", 25)})
    answer = site.ask("What is the price of the Kettle?")
    assert said(answer) == ["Kettle, price: the site gives 20 EUR (a.html) and 25 EUR (b.html)"]
    assert {each.url for each in answer.citations} == {"a.html", "b.html"}
    site.edit("Kettle", "price", "22 EUR")
    assert said(site.ask("What is the price of the Kettle?")) == ["Kettle, price: 22 EUR (set by the owner)"]


def test_pages_that_disagree_in_prose_are_both_shown(workspace, tmp_path):
    pages = {
        f"{days}.html": html(f"Help {name}", f"<p>You may send goods back within {days} days.</p>")
        for name, days in (("desk", 14), ("page", 30))
    }
    answer = build(workspace, tmp_path / "shop", pages).ask("Within how many days can I send goods back?")
    assert sorted(said(answer)) == [f"You may send goods back within {days} days." for days in (14, 30)]


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("What is the default idle_session_timeout?", "never mentions “idle_session_timeout”"),
        ("What does Queue.shutdown do?", "says nothing of “Queue.shutdown”"),
        ("What is the colour of pool_limit?", "says nothing of “colour”"),
        ("How much does a backup cost?", "give no price"),
        ("zebra", "No passage"),
    ],
)
def test_a_near_miss_is_not_an_answer(manual, question, reason):
    answer = manual.ask(question)
    assert (answer.answer, answer.abstained, answer.citations) == (NOT_STATED, True, [])
    assert reason in answer.reason


def test_a_hidden_fact_is_not_stated(college):
    college.hide("Ada Okafor", "email")
    assert college.ask("What is the email of Ada Okafor?").abstained


def test_an_abstention_names_the_unread_page_that_may_answer(workspace, web, cli):
    web.pages = {
        "/": html("Home", "<p>Welcome to the harbour.</p>", ["mooring-fees", "staff", "tides"]),
        "/tides": html("Tides", "<p>High water comes twice a day.</p>"),
        "/mooring-fees": Reply("No", 403),
        "/staff": Reply("No", 403),
    }
    name = workspace.build(web.url).site
    coverage = workspace.site(name).ask("How much does a mooring cost?").coverage
    assert (coverage.read, coverage.known, coverage.unread) == (2, 4, {"forbidden": 2})
    assert [page.url for page in coverage.likely] == [f"{web.url}mooring-fees"]
    output = cli("ask", name, "How much does a mooring cost?")
    assert output.status == 0
    assert "Read 2 of 4 pages; not read: 2 forbidden." in output.out
    assert f"It may be on {web.url}mooring-fees" in output.out


def test_events_come_in_order_and_add_up_to_the_answer(college, cli):
    events = cli("ask", college.name, "What is the email of the instructor of Boatbuilding?", "--events").records
    assert list(dict.fromkeys(each["event"] for each in events)) == [
        "seeds",
        "hop",
        "evidence",
        "answer_delta",
        "answer",
    ]
    assert events[0]["names"] == ["Boatbuilding"]
    assert "".join(each["text"] for each in events if each["event"] == "answer_delta") == events[-1]["answer"]["answer"]


def test_the_modes_draw_on_different_things(college):
    question = "Which bus stops at the college?"
    assert [college.ask(question, mode=mode).abstained for mode in ("bm25", "kg", "kg+sections")] == [
        False,
        True,
        False,
    ]
    assert not college.ask("When was Ada Okafor born?", mode="bm25").abstained


def test_a_sentence_that_gives_a_default_beats_one_that_speaks_of_it(workspace, tmp_path):
    body = (
        "<h2>Clients</h2><p>If you choose another shelf than the default shelf, tell the potters.</p>"
        "<h2>Loading</h2><p>Pots go on a shelf, the third by default.</p>"
    )
    site = workspace.site(workspace.build(write(tmp_path / "kiln", {"index.html": html("Kiln", body)})).site)
    assert "third" in site.ask("What is the default shelf?").sentences[0].text


def test_a_possessive_with_no_word_is_passed_over(workspace, tmp_path):
    pages = {"a.html": html("Shell", "<p>Quote the $'s in a script.</p>"), "b.html": html("B", "<p>Zebras graze.</p>")}
    site = build(workspace, tmp_path / "s", pages)
    assert len(site.search("script zebras")) == 2
    assert site.search("the $'s 5 script")[0].url == "a.html"


def test_a_list_is_whole_however_much_else_its_entity_states(workspace, tmp_path):
    colours = ["red", "green", "blue", "pink", "teal", "gold"]
    page = product("Anvil", 5, color=colours, award=[f"Prize n{number}x" for number in range(600)])
    site = build(workspace, tmp_path / "s", {"a.html": page})
    assert said(site.ask("What is the color of Anvil?")) == [f"Anvil, color: {'; '.join(colours)}"]
    assert said(site.ask("What is the award of Anvil?"))[0].endswith("and 550 more")


def test_a_quote_may_be_longer_than_a_question(workspace, tmp_path):
    text = " ".join(f"Rule {number} is kept." for number in range(150))
    site = build(workspace, tmp_path / "s", {"a.html": html("Rules", f"<p>{text}</p>")})
    assert site.check_quote(text).found
    assert not site.check_quote(f"{text} Or not.", "a.html").found
