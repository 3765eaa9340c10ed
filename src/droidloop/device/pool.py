"""The devices that calls can use: those of the adb server, and the JVM devices."""

from __future__ import annotations

import threading
from collections.abc import Hashable

from droidloop.adb.client import Adb
from droidloop.adb.devices import JVM_HINT, DeviceEntry, choose_device, merge_connections
from droidloop.adb.server import AdbServer
from droidloop.adb.stream import Stream
from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.core.secrets import Secrets
from droidloop.core.settings import Settings
from droidloop.device.device import Connection, Device
from droidloop.device.jvm.servers import find_server, is_jvm_serial, not_running, running_servers

_IDENTIFY_SECONDS = 2


class DevicePool:
    def __init__(self, server: AdbServer, settings: Settings, typed_passwords: Secrets, *, one_shot: bool) -> None:
        self.server = server
        self._settings = settings
        self._one_shot = one_shot
        self._typed_passwords = typed_passwords
        self._connections: dict[str, tuple[str | None, Connection]] = {}
        self._guard = threading.RLock()
        self._server_watch: Stream | None = None

    def entries(self, deadline: Deadline) -> list[DeviceEntry]:
        """Every device, ready or not. adb may be missing where a JVM device runs."""
        entries = [server.entry for server in running_servers(self._settings, deadline)]
        try:
            return self._merged(self._adb_entries(deadline), deadline) + entries
        except AndroidError as error:
            if entries and error.code in (Code.ADB_NOT_FOUND, Code.CONNECTION_LOST):
                return entries
            raise

    def may_be_jvm(self, serial: str | None, deadline: Deadline) -> bool:
        """Whether `open` could give a JVM device, without asking adb."""
        serial = serial or self._settings.default_serial
        return is_jvm_serial(serial) if serial else bool(running_servers(self._settings, deadline))

    def open(self, serial: str | None, deadline: Deadline) -> Device:
        server, entry = self._choose(serial or self._settings.default_serial, deadline)
        adb = Adb(server, entry.serial, deadline)
        return Device(adb, self._connection(adb, entry), self._settings, self._typed_passwords, one_shot=self._one_shot)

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
            if self._server_watch:
                self._server_watch.close()
                self._server_watch = None

    def _connection(self, adb: Adb, entry: DeviceEntry) -> Connection:
        known = self._connections.get(entry.serial)
        # A new transport means a replug or a reboot, or another emulator under the same serial.
        if known is None or known[0] != entry.transport_id:
            known = self._remember(entry.serial, entry.transport_id, Connection(adb, self._settings))
        return known[1]

    def _merged(self, entries: list[DeviceEntry], deadline: Deadline) -> list[DeviceEntry]:
        def identify(entry: DeviceEntry) -> Hashable:
            try:
                connection = self._connection(Adb(self.server, entry.serial, deadline.within(_IDENTIFY_SECONDS)), entry)
            except AndroidError:
                deadline.check()
                return entry.serial
            return connection.state.directory, connection.boot_id

        return merge_connections(entries, identify)

    def _choose(self, serial: str | None, deadline: Deadline) -> tuple[AdbServer, DeviceEntry]:
        if serial and is_jvm_serial(serial):
            if server := find_server(self._settings, serial, deadline):
                return server, server.entry
            raise not_running(serial)
        jvm = {server.entry.serial: server for server in running_servers(self._settings, deadline)}
        entries = [server.entry for server in jvm.values()]
        # Someone who works with a JVM device has no need of an adb server.
        if serial or not jvm or self.server.is_running(deadline):
            listed = self._adb_entries(deadline)
            entries = (listed if serial else self._merged(listed, deadline)) + entries
        entry = choose_device(entries, serial)
        return jvm.get(entry.serial, self.server), entry

    def _adb_entries(self, deadline: Deadline) -> list[DeviceEntry]:
        try:
            if not self._one_shot:
                self._notice_restart(deadline)
            entries = self.server.devices(deadline)
        except AndroidError as error:
            if error.code is Code.ADB_NOT_FOUND:
                error.next_step = f"{error.next_step} {JVM_HINT}"
            raise
        with self._guard:
            for gone in self._connections.keys() - {entry.serial for entry in entries}:
                if not is_jvm_serial(gone):
                    self.forget(gone)
        return entries

    def _notice_restart(self, deadline: Deadline) -> None:
        """Forget every device if the adb server has restarted, since a new server reuses transport ids.

        An unused connection is kept open to the server: it closes when the server ends.
        """
        with self._guard:
            if self._server_watch and self._server_watch.is_idle():
                return
        watch = self.server.open(deadline)
        with self._guard:
            if self._server_watch and self._server_watch.is_idle():
                watch.close()
                return
            self.close()
            self._server_watch = watch
            for serial in self._connections:
                self.forget(serial)

    def _remember(self, serial: str, transport_id: str | None, connection: Connection) -> tuple[str | None, Connection]:
        with self._guard:
            if known := self._connections.get(serial):
                old = known[1]
                old.close()
                # The same device in the same boot: keep its log position, so that no event is lost.
                if (old.state.directory, old.boot_id) == (connection.state.directory, connection.boot_id):
                    connection = old
            self._connections[serial] = (transport_id, connection)
            return transport_id, connection
