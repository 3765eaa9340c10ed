"""Text files as users save them: UTF-8 or UTF-16, with or without a BOM, with any line ends."""

from __future__ import annotations

import io
import json
import re
from pathlib import Path

from droidloop.errors import AndroidError, Code


def open_text(path: Path) -> io.TextIOWrapper:
    """Stream a file of any size, such as a log. A broken byte becomes U+FFFD and costs nothing else."""
    raw = path.open("rb")
    return io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)[:4]), errors="replace")


def read_text(path: Path, max_bytes: int) -> str:
    """Read a file whose every character matters, such as a flow."""
    with path.open("rb") as file:
        return decode_text(file.read(max_bytes + 1), max_bytes, path.name)


def decode_text(data: bytes, max_bytes: int, name: str) -> str:
    if len(data) > max_bytes:
        raise AndroidError(
            Code.INVALID_INPUT, f"{name} is over the limit of {max_bytes:,} bytes.", "Give a smaller file."
        )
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
        found = re.search(rf"^[ \t]*{re.escape(name)}[ \t]*[=:](.+)$", file.read(), re.MULTILINE)
    return re.sub(r"\\(.)", r"\1", found[1].strip()) if found else None
