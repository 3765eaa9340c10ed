"""What lies over a node, and where a finger can still reach it."""

from __future__ import annotations

from collections.abc import Iterable

from droidloop.formats.screen.model import Node, Rect, Screen, Window

# A narrower strip is not a dependable place to tap.
_SMALLEST_SIDE = 8


def is_behind_dialog(screen: Screen, window: Window) -> bool:
    """A touch outside the active window would dismiss it, and not reach what lies below."""
    return any(
        above.active and above.kind in ("application", "system") and above.bounds.intersection(window.bounds).area
        for above in _above(screen, window)
    )


def covering(screen: Screen, window: Window) -> list[Window]:
    # A full-screen overlay that is not the active window lets touches through.
    return [above for above in _above(screen, window) if above.kind == "input_method" or above.bounds != screen.bounds]


def largest_free_part(area: Rect, obstacles: Iterable[Rect]) -> Rect | None:
    for obstacle in obstacles:
        if area.intersection(obstacle).area:
            sides = (
                area._replace(bottom=obstacle.top),
                area._replace(top=obstacle.bottom),
                area._replace(right=obstacle.left),
                area._replace(left=obstacle.right),
            )
            area = max(sides, key=lambda side: side.area)
            if min(area.width, area.height) < _SMALLEST_SIDE:
                return None
    return area if area.area else None


def reachable_part(screen: Screen, node: Node) -> Rect | None:
    window = screen.window_of(node)
    if is_behind_dialog(screen, window):
        return None
    on_screen = node.bounds.intersection(screen.bounds)
    return largest_free_part(on_screen, (above.bounds for above in covering(screen, window)))


def _above(screen: Screen, window: Window) -> list[Window]:
    return screen.windows[screen.windows.index(window) + 1 :]
