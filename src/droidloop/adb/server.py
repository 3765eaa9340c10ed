"""The adb server: where it is, starting it, and its host services. We never kill one."""

from __future__ import annotations

import socket
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from droidloop.adb.devices import DeviceEntry, not_ready, parse_devices
from droidloop.adb.stream import Stream, connection_lost
from droidloop.core.deadline import Deadline
from droidloop.core.debuglog import timed
from droidloop.core.errors import AndroidError, Code
from droidloop.core.streams import NO_WINDOW

# A request's length is four hex digits.
MAX_REQUEST_BYTES = 0xFFFF
_LOCAL_HOSTS = ("127.0.0.1", "::1")


def server_address(environ: Mapping[str, str]) -> tuple[str, int] | str:
    """The server that the user's own adb would reach: a host and port, or a Unix socket's path."""
    host = environ.get("ANDROID_ADB_SERVER_ADDRESS") or "localhost"
    port = environ.get("ANDROID_ADB_SERVER_PORT") or "5037"
    spec = environ.get("ADB_SERVER_SOCKET") or f"tcp:{host}:{port}"
    scheme, _, rest = spec.partition(":")
    if scheme in ("local", "localfilesystem") and sys.platform != "win32":
        return rest
    host, _, port = rest.rpartition(":")
    if scheme != "tcp" or not (port.isdecimal() and 0 < int(port) < 65536):
        raise AndroidError(
            Code.INVALID_INPUT,
            f"{spec!r} is not an adb server's address.",
            "Set ADB_SERVER_SOCKET to tcp:HOST:PORT.",
        )
    return ("127.0.0.1" if host in ("", "localhost") else host.strip("[]"), int(port))


class AdbServer:
    def __init__(self, environ: Mapping[str, str], find_adb: Callable[[], Path]) -> None:
        self._environ = environ
        self._address = server_address(environ)
        self.find_adb = find_adb

    @property
    def address(self) -> str:
        """As adb's `-L` and ADB_SERVER_SOCKET spell it."""
        if isinstance(self._address, str):
            return f"localfilesystem:{self._address}"
        host, port = self._address
        return f"tcp:[{host}]:{port}" if ":" in host else f"tcp:{host}:{port}"

    def devices(self, deadline: Deadline) -> list[DeviceEntry]:
        return parse_devices(self.query("host:devices-l", deadline))

    def is_running(self, deadline: Deadline) -> bool:
        """Unlike any request, this never starts the server."""
        try:
            self._dial(deadline).close()
        except (OSError, AndroidError):
            deadline.check()
            return False
        return True

    def query(self, service: str, deadline: Deadline) -> str:
        """Ask a host service that answers with one message."""
        # What follows `host:pair:` is the pairing code.
        shown = "host:pair" if service.startswith("host:pair:") else service
        with timed("adb", "%s", shown), self.open(deadline, service) as stream:
            return read_message(stream)

    def open(self, deadline: Deadline, *services: str) -> Stream:
        """A stream on which each of `services` was requested in turn, and accepted."""
        stream = Stream(self._connect(deadline), deadline)
        try:
            for service in services:
                _request(stream, service)
        except BaseException:
            stream.close()
            raise
        return stream

    def _connect(self, deadline: Deadline) -> socket.socket:
        try:
            try:
                return self._dial(deadline)
            except (ConnectionRefusedError, FileNotFoundError):
                if not isinstance(self._address, str) and self._address[0] not in _LOCAL_HOSTS:
                    raise
                self._start(deadline)
                return self._dial(deadline)
        except OSError as error:
            raise AndroidError(
                Code.CONNECTION_LOST,
                f"The adb server at {self.address} cannot be reached: {error.strerror or error}.",
                "Start it with `adb start-server` (`adb -a` on a remote host), or correct ADB_SERVER_SOCKET.",
            ) from None

    def _dial(self, deadline: Deadline) -> socket.socket:
        deadline.check()
        if sys.platform != "win32" and isinstance(self._address, str):
            connection = socket.socket(socket.AF_UNIX)
            connection.settimeout(deadline.next_wait())
            if error := connection.connect_ex(self._address):
                connection.close()
                raise OSError(error, "no server listens there")
            return connection
        assert not isinstance(self._address, str)
        host, port = self._address
        # As bytes, the name skips the IDNA codec, whose import would cost every CLI call milliseconds.
        connection = socket.create_connection((host.encode(), port), deadline.remaining)  # type: ignore[arg-type]
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection

    def _start(self, deadline: Deadline) -> None:
        import subprocess

        # adb takes any spelling of the host but its own for a remote server, which it will not start.
        address = self.address if isinstance(self._address, str) else f"tcp:{self._address[1]}"
        try:
            # The server outlives us, so it must not inherit the pipes of an MCP host.
            subprocess.run(
                [self.find_adb(), "-L", address, "start-server"],
                env=self._environ,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=deadline.remaining,
                check=False,
                creationflags=NO_WINDOW,
            )
        except subprocess.TimeoutExpired:
            deadline.check()


def read_message(stream: Stream) -> str:
    return stream.read(_hex_length(stream.read(4))).decode(errors="replace")


def _hex_length(digits: bytes) -> int:
    try:
        return int(digits, 16)
    except ValueError:
        raise _not_adb() from None


def _request(stream: Stream, service: str) -> None:
    request = service.encode()
    if len(request) > MAX_REQUEST_BYTES:
        raise AndroidError(
            Code.INVALID_INPUT,
            f"The command is over adb's limit of {MAX_REQUEST_BYTES:,} bytes.",
            "Send less.",
        )
    stream.write(b"%04x%s" % (len(request), request))
    status = stream.read(4)
    if status == b"FAIL":
        raise _refusal(service, read_message(stream))
    if status != b"OKAY":
        raise _not_adb()


def _not_adb() -> AndroidError:
    return AndroidError(
        Code.ADB_COMMAND_FAILED,
        "What answered is not an adb server.",
        "Check ADB_SERVER_SOCKET and its port.",
    )


def _refusal(service: str, reason: str) -> AndroidError:
    if service.startswith("host:transport:"):
        serial = service.removeprefix("host:transport:")
        if reason.startswith("device unauthorized"):
            return not_ready(serial, "unauthorized")
        if reason.startswith("insufficient permissions"):
            return not_ready(serial, "no permissions")
        # It was listed as ready a moment ago, so it has just disconnected.
        return connection_lost()
    if reason.startswith("device offline"):
        return connection_lost()
    return AndroidError(
        Code.ADB_COMMAND_FAILED,
        f"adb refused {service.partition(':')[0]}: {reason.strip()}.",
        "Run doctor.",
        details={"reason": reason},
    )
