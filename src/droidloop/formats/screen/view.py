"""A screen as an agent reads it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

from droidloop.core.result import quoted
from droidloop.formats.screen.cover import covering, is_behind_dialog, largest_free_part
from droidloop.formats.screen.elements import Element, elements_of
from droidloop.formats.screen.model import Node, Rect, Screen, Window

_FURNITURE = ("status_bar", "navigation_bar", "input_method")


class View:
    """The elements of a screen. Those of the system's bars and the keyboard are left out."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.by_window = {window: self._elements(window) for window in screen.windows if window.kind not in _FURNITURE}
        self.elements = [element for elements in self.by_window.values() for element in elements]

    def lines(self) -> list[str]:
        """The app in front, then one line an element. The status bar is apart, since its clock is never news."""
        return self._lines

    @cached_property
    def _lines(self) -> list[str]:
        screen = self.screen
        lines = [f"app {_package_word(screen.package)}"] if screen.package else []
        for window, elements in self.by_window.items():
            if not elements or is_behind_dialog(screen, window):
                continue
            if window.root.package != screen.package:
                lines.append(f"window {_package_word(window.root.package)}")
            elif self.is_dialog(window):
                lines.append("dialog")
            # What is off the screen goes last, so that it is what a long reply leaves out.
            lines += [element.line() for element in sorted(elements, key=lambda each: not each.node.bounds.area)]
        return lines + (["keyboard shown"] if screen.keyboard else [])

    def looks_like(self, other: View | None) -> bool:
        """Whether the same elements are in the same places and states."""
        return other is self or (other is not None and (self._lines, self._places) == (other._lines, other._places))

    @cached_property
    def _places(self) -> list[Rect]:
        return [element.node.bounds for element in self.elements]

    def status_bar(self) -> list[str]:
        nodes = (node for window in self.screen.windows if window.kind == "status_bar" for node in window.nodes)
        labels = dict.fromkeys(filter(None, ((node.text or node.description).strip() for node in nodes)))
        return [f"status bar {quoted(', '.join(labels), 160)}"] if labels else []

    def is_dialog(self, window: Window) -> bool:
        """Dialogs, menus and sheets float clear of the corner where an activity's window starts."""
        return window.kind == "application" and window.bounds.top > 0 and window.bounds.height > 0

    def element_of(self, node: Node) -> Element | None:
        return self._owners.get(node)

    def element_at(self, x: int, y: int) -> Element | None:
        """The control that a tap at this point would reach."""
        window = next((each for each in reversed(self.screen.windows) if each.bounds.contains(x, y)), None)
        hits = (each for each in reversed(self.by_window.get(window, []) if window else []) if each.actionable)
        return next((each for each in hits if each.role != "list" and each.node.bounds.contains(x, y)), None)

    def name_of(self, node: Node) -> str:
        element = self.element_of(node) or Element(node, "text", [node], [node.text] if node.text else [])
        return element.name

    def distinct_elements(self, nodes: Iterable[Node]) -> list[Element]:
        """The elements that these nodes belong to. A node that is part of none stands for itself."""
        return list(dict.fromkeys(self.element_of(node) or Element(node, "button", [node]) for node in nodes))

    @cached_property
    def _owners(self) -> dict[Node, Element]:
        return {member: element for element in self.elements for member in element.members}

    def _elements(self, window: Window) -> list[Element]:
        elements = elements_of(window, self.screen)
        if obstacles := [above.bounds for above in covering(self.screen, window)]:
            for element in elements:
                bounds = element.node.bounds
                element.covered = element.actionable and bool(bounds.area) and not largest_free_part(bounds, obstacles)
        return elements


def _package_word(package: str) -> str:
    # A saved dump can hold any text there.
    return package if re.fullmatch(r"[\w.]*", package) else quoted(package, 255)
