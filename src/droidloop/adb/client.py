"""One device's adb services, for the length of one call."""

from __future__ import annotations

from collections.abc import Iterator
from typing import BinaryIO

from droidloop.adb import sync
from droidloop.adb.server import AdbServer
from droidloop.adb.shell import MAX_OUTPUT_BYTES, ShellCommand, ShellResult, command_line
from droidloop.adb.stream import Stream
from droidloop.core.deadline import Deadline
from droidloop.core.debuglog import timed
from droidloop.core.errors import AndroidError, Code


class Adb:
    def __init__(self, server: AdbServer, serial: str, deadline: Deadline) -> None:
        self.server = server
        self.serial = serial
        self.deadline = deadline

    def within(self, seconds: float) -> Adb:
        return Adb(self.server, self.serial, self.deadline.within(seconds))

    def open(self, service: str) -> Stream:
        """A raw stream to a service such as `exec:…` or `localabstract:…`."""
        with timed("adb", "%s open %s", self.serial, service):
            return self._open(service)

    def _open(self, service: str) -> Stream:
        transport = f"host:transport:{self.serial}"
        try:
            return self.server.open(self.deadline, transport, service)
        except AndroidError as error:
            if error.code is Code.ADB_COMMAND_FAILED:
                # adb says "closed" both of a service that is not there and of a device that has just gone.
                self.server.open(self.deadline, transport).close()
            raise

    def run(self, *argv: str) -> str:
        """A command's output. Raises if it fails."""
        return self.shell(*argv).checked(argv[0]).text

    def shell(self, *argv: str, max_bytes: int = MAX_OUTPUT_BYTES) -> ShellResult:
        """A command's streams and exit status, whatever they are."""
        return self.script(command_line(*argv), max_bytes=max_bytes)

    def script(self, script: str, *, stdin: bytes | None = None, max_bytes: int = MAX_OUTPUT_BYTES) -> ShellResult:
        """Run shell syntax of our own. Every outside value in it must have been through `command_line`."""
        with self.start(script) as command:
            if stdin is not None:
                command.send_stdin(stdin)
            return command.result(max_bytes)

    def start(self, script: str) -> ShellCommand:
        """Like `script`, for output that is streamed, or collected while other work goes on."""
        return ShellCommand(self._open(f"shell,v2,raw:{script}"), f"{self.serial} shell {script}")

    def stat(self, path: str) -> sync.RemoteStat | None:
        with timed("adb", "%s stat %s", self.serial, path), self._open("sync:") as stream:
            return sync.stat(stream, path)

    def pull(self, path: str) -> Iterator[bytes]:
        with timed("adb", "%s pull %s", self.serial, path), self._open("sync:") as stream:
            yield from sync.receive(stream, path)

    def push(self, source: BinaryIO, path: str, mode: int = 0o644) -> int:
        with timed("adb", "%s push %s", self.serial, path), self._open("sync:") as stream:
            return sync.send(stream, source, path, mode)
