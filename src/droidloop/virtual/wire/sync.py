"""The file transfer service behind `adb push` and `adb pull`."""

import posixpath
import struct

from droidloop.virtual.system.android import Android
from droidloop.virtual.system.files import FileError, Status
from droidloop.virtual.system.processes import SHELL_UID
from droidloop.virtual.wire.transport import Stream

HEADER = struct.Struct("<4sI")
CHUNK_SIZE = 64 * 1024
MAX_PATH = 1024


class _Failure(Exception):
    """Ends the session, as every failure does in adbd."""


async def serve_sync(android: Android, stream: Stream) -> None:
    try:
        while True:
            request, length = await _header(stream)
            if request == b"QUIT":
                return
            if length > MAX_PATH:
                raise _Failure("path too long")
            path = (await stream.incoming.read(length)).decode(errors="surrogateescape")
            if request == b"STAT":
                stream.write(b"STAT" + _stat(android, path))
            elif request == b"LIST":
                _list(android, stream, path)
            elif request == b"RECV":
                _send_file(android, stream, path)
            elif request == b"SEND":
                await _receive_file(android, stream, path)
            else:
                raise _Failure(f"unknown command {int.from_bytes(request, 'little'):08x}")
    except _Failure as failure:
        _write(stream, b"FAIL", str(failure).encode())


async def _header(stream: Stream) -> tuple[bytes, int]:
    header = await stream.incoming.read(HEADER.size)
    if len(header) < HEADER.size:
        raise _Failure("command read failure")
    return header[:4], int.from_bytes(header[4:], "little")


def _write(stream: Stream, kind: bytes, data: bytes = b"") -> None:
    stream.write(HEADER.pack(kind, len(data)) + data)


def _stat(android: Android, path: str) -> bytes:
    try:
        status = android.files.stat(path, SHELL_UID, follow=path.endswith("/"))
    except FileError:
        status = Status(0, 0, 0, 0)
    return struct.pack("<III", status.mode, status.size & 0xFFFFFFFF, int(status.modified))


def _list(android: Android, stream: Stream, path: str) -> None:
    try:
        names = [".", "..", *android.files.names(path, SHELL_UID)]
    except FileError:
        names = []
    for name in names:
        encoded = name.encode(errors="surrogateescape")
        status = _stat(android, posixpath.join(path, name))
        stream.write(b"DENT" + status + struct.pack("<I", len(encoded)) + encoded)
    stream.write(b"DONE" + bytes(16))


def _send_file(android: Android, stream: Stream, path: str) -> None:
    try:
        data = android.files.read(path, SHELL_UID)
    except FileError as error:
        raise _Failure(f"{'read' if str(error) == 'Is a directory' else 'open'} failed: {error}") from None
    for start in range(0, len(data), CHUNK_SIZE):
        _write(stream, b"DATA", data[start : start + CHUNK_SIZE])
    _write(stream, b"DONE")


async def _receive_file(android: Android, stream: Stream, request: str) -> None:
    path, _, mode = request.rpartition(",")
    if not path or not mode.isdigit():
        raise _Failure("missing , in ID_SEND")
    chunks = []
    kind, length = await _header(stream)
    while kind == b"DATA":
        if length > CHUNK_SIZE:
            raise _Failure("oversize data message")
        chunks.append(await stream.incoming.read(length))
        kind, length = await _header(stream)
    if kind != b"DONE":
        raise _Failure("invalid data message")
    owner = int(mode) & 0o700
    step = "secure_mkdirs() failed"
    try:
        android.files.make_directories(posixpath.dirname(path), SHELL_UID)
        step = "write failed" if android.faults.disk_full else "couldn't create file"
        android.files.write(path, b"".join(chunks), SHELL_UID)
        android.files.change_mode(path, int(mode) & 0o777 | owner >> 3 | owner >> 6, SHELL_UID)
    except FileError as error:
        raise _Failure(f"{step}: {error}") from None
    _write(stream, b"OKAY")
