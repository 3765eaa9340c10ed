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
    shown = node.shown_range
    if not (node.range and shown and node.identity and shown.minimum < shown.maximum):
        raise AndroidError(Code.UNSUPPORTED, "This slider does not report its range.", "Use swipe.")
    wanted = _value(text, shown)
    # Views count in whole steps, and would round down.
    value = round(wanted * node.range.maximum / shown.maximum) if node.short_class == "RatingBar" else wanted
    before = session.recent_view()
    session.ui.set_range(node.identity, value, _drag(node, shown, wanted, y))
    settled = session.settle(before, expect_change=False)
    after = next((each.shown_range for each in settled.view.screen.nodes if each.identity == node.identity), None)
    now = after.current if after else wanted
    if now == shown.current and abs(wanted - now) > _nearest_step(shown):
        raise AndroidError(Code.TEXT_MISMATCH, f"The slider stayed at {now:g}.", "It may be read-only; else use swipe.")
    return now, settled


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
