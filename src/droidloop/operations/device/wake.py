"""Turning the screen on, and dismissing a lock screen that asks for nothing."""

from __future__ import annotations

from msgspec import field

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import DeviceResult, Record, Reply
from droidloop.device.apps.foreground import App, current_app, read_keyguard
from droidloop.device.device import Device
from droidloop.device.display import is_screen_on, read_display
from droidloop.device.ui.keys import KEY_CODES
from droidloop.runtime.default_app import with_pid
from droidloop.runtime.element import Point
from droidloop.runtime.operation import Context, DeviceOperation

_SWIPE_SECONDS = 0.3
_REACTION_SECONDS = 2


class Awake(DeviceResult, kw_only=True):
    awake: bool


class WakeDevice(DeviceOperation[Awake], kw_only=True):
    """Turn the screen on."""

    def run(self, ctx: Context) -> Awake:
        _wake(ctx.device)
        return Awake(serial=ctx.device.serial, awake=True)


class UnlockSwipe(Record):
    start: Point = field(name="from")
    to: Point
    duration: float


class Unlocked(Awake, kw_only=True):
    was_screen_on: bool
    swipe_performed: bool
    swipe: UnlockSwipe | None
    unlocked: bool
    current_app: App

    def describe(self, reply: Reply) -> None:
        reply.line(f"awake and {'unlocked' if self.unlocked else 'locked'}; {self.current_app}")


class WakeAndUnlock(DeviceOperation[Unlocked], kw_only=True):
    """Turn the screen on and swipe a lock screen away. It never enters a PIN, pattern or password."""

    def run(self, ctx: Context) -> Unlocked:
        device = ctx.device
        with device.lock():
            was_on = _wake(device)
            # A secure lock screen also yields to a swipe while a trusted place or a recent unlock holds it open.
            swipe = _swipe_up(device) if read_keyguard(device).showing else None
            unlocked = swipe is None or device.deadline.poll(
                lambda: not read_keyguard(device).showing, _REACTION_SECONDS
            )
        result = Unlocked(
            serial=device.serial,
            awake=True,
            was_screen_on=was_on,
            swipe_performed=swipe is not None,
            swipe=swipe,
            unlocked=unlocked,
            current_app=with_pid(ctx, current_app(device)),
        )
        if not unlocked:
            message = "The lock screen asks for a PIN, pattern or password."
            raise AndroidError(Code.DEVICE_LOCKED, message, "Ask the user to unlock the device.", result=result)
        return result


def _wake(device: Device) -> bool:
    """Returns whether the screen was on already."""
    if is_screen_on(device):
        return True
    device.adb.run("input", "keyevent", str(KEY_CODES["wakeup"]))
    if not device.deadline.poll(lambda: is_screen_on(device), _REACTION_SECONDS):
        raise AndroidError(Code.ADB_COMMAND_FAILED, "The screen did not turn on.", "Press the device's power button.")
    return False


def _swipe_up(device: Device) -> UnlockSwipe:
    display = read_display(device)
    x, start, end = display.width // 2, display.height * 85 // 100, display.height * 20 // 100
    device.adb.run("input", "swipe", *map(str, (x, start, x, end, round(_SWIPE_SECONDS * 1000))))
    return UnlockSwipe(Point(x, start), Point(x, end), _SWIPE_SECONDS)
