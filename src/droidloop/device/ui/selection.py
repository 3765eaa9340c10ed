"""Choosing a device's UI backend: the helper, else plain ADB."""

from __future__ import annotations

import time

from msgspec import Struct

from droidloop.adb.shell import still_booting
from droidloop.device.device import Device
from droidloop.device.ui.backend import UiBackend
from droidloop.device.ui.helper import files, process
from droidloop.device.ui.helper.backend import HelperBackend, take_stream

_MIN_API = 26
# A start that fails can cost seconds, so it is not tried on every call.
_RETRY_SECONDS = 300


class _FailedStart(Struct):
    reason: str
    boot_id: str
    version: str
    at: float


def open_ui(device: Device) -> UiBackend:
    """Starts the helper if need be. Raises UIAUTOMATOR_CONNECT_FAILED when another tool holds UiAutomation."""
    if device.settings.ui_backend == "adb":
        return _plain(device, "ANDROID_MCP_UI_BACKEND is adb")
    if device.api < _MIN_API:
        return _plain(device, "the helper needs Android 8 or later")
    stream = take_stream(device)
    if stream is None:
        with device.lock("helper"):
            if reason := _recent_failure(device):
                return _plain(device, reason)
            try:
                stream = process.find_or_start(device)
            except process.CannotStart as error:
                # A start that failed while the device was booting is not remembered.
                if device.adb.run("getprop", "sys.boot_completed").strip() != "1":
                    raise still_booting() from None
                failure = _FailedStart(error.message, device.connection.boot_id, files.version(), time.time())
                device.state.write("helper-failure", failure)
                return _plain(device, error.message)
    device.connection.idle_streams.append(stream)
    return HelperBackend(device)


def release_helper(device: Device) -> bool:
    """Stop the helper so that another tool can have UiAutomation, and forget a failed start. False if none ran."""
    device.state.write("helper-failure", None)
    return process.stop(device)


def _recent_failure(device: Device) -> str | None:
    failure = device.state.read("helper-failure", _FailedStart)
    if failure is None or (failure.boot_id, failure.version) != (device.connection.boot_id, files.version()):
        return None
    return failure.reason if 0 <= time.time() - failure.at < _RETRY_SECONDS else None


def _plain(device: Device, reason: str) -> UiBackend:
    from droidloop.device.ui.plain import PlainBackend

    return PlainBackend(device, reason)
