"""A flow's regular expressions, with Java's meaning and a bounded cost."""

from __future__ import annotations

import math
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from droidloop.flows.yaml_tree import FlowError
from droidloop.result import quoted

if TYPE_CHECKING:
    from regex import Pattern

MAX_PATTERN_CHARACTERS = 5000
MATCH_SECONDS = 0.5
# The engine unrolls counted repeats while it compiles, where no time-out reaches.
_MAX_UNROLLED = 10_000
_SYNTAX = re.compile(r"[\\.^$*+?()\[\]{}|]")
_QUOTATION = re.compile(r"\\Q(.*?)(?:\\E|\Z)|\\.", re.DOTALL)
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]?|\{(\d+)(?:,\d*)?\}|.", re.DOTALL)


def literal_pattern(text: str) -> str:
    """A pattern for exactly this text, in Java too. It holds no `${`, so it is never taken for a script."""
    return _SYNTAX.sub(r"\\\g<0>", text)


def matches_whole(pattern: str, text: str) -> bool:
    """Case is ignored, a dot matches a line break, and an invalid pattern stands for its own text."""
    compiled = _compile(pattern)
    if compiled is None:
        return pattern.lower() == text.lower()
    try:
        return compiled.fullmatch(text, timeout=MATCH_SECONDS) is not None
    except (TimeoutError, MemoryError):
        message = f"The pattern {quoted(pattern, 80)} took over {MATCH_SECONDS} s. Write it without nested repeats."
        raise FlowError(message) from None


@lru_cache(maxsize=256)
def _compile(pattern: str) -> Pattern[str] | None:
    if not _SYNTAX.search(pattern):
        return None
    import regex

    translated = _QUOTATION.sub(lambda found: found[0] if found[1] is None else regex.escape(found[1]), pattern)
    if len(pattern) > MAX_PATTERN_CHARACTERS or _unrolled_size(translated) > _MAX_UNROLLED:
        raise FlowError(f"The pattern {quoted(pattern, 80)} is too large. Shorten it, or use smaller counts.")
    try:
        return regex.compile(translated, regex.IGNORECASE | regex.DOTALL | regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError):
        return None


def _unrolled_size(pattern: str) -> int:
    # With comments switched on, the structure cannot be read this simply, so every count is taken to nest.
    if re.search(r"\(\?(#|[\w-]{0,9}x)|\[:", pattern):
        return math.prod(int(count[:9]) or 1 for count in re.findall(r"\{(\d+)", "".join(pattern.split())))
    groups, last = [0], 1
    for token in _TOKEN.finditer(pattern):
        if token[0] == "(":
            groups.append(0)
            continue
        if token[1]:
            groups[-1] -= last
            last *= int(token[1][:9]) or 1
        else:
            last = groups.pop() if token[0] == ")" and len(groups) > 1 else 1
        groups[-1] += last
    return sum(groups)
