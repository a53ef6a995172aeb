"""Which pages the site has now, given those that it had and what this pass found. An outage is not a deletion."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from sitegraph.errors import BuildError
from sitegraph.records.crawl import ALIASES, CAPS, FAILURES, GONE, READ, Copy, Haul
from sitegraph.records.urls import identity

_LEAST_LOOKALIKES = 3
_ADVICE = {
    "robots": " If the site is yours, add --authorized.",
    "bot_challenge": " Its owner can let the user agent `sitegraph` through.",
    **dict.fromkeys(("login_wall", "forbidden"), " If you have a login, give it with --cookies, --user or --header."),
}


@dataclass
class Reconciled:
    pages: dict[str, Copy]
    """By identity."""
    unconfirmed: set[str]
    changes: dict[str, int]
    pushed_revision: int = 0
    """The last revision of the pushed items that `pages` holds."""


def reconcile(haul: Haul, known: Mapping[str, Copy], allow_loss: bool) -> Reconciled:
    if not haul.pages:
        raise BuildError(_why_empty(haul) + (" Nothing was retired." if known else ""))
    outcomes = {identity(visit.url): visit.outcome for visit in haul.visits}
    missing = {key: outcomes.get(key) for key in known if key not in haul.pages}
    kept = {
        key
        for key, outcome in missing.items()
        if outcome in FAILURES | CAPS or (outcome not in GONE | ALIASES and not haul.complete)
    }
    changed = [key for key, copy in haul.pages.items() if key in known and known[key].checksum != copy.checksum]
    removed = missing.keys() - kept
    if not allow_loss:
        _refuse_mass_loss(haul, known, changed, {key: missing[key] for key in removed})
    pages = haul.pages | {key: known[key] for key in kept}
    changes = {
        "added": len(haul.pages.keys() - known),
        "changed": len(changed),
        "removed": len(removed),
        "unconfirmed": len(kept),
    }
    return Reconciled(pages, kept, changes)


def _refuse_mass_loss(
    haul: Haul, known: Mapping[str, Copy], changed: list[str], removed: Mapping[str, str | None]
) -> None:
    now, before = (Counter(copy.checksum for copy in copies.values()) for copies in (haul.pages, known))
    # A page whose bytes live on at another address has only moved.
    losses = Counter(
        outcome or "no longer reached" for key, outcome in removed.items() if known[key].checksum not in now
    )
    # A maintenance notice in the place of many pages is served with a 200.
    for key in changed:
        if now[haul.pages[key].checksum] >= _LEAST_LOOKALIKES and before[known[key].checksum] < _LEAST_LOOKALIKES:
            losses["replaced by one and the same page"] += 1
    refuse_losses(losses, len(known))


def refuse_losses(losses: Counter[str], pages: int) -> None:
    """`losses` counts pages by their cause, and `pages` is how many the site had."""
    if losses.total() * 2 > pages:
        causes = ", ".join(f"{count:,} {cause.replace('_', ' ')}" for cause, count in losses.most_common())
        raise BuildError(
            f"This refresh would lose {losses.total():,} of {pages:,} pages ({causes}), so nothing was changed. "
            "If the site really shrank, build again with --allow-loss."
        )


def _why_empty(haul: Haul) -> str:
    skipped = [visit for visit in haul.visits if visit.outcome != READ]
    if not skipped:
        return " ".join(["No page was read: the source holds no file.", *haul.notes])
    first = min(
        skipped, key=lambda visit: (visit.found_by != "start", visit.outcome in ("unsupported", "binary", "noise"))
    )
    advice = _ADVICE.get(first.outcome, "")
    if any(".gitignore" in visit.detail for visit in skipped):
        advice = " --no-gitignore reads what a .gitignore leaves out."
    more = f" {len(skipped) - 1:,} more gave no page either." if len(skipped) > 1 else ""
    return f"No page was read. {first.url}: {first.detail}.{more}{advice}"
