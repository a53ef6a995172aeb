"""Tables as grids, with merged cells repeated in every place that they cover."""

from dataclasses import dataclass

from sitegraph.records.page import Box, Page
from sitegraph.structure.marks import opens_with_bold

_MOST_MERGED_PLACES = 1_000_000
"""Spans can make a few bytes claim a huge grid. A table that takes its page past this is read as plain text."""


@dataclass(slots=True)
class Table:
    box: int
    rows: list[int]
    """The box of each row."""
    grid: list[list[Box | None]]
    """For each row, the cell at each column. None is a place that no cell covers."""
    header_rows: int
    """How many of the first rows are column headers."""

    def column_headers(self, column: int) -> list[Box]:
        """The header cells above a column, outermost first."""
        headers: list[Box] = []
        for row in self.grid[: self.header_rows]:
            cell = row[column] if column < len(row) else None
            if cell is not None and cell.first < cell.end and (not headers or headers[-1] is not cell):
                headers.append(cell)
        return headers


def data_tables(page: Page) -> list[Table]:
    """The page's tables that hold data, as against those that lay it out."""
    boxes = page.boxes
    rows: dict[int, list[int]] = {}
    cells: dict[int, list[Box]] = {}
    for index, box in enumerate(boxes):
        if box.tag == "tr":
            parent = boxes[box.parent]
            rows.setdefault(box.parent if parent.tag == "table" else parent.parent, []).append(index)
            cells[index] = []
        elif box.tag in ("td", "th") and box.parent in cells:
            cells[box.parent].append(box)
    wrappers = {_enclosing_table(boxes, table) for table in rows}
    tables = []
    room = _MOST_MERGED_PLACES
    for table, its_rows in rows.items():
        grid, size = _grid([cells[row] for row in its_rows], room)
        if grid is None or boxes[table].role in ("presentation", "none"):
            continue
        header_rows = _count_header_rows(boxes, its_rows, cells) or int(_opens_with_bold_row(page, grid))
        if header_rows or (table not in wrappers and _is_plain_grid(page, boxes[table], grid)):
            tables.append(Table(table, its_rows, grid, header_rows))
            room -= size
    return tables


def _enclosing_table(boxes: list[Box], index: int) -> int:
    while (index := boxes[index].parent) >= 0 and boxes[index].tag != "table":
        pass
    return index


def _grid(rows: list[list[Box]], room: int) -> tuple[list[list[Box | None]] | None, int]:
    """The grid, and how many places its merged cells cover. There is no grid if that is more than `room`."""
    grid: list[list[Box | None]] = [[] for _ in rows]
    size = 0
    for number, cells in enumerate(rows):
        row, column = grid[number], 0
        for cell in cells:
            while column < len(row) and row[column] is not None:
                column += 1
            if cell.rows == cell.columns == 1 and column == len(row):
                row.append(cell)
            else:
                for covered in grid[number : number + cell.rows]:
                    size += cell.columns + max(column - len(covered), 0)
                    if size > room:
                        return None, size
                    covered += [None] * (column + cell.columns - len(covered))
                    covered[column : column + cell.columns] = [cell] * cell.columns
            column += cell.columns
    return grid, size


def _count_header_rows(boxes: list[Box], rows: list[int], cells: dict[int, list[Box]]) -> int:
    for count, row in enumerate(rows):
        filled = [cell for cell in cells[row] if cell.first < cell.end]
        if boxes[boxes[row].parent].tag != "thead" and not (filled and all(cell.tag == "th" for cell in filled)):
            return count
    return 0


def _opens_with_bold_row(page: Page, grid: list[list[Box | None]]) -> bool:
    """Editors make headers with bold type. With two columns, that may as well be the first label and its value."""
    if len(grid) < 2 or len(grid[0]) < 3:
        return False
    return _is_bold(page, grid[0]) and not _is_bold(page, grid[1])


def _is_bold(page: Page, row: list[Box | None]) -> bool:
    cells = [cell for cell in row if cell is not None and cell.first < cell.end]
    return len(cells) > 1 and all(
        cell.end - cell.first == 1 and opens_with_bold(page.blocks[cell.first]) and cell.columns == 1 for cell in cells
    )


def _is_plain_grid(page: Page, table: Box, grid: list[list[Box | None]]) -> bool:
    """Without headers, a table holds data if it has rows and columns and no cell is a page's worth of text."""
    if len(grid) < 2 or max(map(len, grid)) < 2:
        return False
    if any(cell is not None and cell.end - cell.first > 8 for row in grid for cell in row):
        return False
    return not any(
        block.kind == "heading" and page.boxes[block.box].tag == "h1" for block in page.blocks[table.first : table.end]
    )
