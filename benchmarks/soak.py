"""Whether a JVM device stays the same size: over many actions, over many restarts, and two at once under pytest."""

import itertools
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from benchmarks.jvm_device import wait_for_the_spare
from benchmarks.options import Options
from benchmarks.real_apps import GROCERIES, copy_of_example, device_process, real_apps, sign_in
from benchmarks.report import MB, REPOSITORY, Table, megabytes, verdict
from droidloop import AndroidError, AndroidService

ACTIONS, RESTARTS, SAMPLES = 2000, 50, 5
# What may be added between the first sample and the last. Thread pools breathe, and the JIT goes on compiling.
MORE_MEMORY, MORE_HEAP, MORE_THREADS, MORE_FILES = 40 * MB, 5 * MB, 5, 5

# From the list and back to it: Compose screens, a Views activity, a sheet, a menu, typing and pictures.
ROUND: list[tuple[str, dict[str, Any], str]] = [
    ("click_element", {"target": "Bread"}, "Choose aisle"),
    ("input_text", {"target": "Note", "text": "wholemeal"}, "wholemeal"),
    ("click_element", {"target": "Choose aisle"}, "Bakery"),
    ("press_key", {"key": "back"}, "Choose aisle"),
    ("press_key", {"key": "back"}, "Bread"),
    ("click_element", {"target": "Add item"}, "Name"),
    ("press_key", {"key": "back"}, "Bread"),
    ("click_element", {"target": "More options"}, "Split budget"),
    ("press_key", {"key": "back"}, "Bread"),
    ("scroll", {"direction": "up", "until": "Tomatoes"}, "Tomatoes"),
    ("scroll", {"direction": "down", "until": "Apples"}, "Apples"),
    ("click_element", {"target": "Settings"}, "Reminders"),
    ("set_orientation", {"orientation": "landscape"}, "Reminders"),
    ("set_orientation", {"orientation": "portrait"}, "Reminders"),
    ("take_screenshot", {"path_only": True}, "Reminders"),
    ("click_element", {"target": "List"}, "Bread"),
]


class Usage(NamedTuple):
    heap: int
    """0 where it was not measured."""
    app_memory: int
    device_memory: int
    client_memory: int
    threads: int
    files: int
    processes: int

    def cells(self) -> list[object]:
        return [f"{self.heap / MB:.1f} MB" if self.heap else "", *map(megabytes, self[1:4]), *self[4:]]


_COLUMNS = ["App's live heap", "App's JVM", "Device", "Client", "Threads", "Open files", "Processes"]
_ALLOWED = Usage(MORE_HEAP, MORE_MEMORY, MORE_MEMORY, MORE_MEMORY, MORE_THREADS, MORE_FILES, 0)


def run(options: Options) -> list[Table]:
    tables = []
    if options.wants("actions") or options.wants("restarts"):
        with real_apps(api_demos=False) as android:
            sign_in(android)
            tables += [_actions(android, ACTIONS * options.repeat)] if options.wants("actions") else []
            tables += [_restarts(android, RESTARTS * options.repeat)] if options.wants("restarts") else []
    return [*tables, _two_workers()] if options.wants("two devices") else tables


def _actions(android: AndroidService, count: int) -> Table:
    table = Table(f"{count:,} actions in one process of the example", ["After", *_COLUMNS, "Budget"])
    samples = []
    for done, (operation, arguments, shows) in zip(range(1, count + 1), itertools.cycle(ROUND)):
        getattr(android, operation)(**arguments)
        android.wait_for_element(target=shows, timeout=20)
        if done % (count // SAMPLES) == 0:
            _add(table, f"{done:,}", samples, is_last=done == count)
    return table


def _restarts(android: AndroidService, count: int) -> Table:
    table = Table(f"{count} restarts: stopped, killed in the background, and crashed", ["After", *_COLUMNS, "Budget"])
    samples = []
    for done, end in zip(range(1, count + 1), itertools.cycle((_stop, _kill, _crash))):
        end(android)
        state = android.launch_app(package=GROCERIES).launch_state
        assert state == "COLD", state
        android.wait_for_element(target="Bread")
        if done % (count // SAMPLES) == 0:
            _add(table, done, samples, is_last=done == count)
    return table


def _stop(android: AndroidService) -> None:
    android.stop_app(package=GROCERIES)


def _kill(android: AndroidService) -> None:
    android.stop_app(package=GROCERIES, mode="kill")


def _crash(android: AndroidService) -> None:
    android.click_element(target="More options")
    try:
        android.click_element(target="Split budget")
    except AndroidError as error:
        if error.code != "APP_CRASHED":
            raise
    else:
        raise AssertionError("the planted crash did not come")


def _add(table: Table, name: object, samples: list[Usage], *, is_last: bool) -> None:
    # Measuring the heap collects the garbage. In between, that would hide what an ordinary run lets pile up.
    samples.append(_usage(device_process(), with_heap=is_last or not samples))
    is_flat = all(last - first <= more for first, last, more in zip(samples[0], samples[-1], _ALLOWED, strict=True))
    table.add(name, *samples[-1].cells(), verdict(is_flat, "flat") if is_last else "")


def _usage(device: psutil.Process, *, with_heap: bool) -> Usage:
    """Threads, files and processes are those of the device, its JVMs and this client together."""
    wait_for_the_spare(device)
    app = min(device.children(), key=psutil.Process.create_time)
    family = [psutil.Process(), device, *device.children(recursive=True)]
    sizes = [each.memory_info().rss for each in (app, device, family[0])]
    threads, files = sum(each.num_threads() for each in family), sum(each.num_fds() for each in family)
    return Usage(_live_heap(app) if with_heap else 0, *sizes, threads, files, len(family))


def _live_heap(jvm: psutil.Process) -> int:
    """Resident memory hides a leak for as long as the heap has room."""
    command, sizes = [Path(jvm.exe()).with_name("jcmd"), str(jvm.pid), "GC.class_histogram"], []
    # Each call collects the garbage. What a finalizer or a cleaner holds goes only in a later collection.
    for _ in range(3):
        sizes.append(int(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[-1]))
        time.sleep(1)
    return min(sizes)


def _two_workers() -> Table:
    columns = ["Tests passed", "Devices", "Most processes", "Most memory", "Processes left", "Budget"]
    table = Table("Two devices at once: `pytest --android-jvm -n 2`", columns)
    with tempfile.TemporaryDirectory() as scratch:
        settings = copy_of_example(scratch)
        tests = Path(scratch, "groceries/test_two_devices.py")
        shutil.copy(REPOSITORY / "benchmarks/inputs/two_devices.py", tests)
        environ = {name: value for name, value in settings.environ.items() if name != "ANDROID_SERIAL"}
        command = [sys.executable, "-m", "pytest", "-q", "-n", "2", "--android-jvm", "--android-api", "35", tests]
        with Path(scratch, "pytest.log").open("w+", encoding="utf-8") as log:
            pytest = psutil.Popen(command, cwd=tests.parent, env=environ, stdout=log, stderr=log)
            seen, most, peak = set(), 0, 0
            while pytest.poll() is None:
                now = _devices_and_jvms(pytest)
                seen, most, peak = seen | set(now), max(most, len(now)), max(peak, sum(now.values()))
                time.sleep(1)
            log.seek(0)
            output = log.read()
        serials = {path.stem for path in tests.parent.glob("*.serial")}
    left = psutil.wait_procs(seen, timeout=10)[1]
    if pytest.returncode:
        table.fail("", AssertionError(output))
    else:
        passed = re.findall(r"(\d+) passed", output)[-1]
        met = len(serials) == 2 and not left
        table.add(passed, len(serials), most, megabytes(peak), len(left), verdict(met, "2 devices, none left"))
    return table


def _devices_and_jvms(pytest: psutil.Process) -> dict[psutil.Process, int]:
    """Each with its resident memory. Gradle's daemon is meant to outlive the run, so it is left out."""
    sizes = {}
    for child in pytest.children(recursive=True):
        with suppress(psutil.Error):
            if {"droidloop.virtual.jvm", "droidloop.jvm.boot.Main"} & set(child.cmdline()):
                sizes[child] = child.memory_info().rss
    return sizes
