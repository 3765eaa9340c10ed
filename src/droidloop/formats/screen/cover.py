"""Which windows lie over a node, and what is left of an area once others are taken out of it."""

from __future__ import annotations

from collections.abc import Iterable

from droidloop.formats.screen.model import Node, Rect, Screen, Window

# A strip narrower than this share of the screen, about 11 dp, is not a dependable place to tap.
_NARROWEST_SHARE = 36
_MOST_PARTS = 16


def is_behind_dialog(screen: Screen, window: Window) -> bool:
    """A touch outside the active window would dismiss it, and not reach what lies below."""
    return any(
        above.active and above.kind in ("application", "system") and above.bounds.intersection(window.bounds).area
        for above in _above(screen, window)
    )


def covering_areas(screen: Screen, window: Window) -> list[Rect]:
    """Where other windows take the touches that are meant for this one."""
    return [
        area
        for above in _above(screen, window)
        for area in above.touchable_areas
        # A full-screen overlay that is not the active window lets touches through.
        if above.kind == "input_method" or area != screen.bounds
    ]


def narrowest_target(screen: Screen) -> int:
    return min(screen.bounds.width, screen.bounds.height) // _NARROWEST_SHARE


def free_parts(area: Rect, obstacles: Iterable[Rect], narrowest: int) -> list[Rect]:
    """The largest rectangles in an area that no obstacle touches, largest first. They may overlap each other."""
    width, height = max(1, min(narrowest, area.width * 2 // 3)), max(1, min(narrowest, area.height * 2 // 3))
    parts = [area] if area.area else []
    for obstacle in obstacles:
        if not parts:
            break
        if area.meets(obstacle):
            sides = {side for part in parts for side in _around(part, obstacle)}
            wide = (side for side in sides if side.width >= width and side.height >= height)
            parts = sorted(wide, key=lambda side: (-side.area, side))[:_MOST_PARTS]
    return parts


def _around(area: Rect, obstacle: Rect) -> tuple[Rect, ...]:
    if not area.meets(obstacle):
        return (area,)
    left, top, right, bottom = area
    return (
        Rect(left, top, right, obstacle.top),
        Rect(left, obstacle.bottom, right, bottom),
        Rect(left, top, obstacle.left, bottom),
        Rect(obstacle.right, top, right, bottom),
    )


def is_trimmed_away(node: Node, narrowest: int) -> bool:
    """Compose trims a control's bounds to what others leave of it, but not those of the child that carries its role."""
    shortest = min(node.bounds.width, node.bounds.height)
    return shortest * 2 < narrowest and any(
        min(each.bounds.width, each.bounds.height) >= narrowest for each in node.children
    )


def shown_part(screen: Screen, node: Node) -> Rect:
    """Compose and web pages give bounds that reach past the list which clips them."""
    area, scroller = node.bounds.intersection(screen.bounds), node.scroller
    while scroller:
        area, scroller = area.intersection(scroller.bounds), scroller.scroller
    return area


def reachable_part(screen: Screen, node: Node) -> Rect | None:
    """The largest part of a node that no other window covers."""
    window = screen.window_of(node)
    if is_behind_dialog(screen, window):
        return None
    parts = free_parts(shown_part(screen, node), covering_areas(screen, window), narrowest_target(screen))
    return parts[0] if parts else None


def _above(screen: Screen, window: Window) -> list[Window]:
    return screen.windows[screen.windows.index(window) + 1 :]
