"""Erasing an app's data, or the app."""

from __future__ import annotations

from collections.abc import Iterable

from droidloop.core.params import Package
from droidloop.core.result import DeviceResult, Reply
from droidloop.device.apps.packages import clear_data, uninstall
from droidloop.runtime.operation import Context, DeviceOperation, Effect, Need, OwnApp, ProjectName

_REMOVE_SECONDS = 120


class Uninstalled(DeviceResult, kw_only=True):
    package: str
    output: str

    def describe(self, reply: Reply) -> None:
        reply.line(f"uninstalled {self.package}")


class UninstallApp(DeviceOperation[Uninstalled], kw_only=True):
    """Uninstall an app and, unless keep_data is set, erase its data."""

    effect = Effect.DESTROY
    dangerous = True
    allowed_seconds = _REMOVE_SECONDS

    package: Package
    keep_data: bool = False

    def run(self, ctx: Context) -> Uninstalled:
        device = ctx.device
        with device.lock("install"):
            output = uninstall(device, self.package, keep_data=self.keep_data)
        return Uninstalled(serial=device.serial, package=self.package, output=output)


class Cleared(DeviceResult, kw_only=True):
    package: str
    cleared: bool
    output: str

    def describe(self, reply: Reply) -> None:
        reply.line(f"stopped {self.package}, erased its data and reset its permissions")


class ClearAppData(DeviceOperation[Cleared], kw_only=True):
    """Stop an app, erase its data and reset its permissions. Your project's app only."""

    effect = Effect.DESTROY
    allowed_seconds = _REMOVE_SECONDS

    package: Package
    project: ProjectName | None = None

    def needs(self, ctx: Context) -> Iterable[Need]:
        return [OwnApp(self.package, "Erasing data")]

    def run(self, ctx: Context) -> Cleared:
        device = ctx.device
        with device.lock():
            output = clear_data(device, self.package)
        return Cleared(serial=device.serial, package=self.package, cleared=True, output=output)
