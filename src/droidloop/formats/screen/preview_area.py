"""Where a Compose preview is on the screen of its activity."""

from __future__ import annotations

from functools import reduce

from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.model import Node, Rect, Screen, Window
from droidloop.formats.screen.view import View

_CONTENT = "android:id/content"


def content_frame(screen: Screen) -> Rect:
    """The room that the activity has for its content."""
    frames = (node for node in screen.nodes if node.resource_id == _CONTENT)
    return next((frame.bounds for frame in frames), screen.bounds)


def preview_area(screen: Screen) -> Rect | None:
    """What the composable takes up, with any dialog or popup of its own. None if it has no size."""
    areas = [root.bounds.intersection(screen.bounds) for root in _roots(screen)]
    return reduce(Rect.union, shown) if (shown := [area for area in areas if area.area]) else None


def preview_elements(view: View) -> list[Element]:
    """Without the title bar that the app's theme may give the activity."""
    roots = _roots(view.screen)
    return [each for each in view.elements if not each.folded and any(root.holds(each.node) for root in roots)]


def _roots(screen: Screen) -> list[Node]:
    windows = [each for each in screen.windows if each.kind == "application" and each.root.package == screen.package]
    return [root for window in windows if (root := _root(window))]


def _root(window: Window) -> Node | None:
    """The activity's ComposeView wraps its content. A dialog or a popup has none, and its window does that."""
    if any(node.resource_id == _CONTENT and not node.children for node in window.nodes):
        # A view with no size is not in the dump.
        return None
    return next((node for node in window.nodes if node.short_class == "ComposeView"), window.root)
