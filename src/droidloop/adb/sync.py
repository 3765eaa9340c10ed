"""File transfer, over a stream opened to the `sync:` service."""

from __future__ import annotations

import struct
import time
from collections.abc import Iterator
from typing import BinaryIO

from msgspec import Struct

from droidloop.adb.stream import Stream, connection_lost
from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted

MAX_PATH_BYTES = 1024
_DATA_BYTES = 64 * 1024
_HEADER = struct.Struct("<4sI")


class RemoteStat(Struct):
    mode: int
    size: int
    """Only 32 bits wide, and 0 for files under /proc: count bytes while reading."""


def stat(stream: Stream, path: str) -> RemoteStat | None:
    """`lstat`. A file that is missing and one that we may not see both give None."""
    stream.write(_path_request(b"STAT", path))
    _, mode, size, _ = struct.unpack("<4sIII", stream.read(16))
    return RemoteStat(mode, size) if mode else None


def receive(stream: Stream, path: str) -> Iterator[bytes]:
    stream.write(_path_request(b"RECV", path))
    while True:
        kind, size = _read_header(stream, path)
        if kind == b"DONE":
            return
        if kind != b"DATA" or size > _DATA_BYTES:
            raise connection_lost()
        yield stream.read(size)


def send(stream: Stream, source: BinaryIO, path: str, mode: int) -> int:
    stream.write(_path_request(b"SEND", f"{path},{0o100000 | mode}"))
    sent = 0
    while data := source.read(_DATA_BYTES):
        stream.write(_HEADER.pack(b"DATA", len(data)) + data)
        sent += len(data)
    stream.write(_HEADER.pack(b"DONE", int(time.time())))
    _read_header(stream, path)
    return sent


def _path_request(kind: bytes, path: str) -> bytes:
    encoded = path.encode()
    if len(encoded) > MAX_PATH_BYTES or b"\0" in encoded:
        message = f"A device path has at most {MAX_PATH_BYTES} bytes and no NUL."
        raise AndroidError(Code.INVALID_INPUT, message, "Use another path.")
    return _HEADER.pack(kind, len(encoded)) + encoded


def _read_header(stream: Stream, path: str) -> tuple[bytes, int]:
    kind, size = _HEADER.unpack(stream.read(_HEADER.size))
    if kind == b"FAIL":
        reason = stream.read(size).decode(errors="replace")
        raise AndroidError(
            Code.REMOTE_FILE_INVALID,
            f"The device refused {quoted(path)}: {quoted(reason)}",
            "Check the path and the free space. adb can reach /sdcard and /data/local/tmp, but not an app's own files.",
        )
    return kind, size
