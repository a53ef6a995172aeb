"""The text of a file whose evidence is its line numbers."""

import re

from w3lib.encoding import html_to_unicode

from sitegraph.errors import PageError

_META = re.compile(rb"<(?=[mM][eE][tT][aA])")
_MASKED_META = re.compile(r"\x01(?=[mM][eE][tT][aA])")


def decode(body: bytes) -> str:
    """As a browser would. Only a line feed ends a line of the result."""
    # A `<meta>` in such a file is a sample or a template, and says nothing of the file itself.
    text = _MASKED_META.sub("<", html_to_unicode(None, _META.sub(b"\x01", body))[1])
    if "\0" in text:
        raise PageError("binary", "it is not text")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def lines_locator(first: int, last: int) -> str:
    """Both count from 0."""
    return f"L{first + 1}-L{last + 1}"
