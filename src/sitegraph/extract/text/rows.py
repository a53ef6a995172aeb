"""Tables with headers. Each row is a thing and each column a property, or the other way round."""

import re
from collections import Counter
from functools import cached_property

from sitegraph.extract.subject import after_numbering
from sitegraph.extract.text.contacts import CONTACT_PREDICATES, checked
from sitegraph.extract.text.reading import LONGEST_VALUE, Reading, is_action, narrow
from sitegraph.extract.text.reference import is_distinctive, main_option
from sitegraph.extract.text.vocabulary import (
    LONGEST_LABEL,
    is_known,
    predicate_of,
    type_named_by,
    type_shown_by,
)
from sitegraph.records.claims import SYMBOL, THING, Mention, Quote
from sitegraph.records.page import Box
from sitegraph.structure.marks import has_code, opens_with_code
from sitegraph.structure.tables import Table

_LONGEST_NAME = 100
_NAME_HEADERS = frozenset({"name", "title", "full_name"})
_PROPERTY_HEADERS = re.compile(r"(?:feature|property|attribute|spec|specification|characteristic|detail)s?|")
_SKIPPED_PREDICATES = frozenset({"", "notes", "note", "action", "actions", "link", "more"})
_FOOTNOTE = re.compile(r"(?: ?\[\w{1,2}\]){1,4}$")
_STACKED_NAME = re.compile(r"([A-Za-z_][\w.]*) (?:(\()|([\w\[\]\"]+(?: [a-z]+)*)(?: \(references (\w+)[^)]*\))?$)")
_TICKS = frozenset("✓✔✅✗✘❌×")
_is_note_mark = re.compile(r"(?:\([1-9]\),? ?)+").fullmatch
_has_word = re.compile(r"[^\W_]").search


def read_tables(reading: Reading, subject: Mention | None) -> None:
    """Read the tables that have column headers. The others are lists of labels and values."""
    for table in reading.draft.tables:
        box = reading.boxes[table.box]
        if not table.header_rows or box.first == box.end or not any(table.grid) or reading.blocks[box.first].chrome:
            continue
        grid = _Grid(reading, table, subject)
        if grid.is_stacked():
            grid.read_stacked()
        elif grid.is_list_of_pairs():
            reading.take(box.first, reading.boxes[table.rows[table.header_rows - 1]].end)
            continue
        elif grid.is_transposed():
            grid.read_columns()
        else:
            grid.read_rows()
        reading.take(box.first, box.end)


class _Grid:
    def __init__(self, reading: Reading, table: Table, subject: Mention | None) -> None:
        self._reading = reading
        self._subject = subject
        self._first = reading.boxes[table.box].first
        self._rows = table.grid[table.header_rows :]
        width = max(map(len, table.grid))
        # A header over the whole table is its title.
        titles = [row[0] for row in table.grid[: table.header_rows] if row and row[0] and row[0].columns == width > 1]
        self._header_cells = [
            [cell for cell in table.column_headers(column) if not any(cell is title for title in titles)]
            for column in range(width)
        ]
        self._headers = [tuple(self._header(cell) for cell in cells) for cells in self._header_cells]
        self._predicates = [_predicate(headers) for headers in self._headers]

    def is_stacked(self) -> bool:
        """DocBook's long tables stack a name and its description in one cell, under a header stacked alike."""
        cells = self._header_cells[0]
        if len(cells) != 1 or cells[0].end - cells[0].first < 2:
            return False
        return self._reading.blocks[cells[0].first + 1].text == "Description"

    def is_list_of_pairs(self) -> bool:
        if not any(self._headers[1:]):
            return True
        is_pair = len(self._headers) == 2 and self._predicates[1] in ("value", "details", "detail", "specification")
        return is_pair and not any(self._is_code(row[0]) for row in self._rows[:3] if row and row[0])

    def is_transposed(self) -> bool:
        """A comparison: things across the top, and their properties down the side."""
        labels = [self._reading.blocks[cell.first].text for cell in self._column(0)]
        if not labels or any(is_known(headers[-1].text) for headers in self._headers[1:] if headers):
            return False
        if _PROPERTY_HEADERS.fullmatch(self._predicates[0]) and len(self._headers) > 2:
            return not any(map(self._is_code, self._column(0))) and (
                self._predicates[0] != "" or any(map(is_known, labels))
            )
        return 2 * sum(is_known(label.rstrip(":")) for label in labels) > len(labels)

    def read_rows(self) -> None:
        key = self._key_column()
        if len(self._rows) == 1 and self._subject and self._is_about_subject():
            self._read_cells(self._subject, self._rows[0], None, None)
            return
        names = {cell.first: self._name(cell) for cell in self._column(key)}
        uses = Counter(name.text for name in names.values() if name)
        key_header = self._headers[key][-1].text if self._headers[key] else ""
        properties = {predicate for column, predicate in enumerate(self._predicates) if predicate and column != key}
        type = type_named_by(key_header) or type_shown_by(properties)
        is_named = self._predicates[key] in _NAME_HEADERS or self._predicates[key].partition("_")[2] == "name"
        # Rows under "Name" may be people or firms, and those under "Office" or "Topic" are ways to get in touch.
        local_type = "ContactPoint" if properties <= CONTACT_PREDICATES and not is_named else THING
        defined: set[int] = set()
        for row in self._rows:
            cell = row[key] if key < len(row) else None
            # A name that several rows bear does not say which of them a value belongs to.
            if cell is None or cell.first == cell.end or not (name := names[cell.first]) or uses[name.text] > 1:
                continue
            if self._is_code(cell) or (" " not in name.text and "_" in name.text):
                # Typed rows are the fields of a record, and other records have fields of the same names.
                is_own = is_named and name.text[0] != "-" and "type" not in self._predicates
                is_own = is_own and not (self._subject and self._subject.type == SYMBOL)
                is_own = is_own and (is_distinctive(name.text) is not None or self._predicates[key] == "name")
                thing = Mention(SYMBOL, name.text, context="" if is_own else self._scope)
            elif type and any(map(str.isalpha, name.text)):
                thing = Mention(type, name.text)
            else:
                thing = Mention(local_type, name.text, context=self._scope)
            before = len(self._reading.claims)
            self._read_cells(thing, row, cell, name)
            # A row whose name means nothing elsewhere needs no link: its facts cite the name, and it has a context.
            if len(self._reading.claims) > before and cell.first not in defined and not thing.context:
                defined.add(cell.first)
                self._introduce(thing, name)

    def read_columns(self) -> None:
        rows = [(row, label) for row in self._rows if row and row[0] and (label := self._name(row[0]))]
        type = type_shown_by({predicate_of(label.text) for _, label in rows})
        type = type or (type_named_by(self._subject.name) if self._subject else None)
        uses = Counter(headers[-1].text for headers in self._headers if headers)
        for column, headers in enumerate(self._headers):
            if (
                not column
                or not headers
                or uses[headers[-1].text] > 1
                or not 0 < len(headers[-1].text) <= _LONGEST_NAME
            ):
                continue
            name = headers[-1]
            thing = Mention(type or THING, name.text, context="" if type == "Product" else self._scope)
            self._introduce(thing, name)
            for row, label in rows:
                cell = row[column] if column < len(row) else None
                if cell and cell is not row[0] and len(label.text) <= 2 * LONGEST_LABEL:
                    self._read_cell(thing, predicate_of(label.text), cell, (label, name))

    def read_stacked(self) -> None:
        reading = self._reading
        title = self._title()
        owner = self._subject
        is_typed = self._headers[0][0].text.endswith(" Type")
        if is_typed and title is not None and has_code(reading.blocks[title.block]):
            code = next((inline for inline in reading.inlines(title.block) if inline.kind == "code"), None)
            name = reading.quote(title.block, code.start, code.end) if code else None
            if name and not (owner and owner.name == name.text):
                owner = Mention(SYMBOL, name.text)
                self._introduce(owner, name)
        scope = owner.name if owner and owner.type == SYMBOL else self._scope
        for cell in self._column(0):
            text = reading.blocks[cell.first].text
            if not (match := _STACKED_NAME.match(text)) or bool(match[2]) == is_typed:
                continue
            name = reading.quote(cell.first, *match.span(1))
            symbol = Mention(SYMBOL, name.text, context=scope if is_typed else "")
            if owner is not None:
                reading.relate(owner, "defines", symbol, name)
            if is_typed:
                reading.text(symbol, "type", reading.quote(cell.first, *match.span(3)))
                if match[4]:
                    reading.relate(
                        symbol, "references", Mention(SYMBOL, match[4]), reading.quote(cell.first, *match.span(4))
                    )
            elif len(text) <= LONGEST_VALUE:
                reading.text(symbol, "signature", reading.quote(cell.first))
            described = next((at for at in range(cell.first + 1, cell.end) if "→" not in reading.blocks[at].text), None)
            if described is not None and (sentence := reading.first_sentence(described)):
                reading.text(symbol, "description", sentence)

    def _read_cells(self, thing: Mention, row: list[Box | None], key: Box | None, name: Quote | None) -> None:
        previous = None
        # Where a name spans several rows, a header within each row says which measure that row gives.
        is_spanning = key is not None and key.rows > 1
        inner = [cell for cell in row if is_spanning and cell and cell.tag == "th" and cell.rows == 1]
        measures = tuple(self._header(cell) for cell in inner if cell.first < cell.end)
        for cell, predicate, headers in zip(row, self._predicates, self._headers, strict=False):
            if cell is not None and cell is not key and cell is not previous and cell not in inner:
                if measures and predicate and cell.rows == 1:
                    headers = (*headers, *measures)
                    predicate = _predicate(headers)
                self._read_cell(thing, predicate, cell, (name, *headers) if name else headers)
            previous = cell

    def _read_cell(self, thing: Mention, predicate: str, cell: Box, context: tuple[Quote, ...]) -> None:
        reading = self._reading
        if cell.first == cell.end or predicate in _SKIPPED_PREDICATES or "\n" in reading.blocks[cell.first].text:
            return
        block = reading.blocks[cell.first]
        if _is_note_mark(block.text):
            return
        if predicate == "description":
            if sentence := reading.first_sentence(cell.first):
                reading.text(thing, predicate, sentence, context)
        elif block.text in _TICKS:
            reading.text(thing, predicate, reading.quote(cell.first), context)
        elif cell.end - cell.first == 1 and not block.chrome and not (block.linked and is_action(block.text)):
            if (value := checked(predicate, reading.quote(cell.first))) is None:
                return
            if thing.type == SYMBOL:
                if len(value.text) <= LONGEST_VALUE and _has_word(value.text):
                    reading.fact(thing, predicate, value, context)
            else:
                reading.state(thing, predicate, value, context)

    def _introduce(self, thing: Mention, name: Quote) -> None:
        if self._subject is None or self._subject.name == thing.name:
            self._reading.name(thing, name)
        else:
            self._reading.relate(self._subject, "defines" if thing.type == SYMBOL else "mentions", thing, name)

    def _is_about_subject(self) -> bool:
        """One row of figures under its headers, with no column of names, describes the page's subject."""
        first = self._predicates[0]
        names_a_thing = first in _NAME_HEADERS or type_named_by(first.replace("_", " ")) is not None
        cells = self._column(0)
        is_figure = bool(cells) and not any(map(str.isalpha, self._reading.blocks[cells[0].first].text[:2]))
        return not names_a_thing and (is_figure or is_known(first)) and not any(map(self._is_code, cells))

    def _key_column(self) -> int:
        """The column that names the rows: the first, unless that only numbers or dates them."""
        for column, predicate in enumerate(self._predicates[:3]):
            if predicate in _NAME_HEADERS or (predicate and type_named_by(predicate.replace("_", " "))):
                leading = self._predicates[:column]
                if all(other in ("", "no", "id", "rank", "code", "date", "time", "course_code") for other in leading):
                    return column
        return int(self._predicates[0] in ("index", "rank") and len(self._predicates) > 2)

    def _column(self, column: int) -> list[Box]:
        cells = (row[column] for row in self._rows if column < len(row))
        return [cell for cell in cells if cell is not None and cell.first < cell.end]

    def _name(self, cell: Box) -> Quote | None:
        if cell.first == cell.end:
            return None
        quote = self._header(cell)
        if start := after_numbering(quote.text):
            quote = narrow(quote, start)
        if quote.text.startswith("-") and (option := main_option(quote.text)) and self._is_code(cell):
            quote = narrow(quote, *option)
        is_name = cell.end - cell.first <= 2 and 0 < len(quote.text) <= _LONGEST_NAME and "\n" not in quote.text
        return quote if is_name and (self._is_code(cell) or _has_word(quote.text)) else None

    def _header(self, cell: Box) -> Quote:
        quote = self._reading.quote(cell.first)
        footnote = _FOOTNOTE.search(quote.text) if quote.text[-1] == "]" and " [" in quote.text else None
        return narrow(quote, 0, footnote.start()) if footnote and footnote.start() else quote

    def _is_code(self, cell: Box) -> bool:
        return cell.first < cell.end and opens_with_code(self._reading.blocks[cell.first])

    def _title(self) -> Quote | None:
        """The table's caption, or the title or heading just before it."""
        reading = self._reading
        for index in range(self._first, max(self._first - 8, -1), -1):
            block = reading.blocks[index]
            box = reading.boxes[block.box]
            is_caption = index >= self._first - 1 and (box.tag == "caption" or box.classes in ("title", "caption"))
            if is_caption or (block.kind == "heading" and index < self._first):
                return reading.quote(index, after_numbering(block.text))
        return None

    @cached_property
    def _scope(self) -> str:
        """What a row's name is local to."""
        title = self._title()
        parts = (self._subject.name if self._subject else self._reading.page.title, title.text if title else "")
        return ": ".join(dict.fromkeys(filter(None, parts)))


def _predicate(headers: tuple[Quote, ...]) -> str:
    label = " ".join(header.text for header in headers)
    return predicate_of(label) if 1 < len(label) <= 2 * LONGEST_LABEL else ""
