"""Virtual phones behind one private adb server. Another process calls this, so it takes and returns plain data."""

import random
from contextlib import ExitStack
from pathlib import Path

from droidloop.virtual.apps import notes, notes_data
from droidloop.virtual.apps.system import LAUNCH
from droidloop.virtual.phone import VirtualPhone
from droidloop.virtual.server import PrivateAdbServer
from droidloop.virtual.system.android import Android
from droidloop.virtual.system.notifications import PERMISSION, Notification

NOTES = notes.PACKAGE


class Phones:
    def __init__(self, adb: Path) -> None:
        self._running = ExitStack()
        self._server = self._running.enter_context(PrivateAdbServer(adb))
        self._phones: dict[str, VirtualPhone] = {}

    def close(self) -> None:
        self._running.close()

    def adb_port(self) -> int:
        return self._server.port

    def add(self, screen: Path | None = None) -> str:
        """Attach one more phone, and return its serial."""
        phone = self._running.enter_context(VirtualPhone(screen=screen))
        serial = self._server.attach(phone)
        self._phones[serial] = phone
        return serial

    def prepare_notes(self, serial: str, signed_in: bool, launched: bool) -> None:
        def prepare(android: Android) -> None:
            package = android.packages[NOTES]
            android.activities.force_stop(package)
            package.preferences.clear()
            if signed_in:
                package.preferences["user"] = "someone@example.com"
            if launched:
                android.activities.start(package, ".MainActivity", LAUNCH)

        self._phones[serial].run(prepare)

    def write_app_files(self, serial: str, files: dict[str, bytes]) -> None:
        for name, data in files.items():
            path = self._phones[serial].data_directory(NOTES) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)

    def post_notifications(self, serial: str, count: int) -> None:
        def post(android: Android) -> None:
            package = android.packages[NOTES]
            package.granted |= {PERMISSION}
            for number in range(count):
                android.notifications.post(Notification(package, number, f"Reminder {number}", "Buy tea. " * 50))

        self._phones[serial].run(post)

    def record_anr(self, serial: str) -> None:
        def report(android: Android) -> None:
            package = android.packages[NOTES]
            process = android.activities.process_of(package)
            threads = notes_data.frozen_threads(process.pid)
            android.crashes.not_responding(process, package.component(".MainActivity"), threads)

        self._phones[serial].run(report)

    def write_file(self, serial: str, path: str, size: int) -> None:
        self._phones[serial].write_file(path, random.Random(0).randbytes(size))

    def round_trips(self, serial: str) -> int:
        return self._phones[serial].round_trips

    def refused(self, serial: str) -> list[str]:
        return self._phones[serial].refused
