"""What an operation returns, and the reply in which it describes itself to an agent."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, Literal

import msgspec
from msgspec import Struct

# Line separators and direction overrides, which JSON leaves alone, could make device text look like our own lines.
_MISLEADING = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_SURROGATE = re.compile("[\ud800-\udfff]")
IN_THE_JSON = "the CLI's JSON has the rest"


def without_surrogates(text: str) -> str:
    """Text that can be encoded: a lone surrogate cannot, and would take an MCP server down."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def quoted(text: str, limit: int | None = None) -> str:
    """Text from a user, an app or a device as one quoted line, so that it cannot pass for our own words."""
    if limit is not None and len(text) > limit:
        return f"{quoted(text[:limit])}… (+{len(text) - limit} characters)"
    line = msgspec.json.encode(without_surrogates(text)).decode()
    return line if line.isprintable() else _MISLEADING.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


def counted(number: int, noun: str) -> str:
    plural = f"{noun}es" if noun.endswith(("sh", "ss")) else f"{noun}s"
    return f"{number} {noun if number == 1 else plural}"


class Section(Struct):
    lines: list[str]
    more: str | None = None
    """How to get the lines that do not fit. A section without it is cut last."""
    keep: Literal["first", "last"] = "first"


class Picture(Struct):
    data: bytes
    mime_type: str


class Reply:
    """The lines and pictures of one reply. The renderer fits them into the size budget."""

    def __init__(self) -> None:
        self.sections: list[Section] = []
        self.pictures: list[Picture] = []

    def line(self, text: str) -> None:
        self.sections.append(Section([text]))

    def lines(self, lines: Iterable[str], *, more: str = IN_THE_JSON, keep: Literal["first", "last"] = "first") -> None:
        """Lines that may be cut to fit. `more` tells the reader how to get the rest."""
        self.sections.append(Section(list(lines), more, keep))

    def verbatim(self, text: str, *, more: str = IN_THE_JSON, keep: Literal["first", "last"] = "first") -> None:
        """Foreign text of several lines, such as a command's output, marked off from our own."""
        self.lines((f"| {line}" for line in text.splitlines()), more=more, keep=keep)

    def picture(self, data: bytes, mime_type: str) -> None:
        self.pictures.append(Picture(data, mime_type))


class Record(Struct, omit_defaults=True):
    """Typed data in a result. In JSON, a field that holds its default is left out."""


class Result(Record):
    def describe(self, reply: Reply) -> None:
        """Say what an agent needs to know. By default that is every field, one a line."""
        for name, value in self.to_data().items():
            if name != "serial":
                reply.line(f"{name}: {msgspec.json.encode(value).decode()}")

    def illustrate(self, reply: Reply) -> None:
        """Add pictures, for interfaces that can show them."""

    def to_data(self) -> dict[str, Any]:
        data: dict[str, Any] = msgspec.to_builtins(self)
        return data


class DeviceResult(Result, kw_only=True):
    serial: str
