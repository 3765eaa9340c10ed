"""What differs between two screens' lines."""

from __future__ import annotations

from collections import Counter

from droidloop.screen.refs import REF

_MOST_REMOVALS_IN_FULL = 3


def compare(before: list[str], after: list[str]) -> list[str]:
    """`+` for what is new, `~` for an element whose state changed, `-` for what is gone."""
    removed = _without(before, after)
    added = _without(after, before)
    changed = {_ref(line) for line in removed} & {_ref(line) for line in added} - {None}
    changes = [f"{'~' if _ref(line) in changed else '+'} {line}" for line in added]
    gone = [line for line in removed if _ref(line) not in changed]
    if len(gone) <= _MOST_REMOVALS_IN_FULL:
        return changes + [f"- {line}" for line in gone]
    return [*changes, "- " + " ".join(_ref(line) or line for line in gone)]


def is_mostly_new(changes: list[str], after: list[str]) -> bool:
    """Whether the whole screen says it better than the changes do."""
    added = sum(change.startswith("+") for change in changes)
    return added * 2 > len(after) or sum(map(len, changes)) > sum(map(len, after))


def _without(lines: list[str], others: list[str]) -> list[str]:
    spare = Counter(others)
    kept = []
    for line in lines:
        spare[line] -= 1
        if spare[line] < 0:
            kept.append(line)
    return kept


def _ref(line: str) -> str | None:
    word = line.partition(" ")[0]
    return word if REF.fullmatch(word) else None
