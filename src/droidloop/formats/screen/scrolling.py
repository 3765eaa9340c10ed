"""Which list to scroll, and where a finger can stroke it."""

from __future__ import annotations

from typing import Literal

from droidloop.formats.screen.cover import covering_areas, free_parts, narrowest_target, reachable_part, shown_part
from droidloop.formats.screen.layers import is_drawn_over
from droidloop.formats.screen.model import Node, Rect
from droidloop.formats.screen.sameness import subject
from droidloop.formats.screen.touch import is_blocked
from droidloop.formats.screen.view import View

Direction = Literal["up", "down", "left", "right"]
"""The finger's."""
OPPOSITES: dict[Direction, Direction] = {"up": "down", "down": "up", "left": "right", "right": "left"}
_MOVES: dict[Direction, tuple[int, int]] = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
# A stroke that starts within 30 dp of a side is the system's Back gesture, and a phone can be 360 dp wide.
_LONGEST_AMOUNT = 0.8


def main_list(view: View, *, sideways: bool) -> Node:
    """The largest list that runs the wanted way, else the largest, else the front window."""
    screen = view.screen
    assert screen.front
    lists = [each.node for each in view.elements if each.role == "list" and not each.covered]
    # Of two that are the same size the inner one scrolls, and the outer only moves a toolbar.
    return max(
        (node for node in reversed(lists) if reachable_part(screen, node)),
        key=lambda node: (node.runs_sideways == sideways, node.bounds.area),
        default=screen.front.root,
    )


def stroke_area(view: View, container: Node) -> Rect | None:
    """The largest part of a list that is clear of the keyboard and of floating controls, and if possible of bars."""
    screen = view.screen
    area = None if is_blocked(view, container) else reachable_part(screen, container)
    layers = view.layers.get(screen.window_of(container))
    if area is None or layers is None:
        return area
    floating = [each.node.bounds for each in layers.controls_at(area) if is_drawn_over(each.node, container)]
    blocking = covering_areas(screen, screen.window_of(container)) + floating
    for obstacles in (blocking + layers.surfaces_over(container), blocking):
        if parts := free_parts(shown_part(screen, container), obstacles, narrowest_target(screen)):
            return parts[0]
    return None


def stroke_across(
    area: Rect, direction: Direction, amount: float, shortest: int = 0
) -> tuple[tuple[int, int], tuple[int, int]]:
    """Where the finger starts and where it lifts. `shortest` is in pixels."""
    (x, y), (sideways, down) = area.center, _MOVES[direction]
    length = area.width if sideways else area.height
    half = round(min(max(length * amount, shortest), length * _LONGEST_AMOUNT) / 2)
    return (x - sideways * half, y - down * half), (x + sideways * half, y + down * half)


def content_of(view: View, area: Rect) -> list[tuple[list[str], Rect]]:
    """What a list shows, to tell whether it has moved. A clock elsewhere on the screen is no part of it."""
    return [(each.labels, each.node.bounds) for each in view.elements if area.meets(each.node.bounds)]


def stroke_to_middle(node: Node, scroller: Node, area: Rect) -> tuple[Direction, float]:
    """The direction and amount of the stroke that would move a node to the middle of its list."""
    axis = 0 if scroller.runs_sideways else 1
    if any(node.bounds):
        amount = (node.bounds.center[axis] - area.center[axis]) / (area.width, area.height)[axis]
    else:
        # A web page may give no place for what is off the screen. Then its order in the page tells the side.
        shown = (each for each in scroller.walk() if each.bounds.area and not each.children)
        amount = 1 if node.id > next(shown, scroller).id else -1
    onward: Direction = "up" if axis else "left"
    direction = onward if amount >= 0 else OPPOSITES[onward]
    return direction, min(abs(amount), _LONGEST_AMOUNT)


def same_node(before: View, node: Node, after: View) -> Node | None:
    """A node after a scroll towards it, or once the keyboard is gone. Its view is the same, but its ref may not be."""
    element = before.element_of(node)
    if element and element.ref and (found := after.by_ref(element.ref)):
        return found.node
    old, new = (_title(view) for view in (before, after))
    if old and old != new and old not in [subject(each.labels[0]) for each in after.elements if each.labels]:
        return None
    candidates = [each for each in after.screen.nodes if _looks(each) == _looks(node)]
    if node.identity:
        candidates = [each for each in candidates if each.identity == node.identity]
    elif row := next(
        (each for each in map(before.element_of, node.ancestors()) if each and each.labels and each.ref), None
    ):
        moved = after.by_ref(row.ref or "")
        candidates = [each for each in candidates if moved and moved.node.holds(each)]
    elif sum(_looks(each) == _looks(node) for each in before.screen.nodes) > 1:
        return None
    return candidates[0] if len(candidates) == 1 else None


def _title(view: View) -> str | None:
    texts = (each for each in view.elements if each.role == "text" and not each.node.scroller)
    return next((subject(each.labels[0]) for each in texts), None)


def _looks(node: Node) -> tuple[object, ...]:
    return node.class_name, node.resource_id, node.text, node.description, node.clickable
