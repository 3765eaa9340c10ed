"""One read of the screen."""

from __future__ import annotations

from msgspec import Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.device.ui.backend import Dump
from droidloop.formats.screen.model import Node, Rect, Screen, Window
from droidloop.formats.screen.parse import parse_dump
from droidloop.formats.screen.view import View


class Reading(Struct):
    dump: Dump
    view: View
    started: float
    ended: float
    at_rest: bool = False
    """It is the read that showed the screen to have settled."""

    @property
    def is_usable(self) -> bool:
        return self.view.screen.front is not None and not self.dump.unresponsive


def screen_of(dump: Dump) -> Screen:
    try:
        screen = parse_dump(dump.xml)
    except AndroidError as error:
        raise AndroidError(Code.UIAUTOMATOR_FAILED, error.message, "Try again, or use take_screenshot.") from None
    if dump.width and dump.height:
        screen.bounds = Rect(0, 0, dump.width, dump.height)
    if dump.keyboard:
        position = sum(len(window.nodes) for window in screen.windows)
        root = Node(position, Rect(*dump.keyboard), last_id=position)
        screen.windows.append(Window("input_method", root.bounds, [root]))
    return screen


def empty_container(screen: Screen) -> Node | None:
    """A WebView or a whole window with nothing in it. Web pages and Flutter build their tree only when first asked."""
    if screen.front is None:
        return None
    containers = [screen.front.root, *(node for node in screen.front.nodes if node.short_class == "WebView")]
    return next((each for each in containers if each.bounds.area and not any(map(_is_content, each.walk()))), None)


def _is_content(node: Node) -> bool:
    # A WebView's own text is the title of its page.
    is_of_use = node.text or node.description or node.clickable or node.editable or node.indeterminate
    return node.short_class != "WebView" and bool(is_of_use)
