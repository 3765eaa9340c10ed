"""JVM devices for the three products, behind the lab's adb server. Another process calls this."""

import os
import time
from pathlib import Path
from typing import Any, cast

import psutil

from benchmarks.device.phones import Phones
from benchmarks.peers import u2_service
from droidloop.virtual.jvm.android import JvmAndroid
from droidloop.virtual.jvm.phone import JvmPhone
from droidloop.virtual.jvm.process import Jvm
from droidloop.virtual.shell.call import Call, dumpsys_service
from droidloop.virtual.system.android import Android

_IDLE_SECONDS = 0.3
_IDLE_SHARE = 0.1


@dumpsys_service("display")
def dump_display(call: Call) -> None:
    """Its first lines, where the peers' adbutils finds the rotation."""
    screen = call.android.screen
    viewport = (
        f"type=INTERNAL, valid=true, isActive=true, displayId=0, orientation={screen.rotation}, "
        f"deviceWidth={screen.display.right}, deviceHeight={screen.display.bottom}"
    )
    call.print("DISPLAY MANAGER (dumpsys display)", f"  mViewports=[DisplayViewport{{{viewport}}}]")


class JvmPhones(Phones):
    def __init__(self, adb: Path) -> None:
        super().__init__(adb)
        os.environ["DROIDLOOP_JVM_LOOPBACK_ONLY"] = "1"
        self._seconds_in_apps = 0.0
        self._time_requests_to_apps()

    def add_jvm(self, api: int, directory: Path, java: Path, jars: list[Path], u2_classpath: list[Path]) -> str:
        """Attach one more, and return its serial. With `u2_classpath`, u2.jar's service replaces our helper."""
        phone = JvmPhone(api, directory, java, jars)
        if u2_classpath:
            phone._runtime = u2_service.with_classpath(phone._runtime, u2_classpath)
            phone.add_main_class(u2_service.MAIN_CLASS, u2_service.relay)
        serial = self._server.attach(self._running.enter_context(phone))
        self._phones[serial] = phone
        return serial

    def reset_app(self, serial: str, package: str, files: dict[str, str]) -> None:
        """Stop the app, and leave it only these private files."""

        def reset(android: Android) -> None:
            for running in list(cast(JvmAndroid, android).apps.values()):
                android.activities.force_stop(running.package)
            android.packages.remove_data_directory(package)
            for name, text in files.items():
                path = android.packages.data_directory(android.packages[package]) / name
                path.parent.mkdir(exist_ok=True)
                path.write_text(text, encoding="utf-8")

        self._phones[serial].run(reset)

    def wait_until_idle(self) -> None:
        """Until no JVM is busy, so that each launch has a warm spare and no product pays for another's."""
        before = -1.0
        while (now := _processor_seconds_of_jvms()) - before > _IDLE_SECONDS * _IDLE_SHARE or now < before:
            before = now
            time.sleep(_IDLE_SECONDS)

    def seconds_in_apps(self) -> float:
        """How long all devices have waited for their apps' JVMs. The rest of a call is the host's time."""
        return self._seconds_in_apps

    def _time_requests_to_apps(self) -> None:
        ask = Jvm.ask

        def timed(jvm: Jvm, kind: str, /, **fields: object) -> Any:
            def add(_: object) -> None:
                self._seconds_in_apps += time.perf_counter() - start

            start, reply = time.perf_counter(), ask(jvm, kind, **fields)
            reply.add_done_callback(add)
            return reply

        Jvm.ask = timed


def _processor_seconds_of_jvms() -> float:
    jvms = psutil.process_iter(["ppid", "cpu_times"])
    return sum(sum(each.info["cpu_times"][:2]) for each in jvms if each.info["ppid"] == psutil.Process().pid)
