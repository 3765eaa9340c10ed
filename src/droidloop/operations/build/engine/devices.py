"""Gradle tasks that install. Left to itself, Gradle runs them on every connected device."""

from __future__ import annotations

from collections.abc import Sequence

from droidloop.core.errors import AndroidError, Code
from droidloop.device.apps.packages import find_package
from droidloop.device.jvm.servers import is_jvm_serial
from droidloop.device.ui.selection import release_helper
from droidloop.operations.build.engine.results import GradleResult
from droidloop.operations.build.engine.runner import NeedsDeviceError, run_gradle
from droidloop.project.gradle.tasks import uses_device
from droidloop.project.gradle.wrapper import ALLOW_DEVICE_TASKS, KEEP_INSTALLED, device_environ
from droidloop.runtime.operation import Context, OwnApp


def run_task(
    ctx: Context, task: str, arguments: Sequence[str], tail_bytes: int, kind: type[GradleResult]
) -> GradleResult:
    """If Gradle's graph holds a task that installs, it is run a second time, once the device has been checked."""

    def run(*, installs: bool, allowed: bool) -> GradleResult:
        if installs:
            _check_reachable(ctx)
            release_helper(ctx.device)
        # A task of the project's own may use a device under any name.
        serial = ctx.serial or ctx.settings.default_serial
        environ = (
            device_environ(serial, ctx.runner.devices.server.address) if serial and not is_jvm_serial(serial) else {}
        )
        return run_gradle(
            ctx,
            task,
            [*arguments, KEEP_INSTALLED] if installs else arguments,
            environ=environ | ALLOW_DEVICE_TASKS if allowed else environ,
            tail_bytes=tail_bytes,
            kind=kind,
        )

    try:
        return run(installs=uses_device([task, *arguments]), allowed=False)
    except NeedsDeviceError as error:
        if ctx.root is not ctx:
            message = f"{error.message} A batch does not install."
            raise AndroidError(Code.PERMISSION_DENIED, message, "Make that call alone.") from None
        for package in error.packages:
            installed = find_package(ctx.device, package)
            if installed and not installed.debuggable:
                ctx.permit(OwnApp(package, "Replacing an app that is not debuggable"))
    return run(installs=True, allowed=True)


def _check_reachable(ctx: Context) -> None:
    if ctx.device.is_jvm:
        raise AndroidError(
            Code.UNSUPPORTED, "Gradle cannot reach a JVM device.", "Use run_app, or a phone or an emulator."
        )
