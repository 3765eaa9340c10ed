"""HTTP mocks and swapped code end with the app's process. This loads mocks into the next one, or reports the loss."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from droidloop.core.errors import AndroidError, Code
from droidloop.device.apps.foreground import process_ids
from droidloop.device.debugger.mock_rules import Mocks, count_uses, load_mocks, save_mocks, send_rules
from droidloop.device.debugger.swapped import load_swapped
from droidloop.device.device import Device

if TYPE_CHECKING:
    from droidloop.device.apps.activities import Launch
    from droidloop.runtime.operation import Context


def lost_injections(device: Device, package: str) -> list[str]:
    """Notes for a reply, if the app's process has restarted without its mocks or swapped code."""
    mocks, swapped = load_mocks(device, package), load_swapped(device, package)
    try:
        pids = process_ids(device, package) if mocks or swapped else []
    except AndroidError:
        # This follows an action, which must be reported whatever else fails.
        return ["warning: it could not be checked that the app still has its HTTP mocks or swapped code"]
    if not pids:
        return []
    process, notes = (device.connection.boot_id, pids[0]), []
    if swapped and swapped.process != process:
        notes.append("warning: the app was restarted with the build from before the swap; use run_app")
    if mocks and mocks.rules and mocks.process != process:
        notes.append("warning: the app was restarted without its HTTP mocks; mock_http with no rule loads them again")
    elif mocks:
        notes += mocks.warnings
    return notes


def keep_mock_counts(device: Device, package: str) -> None:
    """Before a wipe, which takes the app's own count of each rule's uses with it."""
    if mocks := load_mocks(device, package):
        count_uses(device, package, mocks)
        save_mocks(device, package, mocks)


def start_with_mocks(ctx: Context, package: str, start: Callable[..., Launch], *, is_certain: bool) -> Launch:
    """`start` takes further options for `am start`. Unless `is_certain`, it may open another app."""
    device = ctx.device
    mocks = load_mocks(device, package)
    if mocks is None or process_ids(device, package):
        return start()
    from droidloop.device.debugger.interceptor import load_at_start, load_into_running
    from droidloop.runtime.okhttp import changed_client

    client_code = partial(changed_client, ctx)
    send_rules(device, package, mocks)
    try:
        if is_certain and f" {package}/" not in device.adb.run("dumpsys", "activity", "activities"):
            return load_at_start(device, package, mocks, client_code, lambda: start("-D"))
        # Waiting for a debugger force-stops the app first, which would discard the task's saved state.
        launch = start()
        for pid in process_ids(device, package):
            load_into_running(device, package, pid, mocks, client_code)
        return launch
    except AndroidError as error:
        if error.code in (Code.UNSUPPORTED, Code.DEVICE_BUSY, Code.DEBUGGER_FAILED):
            # Otherwise every launch would fail until they expire.
            save_mocks(device, package, Mocks())
            error.message = f"The HTTP mocks could not be loaded, and were dropped. {error.message}"
        raise
