"""Finding the JVM devices that are running. Each answers as an adb server of its own."""

from __future__ import annotations

import re
import socket
from pathlib import Path

from msgspec import Struct

from droidloop.adb.devices import DeviceEntry
from droidloop.adb.server import AdbServer
from droidloop.adb.stream import Stream, connection_lost
from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.core.settings import Settings
from droidloop.core.store import FileStore

NOT_ANDROID = "a JVM device, not Android"
IDLE_MINUTES = 30
_TOKEN_SECONDS = 5
_SERIAL = re.compile(r"jvm-(\d\d)(?:-([\w.-]+))?")


def jvm_serial(api: int, name: str | None) -> str:
    return f"jvm-{api}-{name}" if name else f"jvm-{api}"


def is_jvm_serial(serial: str | None) -> bool:
    return bool(serial and _SERIAL.fullmatch(serial))


def device_folder(settings: Settings, serial: str) -> Path:
    """Holds the device's address, its log and its apps' data."""
    return settings.state_root().absolute() / "jvm" / serial


class _Address(Struct):
    socket: str
    run_id: str
    client_token: str = ""
    server_token: str = ""


class JvmServer(AdbServer):
    def __init__(self, serial: str, address: _Address) -> None:
        super().__init__({"ADB_SERVER_SOCKET": address.socket}, _no_adb)
        self.entry = DeviceEntry(serial, "device", model="JVM", transport_id=address.run_id, jvm=True)
        self._tokens = address.client_token.encode(), address.server_token.encode()

    def _connect(self, deadline: Deadline) -> socket.socket:
        try:
            return self._dial(deadline)
        except OSError:
            raise connection_lost() from None

    def _dial(self, deadline: Deadline) -> socket.socket:
        connection = super()._dial(deadline)
        ours, theirs = self._tokens
        if ours:
            # Another program may have the port by now. It must get no request of ours, and may never answer.
            stream = Stream(connection, deadline.within(_TOKEN_SECONDS))
            try:
                stream.write(ours)
                if stream.read(len(theirs)) != theirs:
                    raise connection_lost()
            except BaseException:
                stream.close()
                raise
        return connection


def running_servers(settings: Settings, deadline: Deadline) -> list[JvmServer]:
    try:
        serials = sorted(folder.name for folder in device_folder(settings, "").iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [server for serial in serials if (server := find_server(settings, serial, deadline))]


def find_server(settings: Settings, serial: str, deadline: Deadline) -> JvmServer | None:
    folder = device_folder(settings, serial)
    if not (is_jvm_serial(serial) and folder.is_dir()):
        return None
    address = FileStore(folder).read("address", _Address)
    if address is None:
        return None
    # A device that was killed leaves its address behind.
    server = JvmServer(serial, address)
    return server if server.is_running(deadline) else None


def not_running(serial: str) -> AndroidError:
    found = _SERIAL.fullmatch(serial)
    assert found
    arguments = f"jvm: true, api: {found[1]}" + (f', avd: "{found[2]}"' if found[2] else "")
    return AndroidError(
        Code.DEVICE_NOT_FOUND,
        f"{serial} is not running. A JVM device stops after {IDLE_MINUTES} idle minutes, and keeps its apps' data.",
        f"Call start_emulator with {arguments}.",
    )


def _no_adb() -> Path:
    raise AndroidError(Code.UNSUPPORTED, "This needs adb, which a JVM device does not use.", "Use a phone or emulator.")
