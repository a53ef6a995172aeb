"""PDF files. Their lines are joined into paragraphs by their size and spacing, and located by page."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Literal, NamedTuple
from urllib.parse import unquote

import pypdfium2
import pypdfium2.raw as pdfium

from sitegraph.errors import PageError
from sitegraph.readers.languages import language_tag
from sitegraph.records.page import Block, Box, Page
from sitegraph.records.urls import absolute, split_url

MAX_PAGES = 10_000
_LARGER = 1.15
_PARAGRAPH_GAP = 1.15
"""Against the usual distance between two lines."""
_LONGEST_HEADING = 120
_LINE = re.compile(r"\S[^\r\n]*")
_OWN_LINE = re.compile(r"[•◦▪–*-] |\d{1,2}[.)] |[A-Z][\w /()-]{0,30}: \S")
_DIGITS = re.compile(r"\d+")
_UNPRINTABLE = re.compile("[\0-\x08\x0e-\x1f\ud800-\udfff\ufffe]")
"""PDFium marks a hyphen at the end of a line with one of these, and leaves the line unbroken."""
_LANGUAGE = re.compile(rb"/Lang ?\(([A-Za-z-]{2,12})\)")


class _Line(NamedTuple):
    text: str
    bottom: float
    height: float


def read_pdf(url: str, body: bytes, content_type: str) -> Page:
    language = language_tag(found[1].decode() if (found := _LANGUAGE.search(body)) else "")
    page = Page(url, absolute(url), "", language, [], [Box("body", -1, 0, 0)], [])
    try:
        with closing(pypdfium2.PdfDocument(body)) as document:
            if len(document) > MAX_PAGES:
                raise PageError("too_large", f"it has more than {MAX_PAGES:,} pages")
            title = _title(document)
            sheets = [_read_sheet(document, number, page) for number in range(len(document))]
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
        raise PageError("unreadable", "the PDF is encrypted" if is_locked else "the PDF is damaged") from error
    if not any(sheets):
        raise PageError("unreadable", "the PDF has no text, and may be a scan. Run OCR on it first")
    _add_blocks(page, sheets)
    heading = next((block.text for block in page.blocks[:5] if block.kind == "heading" and not block.chrome), "")
    # Programs fill the title with the file's name, or with a placeholder.
    is_meant = title and not re.search(r"\.\w{3,4}$|^untitled|^about:", title, re.IGNORECASE)
    page.title = title if is_meant else heading or unquote(split_url(url)[1].rpartition("/")[2])
    return page


def _title(document: pypdfium2.PdfDocument) -> str:
    try:
        return _plain(document.get_metadata_value("Title"))
    except UnicodeDecodeError:
        return ""


def _read_sheet(document: pypdfium2.PdfDocument, number: int, page: Page) -> list[_Line]:
    lines = []
    with closing(document[number]) as sheet, closing(sheet.get_textpage()) as text:
        written = text.get_text_range(errors="replace")
        units = counted = 0
        for line in _LINE.finditer(written):
            # PDFium counts in UTF-16.
            units, counted = units + len(written[counted : line.start()].encode("utf-16-le")) // 2, line.start()
            first = pdfium.FPDFText_GetCharIndexFromTextIndex(text, units)
            _, bottom, _, top = text.get_charbox(first, loose=True) if first >= 0 else (0, 0, 0, 0)
            if plain := _plain(line[0]):
                lines.append(_Line(plain, bottom, round(top - bottom)))
        if not lines and any(sheet.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE])):
            page.faults.append(("scanned_page", f"page={number + 1}"))
    return lines


def _plain(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub("", text).split())


def _add_blocks(page: Page, sheets: list[list[_Line]]) -> None:
    sizes: Counter[float] = Counter()
    steps: Counter[float] = Counter()
    for lines in sheets:
        for line, below in zip(lines, [*lines[1:], None], strict=False):
            sizes[line.height] += len(line.text)
            if below and line.height == below.height and len(line.text) > 40:
                steps[round((line.bottom - below.bottom) / (line.height or 1), 1)] += 1
    usual = sizes.most_common(1)[0][0]
    levels = sorted((size for size in sizes if size > usual * _LARGER), reverse=True)
    step = min(max(steps.most_common(1)[0][0], 1), 2) if steps else 1.2
    edges = Counter(
        text for lines in sheets for text in {_DIGITS.sub("", line.text) for line in lines[:1] + lines[-1:]}
    )
    for number, lines in enumerate(sheets, 1):
        for paragraph in _paragraphs(lines, step):
            text, size = " ".join(line.text for line in paragraph), paragraph[0].height
            is_heading = size in levels and len(text) <= _LONGEST_HEADING
            is_title = number == 1 and levels[:1] == [size]
            is_at_edge = paragraph[0] is lines[0] or paragraph[-1] is lines[-1]
            is_running = is_at_edge and not is_title and edges[_DIGITS.sub("", text)] > max(len(sheets) / 2, 2)
            tag = f"h{min(levels.index(size) + 1, 6)}" if is_heading else "p"
            page.boxes.append(Box(tag, 0, len(page.blocks), len(page.blocks) + 1))
            kind: Literal["heading", "text"] = "heading" if is_heading else "text"
            page.blocks.append(Block(text, f"page={number}", len(page.boxes) - 1, kind, is_running))
    page.boxes[0].end = len(page.blocks)


def _paragraphs(lines: list[_Line], step: float) -> Iterator[list[_Line]]:
    paragraph = lines[:1]
    for line in lines[1:]:
        above = paragraph[-1]
        is_apart = not -line.height < above.bottom - line.bottom <= line.height * step * _PARAGRAPH_GAP + 1
        is_other_size = max(line.height, above.height) > min(line.height, above.height) * _LARGER
        is_short = len(above.text) < 0.6 * len(line.text) and not line.text[0].islower()
        if is_apart or is_short or _OWN_LINE.match(line.text) or (is_other_size and not line.text[0].islower()):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph
