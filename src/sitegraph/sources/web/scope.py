"""Which addresses belong to a site."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Self

from sitegraph.records.urls import directory, identity, split_url

_FILE_ENDING = re.compile(
    r"\.(png|jpe?g|gif|svgz?|webp|avif|ico|bmp|tiff?|mp[34]|m4[av]|webm|ogg|wav|mov|avi|css|woff2?|[ot]tf|eot|epub"
    r"|zip|t?gz|bz2|xz|zst|7z|rar|tar|exe|dmg|msi|deb|rpm|apk|whl|jar|iso|docx?|xlsx?|pptx?|od[tsp]|csv|ics|txt|rss)$",
    re.IGNORECASE,
)


def looks_like_a_file(url: str) -> bool:
    """Whether an address plainly names something other than a page, so that asking would waste a request."""
    _, path, query = split_url(url)
    return not query and _FILE_ENDING.search(path) is not None


def is_pdf(url: str) -> bool:
    return split_url(url)[1].lower().endswith(".pdf")


class Scope:
    """An origin, and a directory in it."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._key = identity(root)

    @classmethod
    def around(cls, named: str, served: str, links: Iterable[str]) -> Self:
        """The scope for a start address, given where it redirected and what its page links to."""
        as_directory = cls("".join(split_url(named)[:2]).rstrip("/") + "/")
        # `/docs` is a directory written without its slash, if there are pages under it.
        if any(as_directory.admit(url) and identity(url) != identity(named) for url in (served, *links)):
            return (
                as_directory
                if as_directory.has_origin_of(served) and as_directory.admit(served)
                else cls(directory(served))
            )
        beside = cls(directory(named))
        is_same_page = identity(served) == identity(named)
        return (
            beside
            if beside.has_origin_of(served) and beside.admit(served) and not is_same_page
            else cls(directory(served))
        )

    def has_origin_of(self, url: str) -> bool:
        return split_url(url)[0] == split_url(self.root)[0]

    def admit(self, url: str) -> str | None:
        """The address with the site's own scheme, or None if it is outside."""
        if url.startswith(self.root):
            return url
        key = identity(url)
        if key != self._key and not key.startswith((f"{self._key}/", f"{self._key}?")):
            return None
        return f"{self.root.partition(':')[0]}:{url.partition(':')[2]}"

    def admit_linked(self, url: str) -> str | None:
        """A site keeps its PDFs in a folder for uploads, and not beside the pages that link to them."""
        return self.admit(url) or (url if is_pdf(url) and self.has_origin_of(url) else None)

    def better_start(self, links: Iterable[str]) -> str | None:
        """The directory outside the scope to which most of these links lead, or else the one above."""
        host = split_url(self.root)[0].partition("://")[2].removeprefix("www.")
        related = (url for url in links if not self.admit(url) and split_url(url)[0].endswith((f"/{host}", f".{host}")))
        for folder, _ in Counter(map(directory, related)).most_common(1):
            return folder
        return directory(self.root.rstrip("/")) if split_url(self.root)[1] != "/" else None
