"""The costly work on one page. These functions run in worker processes, so this module imports little."""

from typing import NamedTuple

from sitegraph.ask.code_passages import index_code
from sitegraph.ask.passages import index_page
from sitegraph.ask.traits import traits_of
from sitegraph.extract import extract
from sitegraph.readers import read_page
from sitegraph.records.crawl import Outline, PackedReading
from sitegraph.records.passages import PagePassages
from sitegraph.resolve import resolve
from sitegraph.resolve.result import PageClaims
from sitegraph.resolve.schema import Schema
from sitegraph.sources.web.traps import family_of
from sitegraph.store.rows import GraphRows
from sitegraph.structure.packing import compress, pack, unpack_page, unpack_repeats
from sitegraph.structure.profile import fingerprints, substance


def read_job(url: str, body: bytes, content_type: str) -> PackedReading:
    page = read_page(url, body, content_type)
    outline = Outline(
        page.title,
        page.language,
        page.links,
        b"" if page.is_code else fingerprints(page),
        page.canonical,
        page.moved_to,
        page.indexes,
        page.stand_in,
        substance(page) if "://" in url and family_of(url) else b"",
        page.provides,
    )
    return PackedReading(pack(outline), pack(page), compress(body))


class Alone(NamedTuple):
    """What it takes to resolve a page by itself."""

    site: str
    schema: Schema
    retrieved_at: str


class Extraction(NamedTuple):
    claims: bytes
    """Of a page that was resolved alone only the rejections, and nothing if there are none."""
    passages: PagePassages
    traits: bytes
    graph: GraphRows


def extract_job(
    packed: bytes, repeats: bytes, proposals: list[tuple[int, bytes]], strict: bool, alone: Alone | None
) -> Extraction:
    page = unpack_page(packed)
    draft = extract(page, unpack_repeats(repeats))
    if proposals:
        from sitegraph.extract.prose.gate import admit

        admit(draft, proposals, strict)
    passages, traits = index_code(page) if page.is_code else index_page(draft), pack(traits_of(draft))
    if alone is None:
        return Extraction(pack((draft.claims, draft.rejections)), passages, traits, GraphRows())
    graph = resolve(alone.site, [PageClaims(page.url, page.language, draft.claims, draft.rejections)], alone.schema)
    rows = GraphRows.of(graph.entities, graph.facts, graph.relations, {page.url: alone.retrieved_at})
    rejected = pack(([], [rejection for _, rejection in graph.rejections])) if graph.rejections else b""
    return Extraction(rejected, passages, traits, rows)
