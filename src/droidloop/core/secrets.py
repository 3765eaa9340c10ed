"""Values that must reach no reply: `ANDROID_MCP_SECRET_*` variables and text typed into password fields."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TypeVar, cast

import msgspec
from msgspec import Struct, structs

T = TypeVar("T")

REDACTED = "[REDACTED]"
# Hiding every occurrence of a shorter value would garble replies, and the gaps would give it away.
SHORTEST = 4
# A shorter value, such as a PIN, also occurs by chance inside words and numbers.
_DISTINCTIVE = 8


class Secrets:
    def __init__(self, values: Iterable[str] = ()) -> None:
        self._forms: set[str] = set()
        self._pattern = re.compile("")
        for value in values:
            self.add(value)

    def __bool__(self) -> bool:
        return bool(self._forms)

    def add(self, value: str) -> None:
        if len(value) < SHORTEST:
            return
        import html
        import json
        from urllib.parse import quote, quote_plus

        # Apps log what they send, so a secret also turns up escaped for JSON, XML or a URL.
        self._forms |= {value, quote(value, safe=""), quote_plus(value), html.escape(value).replace("&#x27;", "'")}
        self._forms |= {json.dumps(value, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False)}
        self._pattern = re.compile("|".join(map(_pattern, sorted(self._forms, key=len, reverse=True))))

    def hide(self, value: T) -> T:
        """A copy of a text, or of a result at any depth, with each secret replaced."""
        return cast("T", self._hide(value)) if self._forms and self._may_hold_one(value) else value

    def _may_hold_one(self, value: object) -> bool:
        """Hardly any result does, and searching its JSON is far quicker than walking it."""
        if isinstance(value, str):
            return True
        try:
            encoded = msgspec.json.encode(value)
        except UnicodeEncodeError:
            return True
        return any(msgspec.json.encode(form)[1:-1] in encoded for form in tuple(self._forms))

    def _hide(self, value: object) -> object:
        if type(value) is str:
            return self._pattern.sub(REDACTED, value)
        if isinstance(value, Struct):
            return structs.replace(value, **{name: self._hide(item) for name, item in structs.asdict(value).items()})
        if isinstance(value, dict):
            return {name: self._hide(item) for name, item in value.items()}
        if type(value) in (list, tuple):
            items = cast("list[object]", value)
            return type(items)(map(self._hide, items))
        return value


def _pattern(form: str) -> str:
    return re.escape(form) if len(form) >= _DISTINCTIVE else rf"(?<![A-Za-z0-9_]){re.escape(form)}(?![A-Za-z0-9_])"
