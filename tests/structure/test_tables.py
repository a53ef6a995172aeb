import pytest

from sitegraph.readers import read_page
from sitegraph.structure.tables import data_tables


def tables_in(html):
    page = read_page("https://college.test/", html.encode(), "text/html")
    return page, data_tables(page)


def test_a_merged_cell_stands_in_every_place_that_it_covers():
    page, [table] = tables_in(
        "<table><tr><th rowspan=2>Name<th colspan=2>Size<tr><th>Min<th>Max<tr><td>Pot<td colspan=2>9</table>"
    )
    assert [[page.text_of(cell) for cell in row] for row in table.grid] == [
        ["Name", "Size", "Size"],
        ["Name", "Min", "Max"],
        ["Pot", "9", "9"],
    ]
    assert [page.text_of(cell) for cell in table.column_headers(2)] == ["Size", "Max"]


@pytest.mark.parametrize(
    ("rows", "header_rows"),
    [
        ("<tr><td><b>Name</b><td><b>Min</b><td><b>Max</b><tr><td>Pot<td>1<td>9", 1),
        ("<tr><td><b>Name</b><td><b>Pot</b><tr><td>Size<td>9", 0),
        ("<tr><td><i>x</i>box<td><i>y</i>bin<td><i>z</i>bag<tr><td>1<td>2<td>3", 0),
        ("<tr><th>Name<td>Pot<tr><th>Size<td>9", 0),
    ],
)
def test_counts_header_rows(rows, header_rows):
    _, [table] = tables_in(f"<table>{rows}</table>")
    assert table.header_rows == header_rows


@pytest.mark.parametrize(
    "html",
    [
        "<table role=presentation><tr><td>a<td>b<tr><td>c<td>d</table>",
        "<table><tr><td><h1>Title</h1><td>b<tr><td>c<td>d</table>",
        "<table><tr><th rowspan=3000 colspan=1000>a" + "<tr><td>b" * 3000 + "</table>",
    ],
    ids=["presentation", "layout", "huge"],
)
def test_leaves_out_what_is_no_data_table(html):
    assert tables_in(html)[1] == []


def test_the_tables_of_a_page_share_one_limit_on_merged_cells():
    wide = "<table><tr><td rowspan=600 colspan=1000>a" + "<tr>" * 600 + "</table>"
    _, tables = tables_in(wide * 3 + "<table><tr><th colspan=2>Size<tr><td>1<td>9</table>")
    assert [len(table.rows) for table in tables] == [601, 2]
