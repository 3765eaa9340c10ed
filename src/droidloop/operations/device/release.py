"""Stopping the helper, and shutting down an emulator or a JVM device."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta

from droidloop.adb.devices import DeviceEntry
from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import DeviceResult, Reply
from droidloop.core.settings import Settings
from droidloop.device.emulator import Emulators, is_emulator
from droidloop.device.jvm.launcher import shut_down
from droidloop.device.jvm.servers import JvmServer
from droidloop.device.ui.selection import release_helper
from droidloop.runtime.operation import Context, DeviceOperation

_SHUTDOWN_SECONDS = 90


class Released(DeviceResult, kw_only=True):
    helper_stopped: bool
    shut_down: bool = False

    def describe(self, reply: Reply) -> None:
        if self.shut_down:
            reply.line(f"shut down {self.serial}")
        else:
            reply.line("stopped the helper" if self.helper_stopped else "the helper was not running")


class ReleaseDevice(DeviceOperation[Released], kw_only=True):
    """Free a device for another UI automation tool, or shut an emulator or JVM device down.

    It stops the on-device helper, which the next UI operation starts again. Settings stay as they are:
    configure_device with `restore` puts them back.
    """

    shutdown: Annotated[bool, Meta(description="Shut the emulator or JVM device down too")] = False

    def time_limit(self, settings: Settings) -> float:
        return max(_SHUTDOWN_SECONDS if self.shutdown else 0, settings.timeout_seconds)

    def run(self, ctx: Context) -> Released:
        if not self.shutdown:
            return Released(serial=ctx.device.serial, helper_stopped=_stop_helper(ctx))
        server = ctx.runner.devices.server
        named = ctx.serial or ctx.settings.default_serial
        stuck = _stuck_emulator(server.devices(ctx.deadline), named) if named and is_emulator(named) else None
        if not stuck and isinstance(jvm := ctx.device.adb.server, JvmServer):
            shut_down(ctx.settings, jvm, ctx.deadline)
            return Released(serial=jvm.entry.serial, helper_stopped=True, shut_down=True)
        serial = stuck or ctx.device.serial
        if not is_emulator(serial):
            message = f"{serial} is not a local emulator, and nothing here could turn it on again."
            raise AndroidError(Code.UNSUPPORTED, message, "Leave shutdown out.")
        # A helper that was still running would be saved in the snapshot, holding UiAutomation.
        stopped = not stuck and _stop_helper(ctx)
        Emulators(server, ctx.settings, ctx.deadline).shut_down(serial)
        return Released(serial=serial, helper_stopped=stopped, shut_down=True)


def _stuck_emulator(entries: list[DeviceEntry], serial: str | None) -> str | None:
    """The named device, if it never became ready. Its console still works."""
    return next((entry.serial for entry in entries if entry.serial == serial and entry.state != "device"), None)


def _stop_helper(ctx: Context) -> bool:
    with ctx.device.lock():
        return release_helper(ctx.device)
