"""The text that the inputRandom commands type."""

from __future__ import annotations

import random
import string

_MAX_LENGTH = 10_000
_WORDS = {
    "inputRandomCityName": ("Lisbon", "Nairobi", "Osaka", "Lima", "Toronto", "Hanoi", "Oslo", "Perth"),
    "inputRandomCountryName": ("Portugal", "Kenya", "Japan", "Peru", "Canada", "Vietnam", "Norway", "Australia"),
    "inputRandomColorName": ("red", "green", "blue", "teal", "amber", "violet", "olive", "silver"),
}


def random_text(command: str, length: int) -> str:
    length = min(length, _MAX_LENGTH) if length > 0 else 8
    match command:
        case "inputRandomText":
            return _letters(length)
        case "inputRandomNumber":
            return random.choice("123456789") + "".join(random.choices(string.digits, k=length - 1))
        case "inputRandomEmail":
            # A reserved domain, so that a sign-up mail reaches nobody.
            return f"{_letters(10)}@example.com"
        case "inputRandomPersonName":
            return f"{_letters(5)} {_letters(7)}".title()
        case _:
            return random.choice(_WORDS[command])


def _letters(count: int) -> str:
    return "".join(random.choices(string.ascii_lowercase, k=count))
