"""Recorded scrolls as a flow's commands.

How far a stroke goes differs from device to device, so a scroll is saved as a search for the element that it led to.
"""

from __future__ import annotations

from droidloop.device.journal import Step
from droidloop.formats.maestro.patterns import literal_pattern
from droidloop.formats.maestro.writer import Data
from droidloop.formats.screen.locator import Locator
from droidloop.formats.screen.model import Rect
from droidloop.formats.screen.scrolling import Direction, stroke_across
from droidloop.operations.flow.export import selectors

# By the direction of the finger: Maestro names the direction in which the list goes on.
_ONWARD = {"up": "DOWN", "down": "UP", "left": "RIGHT", "right": "LEFT"}
_OPPOSITE = {"up": "down", "down": "up", "left": "right", "right": "left"}


class Scrolls:
    """Holds scrolls back until it is known what they were for."""

    def __init__(self) -> None:
        self._held: list[Step] = []
        self._scrolled: dict[str, str] = {}
        """The last direction on each screen where a replay may stand at another offset than the recording did."""

    def add(self, step: Step) -> list[Data]:
        until = step.arguments.get("until")
        if not _is_searchable(step):
            commands = self.flush()
            if until and step.outcome == "done":
                return commands + self._repeat_until(step, selectors.target_selector(until))
            return commands + self._strokes([step])
        self._held.append(step)
        return self._search(step, selectors.target_selector(until)) if until and step.outcome == "done" else []

    def note_stroke(self, step: Step, finger: str) -> None:
        self._scrolled[_screen(step)] = finger

    def before(self, step: Step) -> list[Data]:
        """The commands that bring a step's element into view."""
        element = step.element
        may_be_out_of_view = element and element.scrolls and (self._held or _screen(step) in self._scrolled)
        if element and may_be_out_of_view and (goal := _goal(element)):
            return self._search(step, goal)
        return self.flush()

    def flush(self) -> list[Data]:
        held, self._held = self._held, []
        return self._strokes(held)

    def _search(self, step: Step, goal: selectors.Selector) -> list[Data]:
        held, self._held = self._held, []
        fingers = [_finger(each) for each in held]
        screen = _screen(step)
        finger = fingers[-1] if fingers else self._scrolled.get(screen, "up")
        is_sure = (
            len(set(fingers)) == 1 and screen not in self._scrolled and all(each.outcome == "done" for each in held)
        )
        self._scrolled[screen] = finger
        search: dict[str, Data] = {"element": selectors.short(goal), "direction": _ONWARD[finger]}
        if is_sure:
            return [{"scrollUntilVisible": search}]
        back = {**search, "direction": _ONWARD[_OPPOSITE[finger]]}
        return [{"scrollUntilVisible": {**search, "optional": True}}, {"scrollUntilVisible": back}]

    def _repeat_until(self, step: Step, goal: selectors.Selector) -> list[Data]:
        loop: Data = {"times": 50, "while": {"notVisible": selectors.short(goal)}, "commands": self._strokes([step])}
        return [{"repeat": loop}, {"assertVisible": selectors.short(goal)}]

    def _strokes(self, steps: list[Step]) -> list[Data]:
        commands: list[Data] = []
        for step in steps:
            self.note_stroke(step, _finger(step))
            area = Rect(*step.element.bounds) if step.element else Rect(0, 0, *(step.screen_size or (0, 0)))
            # Where the list is not known, a short stroke is the likelier to start on it.
            amount = min(step.arguments.get("amount", 0.7), 1 if step.element else 0.5)
            commands.append(swipe(*stroke_across(area, _finger(step), amount), step))
        return commands


def swipe(start: tuple[int, int], end: tuple[int, int], step: Step) -> Data:
    first, last = (selectors.screen_point(each, step.screen_size) for each in (start, end))
    return {"swipe": {"start": first, "end": last, "duration": round(step.arguments.get("duration", 0.5) * 1000)}}


def _is_searchable(step: Step) -> bool:
    """Maestro's search strokes from the middle of the screen."""
    if step.element is None:
        return _finger(step) in ("up", "down") or "until" in step.arguments
    return Rect(*step.element.bounds).contains(*Rect(0, 0, *(step.screen_size or (0, 0))).center)


def _goal(element: Locator) -> selectors.Selector | None:
    if element.row:
        by_row = selectors.in_its_row(element) if element.has_name else None
        return by_row or {"text": literal_pattern(element.row.text)}
    return selectors.named(element) if element.index is None else None


def _finger(step: Step) -> Direction:
    finger: Direction = step.arguments.get("direction") or "up"
    return finger


def _screen(step: Step) -> str:
    return " ".join(step.screen.required) if step.screen else ""
