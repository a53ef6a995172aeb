"""The file of the owner's decisions: TOML that people may edit, and keep in git."""

import re
from typing import get_args

import msgspec

from sitegraph.errors import NotFoundError, UsageError
from sitegraph.files import TextFile, parse_toml
from sitegraph.records.decisions import Action, Decision, FiledDecision

_HEADER = re.compile(r"[ \t]*\[\[[ \t]*decision[ \t]*\]\]")


class DecisionsFile:
    def __init__(self, file: TextFile) -> None:
        self._file = file

    def __str__(self) -> str:
        return str(self._file)

    def load(self) -> list[FiledDecision]:
        lines = self._lines()
        content = parse_toml("\n".join(lines), self._file)
        entries = content.pop("decision", [])
        spans = _spans(lines)
        if content or not isinstance(entries, list) or len(entries) != len(spans):
            raise UsageError(f"{self._file} may hold only tables that each begin with a line `[[decision]]`.")
        filed = []
        for entry, (first, end) in zip(entries, spans, strict=True):
            try:
                decision = msgspec.convert(_as_typed(entry), Decision)
            except msgspec.ValidationError as error:
                raise UsageError(f"{self._file}, line {first + 1}: {error}.") from error
            filed.append(FiledDecision(decision, f"L{first + 1}-L{end}", "\n".join(lines[first:end])))
        return filed

    def add(self, decision: Decision) -> bool:
        """Append, so that the owner's comments and order stay as they are. Returns whether the decision is new."""
        import tomli_w

        is_new = decision not in (filed.decision for filed in self.load())
        # Of several edits or merges the last counts, so one that is taken again moves to the end.
        if is_new or decision.action in ("edit", "merge"):
            self.discard(decision)
            before = "\n".join(self._lines()).rstrip()
            self._write(f"{before}\n\n[[decision]]\n{tomli_w.dumps(msgspec.to_builtins(decision))}")
        return is_new

    def discard(self, decision: Decision) -> None:
        known = [filed.decision for filed in self.load()]
        if decision in known:
            self.remove(known.index(decision) + 1)

    def remove(self, number: int) -> Decision:
        """Take back a decision. They are numbered from 1."""
        filed = self.load()
        if not 1 <= number <= len(filed):
            raise NotFoundError(f"There is no decision {number}. {self._file} has {len(filed)}.")
        lines = self._lines()
        first, end = _spans(lines)[number - 1]
        del lines[first : end + (lines[end : end + 1] == [""])]
        self._write("\n".join(lines))
        return filed[number - 1].decision

    def _lines(self) -> list[str]:
        return self._file.read().split("\n")

    def _write(self, text: str) -> None:
        self._file.write(text.strip() + "\n")


def _spans(lines: list[str]) -> list[tuple[int, int]]:
    """Each decision's lines, without the blank lines and comments that lead to the next."""
    starts = [number for number, line in enumerate(lines) if _HEADER.match(line)]
    spans = []
    for first, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        while not lines[end - 1].strip() or lines[end - 1].lstrip().startswith("#"):
            end -= 1
        spans.append((first, end))
    return spans


def _as_typed(entry: dict[str, object]) -> dict[str, object]:
    """People write `value = 4500` and `action = "Pin"`, and paste names with the no-break spaces of a page."""
    typed = {
        key.lower(): value if isinstance(value, (list, dict)) else str(value).replace("\xa0", " ").strip()
        for key, value in entry.items()
    }
    actions = get_args(Action.__value__)
    if (action := str(typed.get("action", "")).lower()) not in actions:
        raise msgspec.ValidationError(f"`action` is {action!r}, and must be one of {', '.join(actions)}")
    return typed | {"action": action}
