import io

import pytest
from PIL import Image
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Spacer

from sitegraph.readers import read_page
from tests.sites import html, outcomes, values
from tests.web import Reply

LONG = "The slipway takes boats of up to twelve metres, and is open on every tide that floats them. " * 3


def handbook(**options):
    styles, file = getSampleStyleSheet(), io.BytesIO()
    sheets = [["Email: yard@forge.example", LONG], [LONG, "The crane lifts 14 tonnes."], [LONG]]
    parts = [Paragraph("Yard Handbook", styles["Title"])]
    for sheet in sheets:
        parts += [each for text in sheet for each in (Paragraph(text, styles["Normal"]), Spacer(0, 8))] + [PageBreak()]

    def footer(canvas, document):
        canvas.drawString(50, 30, f"Harbour Forge, page {document.page}")

    SimpleDocTemplate(file, title="", lang="en-GB", **options).build(parts, footer, footer)
    return file.getvalue()


def scan():
    canvas = Canvas(file := io.BytesIO())
    canvas.drawImage(ImageReader(Image.new("L", (50, 50))), 0, 0)
    canvas.save()
    return file.getvalue()


@pytest.fixture
def files():
    return {"a.pdf": handbook(), "scan.pdf": scan(), "locked.pdf": handbook(encrypt="secret"), "bad.pdf": b"%PDF-1.4 x"}


def check(site, root):
    assert {visit.url.removeprefix(root): visit.detail for visit in site.coverage("unreadable")} == {
        "scan.pdf": "the PDF has no text, and may be a scan. Run OCR on it first",
        "locked.pdf": "the PDF is encrypted",
        "bad.pdf": "the PDF is damaged",
    }
    citation = site.ask("How many tonnes does the crane lift?").citations[0]
    assert (citation.quote, citation.link) == ("The crane lifts 14 tonnes.", f"{root}a.pdf#page=2")
    page = site.page(f"{root}a.pdf")
    assert (page.title, page.language) == ("Yard Handbook", "en-GB")
    assert page.text.split("\n")[:3] == ["Yard Handbook", "Email: yard@forge.example", LONG.strip()]
    assert "page 2" not in page.text
    assert values(site, "Yard Handbook", "email") == ["yard@forge.example"]
    assert {each.status for each in site.verify()} == {"intact"}


def test_in_a_folder(workspace, tmp_path, files):
    (folder := tmp_path / "papers").mkdir()
    for name, body in files.items():
        (folder / name).write_bytes(body)
    check(workspace.site(workspace.build(folder).site), "")


def test_linked_from_a_page_also_outside_its_directory(workspace, web, files):
    web.pages = {
        f"/up/{name}": Reply(body, headers={"Content-Type": "application/octet-stream"}) for name, body in files.items()
    }
    links = list(web.pages)
    web.pages |= {"/yard/": html("Yard", links=[*links, "old"]), "/yard/old": html("Old")}
    site = workspace.site(workspace.build(f"{web.url}yard/").site)
    check(site, f"{web.url}up/")
    web.pages["/yard/"] = html("Yard", links=links)
    workspace.build(site.name)
    assert "yard/old" not in outcomes(site, web.url)


def test_a_title_that_is_cut_inside_a_character_costs_only_the_title():
    canvas = Canvas(file := io.BytesIO())
    canvas.setTitle("ABCDEFGHIJKL")
    canvas.drawString(9, 9, "Tides")
    canvas.save()
    page = read_page("a.pdf", file.getvalue().replace(b"(ABCDEFGHIJKL)", b"<FEFF0041D83D>"), "application/pdf")
    assert (page.title, page.main_text()) == ("a.pdf", "Tides")
