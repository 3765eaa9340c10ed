"""The display's size, density, rotation and power."""

from __future__ import annotations

import re
from typing import Literal

from msgspec import Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.device.device import Device

# The same key, with names for values, is also in every window's configuration.
_ROTATION = re.compile(r"\bmRotation=([0-3])\b")


class Display(Struct):
    width: int
    """As rotated."""
    height: int
    rotation: int
    density: int
    on: bool


def read_display(device: Device) -> Display:
    width, height = map(int, _overridden_or_physical(device, "size", r"(\d+)x(\d+)"))
    rotation = read_rotation(device)
    if rotation % 2:
        width, height = height, width
    return Display(width, height, rotation, read_density(device), is_screen_on(device))


def read_density(device: Device) -> int:
    return int(_overridden_or_physical(device, "density", r"([1-9]\d*)")[0])


def read_rotation(device: Device) -> int:
    dumpsys = device.adb.run("dumpsys", "window", "displays" if device.api >= 30 else "windows")
    found = _ROTATION.search(default_display(dumpsys))
    return int(found[1]) if found else 0


def default_display(dumpsys: str) -> str:
    """The main display's part of `dumpsys window displays`, which may not be the first. Other dumps stay whole."""
    return dumpsys[max(dumpsys.find("Display: mDisplayId=0"), 0) :].split("\n  Display: mDisplayId=")[0]


def shown_windows(dumpsys: str) -> list[str]:
    """The parts of `dumpsys window windows` for the windows on the screen. Android 8 has no isOnScreen."""
    sign = "isOnScreen=true" if "isOnScreen=" in dumpsys else "isReadyForDisplay()=true"
    return [window for window in re.split(r"\n *(?:Window )?#\d+ ", dumpsys) if sign in window]


def is_screen_on(device: Device) -> bool:
    # The second name is that of Samsung's Android 11.
    return bool(re.search(r"(mWakefulness|getWakefulnessLocked\(\))=Awake", device.adb.run("dumpsys", "power")))


def read_override(device: Device, what: Literal["size", "density"]) -> str | None:
    """The value that `wm` was given, such as `720x1280`. None while the display has its own."""
    found = re.search(rf"Override {what}: (\w+)", device.adb.run("wm", what))
    return found[1] if found else None


def _overridden_or_physical(device: Device, what: str, value: str) -> tuple[str, ...]:
    found = list(re.finditer(rf"(?:Physical|Override) {what}: {value}", device.adb.run("wm", what)))
    if not found:
        raise AndroidError(Code.ADB_COMMAND_FAILED, f"`wm {what}` gave no {what}.", "Run doctor.")
    return found[-1].groups()
