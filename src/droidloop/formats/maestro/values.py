"""The small languages inside a flow's text: numbers, points, keys, directions and truth."""

from __future__ import annotations

import math
import re
from collections.abc import Collection
from typing import Literal

from msgspec import Struct

from droidloop.core.errors import did_you_mean
from droidloop.core.result import quoted
from droidloop.formats.maestro.yaml_tree import FlowError
from droidloop.formats.screen.model import Rect

KEYS = {
    "Enter": 66,
    "Backspace": 67,
    "Back": 4,
    "Home": 3,
    "Lock": 276,
    "Power": 26,
    "Tab": 61,
    "Escape": 111,
    "Volume Up": 24,
    "Volume Down": 25,
    "Remote Dpad Up": 19,
    "Remote Dpad Down": 20,
    "Remote Dpad Left": 21,
    "Remote Dpad Right": 22,
    "Remote Dpad Center": 23,
    "Remote Media Play Pause": 85,
    "Remote Media Stop": 86,
    "Remote Media Next": 87,
    "Remote Media Previous": 88,
    "Remote Media Rewind": 89,
    "Remote Media Fast Forward": 90,
    "Remote System Navigation Up": 280,
    "Remote System Navigation Down": 281,
    "Remote Button A": 96,
    "Remote Button B": 97,
    "Remote Menu": 82,
    "TV Input": 178,
    "TV Input HDMI 1": 243,
    "TV Input HDMI 2": 244,
    "TV Input HDMI 3": 245,
}
ORIENTATIONS: dict[str, Literal["natural", "left", "upsidedown", "right"]] = {
    "PORTRAIT": "natural",
    "LANDSCAPE_LEFT": "left",
    "UPSIDE_DOWN": "upsidedown",
    "LANDSCAPE_RIGHT": "right",
}
DIRECTIONS = ("UP", "DOWN", "LEFT", "RIGHT")
PLATFORMS = ("Android", "iOS", "Web")
SWITCH = ("enabled", "disabled")
TRAITS = ("text", "long-text", "square")

_POINT = re.compile(r"(\d{1,5})(%?) *, *(\d{1,5})(%?)", re.ASCII)


def choice(text: str, choices: Collection[str]) -> str:
    """The choice that a text names, whatever its case and underscores."""
    wanted = text.replace("_", "").lower()
    for each in choices:
        if each.replace("_", "").lower() == wanted:
            return each
    hint = did_you_mean(text, choices) or f"Use one of: {', '.join(choices)}."
    raise FlowError(f"{quoted(text, 80)} is not one of the choices. {hint}")


def number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise FlowError(f"{quoted(text, 80)} is not a number.")
    return value


def is_true(text: str) -> bool:
    """Maestro's rule: only blank, false, undefined, null and zero are false, so a bare `1 == 2` is true."""
    if not text.strip() or text.lower() == "false" or text in ("undefined", "null"):
        return False
    try:
        return number(text) != 0
    except FlowError:
        return True


class Point(Struct):
    x: int
    y: int
    percent: bool

    def within(self, area: Rect) -> tuple[int, int]:
        if not self.percent:
            return area.left + self.x, area.top + self.y
        # 100% is the last pixel, not the one after it.
        x, y = area.left + area.width * self.x // 100, area.top + area.height * self.y // 100
        return min(x, area.right - 1), min(y, area.bottom - 1)


def point(text: str) -> Point:
    found = _POINT.fullmatch(text.strip())
    if not found or ("%" in text and max(int(found[1]), int(found[3])) > 100):
        raise FlowError(f'{quoted(text, 80)} is not a point. Write pixels as "120,640", or up to "100%,100%".')
    return Point(int(found[1]), int(found[3]), "%" in text)
