"""A screen as an agent reads it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from droidloop.core.result import quoted
from droidloop.formats.screen import folding
from droidloop.formats.screen.cover import (
    covering_areas,
    free_parts,
    is_behind_dialog,
    is_trimmed_away,
    narrowest_target,
    shown_part,
)
from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.layers import Layers, is_drawn_over
from droidloop.formats.screen.merge import elements_of
from droidloop.formats.screen.model import Node, Rect, Screen, Window

_SYSTEM_WINDOWS = ("status_bar", "navigation_bar", "input_method")


class View:
    """The elements of a screen. Those of the system's bars and the keyboard are left out."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.by_window: dict[Window, list[Element]] = {}
        self.layers: dict[Window, Layers] = {}
        for window in screen.windows:
            if window.kind not in _SYSTEM_WINDOWS:
                self._read(window)
        self.elements = [element for elements in self.by_window.values() for element in elements]

    def lines(self) -> list[str]:
        """The app in front, then one line an element. The status bar is kept apart, since its clock changes."""
        return self._lines

    @cached_property
    def _lines(self) -> list[str]:
        return self.lines_with(Element.line)

    def lines_with(self, line_of: Callable[[Element], str]) -> list[str]:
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
            listed = sorted((each for each in elements if not each.folded), key=lambda each: not each.node.bounds.area)
            lines += [line_of(element) for element in listed] + folding.counts(elements)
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

    def by_ref(self, ref: str) -> Element | None:
        return next((element for element in self.elements if element.ref == ref), None)

    def element_at(self, x: int, y: int) -> Element | None:
        """The control that a tap at this point would reach."""
        windows = reversed(self.screen.windows)
        window = next((each for each in windows if any(area.contains(x, y) for area in each.touchable_areas)), None)
        if window is None or window not in self.layers:
            return None
        top = None
        for hit in sorted(self.layers[window].controls_at(Rect(x, y, x + 1, y + 1)), key=lambda each: each.node.id):
            if shown_part(self.screen, hit.node).contains(x, y) and not (top and is_drawn_over(top.node, hit.node)):
                top = hit
        return top

    def name_of(self, node: Node) -> str:
        element = self.element_of(node) or Element(node, "text", [node], [node.text] if node.text else [])
        return element.name

    def distinct_elements(self, nodes: Iterable[Node]) -> list[Element]:
        """The elements that these nodes belong to. A node that is part of none stands for itself."""
        return list(dict.fromkeys(self.element_of(node) or Element(node, "button", [node]) for node in nodes))

    @cached_property
    def _owners(self) -> dict[Node, Element]:
        return {member: element for element in self.elements for member in element.members}

    def _read(self, window: Window) -> None:
        screen = self.screen
        elements = elements_of(window, screen)
        layers = Layers(window, elements)
        if hidden := layers.hidden():
            layers = Layers(window, [element for element in elements if element not in hidden])
        self.by_window[window], self.layers[window] = elements, layers
        windows, narrowest = covering_areas(screen, window), narrowest_target(screen)
        under_bars = layers.under_bars()
        for element in elements:
            if element in hidden:
                element.covered, element.folded = True, folding.BEHIND
            elif element in under_bars:
                element.covered = True
            elif element.actionable and (area := shown_part(screen, element.node)).area:
                near = [] if element.role == "list" else [each.node for each in layers.controls_near(area)]
                over = [shown_part(screen, each) for each in near if is_drawn_over(each, element.node)]
                if is_trimmed_away(element.node, narrowest) or not free_parts(area, windows + over, narrowest):
                    element.covered = True
                elif _is_only_a_frame(element, near, narrowest):
                    element.folded = folding.FRAME
                elif over and element.role == "button":
                    element.is_background = area.area * 3 > window.bounds.area * 2
        folding.fold(elements, screen)


def _is_only_a_frame(element: Element, near: list[Node], narrowest: int) -> bool:
    """A divider, or a wrapper that other controls fill. Some toolkits call every view clickable."""
    node = element.node
    if element.role != "button" or element.labels:
        return False
    if min(node.bounds.width, node.bounds.height) * 4 < narrowest and not node.short_id:
        return True
    inner = (each.bounds for each in near if each is not node and node.holds(each))
    return bool(node.children) and not free_parts(node.bounds, inner, narrowest)


def _package_word(package: str) -> str:
    # A saved dump can hold any text there.
    return package if re.fullmatch(r"[\w.]*", package) else quoted(package, 255)
