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
from droidloop.device.device import Device, Link


class DevicePool:
    def __init__(self, server: AdbServer, settings: Settings, secrets: Secrets, *, one_shot: bool) -> None:
        self.server = server
        self._settings = settings
        self._one_shot = one_shot
        self._secrets = secrets
        self._links: dict[str, tuple[str | None, Link]] = {}
        self._guard = threading.RLock()
        self._witness: Stream | None = None

    def open(self, serial: str | None, deadline: Deadline) -> Device:
        if not self._one_shot:
            self._notice_restart(deadline)
        entries = self.server.devices(deadline)
        with self._guard:
            for gone in self._links.keys() - {entry.serial for entry in entries}:
                self.forget(gone)
        entry = choose_device(entries, serial or self._settings.default_serial)
        adb = Adb(self.server, entry.serial, deadline)
        known = self._links.get(entry.serial)
        # A new transport means a replug or a reboot, or another emulator under the same serial.
        if known is None or known[0] != entry.transport_id:
            known = self._remember(entry.serial, entry.transport_id, Link(adb, self._settings))
        return Device(adb, known[1], self._settings, self._secrets, one_shot=self._one_shot)

    def forget(self, serial: str) -> None:
        """Have the next call identify the device again, as after a lost connection."""
        with self._guard:
            if known := self._links.get(serial):
                self._links[serial] = ("lost", known[1])
                known[1].close()

    def close(self) -> None:
        with self._guard:
            for _, link in self._links.values():
                link.close()
            if self._witness:
                self._witness.close()
                self._witness = None

    def _notice_restart(self, deadline: Deadline) -> None:
        """A new server gives the same transport ids out again. A connection left open tells when the old one ended."""
        with self._guard:
            if self._witness and self._witness.is_idle():
                return
        witness = self.server.open(deadline)
        with self._guard:
            if self._witness and self._witness.is_idle():
                witness.close()
                return
            self.close()
            self._witness = witness
            for serial in self._links:
                self.forget(serial)

    def _remember(self, serial: str, transport_id: str | None, link: Link) -> tuple[str | None, Link]:
        with self._guard:
            if known := self._links.get(serial):
                old = known[1]
                old.close()
                # The same device in the same boot: this client must still hear what it has not been told.
                if (old.state.directory, old.boot_id) == (link.state.directory, link.boot_id):
                    link = old
            self._links[serial] = (transport_id, link)
            return transport_id, link
