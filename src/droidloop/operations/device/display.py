"""Rotation and touch marks. Both are settings, which configure_device can restore."""

from __future__ import annotations

from typing import Literal

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import DeviceResult
from droidloop.device.display import read_rotation
from droidloop.device.restore import get_setting, put_setting
from droidloop.runtime.action import Action, ActionContext
from droidloop.runtime.observer import Observation
from droidloop.runtime.operation import Context, DeviceOperation

_ROTATIONS = ("natural", "left", "upsidedown", "right")
_OTHER_NAMES = {"portrait": "natural", "landscape": "left"}
_ROTATION_SECONDS = 2


class Rotated(Observation, kw_only=True):
    orientation: str


class SetOrientation(Action[Rotated], kw_only=True):
    """Rotate the display and lock it there. configure_device's restore undoes it."""

    orientation: Literal["natural", "left", "right", "upsidedown", "portrait", "landscape"]

    def perform(self, action: ActionContext) -> Rotated:
        device = action.device
        action.glance()
        name = _OTHER_NAMES.get(self.orientation, self.orientation)
        rotation = _ROTATIONS.index(name)
        put_setting(device, "system", "accelerometer_rotation", "0")
        put_setting(device, "system", "user_rotation", str(rotation))
        rotated = device.deadline.poll(lambda: read_rotation(device) == rotation, _ROTATION_SECONDS)
        notes = [] if rotated else ["the app in front keeps its own orientation, so the display has not turned yet"]
        return Rotated(serial=device.serial, summary=f"orientation {name}", notes=notes, orientation=name)


class TouchMarks(DeviceResult, kw_only=True):
    enabled: bool


class SetInputVisualization(DeviceOperation[TouchMarks], kw_only=True):
    """Show or hide touch marks and the pointer's position."""

    enabled: bool

    def run(self, ctx: Context) -> TouchMarks:
        ctx.device.refuse_on_jvm("does not draw touches")
        value = str(int(self.enabled))
        for key in ("show_touches", "pointer_location"):
            put_setting(ctx.device, "system", key, value)
            if get_setting(ctx.device, "system", key) != value:
                message = f"The device did not keep the setting {key}."
                raise AndroidError(Code.ADB_COMMAND_FAILED, message, "Change it in the developer options.")
        return TouchMarks(serial=ctx.device.serial, enabled=self.enabled)
