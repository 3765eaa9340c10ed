"""The devices of one adb server."""

from __future__ import annotations

import threading

from droidloop.adb.client import Adb
from droidloop.adb.devices import choose_device
from droidloop.adb.server import AdbServer
from droidloop.adb.stream import Stream
from droidloop.core.deadline import Deadline
from droidloop.core.secrets import Secrets
from droidloop.core.settings import Settings
from droidloop.device.device import Connection, Device


class DevicePool:
    def __init__(self, server: AdbServer, settings: Settings, typed_passwords: Secrets, *, one_shot: bool) -> None:
        self.server = server
        self._settings = settings
        self._one_shot = one_shot
        self._typed_passwords = typed_passwords
        self._connections: dict[str, tuple[str | None, Connection]] = {}
        self._guard = threading.RLock()
        self._device_tracker: Stream | None = None

    def open(self, serial: str | None, deadline: Deadline) -> Device:
        if not self._one_shot:
            self._notice_restart(deadline)
        entries = self.server.devices(deadline)
        with self._guard:
            for gone in self._connections.keys() - {entry.serial for entry in entries}:
                self.forget(gone)
        entry = choose_device(entries, serial or self._settings.default_serial)
        adb = Adb(self.server, entry.serial, deadline)
        known = self._connections.get(entry.serial)
        # A new transport means a replug or a reboot, or another emulator under the same serial.
        if known is None or known[0] != entry.transport_id:
            known = self._remember(entry.serial, entry.transport_id, Connection(adb, self._settings))
        return Device(adb, known[1], self._settings, self._typed_passwords, one_shot=self._one_shot)

    def forget(self, serial: str) -> None:
        """Have the next call identify the device again, as after a lost connection."""
        with self._guard:
            if known := self._connections.get(serial):
                self._connections[serial] = ("lost", known[1])
                known[1].close()

    def close(self) -> None:
        with self._guard:
            for _, connection in self._connections.values():
                connection.close()
            if self._device_tracker:
                self._device_tracker.close()
                self._device_tracker = None

    def _notice_restart(self, deadline: Deadline) -> None:
        """A new server gives the same transport ids out again. A connection left open tells when the old one ended."""
        with self._guard:
            if self._device_tracker and self._device_tracker.is_idle():
                return
        tracker = self.server.open(deadline)
        with self._guard:
            if self._device_tracker and self._device_tracker.is_idle():
                tracker.close()
                return
            self.close()
            self._device_tracker = tracker
            for serial in self._connections:
                self.forget(serial)

    def _remember(self, serial: str, transport_id: str | None, connection: Connection) -> tuple[str | None, Connection]:
        with self._guard:
            if known := self._connections.get(serial):
                old = known[1]
                old.close()
                # The same device in the same boot: this client must still hear what it has not been told.
                if (old.state.directory, old.boot_id) == (connection.state.directory, connection.boot_id):
                    connection = old
            self._connections[serial] = (transport_id, connection)
            return transport_id, connection
