"""The `.logcat` files that Android Studio exports, which are JSON."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.core.textfile import check_size
from droidloop.formats.logs.entry import LEVELS, Entry

_MAX_BYTES = 64 * 2**20
_BATCH = 2000


class _Instant(Struct):
    seconds: Annotated[int, Meta(ge=0, lt=2**33)] = 0
    nanos: int = 0


class _Header(Struct, rename="camel", gc=False):
    log_level: str = "INFO"
    pid: int = 0
    tid: int = 0
    application_id: str = ""
    process_name: str = ""
    tag: str = ""
    timestamp: _Instant | None = None


class _Message(Struct, gc=False):
    header: _Header
    message: str


class _Export(Struct, rename="camel"):
    logcat_messages: list[_Message]


def is_export(start: str) -> bool:
    return re.match(r'\s*+\{\s*+"(?:metadata|logcatMessages)"', start) is not None


def export_entries(chunks: Iterable[str], name: str) -> Iterator[list[Entry]]:
    data = bytearray()
    for chunk in chunks:
        data += chunk.encode(errors="replace")
        check_size(name, len(data), _MAX_BYTES, "Filter the log in Android Studio, and export it again.")
    try:
        messages = msgspec.json.decode(data, type=_Export).logcat_messages
    except (msgspec.DecodeError, RecursionError) as error:
        message = f"{name} is not a whole export of Android Studio's Logcat: {error}."
        raise AndroidError(Code.INVALID_INPUT, message, "Export it again.") from None
    for start in range(0, len(messages), _BATCH):
        yield [entry for each in messages[start : start + _BATCH] for entry in _entries(each.header, each.message)]


def _entries(header: _Header, message: str) -> Iterator[Entry]:
    instant = header.timestamp
    when = ""
    if instant and instant.seconds:
        when = f"{time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(instant.seconds))}.{instant.nanos // 10**6:03}"
    # The highest level is called ASSERT.
    level = next((letter for letter in LEVELS if header.log_level.startswith(letter)), "F")
    # A process that ended before Android Studio learned its name is called `pid-…`.
    process = header.application_id if header.process_name.startswith("pid-") else header.process_name
    for number, line in enumerate(message.split("\n")):
        yield Entry(when, header.pid, header.tid, level, header.tag, line, number > 0, process or header.application_id)
