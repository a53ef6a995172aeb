import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegraph.errors import PageError
from sitegraph.readers import read_page
from sitegraph.readers.media import DOCUMENTS, media_type_of
from sitegraph.records.urls import line_range
from sitegraph.structure.markdown import to_markdown
from tests.sites import values, write

SAME = {
    "a.md": """# Kettle

It boils **water** in
two minutes. See [the guide](guide.md).

| Option | Default |
|---|---|
| `max_heat` | 100 |

`keep_warm`
: Holds the heat. The default is `off`.

```sh
boil --now
```
""",
    "a.mdx": """import Tabs from '@theme/Tabs'

# Kettle

<Tabs groupId="x" values={[{a: 1}]}>
    It boils **water** in
    two minutes. See [the guide](./guide).
</Tabs>

{/* not shown */}

| Option | Default |
|---|---|
| `max_heat` | 100 |

:::note

`keep_warm`
: Holds the heat. The default is `off`.

:::

```sh
boil --now
```
""",
    "a.rst": """======
Kettle
======

It boils **water** in
two minutes. See :doc:`the guide <guide>`.

+--------------+---------+
| Option       | Default |
+==============+=========+
| ``max_heat`` | 100     |
+--------------+---------+

``keep_warm``
   Holds the heat. The default is ``off``.

.. not shown

.. code-block:: sh

   boil --now
""",
    "a.txt": """Kettle
======

It boils **water** in
two minutes. See :doc:`the guide </guide>`.

.. list-table::
   :header-rows: 1

   * - Option
     - Default
   * - ``max_heat``
     - 100

``keep_warm``
   Holds the heat. The default is ``off``.

::

   boil --now
""",
    "a.adoc": """= Kettle
:liquid: water

It boils *{liquid}* in
two minutes. See xref:guide.md#top[the guide].

// not shown
[cols="1,1"]
|===
|Option |Default

|`max_heat`
|100
|===

`keep_warm`:: Holds the heat. The default is `off`.

[source,sh]
----
boil --now
----
""",
    "a.wiki": """= Kettle =

It boils '''water''' in<ref>not shown</ref>
two minutes. See [[Guide|the guide]].

{| class="wikitable"
! Option !! Default
|-
| style="x" | <code>max_heat</code> || 100
|}

; <code>keep_warm</code> : Holds the heat. The default is <code>off</code>.

<pre>
boil --now
</pre>
""",
}


def read(name, text):
    return read_page(name, text if isinstance(text, bytes) else text.encode(), media_type_of(name))


@pytest.mark.parametrize("name", SAME)
def test_each_dialect_gives_the_same_text_facts_and_links_with_their_lines(workspace, tmp_path, name):
    summary = workspace.build(write(tmp_path / "docs", {name: SAME[name], "guide.md": "# Guide"}))
    site, lines = workspace.site("docs"), SAME[name].split("\n")
    page = site.page(name)
    assert page.title == "Kettle"
    assert page.text.split("\n") == [
        *("Kettle", "It boils water in two minutes. See the guide.", "Option", "Default", "max_heat", "100"),
        *("keep_warm", "Holds the heat. The default is off.", "boil --now"),
    ]
    for block in page.blocks:
        first, last = line_range(block.locator)
        assert last - first <= 2
        assert block.text.split()[0] in " ".join(lines[first - 1 : last])
    assert (values(site, "max_heat", "default"), values(site, "keep_warm", "default")) == (["100"], ["off"])
    assert [(n.url, n.text) for n in site.neighbors(name, types="ref")] == [("guide.md", "the guide")]
    assert summary.unresolved == 0
    citation = site.ask("What is the default of max_heat?").citations[0]
    assert "100" in lines[int(citation.link.partition("#L")[2]) - 1]
    assert {check.status for check in site.verify()} == {"intact"}


@pytest.mark.parametrize("name", SAME)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_reads_the_same(name, encoding):
    assert read(name, SAME[name].replace("\n", "\r\n").encode(encoding)) == read(name, SAME[name])


def test_front_matter_names_the_page_and_keeps_the_lines_after_it():
    page = read("a.md", "---\ntitle: Kessel\nlang: de_de\n---\n\nErster Satz.\n")
    assert (page.title, page.language) == ("Kessel", "de-DE")
    assert [(block.text, block.locator) for block in page.main_blocks()] == [("Erster Satz.", "L6-L6")]
    assert read("a.md", "---\nBetween two rules\n\n---\n").main_text() == "Between two rules"


def test_html_in_markdown_is_read_and_located_but_not_its_scripts():
    text = (
        "One.\n\n<div>\n<p>Two</p>\n<p>Three <b>four</b></p>\n</div>\n\n<script>x()</script>\n\n!!! note\n    Five.\n"
    )
    assert [(block.text, block.locator) for block in read("a.md", text).blocks] == [
        ("One.", "L1-L1"),
        ("Two", "L4-L4"),
        ("Three four", "L5-L5"),
        ("Five.", "L11-L11"),
    ]


@pytest.mark.parametrize("name", ["a.rst", "a.adoc", "a.wiki", "a.txt"])
def test_text_that_looks_like_html_stays_text(name):
    page = read(name, 'Write <img src=x onerror="y"> here.')
    assert page.main_text() == 'Write <img src=x onerror="y"> here.'
    assert "\\<img" in to_markdown(page)


def test_plain_text_has_headings_and_labelled_lines(workspace, tmp_path):
    text = "Harbour Forge\n=============\n\nPhone: +44 20 7946 0958\nEmail: hi@forge.example\n\nWe make\nanvils.\n"
    workspace.build(write(tmp_path / "docs", {"about.txt": text}))
    site = workspace.site("docs")
    assert values(site, "Harbour Forge", "email") == ["hi@forge.example"]
    assert site.search("anvils")[0].text.endswith("We make anvils.")


def test_a_simple_table_with_wide_characters_is_cut_at_its_columns():
    page = read("a.rst", "======  ====\n名前    値\n======  ====\n東京都  13\n======  ====\n")
    assert [block.text for block in page.blocks] == ["名前", "値", "東京都", "13"]


def test_a_default_under_a_term_is_not_the_pages(workspace, tmp_path):
    text = "Network\n=======\n\nforwarding - BOOLEAN\n   Passes packets.\n\n   Default: 0\n\nAny term\n   Default: 7\n"
    workspace.build(write(tmp_path / "docs", {"a.rst": text}))
    assert [(f.subject_name, f.display) for f in workspace.site("docs").facts(predicate="default")] == [
        ("forwarding", "0")
    ]


@pytest.mark.parametrize(
    ("text", "reason"), [(">" * 9999, "too_deep"), ("a <!--" * 9999, "too_large")], ids=["quotes", "comments"]
)
def test_markdown_that_would_hang_its_parser_is_refused(text, reason):
    with pytest.raises(PageError) as raised:
        read_page("a.md", text.encode(), "text/markdown")
    assert raised.value.reason == reason


PIECES = st.sampled_from(
    [*"\n\n\n |*#=-+:`[]<>{}.!;", "    ", "word", "::", ".. ", "|===", "----", "{|", "|}", "{{", "+--+", "== ==", "<p>"]
)


@given(st.lists(PIECES, max_size=60).map("".join), st.sampled_from(sorted(DOCUMENTS)))
def test_any_text_is_read_and_every_block_has_lines_of_the_file(text, kind):
    for block in read_page("a", text.encode(), kind).main_blocks():
        first, last = line_range(block.locator)
        assert 1 <= first <= last <= text.count("\n") + 1


def test_a_sample_of_an_admonition_is_quoted_as_written():
    sample = "!!! note\n    Mind the step."
    text = f"```\n{sample}\n```\n\n!!! tip\n    Run it:\n\n    ```\n    boil\n    ```\n"
    assert [block.text for block in read("a.md", text).blocks] == [sample, "Run it:", "boil"]


def test_a_line_of_mdx_prose_may_open_with_export():
    text = "# A\nimport B from './b'\n\nimport C\n  from './c'\n\nYou can\nexport the data.\n"
    assert read("a.mdx", text).main_text() == "A\nYou can export the data."


def test_a_meta_tag_in_a_sample_does_not_set_the_encoding():
    sample = '<META charset="windows-1251">'
    assert read("a.md", f"# Café\n\n    {sample}\n").main_text() == f"Café\n{sample}"


def test_a_wiki_template_that_is_left_open_costs_its_own_line():
    text = "{{Open\n\nOne.\n\n{{Box\n| size = 2\n}}\n"
    assert [block.text for block in read("a.wiki", text).blocks] == ["One.", "size", "2"]


@pytest.mark.parametrize(("name", "title"), [("a.md", "# C"), ("a.rst", "C\n==")])
def test_steps_keep_their_numbers_after_a_paragraph(name, title):
    page = read(name, f"{title}\n\n1. Fill\n\nWait.\n\n2. Boil\n3. Pour\n")
    assert to_markdown(page) == "# C\n\n1. Fill\n\nWait.\n\n2. Boil\n3. Pour"
