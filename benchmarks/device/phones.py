"""Virtual phones behind one private adb server. Another process calls this, so it takes and returns plain data."""

import random
from contextlib import ExitStack
from pathlib import Path

from benchmarks.device.stock_server import MAIN_CLASS, run_stock_server
from droidloop.virtual.apps import notes, notes_data
from droidloop.virtual.apps.system import LAUNCH
from droidloop.virtual.phone import VirtualPhone
from droidloop.virtual.server import PrivateAdbServer
from droidloop.virtual.shell.call import Call, dumpsys_service
from droidloop.virtual.system.android import Android
from droidloop.virtual.system.logs import Logs
from droidloop.virtual.ui.dump import dump

NOTES = notes.PACKAGE


@dumpsys_service("display")
def dump_display(call: Call) -> None:
    """Its first lines, where the peers' adbutils finds the rotation."""
    screen = call.android.screen
    viewport = (
        f"type=INTERNAL, valid=true, isActive=true, displayId=0, orientation={screen.rotation}, "
        f"deviceWidth={screen.display.right}, deviceHeight={screen.display.bottom}"
    )
    call.print("DISPLAY MANAGER (dumpsys display)", f"  mViewports=[DisplayViewport{{{viewport}}}]")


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
        phone.add_main_class(MAIN_CLASS, run_stock_server)
        serial = self._server.attach(phone)
        self._phones[serial] = phone
        return serial

    def clear_log(self, serial: str) -> None:
        self._phones[serial].run(lambda android: setattr(android, "logs", Logs()))

    def model_latency(self, serial: str, modelled: bool) -> None:
        self._phones[serial].run(lambda android: setattr(android, "latency", modelled))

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

    def move_list(self, serial: str) -> None:
        """Scroll by about a row. The new dumps are written now, so that no product's clock includes that."""

        def move(android: Android) -> None:
            before = android.screen.events
            android.screen.gestures.swipe(540, 1500, 540, 1300, 500, fling=False)
            if android.screen.events == before:
                android.screen.gestures.swipe(540, 500, 540, 2300, 100)
            dump(android, "helper")
            dump(android, "u2")

        self._phones[serial].run(move)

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

    def count_inputs(self, serial: str, kind: str) -> int:
        return sum(each.kind == kind for each in self._phones[serial].inputs)

    def refused(self, serial: str) -> list[str]:
        return self._phones[serial].refused
