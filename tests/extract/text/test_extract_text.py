"""Each test reads a small page or site, and compares the statements that its text gives."""

import pytest

from sitegraph.extract import extract
from sitegraph.readers import read_page
from sitegraph.structure.profile import Repeats, SiteProfile, fingerprints


def page_of(body, title="Guide", path="page.html"):
    html = f"<!doctype html><html lang=en><title>{title}</title><body>{body}"
    return read_page(f"https://college.test/{path}", html.encode(), "text/html")


def read(body, title="Guide"):
    draft = extract(page_of(body, title), Repeats())
    assert draft.rejections == []
    return draft


def read_site(pages):
    """`pages` holds each page's body and title. The first is the home page."""
    read_pages = [page_of(body, title, f"{number}.html") for number, (body, title) in enumerate(pages)]
    packed = [fingerprints(page) for page in read_pages]
    profile = SiteProfile(packed)
    return [extract(page, profile.repeats(packed[at], at == 0)) for at, page in enumerate(read_pages)]


def facts(draft):
    return [(claim.subject.name, claim.predicate, claim.value.display) for claim in draft.claims if claim.value]


def relations(draft):
    return [
        (claim.subject.name, claim.predicate, claim.object.type, claim.object.name)
        for claim in draft.claims
        if claim.object
    ]


@pytest.mark.parametrize(
    ("body", "title", "type", "name"),
    [
        ("<h2>20.5. Write Ahead Log</h2>", "20.5. Write Ahead Log", "Document", "Write Ahead Log"),
        ("<h1><a href=/>Elm College</a></h1><h2>Pottery</h2>", "Pottery | Elm College", "Document", "Pottery"),
        ("<h1>Night Train <span>(1959)</span></h1>", "Night Train (1959)", "Document", "Night Train"),
        ("<h1><code>json</code> — JSON codec</h1>", "json — JSON codec", "Symbol", "json"),
        ("<h1>tool-sync(1) Manual Page</h1>", "tool-sync(1)", "Symbol", "tool-sync"),
        (
            "<div class=job-title>Night Porter</div><p>Apply soon.</p>",
            "Night Porter - Jobs",
            "Document",
            "Night Porter",
        ),
    ],
)
def test_names_the_subject(body, title, type, name):
    subject = read(body, title).subject
    assert (subject.type, subject.name) == (type, name)


def test_a_page_that_names_nothing_has_no_subject():
    assert read("<p>Some words.</p>", "Untitled").subject is None


def test_the_site_name_is_the_part_of_the_title_that_pages_share():
    pages = [(f"<h1>Elm Arts</h1><h2>{name}</h2>", f"Elm Arts - {name}") for name in ("Clay", "Glass", "Wood")]
    assert [draft.subject.name for draft in read_site(pages)] == ["Clay", "Glass", "Wood"]


@pytest.mark.parametrize(
    "details",
    [
        "<dl><dt>Credits</dt><dd>4</dd><dt>Room</dt><dd>B12</dd></dl>",
        "<table><tr><th>Credits<td>4<tr><th>Room<td>B12</table>",
        "<table><tr><td>Credits:<td>4<td>Room:<td>B12</table>",
        "<table><tr><th>Property<th>Value<tr><td>Credits<td>4<tr><td>Room<td>B12</table>",
        "<ul><li><b>Credits</b>: 4<li><b>Room:</b> B12</ul>",
        "<p>Credits: 4<br>Room: B12</p>",
        "<p>Credits: 4 | Room: B12</p>",
        "<p>Credits: 4 Room: B12</p>",
        "<p><b>Credits</b> 4 <b>Room</b> B12</p>",
        "<p><b>Credits:</b><br>4<br><b>Room:</b><br>B12</p>",
        "<div><h4>Credits:</h4>4</div><div><div class=label>Room</div><div>B12</div></div>",
    ],
)
def test_reads_labels_in_any_layout(details):
    draft = read(f"<h1>Pottery</h1>{details}", "Pottery")
    assert facts(draft) == [("Pottery", "number_of_credits", "4"), ("Pottery", "room", "B12")]
    assert draft.subject.type == "Course"
    credits = next(claim for claim in draft.claims if claim.predicate == "number_of_credits")
    assert (credits.value.value, [quote.text for quote in credits.context]) == (4, ["Credits"])


def test_a_value_that_names_things_gives_relations():
    draft = read("<h1>Pottery</h1><p>Taught by: Ada Reed, PhD, and Bo Lind</p><p>Department: <a href=a>Arts</a></p>")
    assert relations(draft) == [
        ("Pottery", "instructor", "Person", "Ada Reed"),
        ("Pottery", "instructor", "Person", "Bo Lind"),
        ("Pottery", "department", "Organization", "Arts"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "<p>Note: the kiln is hot</p><p>Warning: wear gloves</p>",
        "<p>One thing matters: patience</p>",
        "<p>Price: contact us</p>",
        "<p>Phone: not available</p>",
        "<p>Website: <a href=x>View website</a></p>",
        "<ul><li><a href=a>Dune: Part Two</a><li><a href=b>Alien: Earth</a></ul>",
        "<div class=comment><p>Location: Leeds</p><p>Call me on (212) 555-0188</p></div>",
        "<pre>Email: ada@college.test</pre>",
    ],
)
def test_declines_what_only_looks_like_a_fact(text):
    draft = read(f"<h1>Pottery</h1>{text}")
    assert facts(draft) + relations(draft) == []


def test_learns_labels_from_the_template():
    def row(label, value):
        return f"<div><div>{label}</div><div>{value}</div></div>"

    kilns = [("Anagama", "1300 C", "Wood"), ("Raku", "900 C", "Gas"), ("Pit", "700 C", "Straw")]
    pages = [(f"<h1>{name}</h1>{row('Peak heat', heat)}{row('Fuel', fuel)}", name) for name, heat, fuel in kilns]
    assert facts(read_site(pages)[1]) == [("Raku", "peak_heat", "900 C"), ("Raku", "fuel", "Gas")]
    assert facts(read(*pages[1])) == []


def test_reads_a_byline():
    draft = read("<h1>Open day</h1><p>By Ada Reed | 3 March 2025</p><p>Come and see.</p>")
    assert relations(draft) == [("Open day", "author", "Person", "Ada Reed")]
    assert facts(draft) == [("Open day", "date_published", "3 March 2025")]


def test_each_card_keeps_its_own_values():
    cards = "".join(
        f"<div class=card><h3>{name}</h3><p>Office: {office}</p><p>{email}</p></div>"
        for name, office, email in [("Ada Reed", "A1", "ada@college.test"), ("Bo Lind", "B2", "bo@college.test")]
    )
    draft = read(f"<h1>Staff</h1>{cards}", "Staff")
    assert facts(draft) == [
        ("Ada Reed", "office", "A1"),
        ("Ada Reed", "email", "ada@college.test"),
        ("Bo Lind", "office", "B2"),
        ("Bo Lind", "email", "bo@college.test"),
    ]
    assert ("Staff", "mentions", "Person", "Bo Lind") in relations(draft)


def test_a_struck_price_on_a_card_is_not_its_price():
    draft = read(
        "<h1>Shop</h1><p>Tools for the studio.</p><ul>"
        "<li><a href=a>Wire cutter</a><p><s>$9.00</s> $6.00</p><li><a href=b>Sponge</a><p>$2.00</p></ul>"
    )
    assert facts(draft) == [("Wire cutter", "price", "$6.00"), ("Sponge", "price", "$2.00")]


def test_a_row_is_a_thing_and_a_cell_cites_its_headers():
    draft = read(
        "<h1>Timetable</h1><table><tr><th>Course<th>Teacher<th>Weeks"
        "<tr><td>Pottery<td>Ada Reed<td>12<tr><td>Glass<td>TBA<td>8</table>"
    )
    assert facts(draft) == [("Pottery", "weeks", "12"), ("Glass", "weeks", "8")]
    assert [relation for relation in relations(draft) if relation[1] == "instructor"] == [
        ("Pottery", "instructor", "Person", "Ada Reed")
    ]
    weeks = next(claim for claim in draft.claims if claim.predicate == "weeks")
    assert (weeks.subject.type, [quote.text for quote in weeks.context]) == ("Course", ["Pottery", "Weeks"])


def test_a_row_with_an_empty_first_cell_takes_no_name_from_the_next():
    draft = read(
        "<h1>Wheels</h1><table><tr><th><th>Mini<th>Studio"
        "<tr><td>Weight<td>9 kg<td>40 kg<tr><td><td>Folds<td>Fixed<tr><td>Pedal<td>No<td>Yes<tr><td><td><td></table>"
    )
    assert {predicate for _, predicate, _ in facts(draft)} == {"weight", "pedal"}


def test_a_comparison_is_read_by_column():
    draft = read(
        "<h1>Wheels</h1><table><tr><th><th>Mini<th>Studio"
        "<tr><td>Weight<td>9 kg<td>40 kg<tr><td>Pedal<td>No<td>Yes</table>"
    )
    assert facts(draft) == [
        ("Mini", "weight", "9 kg"),
        ("Mini", "pedal", "No"),
        ("Studio", "weight", "40 kg"),
        ("Studio", "pedal", "Yes"),
    ]


def test_rows_that_share_a_name_are_declined():
    table = "<table><tr><th>Day<th>Room<tr><td>Mon<td>A1<tr><td>Mon<td>B2<tr><td>Tue<td>C3</table>"
    assert facts(read(f"<h1>Rota</h1>{table}")) == [("Tue", "room", "C3")]


def test_stacked_cells_give_columns_of_their_table():
    draft = read(
        "<h1><code>jobs</code></h1><table><thead><tr><th><p>Column Type<p>Description<tbody><tr><td>"
        "<p><code>owner</code> <code>oid</code> (references <code>users</code>.<code>oid</code>)<p>Who runs it</table>"
    )
    assert facts(draft) == [("owner", "type", "oid"), ("owner", "description", "Who runs it")]
    assert relations(draft) == [("jobs", "defines", "Symbol", "owner"), ("owner", "references", "Symbol", "users")]
    assert draft.claims[-1].subject.context == "jobs"


def test_a_setting_has_its_type_and_default():
    draft = read(
        "<h1>Settings</h1><dl><dt><code>cache_size</code> (<code>integer</code>)"
        "<dd><p>Memory for the cache, e.g. for pages. The default is 1 GB. Raise it with care.</dl>"
    )
    assert facts(draft) == [
        ("cache_size", "type", "integer"),
        ("cache_size", "description", "Memory for the cache, e.g. for pages."),
        ("cache_size", "default", "1 GB"),
    ]
    default = draft.claims[-1]
    assert (default.subject.type, default.subject.context, default.value.unit) == ("Symbol", "", "GB")


@pytest.mark.parametrize(
    "text",
    ["The default is to wait.", "The default is 1. The default is 2.", "If cold, the default is 5."],
)
def test_declines_an_unclear_default(text):
    draft = read(f"<h1>Settings</h1><dl><dt><code>retry_count</code><dd>Tries again. {text}</dl>")
    assert facts(draft) == [("retry_count", "description", "Tries again.")]


def test_an_option_belongs_to_its_command():
    draft = read("<h1>sync(1)</h1><p>sync - Copy files</p><dl><dt>-q<dt>--quiet<dd>Print nothing.</dl>", "sync(1)")
    assert facts(draft) == [("sync", "description", "Copy files"), ("--quiet", "description", "Print nothing.")]
    assert draft.claims[-1].subject.context == "sync"


def test_reads_an_older_sphinx_method_whose_text_follows_its_list():
    draft = read(
        "<h1>Firing</h1><dl class='py method'><dt id=kiln.Kiln.fire><code class=descname>fire</code>(hours=8)"
        "<dd></dl><p>Start a firing."
    )
    assert (facts(draft), draft.claims[-1].subject.context) == ([("fire", "signature", "fire(hours=8)")], "kiln.Kiln")


def test_reads_a_sphinx_method():
    draft = read(
        "<h1><code>kiln</code> — Firing</h1><dl class='py method'><dt id=kiln.Kiln.fire>"
        "<span class='sig-name descname'><span class=pre>fire</span></span>(hours=8)"
        "<dd><p>Start a firing. The default is 8.<div><p>New in version 3.10.</div></dl>"
    )
    assert facts(draft)[1:] == [
        ("fire", "description", "Start a firing."),
        ("fire", "version_added", "3.10"),
        ("fire", "signature", "fire(hours=8)"),
    ]
    assert draft.claims[-1].subject.context == "kiln.Kiln"


def test_reads_a_setting_under_a_heading():
    draft = read("<h1>Options</h1><h3>site_dir</h3><p>Where pages go.</p><p><b>default</b>: <code>'site'</code></p>")
    assert facts(draft) == [("site_dir", "description", "Where pages go."), ("site_dir", "default", "'site'")]


def test_reads_a_doxygen_member():
    draft = read(
        "<div class=title>Kiln Class Reference</div><h2 class=memtitle>fire()</h2><div class=memdoc>"
        "<p>Starts a firing.</p><dl><dt>Returns<dd>the peak heat</dl></div>",
        "Studio: Kiln Class Reference",
    )
    assert facts(draft) == [("fire", "description", "Starts a firing."), ("fire", "returns", "the peak heat")]
    assert relations(draft) == [("Kiln", "defines", "Symbol", "fire")]


def test_a_question_is_an_faq_only_where_the_page_says_so():
    body = "<h2>Do I need clay?</h2><p>No, we supply it.</p>"
    assert facts(read(f"<h1>FAQ</h1>{body}", "FAQ")) == [("Do I need clay?", "accepted_answer", "No, we supply it.")]
    assert facts(read(f"<h1>Essay</h1>{body}", "Essay")) == []


def test_a_chinese_question_needs_no_space():
    draft = read("<h1>帮助</h1><details><summary>如何退货？</summary><p>请联系客服。</p></details>", "帮助")
    assert facts(draft) == [("如何退货？", "accepted_answer", "请联系客服。")]


FOOTER = (
    "<footer><p>12 Elm Street, Salem, MA 01970<p>(978) 555-0100<p>© 2025 Elm College. All rights reserved.</footer>"
)


def test_the_footer_is_read_once_for_the_organisation():
    home, *others = read_site([(f"<h1>{name}</h1><p>On {name}.</p>{FOOTER}", name) for name in ("Elm", "Art", "Law")])
    assert facts(home) == [
        ("Elm College", "address", "12 Elm Street, Salem, MA 01970"),
        ("Elm College", "street_address", "12 Elm Street"),
        ("Elm College", "postal_code", "01970"),
        ("Elm College", "telephone", "(978) 555-0100"),
    ]
    assert [facts(draft) for draft in others] == [[], []]


def test_a_contact_page_speaks_for_the_organisation():
    page = page_of(f"<h1>Contact us</h1><p>Email: hello@college.test</p>{FOOTER}", "Contact us")
    assert facts(extract(page, Repeats(is_home=False))) == [("Elm College", "email", "hello@college.test")]


def test_a_value_that_links_to_a_page_of_the_site_is_a_relation():
    draft = read(
        "<h1>Glazes</h1><dl><dt>Prerequisite<dd><a href=clay.html>Pottery</a>"
        "<dt>Textbook<dd><a href=https://books.test/1>Glaze Chemistry</a></dl>"
    )
    assert relations(draft) == [("Glazes", "course_prerequisites", "Thing", "Pottery")]
    assert facts(draft) == [("Glazes", "textbook", "Glaze Chemistry")]


def test_what_happens_without_an_option_does_not_describe_it():
    draft = read("<h1>Options</h1><dl><dt>--all<dd>By default, hidden files are skipped. This lists them.</dl>")
    assert facts(draft) == []
    assert relations(draft) == [("Options", "defines", "Symbol", "--all")]


def test_the_header_over_the_names_is_no_sign_of_their_type():
    draft = read(
        "<h1>Guide</h1><table><tr><th>Office<th>Telephone<th>Email"
        "<tr><td>Admissions<td>+353 20 910 0110<td>in@elm.test<tr><td>Library<td>+353 20 910 0130<td>books@elm.test"
    )
    assert {(c.subject.name, c.subject.type) for c in draft.claims if c.value} == {
        ("Admissions", "ContactPoint"),
        ("Library", "ContactPoint"),
    }


def test_an_option_in_a_table_is_named_by_its_long_form():
    draft = read("<h1>Guide</h1><table><tr><th>Name<th>Type<tr><td><code>-q</code>, <code>--quiet</code><td>flag")
    assert facts(draft) == [("--quiet", "type", "flag")]


def test_a_header_within_a_row_says_which_measure_it_gives():
    draft = read(
        "<h1>Guide</h1><table><tr><th>Route<th>Length<th><th>Bus"
        "<tr><th rowspan=2>Coast<td rowspan=2>9 km<th>Minutes<td>20<tr><th>Stops<td>4"
    )
    assert set(facts(draft)) == {
        ("Coast", "length", "9 km"),
        ("Coast", "bus_minutes", "20"),
        ("Coast", "bus_stops", "4"),
    }


def test_free_is_a_price_of_0_and_a_shops_bare_0_is_none():
    plans = read("<h1>Guide</h1><table><tr><th>Plan<th>Price<tr><td>Basic<td>Free<tr><td>Solo<td>$0<tr><td>Team<td>$9")
    prices = [(claim.value.display, claim.value.value) for claim in plans.claims if claim.value]
    assert prices == [("Free", 0), ("$0", 0), ("$9", 9)]
    assert facts(read("<h1>Kettle</h1><p>Price: $0.00<p>Color: red", "Kettle")) == [("Kettle", "color", "red")]


def test_an_article_does_not_take_the_properties_of_what_it_tells_of():
    draft = read(
        "<h1>The best kettles</h1><p>By Ines Roth<p>Weight: 2 kg<p>Category: Kitchens<p>Call +353 20 910 0110",
        "The best kettles",
    )
    assert {claim.predicate for claim in draft.claims} == {"", "author", "category"}


def test_words_from_a_menu_or_a_sentence_are_no_names_or_dates():
    draft = read("<h1>Guide</h1><p>Company: About us<p>Modified: changed and not yet saved<p>Deadline: 4 March 2027")
    assert (relations(draft), facts(draft)) == ([], [("Guide", "deadline", "4 March 2027")])


@pytest.mark.parametrize(
    ("line", "name"),
    [("© 2027 St. Anne’s College", "St. Anne’s College"), ("© Elm<a href=p>Imprint</a><a href=t>Terms</a>", "Elm")],
)
def test_where_the_name_in_a_copyright_line_ends(line, name):
    draft = read(f"<main><h1>Guide</h1><p>Welcome.</main><footer><p>{line}<p>+353 20 910 0110</footer>")
    assert facts(draft) == [(name, "telephone", "+353 20 910 0110")]


def test_a_doxygen_class_is_described_and_a_remark_is_no_description():
    draft = read(
        "<h1>Grid Class Reference</h1><h2>Detailed Description</h2>"
        "<div><div>template&lt;class T> class Grid</div><p>A table of cells. It grows.</div>"
        "<h2 class=memtitle>rows()</h2><div class=memitem><div class=memdoc>"
        "<dl><dt>Returns<dd>the number of rows</dl><p>This needs the extras module.</div></div>",
        "Grid Class Reference",
    )
    assert facts(draft) == [("Grid", "description", "A table of cells."), ("rows", "returns", "the number of rows")]


def test_a_note_mark_and_an_index_entry_are_no_values():
    table = "<table><tr><th>Step<th>Result<tr><td>Rinse<td>(3)<tr><td>Dry<td>Clean</table>"
    assert facts(read(f"<h1>Guide</h1>{table}<ul><li>format<ul><li>of dates</ul></ul>")) == [("Dry", "result", "Clean")]


def test_the_people_who_post_on_a_forum_are_not_its_items():
    def thread(user, title):
        return f"<li><p><a href=/members/{user}>{user}</a><p><a href=/t>{title}</a><p>Replies: 3<p>Category: Ale"

    draft = read(f"<h1>Guide</h1><p>Pages: Home<ul>{thread('ann', 'Cloudy beer')}{thread('bob', 'Stuck mash')}</ul>")
    assert facts(draft) == [("Cloudy beer", "replies", "3"), ("Stuck mash", "replies", "3")]


def test_a_table_with_a_caption_and_no_cells_states_nothing():
    assert facts(read("<table><caption>Fees</caption><thead><tr></thead><tbody><tr></table>")) == []


def test_a_column_whose_header_is_only_a_footnote_names_nothing():
    rows = "<tr><th>Feature<th>» [1]<th>Pot<tr><td>Weight<td>1 kg<td>2 kg"
    assert facts(read(f"<h1>Guide</h1><table>{rows}</table>")) == [("Pot", "weight", "2 kg")]
