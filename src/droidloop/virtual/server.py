"""An adb server that belongs to one test or demo, and sees only the phones attached to it."""

import asyncio
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Self

from droidloop.virtual.loop import BackgroundLoop
from droidloop.virtual.phone import VirtualPhone
from droidloop.virtual.wire.host import Host

# Without these a server claims the user's USB phones, scans for emulators and multicasts.
ISOLATION = {"ADB_USB": "0", "ADB_EMU": "0", "ADB_MDNS": "0", "ADB_LOCAL_TRANSPORT_MAX_PORT": "0"}
PATIENCE_SECONDS = 30


class PrivateAdbServer:
    """Runs `adb` as a server on a free port. With `adb=None` it answers the server's requests itself."""

    def __init__(self, adb: Path | None = None) -> None:
        self.adb = adb
        self.port = 0
        self.pairing_codes: dict[str, str] = {}
        self._attached: dict[VirtualPhone, tuple[str, str]] = {}
        self._server: _AdbProcess | _StandIn | None = None

    @property
    def env(self) -> dict[str, str]:
        return {"ADB_SERVER_SOCKET": f"tcp:127.0.0.1:{self.port}"}

    def __enter__(self) -> Self:
        self._home = tempfile.TemporaryDirectory(prefix="droidloop-adb-", ignore_cleanup_errors=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        try:
            self.start()
        except BaseException:
            self._home.cleanup()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        for phone in self._attached:
            phone.on_replug.pop(self, None)
        self._home.cleanup()

    def start(self) -> None:
        """Start after `stop`, on the same port and with the same phones."""
        if self.adb:
            self._server = _AdbProcess(self.adb, self.port, self._home.name)
        else:
            self._server = _StandIn(self.port, self.pairing_codes)
        for phone, (serial, state) in self._attached.items():
            if phone.plugged:
                self._server.connect(phone.port, serial, state)

    def stop(self) -> None:
        if self._server:
            self._server.stop()
            self._server = None

    def restart(self) -> None:
        self.stop()
        self.start()

    def attach(self, phone: VirtualPhone, serial: str | None = None, state: str = "device") -> str:
        """Return the phone's serial once it is listed. Only the stand-in takes a serial or a state."""
        if self.adb and (serial or state != "device"):
            raise ValueError("A real adb server chooses the serial and the state itself; pass adb=None.")
        serial = serial or f"127.0.0.1:{phone.port}"
        self.detach(phone)
        self._attached[phone] = serial, state
        phone.on_replug[self] = partial(self.attach, phone, None if self.adb else serial, state)
        if self._server:
            self._server.connect(phone.port, serial, state)
        return serial

    def detach(self, phone: VirtualPhone) -> None:
        phone.on_replug.pop(self, None)
        if (attachment := self._attached.pop(phone, None)) and self._server:
            self._server.disconnect(attachment[0])


class _AdbProcess:
    def __init__(self, adb: Path, port: int, home: str) -> None:
        self._port = port
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("ADB", "ANDROID"))}
        directories = dict.fromkeys(("HOME", "ANDROID_USER_HOME", "ANDROID_SDK_HOME", "TMPDIR", "TEMP"), home)
        self._process = subprocess.Popen(
            [adb, "-L", f"tcp:{port}", "server", "nodaemon"],
            env=inherited | ISOLATION | directories,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            self._until(lambda: bool(self._ask("host:version")), "start")
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def connect(self, port: int, serial: str, state: str) -> None:
        def listed() -> bool:
            self._ask(f"host:connect:{serial}")
            return f"{serial}\t{state}" in self._ask("host:devices").splitlines()

        self._until(listed, f"connect to port {port}")

    def disconnect(self, serial: str) -> None:
        self._ask(f"host:disconnect:{serial}")
        self._until(lambda: f"{serial}\t" not in self._ask("host:devices"), f"forget {serial}")

    def _ask(self, request: str) -> str:
        try:
            with socket.create_connection(("127.0.0.1", self._port), PATIENCE_SECONDS) as connection:
                connection.sendall(f"{len(request):04x}{request}".encode())
                with connection.makefile("rb") as reply:
                    return reply.read()[8:].decode()
        except ConnectionError:
            return ""

    def _until(self, done: Callable[[], bool], goal: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not done():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The private adb server did not {goal}.")
            time.sleep(0.005)


class _StandIn:
    def __init__(self, port: int, pairing_codes: dict[str, str]) -> None:
        self._host = Host(pairing_codes)
        self._loop = BackgroundLoop("virtual adb server")
        self._listener = self._loop.wait(asyncio.start_server(self._host.serve, "127.0.0.1", port))

    def stop(self) -> None:
        self._loop.call(self._listener.close)
        self._loop.call(self._host.remove)
        self._loop.stop()

    def connect(self, port: int, serial: str, state: str) -> None:
        self._loop.wait(self._host.add(port, serial, state))

    def disconnect(self, serial: str) -> None:
        self._loop.call(partial(self._host.remove, serial))
