import json

import pytest

from sitegraph import NotFoundError, UsageError, Workspace
from tests.sites import html, replace_in, timeless, values, write

FOUNDED = "It was founded in 1962 and has 640 students."
BOOKS = "The Harbour Library holds 42,000 books"


def claim(quote=FOUNDED, subject="Larkfield College", predicate="student_count", url="index.html", **more):
    return {
        "url": url,
        "quote": quote,
        "subject": subject,
        "subject_type": "Organization",
        "predicate": predicate,
    } | more


def lines(*claims):
    return "".join(json.dumps(each) + "\n" for each in claims)


def test_an_accepted_claim_joins_the_entity_and_quotes_the_page(college):
    report = college.import_claims([claim("It was  founded in 1962\nand has 640 students.", value=640)])
    (fact,) = college.facts("Larkfield College", predicate="student_count")
    assert (report.accepted, report.rejected) == (1, {})
    assert (fact.value, fact.method, fact.confidence, fact.evidence[0].quote) == (640, "llm_inferred", 0.75, FOUNDED)
    assert fact.subject == college.facts("Larkfield College", predicate="founding_date")[0].subject
    assert {check.status for check in college.verify()} == {"intact"}


def test_each_line_has_its_outcome_and_rejected_ones_are_kept_for_review(college, cli, tmp_path):
    text = lines(
        claim(value="640"),
        claim(value="650"),
        claim("It has 900 students.", value="900"),
        claim(value="640", url="gone.html"),
        claim(value="640", object="Ireland"),
    )
    write(tmp_path, {"claims.jsonl": text + "{not json\n"})
    (report,) = cli("import", "college", "claims.jsonl", "--json").records
    reasons = ["", "value_not_in_quote", "quote_not_on_page", "unknown_page", "malformed", "malformed"]
    assert [(each["line"], each["reason"]) for each in report["claims"]] == list(enumerate(reasons, 1))
    assert (report["accepted"], report["rejected"]["malformed"]) == (1, 2)
    assert college.stats().summary.rejected == {"quote_not_on_page": 1, "value_not_in_quote": 1}
    assert "Accepted 1 of 6 claims." in cli("import", "college", "claims.jsonl").out
    assert college.stats().summary.rejected == {"quote_not_on_page": 1, "value_not_in_quote": 1}


@pytest.mark.parametrize(
    "form",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: json.dumps([json.loads(line) for line in text.splitlines()], indent=2),
    ],
    ids=["windows", "array"],
)
def test_other_forms_of_the_file_read_alike(college, tmp_path, form):
    (tmp_path / "claims").write_bytes(form(lines(claim(value=640), claim(predicate="since", value=1962))).encode())
    assert college.import_claims("claims").accepted == 2


def test_a_number_keeps_its_spelling(workspace, tmp_path):
    write(tmp_path, {"shop/a.html": html("Anvil", "<p>Anvil weighs 4.50 in all.</p>")})
    line = json.dumps(claim("Anvil weighs 4.50", "Anvil", "weight", "a.html", value=0)).replace(": 0}", ": 4.50}")
    write(tmp_path, {"claims.jsonl": line})
    assert workspace.site(workspace.build("shop").site).import_claims("claims.jsonl").accepted == 1


@pytest.mark.parametrize(
    ("content", "message"), [(b"url,quote\na,b\n", "holds no claims as JSON Lines"), ("é".encode("cp1252"), "UTF-8")]
)
def test_a_file_of_another_kind_is_refused(college, tmp_path, content, message):
    (tmp_path / "claims").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        college.import_claims("claims")


def test_a_claim_lasts_as_long_as_its_quote(workspace, college, college_folder):
    college.import_claims([claim(value="640")])
    replace_in(college_folder / "index.html", "<h2>Studying", "<p>Welcome.</p><h2>Studying")
    workspace.build("college")
    assert values(college, "Larkfield College", "student_count") == ["640"]
    replace_in(college_folder / "index.html", "640", "700")
    assert workspace.build("college").rejected == {"quote_not_on_page": 1}
    assert ("removed", "student_count") in [(each.change, each.predicate) for each in college.diff().changes]


def test_a_refresh_equals_a_fresh_build_with_the_same_claims(workspace, college, college_folder, tmp_path):
    claims = [claim(value="640"), claim(BOOKS, "Harbour Library", "books", value="42,000")]
    college.import_claims(claims)
    replace_in(college_folder / "fees.html", "4,000 EUR", "4,500 EUR")
    assert not workspace.build("college").rules_changed
    with Workspace(tmp_path / "fresh") as other:
        fresh = other.site(other.build(college_folder).site)
        fresh.import_claims(claims)
        assert timeless(college) == timeless(fresh)


def test_replace_drops_earlier_imports(college, tmp_path):
    before = timeless(college)
    college.import_claims([claim(value="640")])
    write(tmp_path, {"failed.jsonl": ""})
    with pytest.raises(UsageError, match="is empty"):
        college.import_claims("failed.jsonl", replace=True)
    assert timeless(college) != before
    college.import_claims([], replace=True)
    assert timeless(college) == before


def test_a_schema_has_its_say(workspace, college_folder, tmp_path):
    write(tmp_path, {"schema.toml": '[predicates.student_count]\nsynonyms = ["students"]'})
    site = workspace.site(workspace.build(college_folder, schema="schema.toml").site)
    report = site.import_claims([claim(predicate="students", value="640"), claim(predicate="beds", value="640")])
    assert [each.reason for each in report.claims] == ["", "predicate_not_in_schema"]


def test_sections_are_handed_out_until_all_are_read(college):
    everything = college.next_sections(200)
    home = next(each for each in everything if FOUNDED in each.blocks[-1].text)
    submitted = claim(value="640", url=None, section=home.id, block=home.blocks[-1].n)
    others = [each.id for each in everything if each is not home]
    assert college.import_claims([submitted], read=others[1:]).sections_read == len(everything) - 1
    assert [each.id for each in college.next_sections()] == others[:1]
    assert college.facts("Larkfield College", predicate="student_count")[0].confidence == 0.75
    assert college.import_claims([submitted | {"section": home.id + "0"}]).rejected == {"unknown_section": 1}
    with pytest.raises(NotFoundError):
        college.import_claims([], read=[home.id + "0"])


def test_a_hidden_value_can_be_neither_read_nor_guessed(college):
    college.import_claims([claim(value="640"), claim(BOOKS, "Harbour Library", "books", value="42,000")])
    college.hide(college.facts(predicate="books")[0].id)
    assert "42,000" not in str([college.next_sections(200), timeless(college)])
    guesses = [claim(BOOKS.replace("42", number), "Harbour Library", "stock", value="books") for number in ("42", "43")]
    assert college.import_claims(guesses).rejected == {"quote_not_on_page": 2}
    assert "42,000" not in str([college.review().rejected, timeless(college)])
