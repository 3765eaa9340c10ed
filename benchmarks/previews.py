"""render_preview with the example app on a JVM device: warm, and after an edit."""

import logging
import shutil
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.jvm_device import API, EXAMPLE
from benchmarks.options import Options
from benchmarks.report import Table, duration, verdict
from droidloop import AndroidService, Settings
from droidloop.cli.demo import demo_environ
from droidloop.cli.demo_jvm import with_build_tools
from droidloop.core.deadline import Deadline
from droidloop.operations.device.jvm.start import temporary_device

WARM_UP, SAMPLES, EDITS = 3, 10, 3
BUDGET_SECONDS = 0.5
WARM = {
    "SignInScreenPreview": "A whole screen",
    "OfferListPreview": "Two values of a parameter",
    "ItemRowPreview": "Light and dark",
    "PagePreview": "Two sizes, one with large text",
}
EDITED = "app/src/main/java/com/example/groceries/screens/SignInScreen.kt"


class RoundTrips(logging.Handler):
    """Counts the lines of the debug log, which has one for each adb command and each request to the helper."""

    def __init__(self) -> None:
        super().__init__()
        self.counts: Counter[str] = Counter()

    def emit(self, record: logging.LogRecord) -> None:
        self.counts[record.name] += 1


def run(options: Options) -> list[Table]:
    columns = ["Preview", "Pictures", "The call (median)", "adb commands / helper requests", "Budget for each picture"]
    table = Table(f"`render_preview` with the example on a JVM device, API {API}", columns)
    with tempfile.TemporaryDirectory() as scratch:
        generated = shutil.ignore_patterns("build", ".gradle", ".kotlin", ".droidloop")
        project = Path(shutil.copytree(EXAMPLE, Path(scratch, "groceries"), ignore=generated))
        deadline = Deadline(3600)
        environ = demo_environ(scratch) | {"ANDROID_SERIAL": f"jvm-{API}", "ANDROID_MCP_TIMEOUT_SECONDS": "60"}
        settings = with_build_tools(Settings.from_env(environ, project), project, deadline, print)
        with temporary_device(settings, project, deadline, api=API), AndroidService(settings) as android:
            android.run_app(timeout=1800)
            for function, row in WARM.items():
                if options.wants(row):
                    table.add(row, *_warm(android, function, SAMPLES * options.repeat))
            if options.wants(row := "A whole screen after an edit: build, install, start and render"):
                table.add(row, 1, duration(_after_edits(android, project / EDITED, EDITS * options.repeat)))
    return [table]


def _warm(android: AndroidService, function: str, samples: int) -> list[object]:
    times = []
    for _ in range(WARM_UP + samples):
        start = time.perf_counter()
        result = android.render_preview(function=function)
        times.append(time.perf_counter() - start)
        assert result.build_ms is None and all(each.path and each.screen for each in result.previews)
    seconds, pictures = statistics.median(times[WARM_UP:]), len(result.previews)
    met = seconds / pictures <= BUDGET_SECONDS
    return [pictures, duration(seconds), _round_trips(android, function), verdict(met, f"{BUDGET_SECONDS} s")]


def _round_trips(android: AndroidService, function: str) -> str:
    """From a call of its own, since logging takes time."""
    logger, trips = logging.getLogger("droidloop"), RoundTrips()
    logger.addHandler(trips)
    logger.setLevel(logging.DEBUG)
    try:
        android.render_preview(function=function)
    finally:
        logger.removeHandler(trips)
        logger.setLevel(logging.NOTSET)
    return f"{trips.counts['droidloop.adb']} / {trips.counts['droidloop.helper']}"


def _after_edits(android: AndroidService, file: Path, edits: int) -> float:
    source, times = file.read_text(encoding="utf-8"), []
    for number in range(edits):
        file.write_text(source.replace('"Welcome"', f'"Welcome {number}"'), encoding="utf-8")
        start = time.perf_counter()
        result = android.render_preview(function="SignInScreenPreview")
        times.append(time.perf_counter() - start)
        assert f'"Welcome {number}"' in result.previews[0].screen
    return statistics.median(times)
