"""Made-up values: what the inputRandom commands type, and the common part of a script's `faker`."""

from __future__ import annotations

import random
import re
import string
import uuid
from collections.abc import Callable, Iterator
from functools import partial

from droidloop.core.result import quoted
from droidloop.formats.maestro.yaml_tree import FlowError

_MAX_LENGTH = 10_000
_DEFAULT_LENGTH = 8
_CITIES = ("Lisbon", "Nairobi", "Osaka", "Lima", "Toronto", "Hanoi", "Oslo", "Perth")
_COUNTRIES = ("Portugal", "Kenya", "Japan", "Peru", "Canada", "Vietnam", "Norway", "Australia")
_COLORS = ("red", "green", "blue", "teal", "amber", "violet", "olive", "silver")
_PLACEHOLDER = re.compile(r"#\{(\w+\.\w+)([^{}]*)\}")
_FAKER = re.compile(r"(?<![\w.])faker\s*\.\s*(\w+)\s*\((?:\s*\)\s*\.\s*(\w+))?")


def letters(count: int = _DEFAULT_LENGTH) -> str:
    return "".join(random.choices(string.ascii_lowercase, k=_length(count)))


def digits(count: int = _DEFAULT_LENGTH) -> str:
    return random.choice("123456789") + "".join(random.choices(string.digits, k=_length(count) - 1))


def _length(count: int) -> int:
    return min(count, _MAX_LENGTH) if count > 0 else _DEFAULT_LENGTH


def _name() -> str:
    return letters(6).title()


def _email() -> str:
    # A reserved domain, so that a sign-up mail reaches nobody.
    return f"{letters(10)}@example.com"


# By Datafaker's names, which Maestro exposes. Arguments are whole numbers.
FAKES: dict[str, Callable[..., str | int]] = {
    "name.firstName": _name,
    "name.lastName": _name,
    **dict.fromkeys(("name.name", "name.fullName"), lambda: f"{_name()} {_name()}"),
    **dict.fromkeys(("name.username", "internet.username"), lambda: f"{letters(6)}.{letters(6)}"),
    **dict.fromkeys(("internet.emailAddress", "internet.safeEmailAddress"), _email),
    "internet.uuid": lambda: str(uuid.uuid4()),
    **dict.fromkeys(("address.city", "address.cityName"), partial(random.choice, _CITIES)),
    "address.country": partial(random.choice, _COUNTRIES),
    "color.name": partial(random.choice, _COLORS),
    "lorem.word": letters,
    "text.text": letters,
    "number.digits": digits,
    "number.randomDigit": lambda: random.randrange(10),
    "number.numberBetween": lambda low, high: low if low == high else random.randrange(min(low, high), max(low, high)),
}


def fake(name: str, arguments: list[str]) -> str | int:
    if name == "expression" and len(arguments) == 1:
        return _PLACEHOLDER.sub(lambda found: str(fake(found[1], re.findall("'([^']*)'", found[2]))), arguments[0])
    try:
        return FAKES[name](*map(int, arguments))
    except (KeyError, TypeError, ValueError):
        call = quoted(f"{name}({', '.join(arguments)})", 80)
        raise FlowError(f'The native engine has no faker for {call}. Run the flow with engine "maestro".') from None


def unknown_fakes(script: str) -> Iterator[str]:
    """The faker calls in a script that only Maestro has."""
    for provider, method in _FAKER.findall(script):
        if provider == "expression":
            names = [name for name, _ in _PLACEHOLDER.findall(script)] or ["expression"]
        else:
            names = [f"{provider}.{method}".rstrip(".")]
        yield from (f"faker.{name}" for name in names if name not in FAKES)
