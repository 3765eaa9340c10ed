"""Users' regular expressions, at a bounded cost."""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from regex import Pattern

MATCH_SECONDS = 0.5
_MAX_CHARACTERS = 5000
# The engine unrolls counted repeats while it compiles, where no time-out reaches.
_MAX_UNROLLED = 10_000
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]?|\{(\d+)(?:,\d*)?\}|.", re.DOTALL)


class PatternTooLarge(ValueError):
    pass


def compile_pattern(pattern: str, flags: int) -> Pattern[str]:
    """Raises ValueError for a pattern that is invalid or too large. Match with `timeout=MATCH_SECONDS`."""
    import regex

    if len(pattern) > _MAX_CHARACTERS or _unrolled_size(pattern) > _MAX_UNROLLED:
        raise PatternTooLarge("it is too large")
    try:
        return regex.compile(pattern, flags)
    except (regex.error, RecursionError, OverflowError, KeyError) as error:
        raise ValueError(error) from None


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
