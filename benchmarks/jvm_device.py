"""The JVM device with the example app: launch times, memory, and processor time while nothing happens."""

import statistics
import tempfile
import time

import psutil

from benchmarks.options import Options
from benchmarks.real_apps import device_process
from benchmarks.report import MB, REPOSITORY, Table, duration, megabytes, verdict
from droidloop import AndroidService, Settings
from droidloop.cli.demo import demo_environ
from droidloop.core.deadline import Deadline
from droidloop.operations.device.jvm.start import temporary_device

EXAMPLE = REPOSITORY / "examples/groceries"
PACKAGE = "com.example.groceries"
API = 35
LAUNCHES = 5
IDLE_SECONDS = 20


def run(options: Options) -> list[Table]:
    table = Table(f"The example on a JVM device, API {API}", ["Measure", "Result", "Budget"])
    with tempfile.TemporaryDirectory() as scratch:
        deadline = Deadline(3600)
        environ = demo_environ(scratch) | {"ANDROID_SERIAL": f"jvm-{API}", "ANDROID_MCP_TIMEOUT_SECONDS": "60"}
        settings = Settings.from_env(environ, EXAMPLE)
        with temporary_device(settings, EXAMPLE, deadline, api=API), AndroidService(settings) as android:
            android.run_app(timeout=1800)
            _measure(android, device_process(), options, table)
    return [table]


def _measure(android: AndroidService, device: psutil.Process, options: Options, table: Table) -> None:
    launches = []
    for _ in range(LAUNCHES * options.repeat):
        android.stop_app(package=PACKAGE)
        wait_for_the_spare(device)
        launches.append(_launch_seconds(android))
    warm = statistics.median(launches)
    row = f"`launch_app` to a settled screen, with a warm spare JVM (median of {len(launches)})"
    table.add(row, duration(warm), verdict(warm <= 3, "3 s"))
    android.stop_app(package=PACKAGE)
    table.add("The same, right after another launch", duration(_launch_seconds(android)))

    android.input_text(target="Email", text="ada@example.com")
    android.input_text(target="Password", text="correct horse")
    for target in ("Sign in", "Settings", "List", "Add item"):
        android.click_element(target=target)
    android.press_key(key="back")
    android.take_screenshot(path_only=True)
    wait_for_the_spare(device)
    sizes = [jvm.memory_info().rss for jvm in device.children(recursive=True)]
    row = "Resident memory of the app's JVM, after five screens"
    table.add(row, megabytes(max(sizes)), verdict(max(sizes) < 1000 * MB, "1 GB"))
    table.add("The same for the whole device, with its spare JVM", megabytes(sum(sizes) + device.memory_info().rss))
    share = _share_of_a_core(device, IDLE_SECONDS)
    row = f"Processor time over {IDLE_SECONDS} idle seconds, with the app in front"
    table.add(row, f"{share:.1%} of a core", verdict(share < 0.05, "5%"))


def _launch_seconds(android: AndroidService) -> float:
    start = time.perf_counter()
    launched = android.launch_app(package=PACKAGE)
    seconds = time.perf_counter() - start
    assert "Welcome" in android.text(launched), android.text(launched)
    return seconds


def wait_for_the_spare(device: psutil.Process) -> None:
    """It is warm once the device has gone quiet."""
    for _ in range(30):
        if _share_of_a_core(device, 2) < 0.1:
            return


def _share_of_a_core(device: psutil.Process, seconds: float) -> float:
    def used() -> float:
        return sum(sum(process.cpu_times()[:4]) for process in [device, *device.children(recursive=True)])

    before = used()
    time.sleep(seconds)
    return (used() - before) / seconds
