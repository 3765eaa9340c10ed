"""Scrolling, by one stroke or until an element shows."""

from __future__ import annotations

import time
from typing import Annotated

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Seconds
from droidloop.core.result import counted, quoted
from droidloop.core.settings import Settings
from droidloop.device.ui.gestures import search_stroke
from droidloop.formats.screen.cover import narrowest_target, shown_part
from droidloop.formats.screen.match import matching_nodes, near_misses
from droidloop.formats.screen.model import Node, Rect
from droidloop.formats.screen.scrolling import OPPOSITES, Direction, content_of, main_list, stroke_across, stroke_area
from droidloop.formats.screen.selector import Selector
from droidloop.formats.screen.touch import find_spot, unreachable
from droidloop.formats.screen.view import View
from droidloop.operations.input.touch import Duration
from droidloop.runtime.action import Action, ActionContext
from droidloop.runtime.element import Match, MatchResult, Target, check_choice, find

# The end of the list that each direction of the finger leads to.
_ENDS: dict[Direction, str] = {"up": "bottom", "down": "top", "left": "right end", "right": "left end"}
# Android measures a fling's speed over the last 100 ms, so a finger that rests for longer starts none.
_REST_SECONDS = 0.15
_NUDGE_AMOUNT = 0.25
# In multiples of the narrowest touch target. A stroke within the touch slop would be a press on whatever is there.
_SHORTEST_STROKE = 3


class Scrolled(MatchResult, kw_only=True):
    direction: Direction
    amount: float
    strokes: int | None = None


class Scroll(Action[Scrolled], kw_only=True):
    """Scroll a list (default: the largest), or scroll until an element shows. direction is the finger's.

    `up` shows what is further down. With `until` and no direction, the list is searched to its end and then back to
    its start; so it is if the list is already at the end that `direction` leads to. Reaching the end is
    ELEMENT_NOT_FOUND; running out of time is TIMEOUT.
    """

    direction: Direction | None = None
    until: Annotated[str, Meta(min_length=1, max_length=4096, description="#id or label to find")] | None = None
    target: Target | None = None
    selector: Selector | None = None
    amount: Annotated[float, Meta(gt=0, le=1)] = 0.7
    duration: Duration = 0.5
    timeout: Seconds = 30

    def __post_init__(self) -> None:
        check_choice(self.target, self.selector, required=False)
        if not (self.direction or self.until):
            raise AndroidError(Code.INVALID_INPUT, "Give direction or until.", 'For example {"until": "About phone"}.')

    def time_limit(self, settings: Settings) -> float:
        return super().time_limit(settings) + (self.timeout if self.until else 0)

    def perform(self, action: ActionContext) -> Scrolled:
        view = action.read()
        match = find(view, self.target, self.selector) if self.target or self.selector else None
        container = _container(view, match.node if match else None, self.direction)
        area = stroke_area(view, container)
        if area is None:
            raise AndroidError(Code.ELEMENT_COVERED, "The list is covered.", "Answer or close what is over it first.")
        direction = self.direction or ("left" if container.scrollable and container.runs_sideways else "up")
        result = Scrolled(serial=action.device.serial, direction=direction, amount=self.amount)
        if match:
            action.aim(view, match.node)
            result.set_match(match)
        if self.until is None:
            self._scroll_once(action, view, container, area, result)
        else:
            self._search(action, view, area, self.until, result)
        return result

    def _scroll_once(self, action: ActionContext, view: View, container: Node, area: Rect, result: Scrolled) -> None:
        direction = result.direction
        _stroke(action, view, area, direction, self.amount, self.duration)
        result.summary = f"scrolled {direction}"
        if self.observe and container.scrollable and container.runs_sideways == (direction in ("left", "right")):
            settled = action.session.settle(view)
            action.at_rest = settled.at_rest
            if settled.at_rest and not settled.changed:
                result.summary = f"nothing moved: already at the {_ENDS[direction]}; use {OPPOSITES[direction]}"

    def _search(self, action: ActionContext, view: View, area: Rect, until: str, result: Scrolled) -> None:
        give_up = time.monotonic() + self.timeout
        amount, seconds = search_stroke(action.session.ui)
        turned, strokes = False, 0
        while (node := _showing(view, until)) is None:
            if time.monotonic() > give_up:
                raise AndroidError(
                    Code.TIMEOUT,
                    f"{quoted(until, 80)} did not show within {self.timeout:g} s, and the list goes on.",
                    "Call scroll again to carry on, or raise timeout.",
                    last_observation={"strokes": strokes, "direction": result.direction},
                )
            _stroke(action, view, area, result.direction, amount, seconds)
            strokes += 1
            before, view = view, action.session.settle(view).view
            if content_of(view, area) != content_of(before, area):
                continue
            if turned or (self.direction and strokes > 1):
                raise _reached_end(view, until, None if turned else result.direction)
            turned, result.direction = True, OPPOSITES[result.direction]
            if self.direction:
                result.notes = [f"already at the {_ENDS[self.direction]}, so the finger went {result.direction}"]
        if inward := _inward(node, area, result.direction):
            _stroke(action, view, area, inward, _NUDGE_AMOUNT, seconds)
            view = action.session.settle(view, expect_change=False).view
            node = _showing(view, until) or node
        action.at_rest = True
        action.resolved["direction"] = result.direction
        result.strokes = strokes
        result.set_match(Match(view, node, 1))
        result.summary = f"found {view.name_of(node)} after {counted(strokes, 'stroke')}"


def _reached_end(view: View, until: str, one_way: Direction | None) -> AndroidError:
    if covered := [node for node in matching_nodes(view, until) if shown_part(view.screen, node).area]:
        return unreachable(view, covered[0])
    misses = near_misses(view, until)
    advice = [f"Near misses: {'; '.join(misses)}."] if misses else []
    if one_way:
        message = f"Reached the {_ENDS[one_way]} of the list without passing {quoted(until, 80)}."
        advice.insert(0, f"It may be the other way: use {OPPOSITES[one_way]}, or leave direction out.")
    else:
        message = f"Reached both ends of the list without finding {quoted(until, 80)}."
    next_step = " ".join(advice) or "Check the label, or name another list."
    details = {"target": until, "reached_end": True, "near_misses": misses}
    return AndroidError(Code.ELEMENT_NOT_FOUND, message, next_step, details=details)


def _container(view: View, chosen: Node | None, direction: Direction | None) -> Node:
    if chosen is None:
        return main_list(view, sideways=direction in ("left", "right"))
    return chosen if chosen.scrollable else chosen.scroller or chosen


def _stroke(action: ActionContext, view: View, area: Rect, direction: Direction, amount: float, seconds: float) -> None:
    start, end = stroke_across(area, direction, amount, _SHORTEST_STROKE * narrowest_target(view.screen))
    action.session.ui.swipe(*start, *end, seconds, rest=_REST_SECONDS)


def _showing(view: View, target: str) -> Node | None:
    return next((node for node in matching_nodes(view, target) if find_spot(view, node)), None)


def _inward(node: Node, area: Rect, direction: Direction) -> Direction | None:
    """Bounds are clipped, so an element that touches the list's far edge may be only a sliver of itself."""
    bounds = node.bounds
    at_edge = {
        "up": bounds.bottom >= area.bottom,
        "down": bounds.top <= area.top,
        "left": bounds.right >= area.right,
        "right": bounds.left <= area.left,
    }
    return direction if node.scroller and at_edge[direction] and not at_edge[OPPOSITES[direction]] else None
