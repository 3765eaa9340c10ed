"""Text files as users save them: UTF-8 or UTF-16, with or without a BOM, with any line ends."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import without_surrogates

_CHUNK_CHARACTERS = 256 * 1024
_PROPERTY = re.compile(r"^[ \t]*+([^#!\s=:][^\s=:]*+)[ \t]*+[=:][ \t]*+(.*)", re.MULTILINE)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))")


def open_text(path: Path) -> io.TextIOWrapper:
    """Stream a file of any size, such as a log. A broken byte becomes U+FFFD and costs nothing else."""
    return as_text(path.open("rb"))


def as_text(stream: IO[bytes]) -> io.TextIOWrapper:
    raw = cast("io.BufferedReader", stream)
    return io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)[:4]), errors="replace")


def read_text(path: Path, max_bytes: int) -> str:
    """Read a file whose every character matters, such as a flow."""
    with path.open("rb") as file:
        return decode_text(file.read(max_bytes + 1), max_bytes, path.name)


def read_chunks(path: Path, characters: int = _CHUNK_CHARACTERS) -> Iterator[str]:
    """A file of any size in pieces of whole lines."""
    with open_text(path) as file:
        yield from chunks_of(file, characters)


def chunks_of(file: IO[str], characters: int = _CHUNK_CHARACTERS) -> Iterator[str]:
    while chunk := file.read(characters):
        yield chunk if chunk.endswith("\n") else chunk + file.readline(_CHUNK_CHARACTERS)


def read_tail(path: Path, max_bytes: int) -> str:
    """The last lines of a program's output."""
    with path.open("rb") as file:
        start = file.seek(max(0, path.stat().st_size - max_bytes))
        data = file.read(max_bytes)
    whole_lines = data.partition(b"\n")[2] if start else data
    return (whole_lines or data).decode(errors="replace").replace("\r\n", "\n").strip("\n")


def check_size(name: str, size: int, max_bytes: int, next_step: str = "Give a smaller file.") -> None:
    if size > max_bytes:
        raise AndroidError(Code.INVALID_INPUT, f"{name} is over the limit of {max_bytes:,} bytes.", next_step)


def decode_text(data: bytes, max_bytes: int, name: str) -> str:
    check_size(name, len(data), max_bytes)
    try:
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise AndroidError(
            Code.INVALID_INPUT, f"{name} is not UTF-8 or UTF-16 text (line {line}).", "Save it as UTF-8."
        ) from None


def read_property(path: Path, name: str) -> str | None:
    """One value of a Java properties file, which need not exist."""
    if not path.is_file():
        return None
    with open_text(path) as file:
        return parse_properties(file.read()).get(name) or None


def parse_properties(text: str) -> dict[str, str]:
    return {name: _ESCAPE.sub(_unescaped, value.strip()) for name, value in _PROPERTY.findall(text)}


def _unescaped(escape: re.Match[str]) -> str:
    return without_surrogates(chr(int(escape[1], 16))) if escape[1] else escape[2]
