"""Made-up text for fields."""

from __future__ import annotations

import re
from random import Random

from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.risk import words_of

PASSWORD = "Made-up-2468"
# Addresses and numbers that are reserved for examples, so that nothing reaches a person.
_BY_LABEL = (
    (r"e ?mail", "tester@example.com"),
    (r"phone|mobile", "2025550123"),
    (r"\b(url|link|website|server|host)\b", "https://example.invalid"),
    (r"\b(code|pin|otp|zip)\b", "123456"),
    (r"\bdate\b|birth", "2001-02-03"),
    (r"amount|price|quantity|number|count|\bage\b|days|minutes|weight|height|budget", "12"),
)
_WORDS = ("apple", "garden", "window", "river", "pencil", "Monday")
_ODD_VALUES = ("-1", "0", "99999999999999999999", "1.5", " ", "a'b\"<c>%s", "long " * 30)


def values_for(field: Element, random: Random, *, odd: bool) -> list[str]:
    """Texts to try in turn. A dump does not say whether a field takes only digits."""
    if field.node.password:
        return [PASSWORD, "2468"]
    if odd:
        return [random.choice(_ODD_VALUES), "0"]
    words = words_of(" ".join([*field.labels, field.short_id]))
    return [next((value for pattern, value in _BY_LABEL if re.search(pattern, words)), random.choice(_WORDS)), "12"]
