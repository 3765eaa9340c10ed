"""A flow's regular expressions, with Java's meaning and a bounded cost."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from droidloop.core.patterns import MATCH_SECONDS, PatternTooLarge, compile_pattern
from droidloop.core.result import quoted
from droidloop.formats.maestro.yaml_tree import FlowError

if TYPE_CHECKING:
    from regex import Pattern

_SYNTAX = re.compile(r"[\\.^$*+?()\[\]{}|]")
_QUOTATION = re.compile(r"\\Q(.*?)(?:\\E|\Z)|\\.", re.DOTALL)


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
    try:
        return compile_pattern(translated, regex.IGNORECASE | regex.DOTALL | regex.MULTILINE)
    except PatternTooLarge:
        raise FlowError(f"The pattern {quoted(pattern, 80)} is too large. Shorten it, or use smaller counts.") from None
    except ValueError:
        return None
