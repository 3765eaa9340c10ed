"""Taps and strokes."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta, field

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Coordinate
from droidloop.device.ui.gestures import long_press_seconds
from droidloop.formats.screen.selector import Selector
from droidloop.formats.screen.touch import touch_point
from droidloop.runtime.action import Action, ActionContext
from droidloop.runtime.aiming import locate, reach
from droidloop.runtime.element import Match, MatchResult, Point, Target, check_choice
from droidloop.runtime.observer import Observation

Duration = Annotated[float, Meta(gt=0, le=60)]
# Long enough for a view to show its pressed state, and far below a long press.
TAP_SECONDS = 0.03


def touch_element(action: ActionContext, match: Match, hold: float = TAP_SECONDS) -> Match:
    """Bring an element into view if need be, and touch it. Returns it as it was when touched."""
    match = reach(action, match)
    action.aim(match.view, match.node)
    action.session.ui.tap(*touch_point(match.view, match.node), hold)
    return match


def _touch_point(action: ActionContext, x: int, y: int, hold: float) -> str:
    action.aim_at_point(x, y)
    action.session.ui.tap(x, y, hold)
    return f"{x},{y}"


class Tapped(Observation, kw_only=True):
    x: int
    y: int


class Tap(Action[Tapped], kw_only=True):
    """Tap a point, in device pixels. Prefer click_element."""

    x: Coordinate
    y: Coordinate

    def perform(self, action: ActionContext) -> Tapped:
        where = _touch_point(action, self.x, self.y, TAP_SECONDS)
        return Tapped(serial=action.device.serial, summary=f"tapped {where}", x=self.x, y=self.y)


class ClickElement(Action[MatchResult], kw_only=True):
    """Tap an element. Reports the screen's changes, crashes, toasts and HTTP calls."""

    target: Target | None = None
    selector: Selector | None = None

    def __post_init__(self) -> None:
        check_choice(self.target, self.selector, required=True)

    def perform(self, action: ActionContext) -> MatchResult:
        match = touch_element(action, locate(action, self.target, self.selector))
        result = MatchResult(serial=action.device.serial, summary=f"tapped {match.name}")
        result.set_match(match)
        return result


class LongPressed(MatchResult, kw_only=True):
    duration: float
    x: int | None = None
    y: int | None = None


class LongPress(Action[LongPressed], kw_only=True):
    """Press and hold an element, or the point x, y.

    The hold lasts `duration`, and at least long enough for the device's touch-and-hold delay.
    """

    target: Target | None = None
    selector: Selector | None = None
    x: Coordinate | None = None
    y: Coordinate | None = None
    duration: Duration = 0.5

    def __post_init__(self) -> None:
        check_choice(self.target, self.selector, required=False)
        if not (self.target or self.selector) and (self.x is None or self.y is None):
            raise AndroidError(Code.INVALID_INPUT, "There is nothing to press.", "Give target, selector, or x and y.")

    def perform(self, action: ActionContext) -> LongPressed:
        result = LongPressed(serial=action.device.serial, duration=self.duration)
        hold = max(self.duration, long_press_seconds(action.device))
        if self.target or self.selector:
            match = touch_element(action, locate(action, self.target, self.selector), hold)
            result.set_match(match)
            result.summary = f"held {match.name}"
        else:
            assert self.x is not None and self.y is not None
            result.x, result.y = self.x, self.y
            result.summary = f"held {_touch_point(action, self.x, self.y, hold)}"
        return result


class Stroked(Observation, kw_only=True):
    start: Point = field(name="from")
    to: Point
    duration: float


class _Stroke(Action[Stroked], kw_only=True):
    from_x: Coordinate
    from_y: Coordinate
    to_x: Coordinate
    to_y: Coordinate
    duration: Duration = 0.5

    def _stroked(self, action: ActionContext, verb: str) -> Stroked:
        return Stroked(
            serial=action.device.serial,
            summary=f"{verb} {self.from_x},{self.from_y} to {self.to_x},{self.to_y}",
            start=Point(self.from_x, self.from_y),
            to=Point(self.to_x, self.to_y),
            duration=self.duration,
        )


class Swipe(_Stroke, kw_only=True):
    """Swipe between two points, in device pixels."""

    def perform(self, action: ActionContext) -> Stroked:
        if abs(self.to_x - self.from_x) > abs(self.to_y - self.from_y):
            action.aim_at_row(self.from_y)
        else:
            action.glance()
        action.session.ui.swipe(self.from_x, self.from_y, self.to_x, self.to_y, self.duration)
        return self._stroked(action, "swiped")


class Drag(_Stroke, kw_only=True):
    """Hold a point until it is picked up, then move it to another."""

    def perform(self, action: ActionContext) -> Stroked:
        action.aim_at_row(self.from_y)
        action.session.ui.drag(self.from_x, self.from_y, self.to_x, self.to_y, self.duration)
        return self._stroked(action, "dragged")
