"""Stopping an app."""

from __future__ import annotations

from typing import Literal

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Package
from droidloop.device.apps.foreground import current_app, process_ids
from droidloop.device.apps.packages import force_stop, require_package
from droidloop.device.apps.users import user_option
from droidloop.device.device import Device
from droidloop.device.ui.keys import KEY_CODES
from droidloop.runtime.action import Action, ActionContext
from droidloop.runtime.default_app import resolve_package
from droidloop.runtime.observer import Observation

_KILL_SECONDS = 10


class Stopped(Observation, kw_only=True):
    package: str
    stopped: bool


class StopApp(Action[Stopped], kw_only=True):
    """Stop an app. mode kill ends its process as the system would, so that launch_app restores its task."""

    package: Package | None = None
    mode: Literal["force", "kill"] = "force"

    leaves_app = checks_itself = True

    def perform(self, action: ActionContext) -> Stopped:
        device = action.device
        package = action.subject = resolve_package(action.ctx, self.package)
        # Both commands succeed silently for a package that does not exist.
        require_package(device, package)
        action.end_run()
        if self.mode == "kill":
            _kill_in_background(device, package)
        else:
            force_stop(device, package)
        summary = f"{'killed' if self.mode == 'kill' else 'stopped'} {package}"
        return Stopped(serial=device.serial, summary=summary, package=package, stopped=True)


def _kill_in_background(device: Device, package: str) -> None:
    if current_app(device).package == package:
        device.adb.run("input", "keyevent", str(KEY_CODES["home"]))

    def killed() -> bool:
        # It spares a process until the activity has stopped and saved its state.
        device.adb.run("am", "kill", *user_option(device), package)
        return not process_ids(device, package)

    if not device.deadline.poll(killed, _KILL_SECONDS):
        message = f"Android would not kill {package}: it may have a foreground service or a visible window."
        raise AndroidError(Code.ADB_COMMAND_FAILED, message, "End that work first, or use mode force.")
