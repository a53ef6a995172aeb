"""Markdown, with the extensions of GitHub, Obsidian, MkDocs and Docusaurus. Rewrites keep every line in its place."""

import re
from collections.abc import Callable

from comrak import ExtensionOptions, RenderOptions, render_markdown

from sitegraph.errors import PageError
from sitegraph.readers.html.limits import MAX_DEPTH, too_deep

_EXTENSIONS, _RENDERING = ExtensionOptions(), RenderOptions()
for _name in ("table", "strikethrough", "autolink", "description_lists", "footnotes", "alerts", "tasklist"):
    setattr(_EXTENSIONS, _name, True)
_EXTENSIONS.wikilinks_title_after_pipe = True
# A `<script>` or a `<title>` in running text would swallow all that follows it.
_EXTENSIONS.tagfilter = True
# The HTML is only parsed for its text, and never shown.
_RENDERING.sourcepos = _RENDERING.unsafe_ = True

_FENCED = re.compile(r"^[ \t>]*(`{3,}(?!.*`)|~{3,})(?s:.*?)(?:\n[ \t>]*\1[`~]*[ \t]*$|\Z)", re.MULTILINE)
_SCRIPT = re.compile(r"^<(script|style)\b(?s:.*?)(?:</\1>|\Z)", re.MULTILINE)
_CONTAINER = re.compile(r"^[ \t]*:{3,}.*|(?<![ \t])[ \t]*\{:? ?#[\w-]+ ?\}[ \t]*$", re.MULTILINE)
_ADMONITION = re.compile(r"""^(?:!!!|\?\?\?\+?|===) (?:"|\w).*(?P<body>(?:\n(?:(?: {4}|\t).*)?$)*)""", re.MULTILINE)
_FENCED_OR_ADMONITION = re.compile(f"{_FENCED.pattern}|{_ADMONITION.pattern}", re.MULTILINE)
"""Either can hold the other, and the one that opens first counts."""
_INDENT = re.compile(r"^(?: {4}|\t)", re.MULTILINE)
_EMBED = re.compile(r"!(?=\[\[[^\[\]\n]+\]\])")
# Under another line, only one that looks like code is a statement. Prose can wrap before "import" or "export".
_MODULE = re.compile(
    r"""^(?:(?<![^\n]\n)|(?=\w+ .*[{'"=]))(?:import|export) .*(?:\n.*\S.*)*|\{/\*(?s:.*?)(?:\*/\}|\Z)""", re.MULTILINE
)
_COMPONENT = re.compile(
    r"""(`+)[^`\n]+\1|</?[A-Z][\w.]*(?:\s(?:[^<>{}"]|"[^"]*"|\{(?:[^{}]|\{[^{}]*\})*\}){0,2000}+)?/?>"""
)
_DEEP_INDENT = re.compile(r"^[ \t]{4,}(?![-*+] |\d+[.)] |[ \t])", re.MULTILINE)
_TOO_DEEP = re.compile(rf"^(?: {{0,4}}>){{{MAX_DEPTH}}}", re.MULTILINE)
_MOST_OPEN_COMMENTS = 1000


def markdown_to_html(text: str) -> str:
    if _ADMONITION.search(text):
        text = _FENCED_OR_ADMONITION.sub(_unwrapped, text)
    text = _outside_code(text, _without_extras)
    # The parser's time grows with the square of each of these.
    if _TOO_DEEP.search(text):
        raise too_deep()
    if text.count("<!--", text.rfind("-->") + 1) > _MOST_OPEN_COMMENTS:
        raise PageError("too_large", f"it opens more than {_MOST_OPEN_COMMENTS:,} comments that it never closes")
    return render_markdown(text, _EXTENSIONS, None, _RENDERING)


def mdx_to_html(text: str) -> str:
    return markdown_to_html(_outside_code(text, _without_jsx))


def _unwrapped(block: re.Match[str]) -> str:
    return block[0] if block["body"] is None else _INDENT.sub("", block["body"])


def _without_extras(text: str) -> str:
    return _EMBED.sub("", _CONTAINER.sub("", _SCRIPT.sub(_emptied, text)))


def _without_jsx(text: str) -> str:
    """What a component holds is content. MDX has no indented code, so authors indent it freely."""
    text = _COMPONENT.sub(lambda match: match[0] if match[1] else _emptied(match), _MODULE.sub(_emptied, text))
    return _DEEP_INDENT.sub("", text)


def _emptied(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _outside_code(text: str, rewrite: Callable[[str], str]) -> str:
    parts: list[str] = []
    done = 0
    for fenced in _FENCED.finditer(text):
        parts += rewrite(text[done : fenced.start()]), fenced[0]
        done = fenced.end()
    return "".join(parts) + rewrite(text[done:])
