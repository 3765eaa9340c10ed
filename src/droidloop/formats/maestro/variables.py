"""`${…}` in a flow. A name, with or without a default, is plain substitution; anything else is JavaScript."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar, cast

from msgspec import Struct, structs

from droidloop.formats.maestro.yaml_tree import FlowError

T = TypeVar("T")

UNDEFINED = "undefined"
MAX_EXPANDED_CHARACTERS = 100_000
# As in Maestro, a body runs to the last } before the next $, and a backslash in front keeps it all as text.
_EXPRESSION = re.compile(r"(\\?)\$\{([^$]*)\}")
_PLAIN = re.compile(r"""([A-Za-z_]\w*)(?:\s*\|\|\s*(?:"([^"\\\n]*)"|'([^'\\\n]*)'))?""", re.ASCII)
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)
# These mean something in JavaScript, so they are never looked up as variables.
_NOT_VARIABLES = ("NaN", "Infinity", "output", "maestro", "faker", "http", "json", "relativePoint")
_LITERALS = ("true", "false", "null")

Evaluate = Callable[[str, Mapping[str, str]], str]
"""Runs a script with these variables, and returns its value as text."""


def expressions(text: str) -> Iterator[str]:
    """What stands inside each `${…}`."""
    return filter(None, (body.strip() for escaped, body in _EXPRESSION.findall(text) if not escaped))


def has_variables(text: str) -> bool:
    return "${" in text


def has_script(text: str) -> bool:
    return not all(map(_plain, expressions(text)))


def identifiers(script: str) -> set[str]:
    return set(_IDENTIFIER.findall(script))


def names_in(text: str) -> Iterator[str]:
    """The variables that a text may read."""
    for body in expressions(text):
        yield from [plain[1]] if (plain := _plain(body)) else identifiers(body)


def _plain(body: str) -> re.Match[str] | None:
    found = _PLAIN.fullmatch(body)
    return found if found and found[1] not in _NOT_VARIABLES else None


def escape(text: str) -> str:
    """What to write in a flow to mean exactly this text."""
    return _EXPRESSION.sub(lambda found: f"\\{found[0]}", text)


class Scope:
    """The variables at one place in a flow. Their values are text, and are never expanded again."""

    def __init__(self, values: Mapping[str, str], evaluate: Evaluate | None = None) -> None:
        """Without `evaluate`, as before a run, JavaScript is left as it stands."""
        self.values = values
        self.evaluate = evaluate
        self.missing: list[str] = []
        """The names that were asked for here and had neither a value nor a default."""

    def with_env(self, env: Mapping[str, str]) -> Scope:
        return Scope({**self.values, **{name: self.expand(text) for name, text in env.items()}}, self.evaluate)

    def expand(self, text: str) -> str:
        if not has_variables(text):
            return text
        parts: list[str] = []
        size = end = 0
        for found in _EXPRESSION.finditer(text):
            parts += text[end : found.start()], self._value_of(found)
            size, end = size + len(parts[-1]), found.end()
            if size > MAX_EXPANDED_CHARACTERS:
                raise FlowError(f"A value grows past the limit of {MAX_EXPANDED_CHARACTERS:,} characters.")
        return "".join(parts) + text[end:]

    def fill(self, value: T) -> T:
        """A copy of a command or selector with its text expanded."""
        return cast("T", self._fill(value))

    def _fill(self, value: object) -> object:
        if isinstance(value, str):
            return self.expand(value)
        if isinstance(value, Struct):
            return structs.replace(value, **{name: self._fill(item) for name, item in structs.asdict(value).items()})
        if isinstance(value, dict):
            return {self.expand(name): self._fill(item) for name, item in value.items()}
        return list(map(self._fill, value)) if isinstance(value, list) else value

    def _value_of(self, found: re.Match[str]) -> str:
        if found[1]:
            return found[0][1:]
        body = found[2].strip()
        if not body:
            return ""
        if not (plain := _plain(body)):
            return self.evaluate(body, self.values) if self.evaluate else found[0]
        name, default = plain[1], plain[2] if plain[3] is None else plain[3]
        if default is not None:
            return name if name == "true" else self.values.get(name) or default
        if name in (*_LITERALS, UNDEFINED):
            return name
        # `NAME: ${NAME}` passes a missing value on as the text "undefined".
        if self.values.get(name, UNDEFINED) == UNDEFINED:
            self.missing.append(name)
        return self.values.get(name, UNDEFINED)
