"""How long a finger must hold, which users can change in Android's accessibility settings."""

from __future__ import annotations

from droidloop.device.device import Device

# A list starts its long-press timer only after the tap timeout of 0.1 s, and a busy app is late with both.
_MARGIN_SECONDS = 0.25


def long_press_seconds(device: Device) -> float:
    """A hold that every view takes for a long press."""
    # From the settings, because in the helper's process ViewConfiguration knows only the default.
    setting = device.adb.shell("settings", "get", "secure", "long_press_timeout").text.strip()
    default_ms = 400 if device.api >= 30 else 500
    timeout_ms = int(setting) if setting.isdecimal() and len(setting) <= 5 else default_ms
    return timeout_ms / 1000 + _MARGIN_SECONDS
