import pytest

from sitegraph.readers import read_page
from sitegraph.structure.markdown import to_markdown


@pytest.mark.parametrize(
    ("body", "markdown"),
    [
        ("<h2>1. Set <code>up</code></h2><p>One<br>two", "## 1. Set `up`\n\nOne\\\ntwo"),
        ("<h2>Item #</h2><h2>C#</h2>", "## Item \\#\n\n## C#"),
        ("<p><b>Bold <i>both</i></b> <del>old</del>", "**Bold *both*** ~~old~~"),
        ("<p>See <a href='b (1).html'>this</a>.", "See [this](https://a.test/b%20%281%29.html)."),
        ("<p><a href='javascript:go()'>Go</a> now", "Go now"),
        ("<ol><li>One<ul><li>Inner</ul><li>Two</ol>", "1. One\n\n   - Inner\n2. Two"),
        ("<ol start=4><li>Four<li><img src=five.png><li>Six<li value=0>Nought</ol>", "4. Four\n6. Six\n0. Nought"),
        ("<ol start=x><li>One</li><ul><li>Inner</ul><li>Two</ol>", "1. One\n   - Inner\n2. Two"),
        ("<blockquote><p>One<p>Two</blockquote>", "> One\n>\n> Two"),
        ("<dl><dt>Term<dd>Meaning</dl>", "Term\n\n: Meaning"),
        ("<pre class=language-sh>a ```\n  b</pre>", "````sh\na ```\n  b\n````"),
        ("<p><code>a`b</code>", "`` a`b ``"),
        (
            "<table><tr><th>A<th>B<tr><td colspan=2>x|y<tr><td>1<td>2</table>",
            "| A | B |\n| --- | --- |\n| x\\|y | x\\|y |\n| 1 | 2 |",
        ),
        ("<p># no heading<p>1. no list", "\\# no heading\n\n1\\. no list"),
        ("<p>&lt;img src=x&gt; [a](b) *c* snake_case", "\\<img src=x> \\[a\\](b) \\*c\\* snake_case"),
        ("<p>Wow!<a href=b>this</a>", "Wow\\![this](https://a.test/b)"),
        ("<p>Text</p><nav><a href=b>Menu</a></nav>", "Text"),
        ("", ""),
    ],
)
def test_markdown(body, markdown):
    assert to_markdown(read_page("https://a.test/", f"<main>{body}</main>".encode(), "text/html")) == markdown


@pytest.mark.parametrize(
    "rows",
    [
        f"<tr><th>A<tr><td colspan=100 rowspan=100>{'word ' * 200}{'<tr>' * 100}",
        f"<tr>{'<th>A' * 500}{'<tr><td>word' * 500}",
    ],
    ids=["merged", "ragged"],
)
def test_a_small_table_does_not_make_huge_markdown(rows):
    markdown = to_markdown(read_page("https://a.test/", f"<main><table>{rows}</table>".encode(), "text/html"))
    assert "word" in markdown
    assert len(markdown) < 10 * len(rows)
