"""The record that a process runs newer code than the APK that is installed."""

from __future__ import annotations

from msgspec import Struct

from droidloop.core.store import short_hash
from droidloop.device.device import Device


class Swapped(Struct):
    process: tuple[str, int]
    """Boot id and pid."""
    apk_hash: str
    """Of the build whose code the process runs. Empty while a swap is under way."""
    project: str
    module: str
    variant: str


def load_swapped(device: Device, package: str) -> Swapped | None:
    return device.state.read(_state_name(package), Swapped)


def save_swapped(device: Device, package: str, swapped: Swapped | None) -> None:
    if swapped or load_swapped(device, package):
        device.state.write(_state_name(package), swapped)


def _state_name(package: str) -> str:
    return f"swapped-{short_hash(package)}"
