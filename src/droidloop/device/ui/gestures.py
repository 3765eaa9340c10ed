"""How long a finger holds, and how fast it moves."""

from __future__ import annotations

from droidloop.device.device import Device
from droidloop.device.ui.backend import UiBackend

# A list starts its long-press timer only after the tap timeout of 0.1 s, and a busy app is late with both.
_MARGIN_SECONDS = 0.25


def long_press_seconds(device: Device) -> float:
    """A hold that every view takes for a long press. Users can change it in Android's accessibility settings."""
    # From the settings, because in the helper's process ViewConfiguration knows only the default.
    setting = device.adb.shell("settings", "get", "secure", "long_press_timeout").text.strip()
    default_ms = 400 if device.api >= 30 else 500
    timeout_ms = int(setting) if setting.isdecimal() and len(setting) <= 5 else default_ms
    return timeout_ms / 1000 + _MARGIN_SECONDS


def search_stroke(ui: UiBackend) -> tuple[float, float]:
    """The share of a list and the seconds of the quickest stroke that passes no row."""
    # The helper rests before it lifts, so speed starts no fling. Plain ADB's stroke and its fling must fit in a page.
    return (0.6, 0.5) if ui.is_plain else (0.75, 0.1)
