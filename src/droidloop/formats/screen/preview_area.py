"""Where a Compose preview is on the screen of its activity."""

from __future__ import annotations

from functools import reduce

from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.model import Node, Rect, Screen
from droidloop.formats.screen.view import View


def content_frame(screen: Screen) -> Rect:
    """The room that the activity has for its content."""
    frames = (node for node in screen.nodes if node.resource_id == "android:id/content")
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
    # The activity's ComposeView wraps its content. A dialog or a popup has none, and its window does that.
    return [next((node for node in each.nodes if node.short_class == "ComposeView"), each.root) for each in windows]
