"""Extractors propose claims about a page, and the gate decides which of them stand."""

from collections.abc import Callable, Iterable

from sitegraph.extract.cms_field import extract_cms_fields
from sitegraph.extract.draft import Draft
from sitegraph.extract.offers import extract_offer
from sitegraph.extract.schema_org import extract_schema_org
from sitegraph.extract.seo_meta import extract_seo_meta
from sitegraph.extract.symbols import extract_symbols
from sitegraph.extract.text import extract_text
from sitegraph.records.claims import Claim, Rejection
from sitegraph.records.page import Page
from sitegraph.structure.profile import Repeats, label_repeated_chrome

type Extractor = Callable[[Draft], Iterable[Claim]]

_EXTRACTORS: list[Extractor] = [extract_cms_fields, extract_schema_org, extract_seo_meta, extract_offer, extract_text]
"""Strongest first, so that each sees the subject and the claims that stronger ones found."""


def extract(page: Page, repeats: Repeats, is_labelled: bool = False) -> Draft:
    """Run every extractor on a page. This also labels the page's repeated chrome, unless that is done."""
    if not is_labelled:
        label_repeated_chrome(page, repeats)
    draft = Draft(page, repeats)
    draft.rejections += (Rejection(reason, locator) for reason, locator in page.faults)
    for extractor in [extract_symbols] if page.is_code else _EXTRACTORS:
        for claim in extractor(draft):
            draft.submit(claim)
    return draft
