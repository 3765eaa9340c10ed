"""Letting apps reach a server on this machine as `localhost`."""

from __future__ import annotations

from droidloop.adb.reverse import list_reverses, set_reverse
from droidloop.device.device import Device
from droidloop.device.restore import REVERSE, remember_undo


def reversed_ports(device: Device) -> list[int]:
    """The device's ports that lead to the same port on this machine."""
    same = (end.removeprefix("tcp:") for end, host_end in list_reverses(device.adb).items() if end == host_end)
    return sorted(int(port) for port in same if port.isdecimal())


def reverse_port(device: Device, port: int, *, replace: bool = True) -> int | None:
    """Returns the port on this machine that it leads to. Without `replace`, one that leads elsewhere stays so."""
    end = f"tcp:{port}"
    before = list_reverses(device.adb).get(end)
    if before and not replace:
        host_port = before.removeprefix("tcp:")
        return int(host_port) if host_port.isdecimal() else None
    if before != end:
        remember_undo(device, f"reverse port {port}", [REVERSE, end, before] if before else [REVERSE, end])
        set_reverse(device.adb, end, end)
    return port
