"""Commands for the device's shell, over shell protocol v2, which keeps stderr and the exit status apart."""

from __future__ import annotations

import shlex
import struct
import time
from collections.abc import Iterator
from typing import Self

from msgspec import Struct

from droidloop.adb.stream import Stream, too_much_output
from droidloop.core.debuglog import debug
from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted

MAX_OUTPUT_BYTES = 32 * 1024 * 1024
_MAX_STDERR_BYTES = 1024 * 1024
_HEADER = struct.Struct("<BI")
_STDIN, _STDOUT, _STDERR, _EXIT, _CLOSE_STDIN = range(5)
# Old devices read a packet into a buffer of 4 KiB.
_STDIN_PACKET_BYTES = 4000


def command_line(*argv: str) -> str:
    """The one place that quotes for the device: adb has no argv, only a string for `sh -c`."""
    if any("\0" in word for word in argv):
        raise AndroidError(Code.INVALID_INPUT, "An argument holds a NUL character.", "Remove it.")
    return shlex.join(argv)


class ShellResult(Struct):
    stdout: bytes
    stderr: bytes
    status: int

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="replace")

    @property
    def all_text(self) -> str:
        """Both streams: Android's commands are not consistent about which one carries an error."""
        return (self.stdout + self.stderr).decode(errors="replace")

    def checked(self, name: str) -> Self:
        """Raise if the command failed. `name` stands for it in the message, which must not repeat secrets."""
        if b"Can't find service: " in self.stderr:
            raise still_booting()
        if self.status:
            output = self.all_text.strip()
            raise refused_input(output) or AndroidError(
                Code.ADB_COMMAND_FAILED,
                f"{name} failed with status {self.status}: {quoted(output, 400)}",
                "Run doctor if the device's message does not explain it.",
            )
        return self


def still_booting() -> AndroidError:
    return AndroidError(Code.DEVICE_NOT_READY, "The device is still booting.", "Try again in a few seconds.")


def refused_input(message: str) -> AndroidError | None:
    if "INJECT_EVENTS" not in message:
        return None
    return AndroidError(
        Code.PERMISSION_DENIED,
        "The device does not let adb send input.",
        'Turn on "USB debugging (Security settings)" or "simulated input" in its developer options.',
    )


class ShellCommand:
    """A command that is running. Closing it sends the command SIGHUP."""

    def __init__(self, stream: Stream, description: str = "shell") -> None:
        self.stream = stream
        self._description = description
        self._started = time.monotonic()
        self.stderr = bytearray()
        self.status: int | None = None

    def send_stdin(self, data: bytes) -> None:
        """Send all of the command's input, and its end."""
        pieces = (data[start : start + _STDIN_PACKET_BYTES] for start in range(0, len(data), _STDIN_PACKET_BYTES))
        packets = b"".join(_HEADER.pack(_STDIN, len(piece)) + piece for piece in pieces)
        self.stream.write(packets + _HEADER.pack(_CLOSE_STDIN, 0))

    def chunks(self) -> Iterator[bytes]:
        """Stdout as it comes. Afterwards `stderr` and `status` are set; output that is cut short raises."""
        while self.status is None:
            kind, size = _HEADER.unpack(self.stream.read(_HEADER.size))
            if size > MAX_OUTPUT_BYTES:
                raise too_much_output(MAX_OUTPUT_BYTES)
            data = self.stream.read(size)
            if kind == _STDOUT:
                yield data
            elif kind == _STDERR and len(self.stderr) < _MAX_STDERR_BYTES:
                self.stderr += data
            elif kind == _EXIT:
                self.status = int.from_bytes(data[:1])

    def result(self, max_bytes: int = MAX_OUTPUT_BYTES) -> ShellResult:
        stdout = bytearray()
        for chunk in self.chunks():
            stdout += chunk
            if len(stdout) > max_bytes:
                raise too_much_output(max_bytes)
        assert self.status is not None
        return ShellResult(bytes(stdout), bytes(self.stderr), self.status)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stream.close()
        milliseconds = (time.monotonic() - self._started) * 1000
        status = "unfinished" if self.status is None else f"status {self.status} {self.stderr.decode(errors='replace')}"
        debug("adb", "%s (%d ms, %s)", self._description, milliseconds, status.strip())
