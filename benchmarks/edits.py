"""The edit loop on the example: twenty ordinary edits by `swap`, and its time beside Gradle's own."""

import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from benchmarks.jvm_device import API, EXAMPLE
from benchmarks.options import Options
from benchmarks.real_apps import gradle_environ
from benchmarks.report import Table, duration, verdict
from droidloop import AndroidError, AndroidService, Code, Settings
from droidloop.cli.demo import demo_environ
from droidloop.core.deadline import Deadline
from droidloop.operations.device.jvm.start import temporary_device

SOURCES = "app/src/main/java/com/example/groceries"
DETAIL = f"{SOURCES}/screens/DetailScreen.kt"
PAGE = "ui/src/main/java/com/example/groceries/ui/Page.kt"
STRINGS = "app/src/main/res/values/strings.xml"
NOTE = "ripe ones"
TIMED_EDITS = 5
Check = Callable[[AndroidService], bool]


class Edit(NamedTuple):
    kind: str
    file: str
    old: str
    new: str
    shows_new_behaviour: Check


def shows(text: str, and_not: str | None = None) -> Check:
    def check(android: AndroidService) -> bool:
        screen = android.text(android.inspect_screen())
        # A platform button shows its text in capitals.
        return (text in screen or text.upper() in screen) and not (and_not and and_not in screen)

    return check


def after_tap(target: str, check: Check) -> Check:
    def tap_and_check(android: AndroidService) -> bool:
        android.click_element(target=target)
        passed = check(android)
        android.click_element(target="Frozen")
        return passed

    return tap_and_check


def saving_tells(text: str) -> Check:
    return lambda android: text in android.text(android.click_element(target="Keep"))


def saving_logs(text: str) -> Check:
    return lambda android: saving_tells("toast")(android) and text in android.text(android.get_logcat(search=text))


def has_colour(rgb: tuple[int, int, int]) -> Check:
    def check(android: AndroidService) -> bool:
        picture = Image.open(android.take_screenshot(path_only=True).saved_path)
        return any(colour == rgb for _, colour in picture.convert("RGB").getcolors(2**24))

    return check


def text_starts_at(dp: int) -> Check:
    return lambda android: android.wait_for_element(target="Shelf: none").bounds.left == round(dp * 420 / 160)


AISLE = '''Text("Shelf: ${item.aisle ?: "none"}"'''
COLOUR = "androidx.compose.ui.graphics.Color"
STRING = "androidx.compose.ui.res.stringResource(com.example.groceries.R.string.cancel)"
EDITS = [
    Edit("A text", DETAIL, '"Aisle: ', '"Shelf: ', shows("Shelf: none", "Aisle: ")),
    Edit("A button's text", DETAIL, 'Text("Save")', 'Text("Keep")', shows("Keep", '"Save"')),
    Edit("A field's label", DETAIL, 'Text("Note")', 'Text("Remark")', shows("Remark", '"Note"')),
    Edit("Padding", DETAIL, "()).padding(16.dp)", "()).padding(40.dp)", text_starts_at(40)),
    Edit("A colour", DETAIL, AISLE, f"{AISLE}, color = {COLOUR}(0xFF00AA55)", has_colour((0, 0xAA, 0x55))),
    Edit("An icon's description", PAGE, '"Back"', '"Go up"', shows("Go up", '"Back"')),
    Edit(
        "The title, above a branch", DETAIL, "name.orEmpty()", "name.orEmpty().uppercase()", shows("BUTTER", "Butter")
    ),
    Edit("A condition", DETAIL, '?: "none"', '?: if (item.bought) "none" else "unset"', shows("unset", "none")),
    Edit("A new call", DETAIL, '{ Text("Keep") }', '{ Text("Keep") }\n        Text("Last line")', shows("Last line")),
    Edit("A new branch", DETAIL, 'Text("Last line")', 'if (item.id > 1) Text("Late item")', shows("Late item", "Last")),
    Edit("A click handler", DETAIL, '"Note saved"', '"Kept it"', saving_tells("Kept it")),
    Edit("A coroutine", f"{SOURCES}/GroceriesViewModel.kt", '"Saved $', '"Stored $', saving_logs("Stored Butter")),
    Edit("A library's composable", PAGE, "Text(title)", 'Text("· $title")', shows("· BUTTER")),
    Edit("Use of a string resource", DETAIL, 'Text("Late item")', f"Text({STRING})", shows("Cancel", "Late item")),
    Edit(
        "Views code that is not loaded yet",
        f"{SOURCES}/AisleActivity.java",
        "ListView aisles =",
        '((android.widget.TextView) findViewById(R.id.cancel)).setText("Never mind");\n        ListView aisles =',
        after_tap("Choose aisle", shows("never mind")),
    ),
    Edit("A string resource", STRINGS, ">Cancel<", ">Call it off<", shows("Call it off", "Cancel")),
    Edit(
        "A new lambda",
        DETAIL,
        "        if (item.id",
        '        Button({}) { Text("More") }\n        if (item.id',
        shows("More"),
    ),
    Edit(
        "A new function",
        DETAIL,
        '        Button({}) { Text("More") }\n',
        '        fun label() = "Extra"\n        Text(label())\n',
        shows("Extra", "More"),
    ),
    Edit(
        "A new `remember`",
        DETAIL,
        "        OutlinedTextField(note",
        '        Text(remember { "Kept value" })\n        OutlinedTextField(note',
        shows("Kept value"),
    ),
    Edit("A remembered value", DETAIL, '"Kept value"', '"Fresh value"', shows("Fresh value", "Kept value")),
]


def run(options: Options) -> list[Table]:
    outcomes = Table("Twenty edits by `run_app` with `swap`", ["Edit", "Outcome", "New behaviour, and the typed text"])
    times = Table("One edit of a text, to the same screen", ["Way", "Median", "Beside Gradle", "Budget"])
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(
            shutil.copytree(EXAMPLE, Path(scratch, "app"), ignore=shutil.ignore_patterns("build", ".gradle"))
        )
        deadline = Deadline(7200)
        environ = demo_environ(scratch) | {"ANDROID_SERIAL": f"jvm-{API}", "ANDROID_MCP_TIMEOUT_SECONDS": "60"}
        settings = Settings.from_env(environ, project)
        with temporary_device(settings, project, deadline, api=API), AndroidService(settings) as android:
            android.run_app(timeout=1800)
            android.input_text(target="Email", text="ada@example.com")
            android.input_text(target="Password", text="correct horse", submit=True)
            _open_the_item(android, "Note")
            if options.only != "edits":
                _time_the_loop(android, project, times)
            if options.only != "times":
                _try_edits(android, project, outcomes)
    return [outcomes, times]


def _open_the_item(android: AndroidService, field: str) -> None:
    android.launch_app(stop_before_start=True)
    android.click_element(target="Butter")
    android.input_text(target=field, text=NOTE)


def _try_edits(android: AndroidService, project: Path, table: Table) -> None:
    swapped = 0
    for edit in EDITS:
        _apply(project / edit.file, edit.old, edit.new)
        stopped = ""
        try:
            result = android.run_app(swap=True)
        except AndroidError as error:
            if error.code is not Code.FLOW_FAILED:
                raise
            # Earlier edits have renamed what the steps touched, so they are done again, as an agent would.
            result, stopped = error.result, "; the replay stopped at a renamed field"
            _open_the_item(android, "Remark")
        swapped += result.swapped
        is_right = shows(NOTE)(android) and edit.shows_new_behaviour(android)
        table.add(
            edit.kind,
            "swapped" if result.swapped else f"restarted: {result.restart_reason}{stopped}",
            "yes" if is_right else "**no**",
        )
    table.add("**All**", f"{swapped} of {len(EDITS)} swapped")


def _time_the_loop(android: AndroidService, project: Path, table: Table) -> None:
    environ = gradle_environ(android)

    def gradle() -> None:
        command = ["gradle", "--quiet", ":app:assembleDebug"]
        subprocess.run(command, cwd=project, env=environ, check=True, capture_output=True)

    ways = {
        "`run_app` with `swap`": (lambda: android.run_app(swap=True), 1.25),
        "`run_app` with `resume`, two steps": (lambda: android.run_app(resume=True), 3),
        "Gradle's `assembleDebug`": (gradle, None),
    }
    swap, resume, alone = ways
    label, samples = "Choose aisle", {name: [] for name in ways}
    # The daemon gets quicker as it warms up, so Gradle alone is timed before, between and after the other two.
    for name, count in ((alone, 2), (swap, TIMED_EDITS), (alone, 2), (resume, TIMED_EDITS), (alone, 2)):
        # The first build of each kind is not counted. Every text is new, so no build comes from a cache.
        for number in range(1 + count):
            old, label = label, f"Aisle {time.time_ns()}"
            _apply(project / DETAIL, old, label)
            time.sleep(4)  # As between two edits, in which the device starts a spare JVM.
            start = time.perf_counter()
            ways[name][0]()
            samples[name] += [time.perf_counter() - start] if number else []
            assert name == alone or shows(label)(android)
    medians = {name: statistics.median(times) for name, times in samples.items()}
    _apply(project / DETAIL, label, "Choose aisle")
    android.run_app(resume=True)
    for name, (_, budget) in ways.items():
        ratio = medians[name] / medians["Gradle's `assembleDebug`"]
        table.add(
            name, duration(medians[name]), f"{ratio:.2f}", verdict(ratio <= budget, f"{budget}") if budget else ""
        )


def _apply(file: Path, old: str, new: str) -> None:
    text = file.read_text(encoding="utf-8")
    assert text.count(old) == 1, f"{file.name} has {old!r} {text.count(old)} times"
    file.write_text(text.replace(old, new), encoding="utf-8")
