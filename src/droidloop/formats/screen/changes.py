"""What differs between two screens' lines."""

from __future__ import annotations

import re
from collections import Counter

from droidloop.formats.screen.refs import REF

_MOST_REMOVALS_IN_FULL = 3
_LONGEST_TITLE = 80
_FIELD_WITH_TEXT = re.compile(r'e\d+ (?:field|password) (?:"(?:[^"\\]|\\.)*"|[^"=])*= ')


def compare(before: list[str], after: list[str]) -> list[str]:
    """`+` for what is new, `~` for an element whose state changed, `-` for what is gone."""
    removed = _without(before, after)
    added = _without(after, before)
    changed = {_ref(line) for line in removed} & {_ref(line) for line in added} - {None}
    # Losing the focus is not listed when another field has gained it.
    blurred = {line.removesuffix(" focused") for line in removed} if any(map(_is_focused, added)) else set()
    emptied = _filled_fields(removed) - _filled_fields(added)
    changes = [
        f"~ {line}{' (now empty)' if _ref(line) in emptied else ''}" if _ref(line) in changed else f"+ {line}"
        for line in added
        if line not in blurred
    ]
    gone = [line for line in removed if _ref(line) not in changed]
    if len(gone) <= _MOST_REMOVALS_IN_FULL:
        return changes + [f"- {line}" for line in gone]
    return [*changes, "- " + " ".join(_ref(line) or line for line in gone)]


def is_mostly_new(changes: list[str], after: list[str]) -> bool:
    """Whether so much has changed that the reply should show the whole screen."""
    added = sum(change.startswith("+") for change in changes)
    return added * 2 > len(after) or sum(map(len, changes)) > sum(map(len, after))


def title_of(lines: list[str]) -> str:
    """A screen's first short text, else its first line."""
    return next((line for line in lines if line.startswith('"') and len(line) <= _LONGEST_TITLE), lines[0])


def _filled_fields(lines: list[str]) -> set[str | None]:
    return {_ref(line) for line in lines if _FIELD_WITH_TEXT.match(line)}


def _is_focused(line: str) -> bool:
    return line.endswith(" focused")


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
