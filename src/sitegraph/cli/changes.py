"""A diff in words, for a terminal and as a Markdown report."""

from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from sitegraph.cli.output import counted, say, shorten

if TYPE_CHECKING:
    from sitegraph.views.diff import Change, Diff, Side

_SIGNS = {"added": "+", "changed": "~", "removed": "-"}
_MOST_EDITS = 5
_LONGEST_VALUE = 80
_LONGEST_QUOTE = 200
_RULES_CHANGED = "sitegraph, the schema or the decisions changed between these runs, which can also change facts."


def print_diff(site: str, diff: Diff) -> None:
    say(_title(site, diff), bold=True)
    for change in diff.changes:
        say(f"{_SIGNS[change.change]} {_headline(change)}")
        for label, quote, side in _quotes(change):
            say(f"    {label} “{quote}”  {side.url}#{side.locator}", dim=True)
    if diff.rules_changed and diff.changes:
        say(f"Note: {_RULES_CHANGED}")


def as_markdown(site: str, diff: Diff) -> Iterator[str]:
    from sitegraph.structure.markdown import escape, link

    yield f"# {escape(_title(site, diff))}\n"
    if diff.rules_changed and diff.changes:
        yield f"{_RULES_CHANGED}\n"
    for change in diff.changes:
        yield f"- **{change.change.capitalize()}:** {escape(_headline(change))}"
        for label, quote, side in _quotes(change):
            yield f"  - {label.capitalize()}: “{escape(quote)}” ({link('source', side.link)})"


def _title(site: str, diff: Diff) -> str:
    span = f"from run {diff.before} to run {diff.after}" if diff.before else f"in the first build, run {diff.after}"
    return f"{site}: {counted(len(diff.changes), 'change')} {span}"


def _headline(change: Change) -> str:
    from sitegraph.records.graph import with_currency

    sides = [side for side in (change.before, change.after) if side]
    if change.kind == "page":
        titles = f" · Title: {' to '.join(side.display for side in sides)}" * (sides[0].display != sides[-1].display)
        more = f" (the first {_MOST_EDITS} of {len(change.edits):,} edits)" * (len(change.edits) > _MOST_EDITS)
        return " ".join(f"Page {change.subject}{titles}{more}".split())
    values = " to ".join(_excerpts([with_currency(side.display, side.currency) for side in sides], _LONGEST_VALUE))
    return f"{shorten(change.subject, _LONGEST_QUOTE)} · {change.predicate.replace('_', ' ').capitalize()}: {values}"


def _quotes(change: Change) -> Iterator[tuple[str, str, Side]]:
    for pair in [(edit.before, edit.after) for edit in change.edits[:_MOST_EDITS]] or [(change.before, change.after)]:
        sides = {label: side for label, side in zip(("was", "now"), pair, strict=True) if side and side.quote}
        quotes = _excerpts([side.quote for side in sides.values()], _LONGEST_QUOTE)
        yield from zip(sides, quotes, sides.values(), strict=True)


def _excerpts(texts: list[str], most: int) -> list[str]:
    """Shorten a text, or two so that the place where they differ still shows."""
    texts = [" ".join(text.split()) for text in texts]
    same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[-1], zip(*texts, strict=False)))
    if len(texts) == 2 and max(map(len, texts)) > most and same > most // 2:
        start = same - most // 4
        start = texts[0].find(" ", start, same) + 1 or start
        texts = [f"…{text[start:]}" for text in texts]
    return [shorten(text, most) for text in texts]
