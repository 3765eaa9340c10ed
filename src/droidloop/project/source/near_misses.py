"""What to offer when nothing in the sources matches an id or a label."""

from __future__ import annotations

import re
from collections.abc import Iterable
from difflib import get_close_matches
from html import unescape

from droidloop.core.deadline import Deadline
from droidloop.formats.screen.match import folded

_TEXT = re.compile(r'"([^"\n]{2,120})"|>([^<>\n]{2,120})</')
_ID = re.compile(r'@\+id/([\w.]+)|[tT]ag\s*[(=]\s*"([^"\n]{2,120})"')
_SHOWN = 3
_LEAST_LIKENESS = 0.75


def near_misses(target: str, sources: Iterable[str], deadline: Deadline) -> list[str]:
    """Texts, or for `#name` ids and test tags, that resemble the target or hold it."""
    is_id = target.startswith("#")
    wanted = folded(target.removeprefix("#").rpartition(":id/")[2])[:120]
    texts: dict[str, str] = {}
    for source in sources:
        deadline.check()
        for text in map("".join, (_ID if is_id else _TEXT).findall(source)):
            texts.setdefault(folded(unescape(text)), unescape(text))
    # The very text can only have been in a comment or a design-time attribute.
    texts.pop(wanted, None)
    holding = sorted((text for text in texts if wanted in text), key=len) if len(wanted) > 3 else []
    nearest = dict.fromkeys([*get_close_matches(wanted, texts, _SHOWN, _LEAST_LIKENESS), *holding])
    return [f"#{texts[text]}" if is_id else texts[text] for text in nearest][:_SHOWN]
