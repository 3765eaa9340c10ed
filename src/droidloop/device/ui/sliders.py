"""Setting a slider or a rating bar to a value."""

from __future__ import annotations

import math
import re

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted
from droidloop.device.ui.session import Session, Settled
from droidloop.formats.screen.model import Node, Range

_VALUE = re.compile(r"\s*([-+]?\d{0,12}[.]?\d{1,12})\s*(%?)\s*")
# Longer than any device's touch slop, so that the stroke counts as a drag.
_DRAG_PIXELS = 60


def set_slider(session: Session, node: Node, text: str, y: int) -> tuple[float, Settled]:
    """Returns the value that it has afterwards: a slider with steps takes the nearest. `y` is where to touch it."""
    if session.ui.is_plain:
        message = f"Plain ADB cannot set a slider, and it is in use because {session.ui.limitation}."
        raise AndroidError(Code.UNSUPPORTED, message, "Use swipe, or run doctor to get the helper going.")
    if not (node.range and node.identity and node.range.minimum < node.range.maximum):
        raise AndroidError(Code.UNSUPPORTED, "This slider does not report its range.", "Use swipe.")
    steps = _steps_per_unit(node, node.range)
    shown = Range(*(each / steps for each in node.range))
    wanted = _value(text, shown)
    # Views count in whole steps, and would round down.
    value = round(wanted * steps) if node.short_class == "RatingBar" else wanted
    before = session.recent_view()
    session.ui.set_range(node.identity, value, _drag(node, shown, wanted, y))
    settled = session.settle(before, expect_change=False)
    after = next((each.range for each in settled.view.screen.nodes if each.identity == node.identity), None)
    now = after.current / steps if after else wanted
    if now == shown.current and abs(wanted - now) > _nearest_step(shown):
        raise AndroidError(Code.TEXT_MISMATCH, f"The slider stayed at {now:g}.", "It may be read-only; else use swipe.")
    return now, settled


def _steps_per_unit(node: Node, limits: Range) -> float:
    """A rating bar's range counts its steps. Only its state, such as "2.5 stars out of 5", tells how many stars."""
    numbers = re.findall(r"\d+(?:[.,]\d+)?", node.state_description) if node.short_class == "RatingBar" else []
    stars = max((float(number.replace(",", ".")) for number in numbers), default=0)
    return limits.maximum / stars if stars and "%" not in node.state_description else 1


def _value(text: str, limits: Range) -> float:
    found = _VALUE.fullmatch(text)
    value = float(found[1]) if found else math.nan
    if found and found[2]:
        value = limits.minimum + (limits.maximum - limits.minimum) * value / 100
    if not limits.minimum <= value <= limits.maximum:
        message = f"This slider takes a number from {limits.minimum:g} to {limits.maximum:g}, not {quoted(text, 40)}."
        raise AndroidError(Code.INVALID_INPUT, message, 'Give one, or a share of its range such as "50%".')
    return value


def _nearest_step(limits: Range) -> float:
    """How far a value may be from the one that a slider with few steps snaps it to."""
    return (limits.maximum - limits.minimum) / 8


def _drag(node: Node, limits: Range, value: float, y: int) -> tuple[int, int, int, int]:
    bounds, share = node.bounds, (value - limits.minimum) / (limits.maximum - limits.minimum)
    end = bounds.left + round((bounds.width - 1) * share)
    start = end + _DRAG_PIXELS if share < 0.5 else end - _DRAG_PIXELS
    return min(max(start, bounds.left), bounds.right - 1), y, end, y
