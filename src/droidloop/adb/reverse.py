"""`adb reverse`: a port on the device that leads to one on the adb server's machine, until the device disconnects."""

from __future__ import annotations

from droidloop.adb.client import Adb
from droidloop.adb.server import read_message
from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted


def list_reverses(adb: Adb) -> dict[str, str]:
    """The host's end by the device's end, both in adb's spelling, such as `tcp:8081`."""
    with adb.open("reverse:list-forward") as stream:
        rows = map(str.split, read_message(stream).splitlines())
    return {row[-2]: row[-1] for row in rows if len(row) > 1}


def set_reverse(adb: Adb, device_end: str, host_end: str | None = None) -> None:
    """Without a `host_end` it is removed, if it is still there."""
    if host_end is None and device_end not in list_reverses(adb):
        return
    request = f"forward:{device_end};{host_end}" if host_end else f"killforward:{device_end}"
    with adb.open(f"reverse:{request}") as stream:
        if stream.read(4) != b"OKAY":
            message = f"The device refused to reverse {device_end}: {quoted(read_message(stream))}"
            raise AndroidError(Code.ADB_COMMAND_FAILED, message, "Use a port that no app on the device listens on.")
