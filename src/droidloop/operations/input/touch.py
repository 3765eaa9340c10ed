"""Taps and strokes."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta, field

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Coordinate
from droidloop.formats.screen.match import require_enabled, touch_point
from droidloop.formats.screen.selector import Selector
from droidloop.runtime.action import Action, Turn
from droidloop.runtime.element import Match, MatchResult, Point, Target, check_choice, find
from droidloop.runtime.observer import Observation

Duration = Annotated[float, Meta(gt=0, le=60)]
# Long enough for a view to show its pressed state, and far below a long press.
TAP_SECONDS = 0.03
# Android's longest default before a press counts as long is 0.5 s, so a hold of exactly that would be a race.
_LONG_PRESS_MARGIN_SECONDS = 0.1


def touch_element(turn: Turn, match: Match, hold: float = TAP_SECONDS) -> None:
    require_enabled(match.view, match.node)
    x, y = touch_point(match.view, match.node)
    turn.aim(match.view, match.node)
    turn.session.ui.tap(x, y, hold)


def _touch_point(turn: Turn, x: int, y: int, hold: float) -> str:
    """Touch a point, and say what it was on the screen that the caller last saw."""
    view = turn.session.recent_view()
    element = view.element_at(x, y) if view else None
    if view and element:
        turn.aim(view, element.node)
    turn.session.ui.tap(x, y, hold)
    return f"{x},{y}"


class Tapped(Observation, kw_only=True):
    x: int
    y: int


class Tap(Action[Tapped], kw_only=True):
    """Tap a point, in device pixels. Prefer click_element."""

    x: Coordinate
    y: Coordinate

    def perform(self, turn: Turn) -> Tapped:
        where = _touch_point(turn, self.x, self.y, TAP_SECONDS)
        return Tapped(serial=turn.device.serial, summary=f"tapped {where}", x=self.x, y=self.y)


class ClickElement(Action[MatchResult], kw_only=True):
    """Tap an element. Reports the screen's changes, crashes, toasts and HTTP calls."""

    target: Target | None = None
    selector: Selector | None = None

    def __post_init__(self) -> None:
        check_choice(self.target, self.selector, required=True)

    def perform(self, turn: Turn) -> MatchResult:
        match = find(turn.read(), self.target, self.selector)
        touch_element(turn, match)
        result = MatchResult(serial=turn.device.serial, summary=f"tapped {match.name}")
        result.set_match(match)
        return result


class LongPressed(MatchResult, kw_only=True):
    duration: float
    x: int | None = None
    y: int | None = None


class LongPress(Action[LongPressed], kw_only=True):
    """Press and hold an element, or the point x, y."""

    target: Target | None = None
    selector: Selector | None = None
    x: Coordinate | None = None
    y: Coordinate | None = None
    duration: Duration = 0.5

    def __post_init__(self) -> None:
        check_choice(self.target, self.selector, required=False)
        if not (self.target or self.selector) and (self.x is None or self.y is None):
            raise AndroidError(Code.INVALID_INPUT, "There is nothing to press.", "Give target, selector, or x and y.")

    def perform(self, turn: Turn) -> LongPressed:
        result = LongPressed(serial=turn.device.serial, duration=self.duration)
        hold = self.duration + _LONG_PRESS_MARGIN_SECONDS
        if self.target or self.selector:
            match = find(turn.read(), self.target, self.selector)
            touch_element(turn, match, hold)
            result.set_match(match)
            result.summary = f"held {match.name}"
        else:
            assert self.x is not None and self.y is not None
            result.x, result.y = self.x, self.y
            result.summary = f"held {_touch_point(turn, self.x, self.y, hold)}"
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

    def _stroked(self, turn: Turn, verb: str) -> Stroked:
        return Stroked(
            serial=turn.device.serial,
            summary=f"{verb} {self.from_x},{self.from_y} to {self.to_x},{self.to_y}",
            start=Point(self.from_x, self.from_y),
            to=Point(self.to_x, self.to_y),
            duration=self.duration,
        )


class Swipe(_Stroke, kw_only=True):
    """Swipe between two points, in device pixels."""

    def perform(self, turn: Turn) -> Stroked:
        turn.session.ui.swipe(self.from_x, self.from_y, self.to_x, self.to_y, self.duration)
        return self._stroked(turn, "swiped")


class Drag(_Stroke, kw_only=True):
    """Hold a point until it is picked up, then move it to another."""

    def perform(self, turn: Turn) -> Stroked:
        turn.session.ui.drag(self.from_x, self.from_y, self.to_x, self.to_y, self.duration)
        return self._stroked(turn, "dragged")
