"""The adb server's device list, and the choice of one device from it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable

from msgspec import structs

from droidloop.core.errors import AndroidError, Code, did_you_mean
from droidloop.core.result import Record

_STATES = "device|offline|unauthorized|authorizing|connecting|detached|bootloader|recovery|rescue|sideload|host"
# The long listing has no tab, and a serial can hold spaces, so the state is what marks its end.
_LINE = re.compile(
    rf"(?P<serial>.+?) +(?:(?P<state>{_STATES}|unknown)(?: \d[\d.-]*)?(?P<keys>(?: \S+:.*)?)"
    r"|(?P<denied>no permissions)(?P<rest>.*))"
)
_KEY = re.compile(r" (usb|product|model|device|transport_id):(\S+)")
JVM_HINT = "With no emulator, start_emulator with jvm: true runs your project's app on a JDK."
_FIXES = {
    "unauthorized": "Unlock the device and accept its USB debugging prompt.",
    "no permissions": "Add a udev rule for the device, or join the plugdev group, then plug it in again.",
    "offline": "Wait for it to boot, or plug it in again.",
}


class DeviceEntry(Record):
    serial: str
    state: str
    usb: str | None = None
    product: str | None = None
    model: str | None = None
    device: str | None = None
    transport_id: str | None = None
    jvm: bool = False
    """True for a JVM device, which is not Android."""
    other_serials: list[str] = []
    """The same phone over its other connections."""


def parse_devices(listing: str) -> list[DeviceEntry]:
    matches = (_LINE.fullmatch(line.rstrip()) for line in listing.splitlines())
    return [
        DeviceEntry(
            found["serial"],
            found["state"] or found["denied"],
            **dict(_KEY.findall(found["keys"] or found["rest"] or "")),
        )
        for found in matches
        if found
    ]


def merge_connections(entries: list[DeviceEntry], identify: Callable[[DeviceEntry], Hashable]) -> list[DeviceEntry]:
    """One entry for each phone. adb lists it once for USB, once for `adb connect`, and once when mDNS finds it."""
    models = Counter((entry.product, entry.model) for entry in entries if entry.state == "device")
    phones: dict[Hashable, list[DeviceEntry]] = {}
    for entry in entries:
        # Identifying a device costs a round trip, so only those that look alike are asked.
        may_repeat = entry.state == "device" and models[entry.product, entry.model] > 1
        phones.setdefault(identify(entry) if may_repeat else (entry.serial, entry.transport_id), []).append(entry)
    merged = []
    for connections in phones.values():
        best, *others = sorted(connections, key=lambda entry: (is_network_serial(entry.serial), entry.serial))
        merged.append(structs.replace(best, other_serials=[entry.serial for entry in others]))
    return merged


def is_network_serial(serial: str) -> bool:
    return bool(re.search(r":\d+$|\._tcp\.?$", serial))


def choose_device(entries: list[DeviceEntry], serial: str | None) -> DeviceEntry:
    """The named device, else the only ready one. Never a guess among several."""
    serials = [entry.serial for entry in entries]
    if serial is not None:
        if serial not in serials:
            raise AndroidError(
                Code.DEVICE_NOT_FOUND,
                f"No device has the serial {serial}.",
                did_you_mean(serial, serials) or "See list_devices.",
                details={"serials": serials},
            )
        chosen = entries[serials.index(serial)]
        if chosen.state != "device":
            raise not_ready(chosen.serial, chosen.state)
        return chosen
    ready = [entry for entry in entries if entry.state == "device"]
    if len(ready) > 1:
        raise AndroidError(
            Code.DEVICE_AMBIGUOUS,
            f"Several devices are ready: {', '.join(entry.serial for entry in ready)}.",
            "Pass serial, or set ANDROID_SERIAL.",
            details={"serials": [entry.serial for entry in ready]},
        )
    if not ready:
        unready = "".join(f" {entry.serial} is {entry.state}." for entry in entries)
        fix = _FIXES.get(entries[0].state) if entries else None
        raise AndroidError(
            Code.NO_DEVICE,
            f"No ready Android device is connected.{unready}",
            fix or f"Plug in a phone with USB debugging on, or use start_emulator or connect_device. {JVM_HINT}",
        )
    return ready[0]


def not_ready(serial: str, state: str) -> AndroidError:
    fix = _FIXES.get(state, "Wait until list_devices shows it as device.")
    return AndroidError(Code.DEVICE_NOT_READY, f"{serial} is {state}.", fix, details={"state": state})
