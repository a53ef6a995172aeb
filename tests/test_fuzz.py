"""Each parser of ours takes damaged input, and either works or refuses it with one of our errors.

The inputs are real samples with seeded damage. SITEGRAPH_TEST_FUZZ_ROUNDS runs more of them.
"""

import json
import os
import random
import re
import zlib
from contextlib import suppress
from pathlib import Path

import msgspec
import pytest

from sitegraph import SitegraphError, Workspace
from sitegraph.ask.sentences import sentence_spans
from sitegraph.build.claims_file import parse_text
from sitegraph.build.jobs import Alone, extract_job, read_job
from sitegraph.evaluation.questions import read_questions
from sitegraph.extract.values import Hints, find_dates, find_prices, parse_value
from sitegraph.files import LocalFile
from sitegraph.llm.answering import written_sentences
from sitegraph.llm.extraction import Asked, read_reply
from sitegraph.llm.routing import read_routes
from sitegraph.llm.wires import Reply
from sitegraph.readers.media import media_type_of
from sitegraph.records.proposals import NumberedBlock, SectionText
from sitegraph.resolve.decisions_file import DecisionsFile
from sitegraph.resolve.schema import Schema
from sitegraph.server.tokens import read_tokens
from sitegraph.sources.cookies import cookie_header
from sitegraph.sources.target import parse_target
from sitegraph.sources.web import listings
from sitegraph.structure.markdown import to_markdown
from sitegraph.structure.packing import pack, unpack_page
from sitegraph.structure.profile import Repeats
from tests.sites import EXAMPLES

ROUNDS = int(os.environ.get("SITEGRAPH_TEST_FUZZ_ROUNDS", 150))
ODD = [
    *"\0\n\r\t \"'\\{}[]<>|,.:;=-+#*`%&/\ufeff\u2028\xa0²٣İß\U0001f600",
    *("null", "true", "[]", "{}", '""', "-1", "0", "nan", "inf", "1e999", "9" * 25, "9" * 5000, "\\ud800", "\\u0000"),
    *("[" * 2000, '{"a":' * 2000, "2020-02-30", "0000", "24:00", "../", "&#0;", "&#xd800;", "%ff", "x" * 3000),
]
TABLE = """<table><caption>Sizes</caption><thead><tr><th rowspan=2>Model<th colspan=2>Size (cm)<tr><th>Width<th>Height
<tbody><tr><th>Anvil<td>1,200.5<td rowspan=2>3 kg<tr><td>Bolt<td><table><tr><td>Price<td>$4</table></table>"""
DOCUMENTS = {
    "table.html": TABLE,
    **{
        name: (EXAMPLES / "college" / name).read_text()
        for name in ("fees.html", "events.html", "staff/ada-okafor.html")
    },
    "table.md": "---\ntitle: Sizes\ndate: 2020-01-02\ntags: [a, b]\n---\n"
    "# Sizes\n\n| Model | Price |\n|--|--:|\n| Anvil | 4 € |\n",
    "table.rst": "Sizes\n=====\n\n+-------+----+\n| Model | kg |\n+=======+====+\n| Anvil | 4  |\n+-------+----+\n\n"
    "=====  ==\nModel  kg\n=====  ==\nBolt   1\n=====  ==\n\n"
    ".. list-table::\n   :header-rows: 1\n\n   * - A\n     - B\n",
    "table.adoc": '= Sizes\n:unit: kg\n\n[cols="2*",options="header"]\n'
    "|===\n|Model |Weight\n2+|Anvil\n|Bolt |1 {unit}\n|===\n",
    "table.wiki": '== Sizes ==\n{| class="wikitable"\n'
    '! Model !! kg\n|-\n| colspan="2" | [[Anvil|a]] || 4\n|}\n{{Box|a=1}}\n',
    "tsconfig.json": '{"extends": "./base", // why\n"compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["src/*"],}}}',
    "Cargo.toml": '[package]\nname = "my-crate"\n[lib]\nname = "mine"\n',
    "go.mod": 'module "example.com/a"\n\ngo 1.22\n',
    "package.json": '{"name": "a", "main": "index.js", "dependencies": {"b": "^1.0"}}',
}
VALUES = [
    *("1,299.00 USD", "€ 1.234,5", "$4.5 million", "Rs. 1,00,000", "12 kg", "-3.5 %", "1 000 000", "5e3"),
    *("March 3rd, 2020", "03/04/2020 5:30 pm", "2020-03-04T05:06:07+01:00", "3. März 2020", "2020年3月4日"),
]
CLAIM = {"quote": "MB101", "subject": "Marine Biology", "predicate": "code", "value": "MB101"}
CLAIM |= {"url": "courses/marine-biology.html"}
FOUND = {
    "entities": [{"name": "Anvil", "type": "Product", "aliases": ["A"], "block": 1, "quote": "Anvil"}],
    "attributes": [{"subject": "Anvil", "predicate": "price", "value": 4.5, "block": 1, "quote": "Anvil"}],
    "relations": [{"subject": "Anvil", "predicate": "made_by", "object": "Forge", "block": 2, "quote": "by"}],
}
DECISIONS = """[[decision]]\naction = "edit"\ntype = "Course"\nname = "Boatbuilding"\npredicate = "deposit"\nvalue = 350
[[decision]]\naction = "hide"\ntype = "Person"\nname = "Ada Okafor"\npredicate = "email"\n"""
FILES = {
    "sitegraph.toml": (
        'home = "data"\ndelay = 0.5\nmax_pages = 20\nembed = true\nmax_usd = 1\n',
        lambda _: Workspace().sites(),
    ),
    "schema.toml": ((EXAMPLES / "college.schema.toml").read_text(), lambda path: Schema.load(LocalFile(path))),
    "decisions.toml": (DECISIONS, lambda path: DecisionsFile(LocalFile(path)).load()),
    "tokens.toml": ('[a]\ntoken = "0123456789abcdef"\nsites = ["docs"]\nwrite = true\n', read_tokens),
    "questions.jsonl": ((EXAMPLES / "college-questions.jsonl").read_text()[:600].rpartition("\n")[0], read_questions),
    "cookies.txt": (".a.test\tTRUE\t/\tFALSE\t4102444800\tid\t1\n", lambda path: cookie_header(path, "http://a.test/")),
    "cookies.json": (
        '[{"domain": "a.test", "name": "id", "value": "1", "expirationDate": 4102444800.5}]',
        lambda path: cookie_header(path, "http://a.test/"),
    ),
}


def damaged(sample, rounds=ROUNDS):
    """The sample with a few of its words and signs dropped, doubled, moved or replaced."""
    rng = random.Random(sample)
    for _ in range(rounds):
        pieces = re.findall(r'"[^"\n]{0,30}"|\w+|\W' if rng.random() < 0.5 else r"\w+|\W", sample)
        for _ in range(rng.choice((1, 1, 1, 2, 3, 8))):
            at = rng.randrange(len(pieces) + 1)
            end = at + rng.choice((0, 1, 1, 1, 2, 9))
            pieces[at:end] = rng.choice(
                ([], [rng.choice(ODD)], [rng.choice(ODD)], pieces[at:end] * 2, rng.sample(pieces, len(pieces[:2])))
            )
        yield "".join(pieces)


def survives(parse, sample, rounds=ROUNDS, refusal=SitegraphError):
    """Some of the inputs must be accepted, or the test would reach no further than the first check."""
    accepted = 0
    for text in damaged(sample, rounds):
        try:
            with suppress(refusal):
                parse(text)
                accepted += 1
        except Exception as error:
            error.add_note(f"The input: {re.sub(r'(.{1,5}?)\1{20,}', r'\1…', text)!r}")
            raise
    assert accepted


@pytest.mark.parametrize("name", DOCUMENTS)
def test_pages_tables_and_manifests(name):
    def read(text):
        packed = read_job(name, text.encode(), media_type_of(name)).page
        to_markdown(unpack_page(packed))
        extract_job(packed, pack(Repeats()), [], False, Alone("site", Schema(), "2027-01-01T00:00:00Z"))

    survives(read, DOCUMENTS[name])


@pytest.mark.parametrize("sample", VALUES)
def test_typed_values(sample):
    def parse(text):
        for hints in (Hints(), Hints(",", True, "SE"), Hints(".", False, "US")):
            found = [*find_dates(text, hints), *find_prices(text, hints)]
            for value in (parse_value(text, hints), *(each for _, _, each in found)):
                assert msgspec.json.decode(msgspec.json.encode(value.value)) == value.value
                assert value.display in text
                msgspec.msgpack.encode(value)

    survives(parse, sample, refusal=())


def test_a_models_replies():
    batch = [Asked(SectionText("s", "a.html", "A", [], [NumberedBlock(n, "Anvil by Forge")], False)) for n in (1, 2)]
    survives(lambda text: msgspec.json.encode(read_reply(Reply(text, "end"), batch)), json.dumps(FOUND), refusal=())
    survives(lambda text: read_routes(Reply(text, "end")), '{"pages": [{"n": 1, "keep": ["similar_to"]}]}', refusal=())
    answer = "- It costs `a[1]` 4 EUR [1, 2]. It is red.[3]\nSee more [4"
    survives(lambda text: written_sentences(text, sentence_spans, False), answer, refusal=())


def test_imported_claims(college):
    sample = json.dumps(CLAIM | {"aliases": ["Biology"], "subject_type": "Course"})
    survives(lambda text: parse_text(text, "claims.jsonl"), f"{sample}\n{sample}")
    Path("claims.jsonl").write_text("\n".join(damaged(sample, 4 * ROUNDS)), encoding="utf-8")
    assert college.import_claims("claims.jsonl").accepted
    assert {check.status for check in college.verify(stored=True)} == {"intact"}


@pytest.mark.parametrize("name", FILES)
def test_files_that_people_write(name):
    sample, read = FILES[name]

    def parse(text):
        Path(name).write_text(text, encoding="utf-8")
        read(Path(name))

    survives(parse, sample)


def test_decisions_in_a_build(workspace, college_folder):
    def build(text):
        Path("decisions.toml").write_text(text, encoding="utf-8")
        workspace.build(college_folder, decisions="decisions.toml")

    survives(build, DECISIONS, ROUNDS // 3)


def test_what_a_user_types(college):
    survives(parse_target, "https://ada:pw@docs.example.com:8080/guide/a%20b?x=1#top")
    survives(lambda text: college.facts(where=[text]), "tuition<=4,000 EUR")
    survives(lambda text: college.facts("Boatbuilding", as_of=text), "2999-01-31T10:00+01:00")
    survives(college.page, "staff/ada-okafor.html#top")
    survives(college.ask, 'How many "courses" cost under $4,000.50 in 2027?', ROUNDS // 3)


@pytest.mark.parametrize(
    ("parse", "sample"),
    [
        (listings.parse_sitemap, "<urlset><url><loc><![CDATA[http://a.test/?a=1&amp;b=&#38;]]></loc></url></urlset>"),
        (listings.parse_llms_txt, "# A\n- [Guide](<http://a.test/index.md>): about"),
        (listings.parse_doxygen_menu, 'var indexSectionsWithContent = { 3: "ab" }; var names = { 3: "pages" };'),
        (
            lambda body: listings.parse_inventory(b"# Sphinx inventory version 2\n\n\n\n" + zlib.compress(body)),
            "os.path py:module 0 library/os.html#$ -\n",
        ),
    ],
)
def test_lists_of_pages(parse, sample):
    survives(lambda text: parse(text.encode()), sample, refusal=ValueError)
