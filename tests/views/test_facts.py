import json

import pytest

from sitegraph.errors import NotFoundError, UsageError
from tests.graphs import build, shown
from tests.sites import html, product, run


def subjects(site, *conditions, **options):
    return sorted({each.subject_name for each in site.facts(where=conditions, **options)})


def test_by_entity_type_and_predicate(college):
    assert shown(college.facts("tomas lindqvist", predicate="Job title")) == [
        ("Tomás Lindqvist", "job_title", "Master Boatbuilder")
    ]
    assert subjects(college, type="person", predicate="email") == ["Ada Okafor", "Mei Tanaka", "Tomás Lindqvist"]
    assert college.facts("Larkfield") == college.facts("Larkfield College")
    assert college.facts(limit=7) == college.facts()[:7]
    with pytest.raises(NotFoundError, match="Did you mean 'Ada Okafor'"):
        college.facts("Ada")


def test_comparisons(college):
    expected = {
        "tuition<4000": ["Boatbuilding", "Coastal Ecology"],
        "tuition >= €4,000": ["Data Science", "Marine Biology"],
        "tuition<4000 USD": [],
        "tuition=950": ["Coastal Ecology"],
        "duration>1 year": ["Boatbuilding", "Marine Biology"],
        "start_date>2027-03-13": ["Launch Day Regatta"],
        "start_date=2027-03": ["Spring Open Day"],
        "start_date<2028": ["Launch Day Regatta", "Spring Open Day"],
        "founding_date<1970": ["Larkfield College"],
        "course_code=mb101": ["Marine Biology"],
        "job_title~marine": ["Ada Okafor"],
        "instructor!=Ada Okafor": ["Boatbuilding", "Data Science"],
        "works_for='Larkfield'": ["Ada Okafor", "Mei Tanaka", "Tomás Lindqvist"],
    }
    assert {condition: subjects(college, condition) for condition in expected} == expected


def test_conditions_choose_entities_and_a_predicate_what_is_listed(college):
    found = college.facts(where=["instructor=Ada Okafor", "tuition<1000"], predicate="duration")
    assert shown(found) == [("Coastal Ecology", "duration", "12 weeks")]


def test_an_intersection_over_one_predicate(workspace, tmp_path):
    def tool(name, *others):
        return product(name, 5, integratesWith=[{"@type": "Product", "name": other} for other in others])

    pages = {"a.html": tool("Ash", "Chat", "Mail"), "b.html": tool("Box", "Chat"), "c.html": html("Home")}
    site = build(workspace, tmp_path / "s", pages)
    assert subjects(site, "integrates_with=Chat") == ["Ash", "Box"]
    assert subjects(site, "integrates_with=Chat", "integrates_with=Mail") == ["Ash"]


def test_a_condition_that_cannot_be_read_is_refused(college):
    for condition in ("tuition", "<5", "tuition<", "tuition=>5", "tuition<=", "tuition<cheap"):
        with pytest.raises(UsageError, match=r"Cannot read the condition|is neither"):
            college.facts(where=condition)


def test_the_command_says_why_nothing_fits(college):
    assert "no predicate `phone`. Nearest: telephone" in run("facts", "college", "--predicate", "phone").stdout
    result = run("facts", "college", "--type", "Courses", "--json")
    assert (result.stdout, "Nearest: Course" in result.stderr) == ("", True)
    lines = run("facts", "college", "--where", "tuition>0", "--limit", "2", "--json").stdout.splitlines()
    assert [json.loads(line)["value"] for line in lines] == [3200, 950]


def test_arguments_that_make_no_sense_are_refused(college):
    for call in (
        lambda: college.facts(limit=-1),
        lambda: college.audit(stale_days=-1),
        lambda: college.audit(only="conflict"),
        lambda: college.render(".", external_data=True),
    ):
        with pytest.raises(UsageError):
            call()
