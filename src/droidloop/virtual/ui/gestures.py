"""What a finger does to the screen."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from droidloop.virtual.controls import Input
from droidloop.virtual.ui.views import View

if TYPE_CHECKING:
    from droidloop.virtual.system.android import Android

TOUCH_SLOP = 21
# VelocityTracker looks back this far.
RESTING_MS = 100
MIN_FLING_SPEED, MAX_FLING_SPEED = 131, 21_000
INJECT_REFUSED = (
    "Injecting input events requires the caller (or the source of the instrumentation, if any) "
    "to have the INJECT_EVENTS permission."
)


class Gestures:
    def __init__(self, android: "Android") -> None:
        self.finger_down: tuple[int, int, float] | None = None
        self._android = android

    def touch(self, x: int, y: int, milliseconds: int = 0) -> None:
        android, screen = self._android, self._android.screen
        timeout = android.settings["secure"].get("long_press_timeout", "400" if android.api >= 30 else "500")
        long = milliseconds >= int(timeout)
        android.record.inputs.append(Input("long_press" if long else "tap", (x, y)))
        view = self._view_at(x, y, lambda view: "clickable" in view.states)
        if view is None:
            window, activity = screen.active_window, screen.activity
            if activity and activity.dialog and window and not window.root.bounds.contains(x, y):
                activity.dialog = None
                screen.changed()
        elif view.input and screen.activity:
            screen.activity.focused, screen.keyboard_shown = view.input, True
            view.input.move_to(len(view.input.text))
            screen.changed()
        elif action := (long and view.on_long_click) or view.on_click:
            action()
            screen.changed()

    def swipe(
        self, x1: int, y1: int, x2: int, y2: int, milliseconds: int, fling: bool = True, rests: bool = False
    ) -> None:
        """Move at a steady speed. A list glides on, unless this is a drag (no `fling`) or the finger `rests` first."""
        screen = self._android.screen
        if math.hypot(x2 - x1, y2 - y1) <= TOUCH_SLOP:
            self.touch(x1, y1, milliseconds)
            return
        self._android.record.inputs.append(Input("swipe" if fling else "drag", (x1, y1, x2, y2, milliseconds)))
        distance = abs(y1 - y2) - TOUCH_SLOP
        view = self._view_at(x1, y1, lambda view: view.scroller)
        if screen.awake and screen.locked and y1 - y2 > 300:
            screen.dismiss_keyguard()
        elif view and (scroller := view.scroller) and distance > 0:
            if fling and not rests:
                distance += _fling_distance(abs(y1 - y2) * 1000 / max(milliseconds, 1))
            offset = max(0, min(scroller.limit, scroller.offset + (distance if y1 > y2 else -distance)))
            if offset != scroller.offset:
                scroller.offset = offset
                screen.changed()

    def _view_at(self, x: int, y: int, wanted: Callable[[View], object]) -> View | None:
        screen = self._android.screen
        window = next((window for window in reversed(screen.windows) if window.root.bounds.contains(x, y)), None)
        return window.root.find(x, y, wanted) if window and not screen.frozen else None


def _fling_distance(speed: float) -> int:
    """How far a list glides on: the curve of Android's OverScroller, at 420 dpi."""
    if speed < MIN_FLING_SPEED:
        return 0
    friction = 0.015 * 9.80665 * 39.37 * 420 * 0.84
    rate = math.log(0.78) / math.log(0.9)
    return int(friction * math.pow(0.35 * min(speed, MAX_FLING_SPEED) / friction, rate / (rate - 1)))
