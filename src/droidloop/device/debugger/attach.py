"""Attaching to an app's process for a moment."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

from droidloop.core.errors import AndroidError, Code
from droidloop.device.apps.foreground import process_ids
from droidloop.device.apps.packages import require_package
from droidloop.device.debugger.vm import Vm
from droidloop.device.debugger.wire import Connection
from droidloop.device.device import Device

# After a debugger leaves, and while a process starts, the agent needs a moment before it accepts one.
_ACCEPT_SECONDS = 2
_POLL_SECONDS = 0.03


def require_debuggable(device: Device, package: str) -> None:
    if not require_package(device, package).debuggable:
        raise AndroidError(Code.UNSUPPORTED, f"{package} is not debuggable.", "Install a debug build with run_app.")


def running_pid(device: Device, package: str) -> int:
    if pids := process_ids(device, package):
        return pids[0]
    raise AndroidError(Code.APP_NOT_RUNNING, f"{package} is not running.", "Start it with launch_app.")


@contextmanager
def attached(device: Device, pid: int) -> Iterator[Vm]:
    with device.lock("debugger"):
        connection = _connect(device, pid)
        with connection.stream:
            yield Vm(connection)


def _connect(device: Device, pid: int) -> Connection:
    give_up = time.monotonic() + _ACCEPT_SECONDS
    while True:
        stream = None
        try:
            stream = device.adb.open(f"jdwp:{pid}")
            return Connection(stream)
        except AndroidError as error:
            if stream:
                stream.close()
            if error.code not in (Code.CONNECTION_LOST, Code.ADB_COMMAND_FAILED):
                raise
            if time.monotonic() > give_up:
                raise _turned_away(pid) if stream else _not_listed(pid, error) from None
        device.deadline.sleep(_POLL_SECONDS)


def _turned_away(pid: int) -> AndroidError:
    # ART accepts a second debugger and then hangs up on it.
    return AndroidError(
        Code.DEVICE_BUSY,
        f"Another debugger, such as Android Studio's, is attached to process {pid}. It was left alone.",
        "Detach that debugger or close the IDE, then try again.",
    )


def _not_listed(pid: int, cause: AndroidError) -> AndroidError:
    if cause.code is Code.CONNECTION_LOST:
        return cause
    return AndroidError(Code.DEBUGGER_FAILED, f"Process {pid} accepts no debugger.", "Restart the app with run_app.")
