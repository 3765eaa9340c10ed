"""A connection to the adb server on which every read and write obeys the call's deadline."""

from __future__ import annotations

import socket
import sys
from collections.abc import Iterator
from typing import Self

from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code

_CHUNK_BYTES = 256 * 1024


def connection_lost() -> AndroidError:
    return AndroidError(
        Code.CONNECTION_LOST,
        "The connection to the device was lost.",
        "Check it with list_devices, then try again.",
    )


def too_much_output(max_bytes: int) -> AndroidError:
    return AndroidError(
        Code.ADB_COMMAND_FAILED, f"The device sent more than {max_bytes:,} bytes.", "Ask for less at a time."
    )


class Stream:
    def __init__(self, connection: socket.socket, deadline: Deadline) -> None:
        self.deadline = deadline
        self._socket = connection
        self._buffer = bytearray()

    def write(self, data: bytes) -> None:
        unsent = memoryview(data)
        while unsent:
            self._socket.settimeout(self.deadline.next_wait())
            try:
                unsent = unsent[self._socket.send(unsent) :]
            except TimeoutError:
                continue
            except OSError:
                raise connection_lost() from None

    def read(self, size: int) -> bytes:
        """Exactly `size` bytes."""
        while len(self._buffer) < size:
            if not self._fill():
                raise connection_lost()
        return self._take(size)

    def read_line(self, max_bytes: int) -> bytes:
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            if searched > max_bytes:
                raise too_much_output(max_bytes)
            if not self._fill():
                raise connection_lost()
        return self._take(end + 1)

    def chunks(self) -> Iterator[bytes]:
        """All that comes until the other end closes, which is also how a lost device looks."""
        while self._buffer or self._fill():
            yield self._take(len(self._buffer))

    def has_data(self, seconds: float) -> bool:
        """Whether there is something to read within `seconds`. The end of the stream counts."""
        self.deadline.check()
        self._socket.settimeout(seconds)
        try:
            if not self._buffer:
                self._socket.recv(1, socket.MSG_PEEK)
        except TimeoutError:
            return False
        except OSError:
            raise connection_lost() from None
        return True

    def is_idle(self) -> bool:
        """Whether a stream that was kept open is still there, with nothing unread."""
        self._socket.setblocking(False)
        try:
            self._socket.recv(1, socket.MSG_PEEK)
        except BlockingIOError:
            return not self._buffer
        except OSError:
            pass
        return False

    def close(self) -> None:
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _fill(self) -> bool:
        while True:
            self._socket.settimeout(self.deadline.next_wait())
            try:
                if sys.platform == "linux" and self._socket.family != socket.AF_UNIX:
                    # The adb server holds a second small write back until we acknowledge the first: 44 ms otherwise.
                    self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
                data = self._socket.recv(_CHUNK_BYTES)
            except TimeoutError:
                continue
            except OSError:
                raise connection_lost() from None
            self._buffer += data
            return bool(data)

    def _take(self, size: int) -> bytes:
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        return data
