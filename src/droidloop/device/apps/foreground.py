"""Which app is in front, and whether the lock screen is."""

from __future__ import annotations

import re

from msgspec import Struct

from droidloop.adb.shell import ShellCommand
from droidloop.core.result import Record
from droidloop.device.apps.users import user_processes
from droidloop.device.device import Device
from droidloop.device.display import default_display

_COMPONENT = r"u\d+ ([A-Za-z][\w.]*)/([\w.$]+)"
_FOCUS = re.compile(rf"mCurrentFocus=Window\{{\w+ {_COMPONENT}")
_FOCUSED_APP = re.compile(rf"mFocusedApp=.{{0,200}}?ActivityRecord\{{\w+ {_COMPONENT}")
_RESUMED = re.compile(rf"ResumedActivity[:=] ?ActivityRecord\{{\w+ {_COMPONENT}")


class App(Record):
    package: str | None
    activity: str | None
    """The class's full name."""
    pid: int | None = None

    def __str__(self) -> str:
        if self.package and self.activity:
            return f"{self.package}/{short_activity(self.package, self.activity)}"
        return self.package or "no app in front"


def short_activity(package: str, activity: str) -> str:
    """The one spelling of `Main`, `.Main`, `com.app.Main` and `com.app/.Main`."""
    name = activity.rpartition("/")[2]
    if name.startswith(f"{package}."):
        return name.removeprefix(package)
    return name if "." in name else f".{name}"


def full_activity(package: str, activity: str) -> str:
    name = short_activity(package, activity)
    return package + name if name.startswith(".") else name


def parse_foreground(dumpsys: str) -> App | None:
    """The focused window's activity, else (under a popup or the shade) the focused or resumed one."""
    for text in (default_display(dumpsys), dumpsys):
        if found := _FOCUS.search(text) or _FOCUSED_APP.search(text) or _RESUMED.search(text):
            return App(found[1], full_activity(found[1], found[2]))
    return None


def ask_focus(device: Device) -> ShellCommand:
    """Start the query, so that it can run while the screen is read."""
    # Bare `dumpsys window` starts with the focus at the time of the last ANR.
    return device.adb.start(f"dumpsys window {'displays' if device.api >= 29 else 'windows'}")


def current_app(device: Device, asked: ShellCommand | None = None) -> App:
    with asked or ask_focus(device) as command:
        app = parse_foreground(command.result().checked("dumpsys").text)
    return app or parse_foreground(device.adb.run("dumpsys", "activity", "activities")) or App(None, None)


def process_ids(device: Device, process: str) -> list[int]:
    return [pid for pid, name in user_processes(device) if name == process]


class Keyguard(Struct):
    showing: bool
    secure: bool


def read_keyguard(device: Device) -> Keyguard:
    delegate = device.adb.run("dumpsys", "window", "policy").partition("KeyguardServiceDelegate")[2]
    flags = dict(reversed(re.findall(r"\b(showing|secure|occluded)=(\w+)", delegate)))
    return Keyguard(flags.get("showing") == "true", flags.get("secure") == "true")
