"""Setting the device's location, through Android's test providers."""

from __future__ import annotations

import re

from droidloop.core.errors import AndroidError, Code
from droidloop.device.device import Device
from droidloop.device.restore import remember_undo

_API = 31
# Play services' own location follows `fused`.
_PROVIDERS = ("gps", "network", "fused")
_MOCKING = ("2000", "android:mock_location")
_COMMAND = ("cmd", "location", "providers")
_POINT = re.compile(r"\s*([-+]?\d{1,3}(?:\.\d*)?)\s*,\s*([-+]?\d{1,3}(?:\.\d*)?)\s*")

Point = tuple[float, float]


def parse_point(text: str) -> Point:
    found = _POINT.fullmatch(text)
    if not found or abs(float(found[1])) > 90 or abs(float(found[2])) > 180:
        message = "A location is a latitude from -90 to 90 and a longitude from -180 to 180."
        raise AndroidError(Code.INVALID_INPUT, message, "For example 48.8584,2.2945.")
    return float(found[1]), float(found[2])


def check_location(device: Device) -> None:
    if device.api < _API:
        message = "adb can set the location from Android 12."
        raise AndroidError(Code.UNSUPPORTED, message, "Use a newer device, or the emulator's own controls.")


def set_location(device: Device, point: Point) -> None:
    adb = device.adb
    if adb.run("cmd", "location", "is-location-enabled").strip() != "true":
        remember_undo(device, "location switch", ["cmd", "location", "set-location-enabled", "false"])
        adb.run("cmd", "location", "set-location-enabled", "true")
    removals = ([*_COMMAND, "remove-test-provider", provider] for provider in _PROVIDERS)
    remember_undo(device, "location", *removals, ["appops", "set", *_MOCKING, _mocking_mode(device)])
    adb.run("appops", "set", *_MOCKING, "allow")
    # Without this permission, the commands below do nothing and say nothing.
    if _mocking_mode(device) != "allow":
        message = "The device does not let adb set its location."
        raise AndroidError(Code.PERMISSION_DENIED, message, "Allow mock locations in its developer options.")
    for provider in _PROVIDERS:
        adb.run(*_COMMAND, "add-test-provider", provider)
        adb.run(*_COMMAND, "set-test-provider-enabled", provider, "true")
    move_to(device, point)


def move_to(device: Device, point: Point) -> None:
    """After `set_location`."""
    for provider in _PROVIDERS:
        location = f"{point[0]:.7f},{point[1]:.7f}"
        device.adb.run(*_COMMAND, "set-test-provider-location", provider, "--location", location, "--accuracy", "5")


def _mocking_mode(device: Device) -> str:
    found = re.search(r"(?:MOCK_LOCATION|Default mode): (\w+)", device.adb.run("appops", "get", *_MOCKING))
    return found[1] if found else "deny"
