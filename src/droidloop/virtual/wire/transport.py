"""The packet protocol between an adb server and adbd, which carries many streams on one connection."""

import asyncio
import itertools
import struct
from collections.abc import Callable
from typing import cast

from droidloop.virtual.pipe import Pipe

HEADER = struct.Struct("<4sIIIII")
CHECKSUM_VERSION = 0x01000000
VERSION = 0x01000001


class Stream:
    """One service's bytes. Writes are buffered, and go out one acknowledged packet at a time."""

    def __init__(self, connection: "Connection", local_id: int, remote_id: int) -> None:
        self.local_id = local_id
        self.remote_id = remote_id
        self.incoming = Pipe()
        self.closed = False
        self.on_close: list[Callable[[], object]] = []
        self.answered = asyncio.Event()
        self.drip_seconds = 0.0
        self.bytes_until_cut: int | None = None
        self._connection = connection
        self._outgoing = bytearray()
        self._sending = False
        self._closing = False

    def write(self, data: bytes) -> None:
        if self._closing or self.closed:
            return
        if self.bytes_until_cut is not None:
            self._closing = len(data) > self.bytes_until_cut
            data = data[: self.bytes_until_cut]
            self.bytes_until_cut -= len(data)
        self._outgoing += data
        self._schedule()

    def close(self) -> None:
        """Close once all that was written has been delivered."""
        self._closing = True
        self._schedule()

    def abort(self) -> None:
        if not self.closed:
            self._connection.send(b"CLSE", self.local_id, self.remote_id)
            self.end()

    def end(self) -> None:
        self.closed = True
        self._connection.streams.pop(self.local_id, None)
        self.incoming.close()
        self.answered.set()
        for callback in self.on_close:
            callback()

    def acknowledged(self, remote_id: int) -> None:
        self.remote_id = remote_id
        self.answered.set()
        self._sending = False
        self._schedule()

    def _schedule(self) -> None:
        if self._sending or not (self._outgoing or self._closing):
            return
        self._sending = True
        if self.drip_seconds:
            asyncio.get_running_loop().call_later(self.drip_seconds, self._send, 1)
        else:
            asyncio.get_running_loop().call_soon(self._send, self._connection.max_payload)

    def _send(self, size: int) -> None:
        if self._outgoing and not self.closed:
            self._connection.send(b"WRTE", self.local_id, self.remote_id, bytes(self._outgoing[:size]))
            del self._outgoing[:size]
        else:
            self.abort()


class Connection(asyncio.Protocol):
    """What both ends do alike. A subclass handles the greeting, and the opening of streams."""

    def __init__(self) -> None:
        self.streams: dict[int, Stream] = {}
        self.max_payload = 4096
        self.version = CHECKSUM_VERSION
        self._ids = itertools.count(1)
        self._buffer = bytearray()

    def greeted(self, version: int, max_payload: int, banner: bytes) -> None:
        raise NotImplementedError

    def opened(self, remote_id: int, service: str) -> None:
        self.send(b"CLSE", 0, remote_id)

    def new_stream(self, remote_id: int = 0) -> Stream:
        stream = Stream(self, next(self._ids), remote_id)
        self.streams[stream.local_id] = stream
        return stream

    def send(self, command: bytes, first: int, second: int, data: bytes = b"") -> None:
        if self._transport.is_closing():
            return
        checksum = sum(data) if self.version == CHECKSUM_VERSION else 0
        magic = int.from_bytes(command, "little") ^ 0xFFFFFFFF
        self._transport.write(HEADER.pack(command, first, second, len(data), checksum, magic) + data)

    def drop(self) -> None:
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        for stream in list(self.streams.values()):
            stream.end()

    def data_received(self, data: bytes) -> None:
        self._buffer += data
        while len(self._buffer) >= HEADER.size:
            command, first, second, length, _, magic = HEADER.unpack_from(self._buffer)
            if magic != int.from_bytes(command, "little") ^ 0xFFFFFFFF:
                self.drop()
                return
            end = HEADER.size + length
            if len(self._buffer) < end:
                return
            payload = bytes(self._buffer[HEADER.size : end])
            del self._buffer[:end]
            self._receive(command, first, second, payload)

    def _receive(self, command: bytes, first: int, second: int, payload: bytes) -> None:
        if command == b"CNXN":
            self.greeted(first, second, payload)
        elif command == b"OPEN":
            # The service is a C string, so adbd never sees what follows a NUL.
            self.opened(first, payload.partition(b"\0")[0].decode(errors="surrogateescape"))
        elif (stream := self.streams.get(second)) is None:
            return
        elif command == b"OKAY":
            stream.acknowledged(first)
        elif command == b"WRTE":
            self.send(b"OKAY", second, first)
            stream.incoming.write(payload)
        elif command == b"CLSE":
            stream.end()
