"""Starting activities. `am` reports most failures only in its text, so that is what is read."""

from __future__ import annotations

import re

from msgspec import Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted
from droidloop.device.apps.packages import require_package
from droidloop.device.device import Device

LAUNCHER_INTENT = ("-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER")
# NEW_TASK and RESET_TASK_IF_NEEDED, as a launcher sets them: a task that exists comes back as it was left.
LAUNCHER_FLAGS = ("-f", "0x10200000")
# Libraries that add a launcher icon of their own to a debug build.
_TOOLING = ("leakcanary.", "com.squareup.leakcanary.", "com.chuckerteam.", "com.airbnb.android.showkase.")
_FAILURE = re.compile(r"^(?:Error: |(?:java\.lang\.)?Security ?[Ee]xception: )(.*)", re.MULTILINE)


class Launch(Struct):
    output: str
    status: str | None
    launch_state: str | None
    activity: str | None
    this_time_ms: int | None
    total_time_ms: int | None
    wait_time_ms: int | None
    brought_to_front: bool


def launcher_activity(device: Device, package: str) -> str:
    listing = device.adb.run("cmd", "package", "query-activities", "--components", *LAUNCHER_INTENT, package)
    components = [word for word in listing.split() if word.startswith(f"{package}/")]
    if not components:
        require_package(device, package)
        raise AndroidError(Code.LAUNCH_FAILED, f"{package} has no launcher activity.", "Pass activity or deep_link.")
    return min(components, key=lambda component: component.partition("/")[2].startswith(_TOOLING))


def start_activity(device: Device, *arguments: str, wait: bool = True) -> Launch:
    with device.sending("launch"):
        result = device.adb.shell("am", "start", *(["-W"] if wait else []), *arguments)
    if failure := _FAILURE.search(result.all_text):
        raise AndroidError(
            Code.LAUNCH_FAILED, f"Android refused the launch: {quoted(failure[1], 300)}", _fix(failure[1])
        )
    return parse_launch(result.checked("am start").all_text)


def parse_launch(output: str) -> Launch:
    fields = dict(re.findall(r"^(\w+): (.*?)\r?$", output, re.MULTILINE))

    def milliseconds(name: str) -> int | None:
        return int(fields[name]) if re.fullmatch(r"[0-9]{1,9}", fields.get(name, "")) else None

    return Launch(
        output.strip(),
        fields.get("Status"),
        fields.get("LaunchState"),
        fields.get("Activity"),
        milliseconds("ThisTime"),
        milliseconds("TotalTime"),
        milliseconds("WaitTime"),
        "Warning: Activity not started" in output,
    )


def _fix(failure: str) -> str:
    if "not exported" in failure:
        return "Start an exported activity, or reach this one through the app."
    if "unable to resolve" in failure:
        return "Check the link against the intent filters in the app's manifest."
    return "Check the activity's name against the app's manifest."
