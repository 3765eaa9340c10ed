"""Where to touch a node, so that the touch goes to it and to nothing else."""

from __future__ import annotations

from typing import NamedTuple

from droidloop.core.errors import AndroidError, Code
from droidloop.formats.screen.cover import (
    covering_areas,
    free_parts,
    is_behind_dialog,
    is_trimmed_away,
    narrowest_target,
    shown_part,
)
from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.folding import BEHIND
from droidloop.formats.screen.layers import is_drawn_over
from droidloop.formats.screen.model import Node, Rect
from droidloop.formats.screen.view import View


class Spot(NamedTuple):
    x: int
    y: int
    clear: bool
    """False under a bar or a sheet, which may swallow the touch, and where only a sliver shows."""


def require_enabled(view: View, node: Node) -> None:
    element = view.element_of(node)
    if not (element.enabled if element and element.actionable else node.enabled):
        next_step = "Do what enables it first, or wait_for_element with state clickable."
        raise AndroidError(Code.ELEMENT_DISABLED, f"{view.name_of(node)} is disabled.", next_step)


def touch_point(view: View, node: Node) -> tuple[int, int]:
    spot = find_spot(view, node)
    if spot is None:
        raise unreachable(view, node)
    return spot.x, spot.y


def is_blocked(view: View, node: Node) -> bool:
    """Behind a dialog, a drawer or another screen, where no scrolling would help."""
    element = view.element_of(node)
    return bool(element and element.folded == BEHIND) or is_behind_dialog(view.screen, view.screen.window_of(node))


def find_spot(view: View, node: Node) -> Spot | None:
    if is_blocked(view, node):
        return None
    screen, element = view.screen, view.element_of(node)
    control = element if element and element.actionable else None
    narrowest = narrowest_target(screen)
    if control and is_trimmed_away(control.node, narrowest):
        return None
    # A label may be covered, or have no size, while the rest of its control is free.
    areas = [shown_part(screen, each) for each in dict.fromkeys([node, control.node if control else node])]
    over, inner, others = _controls_around(view, node, control)
    blocking = covering_areas(screen, screen.window_of(node)) + [shown_part(screen, each.node) for each in over]
    inside = [each.node.bounds for each in inner]
    layers = view.layers.get(screen.window_of(node))
    surfaces = layers.surfaces_over(control.node if control else node) if layers else []
    attempts = [(True, inside + surfaces + others), (True, inside + surfaces), (False, inside)]
    if control and control.role != "list" and all(inner[0].node.holds(each.node) for each in inner):
        # It only frames one other control.
        attempts.append((not surfaces, []))
    for clear, obstacles in attempts:
        for area in areas:
            if point := _free_point(area, blocking + obstacles, narrowest):
                is_sliver = min(areas[-1].width, areas[-1].height) < narrowest
                return Spot(*point, clear and not is_sliver)
    return None


def _controls_around(
    view: View, node: Node, control: Element | None
) -> tuple[list[Element], list[Element], list[Rect]]:
    """Those drawn over it, those inside it, and the places of others that might take a touch."""
    layers = view.layers.get(view.screen.window_of(node))
    whole = control.node if control else node
    near = [each for each in layers.controls_at(whole.bounds) if each is not control] if layers else []
    over = [each for each in near if is_drawn_over(each.node, whole)]
    if control is None:
        return [each for each in over if not _is_tap_overlay(each, node)], [], []
    inner = sorted((each for each in near if whole.holds(each.node)), key=lambda each: each.node.id)
    undecided = (each.node for each in near if not is_drawn_over(whole, each.node))
    others = [each.bounds for each in undecided if each.bounds.area < whole.bounds.area]
    # A disabled view swallows a touch if it is clickable.
    others += [each.bounds for each in control.members if each.clickable and not each.enabled]
    return over, inner, others


def _is_tap_overlay(control: Element, text: Node) -> bool:
    """An empty view that an app lays over a card to take its taps."""
    node = control.node
    return (
        not (control.labels or node.children or node.short_class.endswith("Button")) and node.scroller is text.scroller
    )


def _free_point(area: Rect, obstacles: list[Rect], narrowest: int) -> tuple[int, int] | None:
    parts = free_parts(area, obstacles, narrowest)
    if not parts:
        return None
    (x, y), margin = area.center, narrowest // 2
    middle = Rect(x - margin, y - margin, x + margin + 1, y + margin + 1)
    return parts[0].center if any(middle.meets(each) for each in obstacles) else (x, y)


def is_under_keyboard(view: View, node: Node) -> bool:
    keyboard = view.screen.keyboard
    return keyboard is not None and any(area.meets(node.bounds) for area in keyboard.touchable_areas)


def unreachable(view: View, node: Node) -> AndroidError:
    screen, element = view.screen, view.element_of(node)
    control = element if element and element.actionable else None
    whole = control.node if control else node
    over, inner, _ = _controls_around(view, node, control)
    if is_blocked(view, node):
        where, next_step = "behind a dialog, a drawer or another screen", "Answer or close that first."
    elif whole.is_hidden_input:
        where, next_step = "a field that is not drawn", "input_text can type into it."
    elif not shown_part(screen, whole).area:
        where, next_step = "off the screen", "Use scroll with until."
    elif is_under_keyboard(view, whole):
        where, next_step = "under the keyboard", 'Close it with press_key {"key": "back"}.'
    elif over:
        where, next_step = f"under {over[0].name}", "Move or close that first. tap takes a point without this check."
    elif inner and not any(area.meets(whole.bounds) for area in covering_areas(screen, screen.window_of(node))):
        where, next_step = "filled with other controls", "Name one of them."
    else:
        where, next_step = "under another window or control", "Answer, move or close that first."
    return AndroidError(Code.ELEMENT_COVERED, f"{view.name_of(node)} is {where}.", next_step)
