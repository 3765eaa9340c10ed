"""The output of `logcat -B`, which keeps what text loses: uids, whole messages and exact times."""

from __future__ import annotations

import struct
import time
from collections.abc import Iterable, Iterator
from functools import lru_cache

from droidloop.core.errors import AndroidError, Code
from droidloop.formats.logs.entry import SECOND, Entry

_HEADER = struct.Struct("<HHiIIIII")
_INT = struct.Struct("<i")
_EVENTS_BUFFER = 2
_LEVEL_OF_PRIORITY = "VVVDIWEF".ljust(256, "F")
_EVENT_TAGS = {
    2750: "notification_enqueue",
    30008: "am_anr",
    30011: "am_proc_died",
    30014: "am_proc_start",
    30039: "am_crash",
}
EVENT_NAMES = frozenset(_EVENT_TAGS.values())


def decode_entries(chunks: Iterable[bytes], utc_offset: int) -> Iterator[list[Entry]]:
    """The lines that each chunk completes. Of the events buffer, only processes and notifications are kept."""
    data = b""
    for chunk in chunks:
        data += chunk
        entries: list[Entry] = []
        position, last_header = 0, len(data) - _HEADER.size
        while position <= last_header:
            size, header_size, pid, tid, seconds, fraction, buffer, uid = _HEADER.unpack_from(data, position)
            if not _HEADER.size <= header_size <= 128:
                raise AndroidError(Code.ADB_COMMAND_FAILED, "The device's logcat sent an unknown format.")
            end = position + header_size + size
            if end > len(data):
                break
            payload, position = data[end - size : end], end
            if buffer == _EVENTS_BUFFER:
                level, (tag, text) = "I", _event(payload)
                if not tag:
                    continue
            elif payload:
                level = _LEVEL_OF_PRIORITY[payload[0]]
                tag, _, text = payload[1:].decode(errors="replace").partition("\0")
            else:
                continue
            stamp = f"{_date_and_time(seconds + utc_offset)}.{fraction // 10**6:03}"
            nanoseconds = seconds * SECOND + fraction
            continued = False
            for line in text.rstrip("\0").removesuffix("\n").split("\n"):
                entries.append(Entry(stamp, pid, tid, level, tag, line, continued, "", uid, nanoseconds))
                continued = True
        data = data[position:]
        yield entries


@lru_cache(maxsize=64)
def _date_and_time(seconds: int) -> str:
    return time.strftime("%m-%d %H:%M:%S", time.gmtime(max(seconds, 0)))


def _event(payload: bytes) -> tuple[str, str]:
    """An event's name, and its list of numbers and strings as logcat prints it. Empty for any other event."""
    name = _EVENT_TAGS.get(int.from_bytes(payload[:4], "little"))
    if name is None:
        return "", ""
    values: list[str] = []
    position = 6
    while position + 1 + _INT.size <= len(payload) and payload[position] in (0, 2):
        is_text, (number,) = payload[position] == 2, _INT.unpack_from(payload, position + 1)
        position += 1 + _INT.size
        size = max(number, 0) if is_text else 0
        values.append(payload[position : position + size].decode(errors="replace") if is_text else str(number))
        position += size
    return name, f"[{','.join(values)}]".replace("\n", " ")
