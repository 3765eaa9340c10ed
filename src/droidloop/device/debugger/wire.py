"""JDWP's packets: commands with their replies, and the events that the app sends in between."""

from __future__ import annotations

import itertools
import struct
from collections import deque
from typing import NamedTuple

from droidloop.adb.stream import Stream, too_much_output
from droidloop.core.errors import AndroidError, Code

HANDSHAKE = b"JDWP-Handshake"
# Length, id, flags, and either the command or a reply's error code.
_HEADER = struct.Struct(">IIBH")
_REPLY_FLAG = 0x80
_COMPOSITE_EVENT = 64 << 8 | 100
_ID_SIZES = (1, 7)
_MAX_PACKET_BYTES = 64 * 2**20
_PRIMITIVES = {"Z": "?", "B": "b", "C": "H", "S": "h", "I": "i", "J": "q", "F": "f", "D": "d"}


class Value(NamedTuple):
    """A primitive, or an object's id (0 for null). The tag is a type's letter, as in a JVM signature."""

    tag: str
    raw: int | float

    @property
    def is_object(self) -> bool:
        return self.tag not in _PRIMITIVES and self.tag != "V"

    @property
    def id(self) -> int:
        return int(self.raw)


class Location(NamedTuple):
    type_tag: int
    class_id: int
    method_id: int
    code_index: int


class JdwpError(AndroidError):
    """The app's debug agent refused a command."""

    def __init__(self, command: tuple[int, int], number: int) -> None:
        message = f"The app's debug agent answered command {command[0]}.{command[1]} with JDWP error {number}."
        super().__init__(Code.DEBUGGER_FAILED, message, "Restart the app with run_app, then try again.")
        self.number = number


class Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._offset = 0

    def unpack(self, layout: str) -> tuple[int, ...]:
        values = struct.unpack_from(f">{layout}", self._data, self._offset)
        self._offset += struct.calcsize(f">{layout}")
        return values

    def byte(self) -> int:
        return self.unpack("B")[0]

    def int32(self) -> int:
        return self.unpack("i")[0]

    def id(self) -> int:
        return self.unpack("Q")[0]

    def times(self) -> range:
        """For a list, which starts with its length."""
        return range(self.int32())

    def string(self) -> str:
        size = self.int32()
        self._offset += size
        return self._data[self._offset - size : self._offset].decode(errors="replace")

    def location(self) -> Location:
        return Location(*self.unpack("BQQQ"))

    def value(self, tag: str | None = None) -> Value:
        tag = tag or chr(self.byte())
        return Value(tag, 0 if tag == "V" else self.unpack(_PRIMITIVES.get(tag, "Q"))[0])


def ids(*numbers: int) -> bytes:
    return struct.pack(f">{len(numbers)}Q", *numbers)


def int32(number: int) -> bytes:
    return struct.pack(">i", number)


def sized(data: bytes) -> bytes:
    return int32(len(data)) + data


def listed(items: list[bytes]) -> bytes:
    return int32(len(items)) + b"".join(items)


def packed(value: Value) -> bytes:
    return value.tag.encode() + struct.pack(">" + _PRIMITIVES.get(value.tag, "Q"), value.raw)


class Connection:
    """Closing it, or our own death, makes the agent drop every request and resume every thread."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self._numbers = itertools.count(1)
        self._events: deque[Reader] = deque()
        # ART hangs up unless the handshake comes in one write.
        stream.write(HANDSHAKE)
        if stream.read(len(HANDSHAKE)) != HANDSHAKE or self.ask(_ID_SIZES).unpack("5i") != (8,) * 5:
            # Android's agent and a 64-bit JVM's both use 8 bytes for every kind of id.
            message = "The app's debug agent speaks a form of JDWP that is not supported."
            raise AndroidError(Code.UNSUPPORTED, message, "Use a device with Android 9 or later, or the JVM device.")

    def ask(self, command: tuple[int, int], *parts: bytes) -> Reader:
        body, number = b"".join(parts), next(self._numbers)
        self.stream.write(_HEADER.pack(_HEADER.size + len(body), number, 0, command[0] << 8 | command[1]) + body)
        while (reply := self._receive()) is None or reply[0] != number:
            pass
        if reply[1]:
            raise JdwpError(command, reply[1])
        return reply[2]

    def next_events(self, seconds: float) -> Reader | None:
        """The next packet of events, if one comes within `seconds`."""
        if not self._events and self.stream.has_data(seconds):
            self._receive()
        return self._events.popleft() if self._events else None

    def _receive(self) -> tuple[int, int, Reader] | None:
        """Read one packet. Returns a reply's number, error and body; queues events; ignores ART's DDM notices."""
        size, number, flags, code = _HEADER.unpack(self.stream.read(_HEADER.size))
        if not _HEADER.size <= size <= _MAX_PACKET_BYTES:
            raise too_much_output(_MAX_PACKET_BYTES)
        body = Reader(self.stream.read(size - _HEADER.size))
        if flags & _REPLY_FLAG:
            return number, code, body
        if code == _COMPOSITE_EVENT:
            self._events.append(body)
        return None
