"""Scrolling, by one stroke or until an element shows."""

from __future__ import annotations

import time
from typing import Annotated, Literal

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Seconds
from droidloop.core.result import counted, quoted
from droidloop.core.settings import Settings
from droidloop.formats.screen.cover import reachable_part
from droidloop.formats.screen.match import matching_nodes, near_misses
from droidloop.formats.screen.model import Node, Rect
from droidloop.formats.screen.selector import Selector
from droidloop.formats.screen.view import View
from droidloop.operations.input.touch import Duration
from droidloop.runtime.action import Action, ActionContext
from droidloop.runtime.element import Match, MatchResult, Target, check_choice, find

Direction = Literal["up", "down", "left", "right"]
_MOVES: dict[Direction, tuple[int, int]] = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_OPPOSITES: dict[Direction, Direction] = {"up": "down", "down": "up", "left": "right", "right": "left"}
# A list flings on after the finger lifts. At this pace, stroke and fling together stay within one page of it.
_SEARCH_AMOUNT, _SEARCH_SECONDS = 0.6, 0.5
_NUDGE_AMOUNT = 0.25
# A stroke that starts within 30 dp of a side is the system's Back gesture, and a phone can be 360 dp wide.
_LONGEST_AMOUNT = 0.8


class Scrolled(MatchResult, kw_only=True):
    direction: Direction
    amount: float
    strokes: int | None = None


class Scroll(Action[Scrolled], kw_only=True):
    """Scroll a list (default: the largest), or scroll until an element shows. direction is the finger's.

    `up` shows what is further down. With `until` and no direction, the list is searched to its end and then back to
    its start. Reaching the end is ELEMENT_NOT_FOUND; running out of time is TIMEOUT.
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
        area, sideways = _area(view, match.node if match else None, self.direction)
        direction = self.direction or ("left" if sideways else "up")
        result = Scrolled(serial=action.device.serial, direction=direction, amount=self.amount)
        if match:
            action.aim(view, match.node)
            result.set_match(match)
        if self.until is None:
            _stroke(action, area, direction, self.amount, self.duration)
            result.summary = f"scrolled {direction}"
        else:
            self._search(action, view, area, self.until, result)
        return result

    def _search(self, action: ActionContext, view: View, area: Rect, until: str, result: Scrolled) -> None:
        give_up = time.monotonic() + self.timeout
        may_turn_back, strokes = self.direction is None, 0
        while (node := _showing(view, until)) is None:
            if time.monotonic() > give_up:
                raise AndroidError(
                    Code.TIMEOUT,
                    f"{quoted(until, 80)} did not show within {self.timeout:g} s, and the list goes on.",
                    "Call scroll again to carry on, or raise timeout.",
                    last_observation={"strokes": strokes, "direction": result.direction},
                )
            _stroke(action, area, result.direction, _SEARCH_AMOUNT, _SEARCH_SECONDS)
            strokes += 1
            settled = action.session.settle(view)
            moved = settled.changed and _content(settled.view, area) != _content(view, area)
            view = settled.view
            if not moved and not may_turn_back:
                raise _reached_end(view, until)
            if not moved:
                may_turn_back, result.direction = False, _OPPOSITES[result.direction]
        if inward := _inward(node, area, result.direction):
            _stroke(action, area, inward, _NUDGE_AMOUNT, _SEARCH_SECONDS)
            view = action.session.settle(view, expect_change=False).view
            node = _showing(view, until) or node
        action.at_rest = True
        action.resolved["direction"] = result.direction
        result.strokes = strokes
        result.set_match(Match(view, node, 1))
        result.summary = f"found {view.name_of(node)} after {counted(strokes, 'stroke')}"


def _reached_end(view: View, until: str) -> AndroidError:
    misses = near_misses(view, until)
    return AndroidError(
        Code.ELEMENT_NOT_FOUND,
        f"Reached the end of the list without finding {quoted(until, 80)}.",
        f"Near misses: {'; '.join(misses)}." if misses else "Check the label, or name another list.",
        details={"target": until, "reached_end": True, "near_misses": misses},
    )


def _area(view: View, chosen: Node | None, direction: Direction | None) -> tuple[Rect, bool]:
    """Where to stroke, clear of the keyboard, and whether that list runs sideways."""
    screen = view.screen
    if chosen:
        container = next((node for node in (chosen, *chosen.ancestors()) if node.scrollable), chosen)
    else:
        lists = [each.node for each in view.elements if each.role == "list" and reachable_part(screen, each.node)]
        wants_sideways = direction in ("left", "right")
        assert screen.front
        # Of two that are nearly the same size the inner one scrolls, and the outer only moves a toolbar.
        container = max(
            reversed(lists),
            key=lambda node: (_is_sideways(node) == wants_sideways, node.bounds.area),
            default=screen.front.root,
        )
    area = reachable_part(screen, container)
    if area is None:
        raise AndroidError(
            Code.ELEMENT_COVERED, "The list is under another window.", "Answer or close that window first."
        )
    return area, container.scrollable and _is_sideways(container)


def _is_sideways(node: Node) -> bool:
    if "Horizontal" in node.class_name or "Pager" in node.class_name:
        return True
    rows = [child.bounds for child in node.children]
    return (
        len(rows) > 1
        and max(row.top for row in rows) < min(row.bottom for row in rows)
        and rows[0].left != rows[-1].left
    )


def stroke_across(area: Rect, direction: Direction, amount: float) -> tuple[tuple[int, int], tuple[int, int]]:
    """Where the finger starts and where it lifts."""
    (x, y), (sideways, down) = area.center, _MOVES[direction]
    half = min(amount, _LONGEST_AMOUNT) / 2
    dx, dy = round(sideways * area.width * half), round(down * area.height * half)
    return (x - dx, y - dy), (x + dx, y + dy)


def _stroke(action: ActionContext, area: Rect, direction: Direction, amount: float, duration: float) -> None:
    start, end = stroke_across(area, direction, amount)
    action.session.ui.swipe(*start, *end, duration)


def _showing(view: View, target: str) -> Node | None:
    return next((node for node in matching_nodes(view, target) if reachable_part(view.screen, node)), None)


def _content(view: View, area: Rect) -> list[tuple[list[str], Rect]]:
    """What the list shows. A clock elsewhere on the screen must not look like movement."""
    return [(each.labels, each.node.bounds) for each in view.elements if area.contains(*each.node.bounds.center)]


def _inward(node: Node, area: Rect, direction: Direction) -> Direction | None:
    """Bounds are clipped, so an element that touches the list's far edge may be only a sliver of itself."""
    bounds = node.bounds
    at_edge = {
        "up": bounds.bottom >= area.bottom > bounds.top,
        "down": bounds.top <= area.top < bounds.bottom,
        "left": bounds.right >= area.right > bounds.left,
        "right": bounds.left <= area.left < bounds.right,
    }
    return direction if at_edge[direction] and not at_edge[_OPPOSITES[direction]] else None
