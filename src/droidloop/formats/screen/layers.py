"""What is drawn over what, inside one window."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.model import Node, Rect, Window

_BAND_PIXELS = 128
# Limits that keep the time linear on a dump whose nodes all overlap.
_MOST_BANDS = 64
_MOST_IN_A_BAND = 60
_MOST_LARGE_NODES = 50


def is_drawn_over(upper: Node, lower: Node) -> bool:
    """False for a node and its own ancestor, and where the dump does not tell."""
    if upper.holds(lower) or lower.holds(upper):
        return False
    mine, theirs = _branch(upper, lower), _branch(lower, upper)
    is_embedded = "ViewFactoryHolder" in (mine.short_class, theirs.short_class)
    if mine.drawing_order != theirs.drawing_order and not is_embedded:
        return mine.drawing_order > theirs.drawing_order
    if mine.inside("ComposeView") and not mine.inside("WebView"):
        return mine.id > theirs.id
    # Flutter, web pages and older dumps give no order. There, a small control that stays put floats over a list.
    scroller = lower.scroller or next((each for each in lower.ancestors() if each.is_list), None)
    return scroller is not None and not scroller.holds(upper) and upper.bounds.area * 4 < scroller.bounds.area


def _branch(node: Node, other: Node) -> Node:
    """The ancestor of a node, or the node itself, that is a sibling of one of the other's."""
    while node.parent and not node.parent.holds(other):
        node = node.parent
    return node


class Layers:
    def __init__(self, window: Window, elements: list[Element]) -> None:
        self._window = window
        self._elements = elements
        self._controls = [element for element in elements if element.actionable and element.role != "list"]
        self._positions = sorted((element.node.id, index) for index, element in enumerate(elements))
        self._bands: defaultdict[int, list[Element]] = defaultdict(list)
        for control in reversed(self._controls):
            for band in _bands(control.node.bounds):
                if len(self._bands[band]) < _MOST_IN_A_BAND:
                    self._bands[band].append(control)

    def controls_at(self, area: Rect) -> list[Element]:
        return [control for control in self._controls if control.node.bounds.meets(area)]

    def controls_near(self, area: Rect) -> list[Element]:
        """As `controls_at`, but quick enough to ask for every element. It may miss some where hundreds overlap."""
        near = dict.fromkeys(control for band in _bands(area) for control in self._bands.get(band, ()))
        return [control for control in near if control.node.bounds.meets(area)]

    def surfaces_over(self, node: Node) -> list[Rect]:
        """Bars, sheets and lists over a node. They may swallow a touch, or be transparent: a dump does not tell."""
        surfaces = {each.node for each in self._elements if each.role == "list"}
        for element in self._elements:
            for each in element.node.ancestors():
                if _is_bar(each, self._window) or each.is_pane:
                    surfaces.add(each)
        return [each.bounds for each in surfaces if each.bounds.meets(node.bounds) and is_drawn_over(each, node)]

    def under_bars(self) -> set[Element]:
        """What has scrolled under a bar whose own labels and controls fill it, and which so cannot be transparent."""
        under: set[Element] = set()
        bars = [node for node in self._window.nodes if not node.scroller and _is_bar(node, self._window)]
        for bar in bars[-_MOST_LARGE_NODES:]:
            if sum(each.node.bounds.width for each in self._inside(bar)[:_MOST_IN_A_BAND]) * 3 > bar.bounds.width * 2:
                near = (
                    each for each in self._elements if each.node.scroller and _is_within(each.node.bounds, bar.bounds)
                )
                under.update(each for each in near if is_drawn_over(bar, each.node))
        return under

    def hidden(self) -> set[Element]:
        """What is behind a drawer, a sheet, a scrim or another screen."""
        window = self._window
        large = [node for node in window.nodes if node.bounds.area * 4 >= window.bounds.area]
        hidden = {element for layer in self._inactive_layers(large) for element in self._inside(layer)}
        for sheet in [node for node in large if node.is_pane or node.clickable][-_MOST_LARGE_NODES:]:
            if sheet.clickable or self._inside(sheet):
                under = (each for each in self._elements if _is_within(each.node.bounds, sheet.bounds))
                hidden.update(each for each in under if is_drawn_over(sheet, each.node) and _is_opaque(sheet, window))
        return hidden

    def _inactive_layers(self, large: list[Node]) -> Iterator[Node]:
        for node in large:
            shown = [child for child in node.children if child.bounds.area]
            if node.short_class == "DrawerLayout" and len(shown) > 1:
                # It draws its own scrim, and a closed drawer is not in the dump.
                yield max(shown, key=lambda child: (child.bounds.area, -child.drawing_order))
            stacked = [child for child in shown if child.bounds.area * 2 > self._window.bounds.area]
            stacked = sorted(stacked, key=lambda child: child.drawing_order)[-_MOST_LARGE_NODES:]
            for index, lower in enumerate(stacked):
                if any(self._replaces(upper, lower) for upper in stacked[index + 1 :]):
                    yield lower

    def _replaces(self, upper: Node, lower: Node) -> bool:
        """Whether two siblings are two screens, of which only the upper one shows, and not a screen and an overlay."""
        if upper.drawing_order <= lower.drawing_order or not _is_within(lower.bounds, upper.bounds):
            return False
        mine, theirs = ([each for each in self._inside(node) if each.labels] for node in (upper, lower))
        if not (mine and theirs) or lower.inside("ComposeView"):
            return False
        # React Navigation keeps earlier screens in the tree, and hides them from screen readers only.
        if all(each.node.unimportant for each in theirs) and not all(each.node.unimportant for each in mine):
            return True
        # A dump may not mark the hidden screen, but two overlapping titles mean two screens.
        titles = [next((each.node for each in part if each.role == "text"), None) for part in (mine, theirs)]
        new, old = titles
        return bool(new and old and len(mine) > 1 and not old.scroller and new.bounds.meets(old.bounds))

    def _inside(self, node: Node) -> list[Element]:
        start, end = (bisect_left(self._positions, (at, 0)) for at in (node.id, node.last_id + 1))
        return [self._elements[index] for index in sorted(index for _, index in self._positions[start:end])]


def _is_bar(node: Node, window: Window) -> bool:
    return node.bounds.width * 10 >= window.bounds.width * 9 and node.bounds.height * 4 <= window.bounds.height


def _is_opaque(sheet: Node, window: Window) -> bool:
    # An empty clickable over a card is transparent. One over most of the window is a scrim.
    return bool(sheet.children) or sheet.bounds.area * 3 > window.bounds.area * 2


def _is_within(inner: Rect, outer: Rect) -> bool:
    return inner.area > 0 and inner.intersection(outer).area * 10 >= inner.area * 9


def _bands(area: Rect) -> range:
    first, last = (min(max(y // _BAND_PIXELS, 0), _MOST_BANDS) for y in (area.top, area.bottom - 1))
    return range(first, last + 1)
