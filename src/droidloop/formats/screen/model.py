"""A UI dump as a tree of nodes, grouped by window."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct


class Rect(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def area(self) -> int:
        return max(0, self.width) * max(0, self.height)

    @property
    def center(self) -> tuple[int, int]:
        return (self.left + self.right) // 2, (self.top + self.bottom) // 2

    def contains(self, x: int, y: int) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom

    def meets(self, other: Rect) -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def union(self, other: Rect) -> Rect:
        return Rect(
            min(self.left, other.left),
            min(self.top, other.top),
            max(self.right, other.right),
            max(self.bottom, other.bottom),
        )

    def intersection(self, other: Rect) -> Rect:
        """Its area is 0 when the two do not meet."""
        return Rect(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )


class Range(NamedTuple):
    """The value of a slider, a rating bar or a progress bar. The limits are 0 where a dump has none."""

    minimum: float
    maximum: float
    current: float


class Node(Struct, eq=False):
    """One accessibility node. Nodes compare and hash by identity."""

    id: int
    """Its position in the dump, in document order."""
    bounds: Rect
    """Clipped to what its window and scrolling ancestors show."""
    text: str = ""
    """What is written in it: never a field's hint, and only dots for a password."""
    description: str = ""
    hint: str = ""
    resource_id: str = ""
    class_name: str = ""
    package: str = ""
    clickable: bool = False
    long_clickable: bool = False
    checkable: bool = False
    checked: bool = False
    enabled: bool = True
    focusable: bool = False
    focused: bool = False
    scrollable: bool = False
    selected: bool = False
    password: bool = False
    editable: bool = False
    error: str = ""
    state_description: str = ""
    identity: str | None = None
    """`window id:node id`, the same in every dump while the view lives. A list reuses it for other rows."""
    labeled_by: str | None = None
    """The identity of the node that the app declares as this one's label."""
    tooltip: str = ""
    role_description: str = ""
    pane_title: str = ""
    heading: bool = False
    range: Range | None = None
    indeterminate: bool = False
    """It shows progress without a value, as a spinner does."""
    drawing_order: int = 0
    """Among its siblings, higher is drawn later. 0 when the toolkit does not say."""
    actions: tuple[str, ...] = ()
    """The accessibility actions that it offers, such as `click` and `scroll-forward`. Only the helper gives them."""
    unimportant: bool = False
    """Screen readers skip it."""
    invisible: bool = False
    may_show_hint: bool = False
    """Its text may be its hint: before Android 15, `uiautomator dump` does not tell them apart."""
    scroller: Node | None = None
    """The nearest ancestor that scrolls."""
    last_id: int = 0
    """The id of its last descendant, or its own."""
    parent: Node | None = None
    children: list[Node] = []

    @property
    def short_id(self) -> str:
        return self.resource_id.rpartition("/")[2]

    @property
    def short_class(self) -> str:
        return self.class_name.rpartition(".")[2]

    @property
    def is_list(self) -> bool:
        """Whether its children are rows that come and go. A short list does not call itself scrollable."""
        name = self.short_class
        return name.endswith(("RecyclerView", "ListView", "GridView")) or (self.scrollable and name == "View")

    @property
    def takes_touches(self) -> bool:
        return self.clickable or self.long_clickable or self.checkable or self.editable or "click" in self.actions

    @property
    def shown_range(self) -> Range | None:
        """A rating bar's range counts steps. Only its state, such as "2.5 stars out of 5", tells how many stars."""
        if self.range is None or self.short_class != "RatingBar" or "%" in self.state_description:
            return self.range
        numbers = re.findall(r"\d{1,4}(?:[.,]\d+)?", self.state_description)
        stars = max((float(number.replace(",", ".")) for number in numbers), default=0)
        steps = self.range.maximum
        return Range(*(each * stars / steps for each in self.range)) if stars and steps else self.range

    @property
    def is_hidden_input(self) -> bool:
        """A field that is not drawn, as behind the boxes of a one-time code."""
        return self.editable and self.invisible and not self.inside("WebView")

    @property
    def is_pane(self) -> bool:
        """A sheet, a drawer or a snackbar."""
        return bool(self.pane_title) or "dismiss" in self.actions

    @property
    def runs_sideways(self) -> bool:
        """For a list."""
        if "scroll-up" in self.actions or "scroll-down" in self.actions:
            return False
        if "Horizontal" in self.class_name or "Pager" in self.class_name:
            return True
        if "scroll-left" in self.actions or "scroll-right" in self.actions:
            return True
        first, last = (self.children[0].bounds, self.children[-1].bounds) if self.children else (self.bounds,) * 2
        is_level = first.intersection(last).height > 0
        return is_level and first.left != last.left

    def inside(self, short_class: str) -> bool:
        return any(each.short_class == short_class for each in self.ancestors())

    def holds(self, other: Node) -> bool:
        return self.id <= other.id <= self.last_id

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in document order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    def ancestors(self) -> Iterator[Node]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def __repr__(self) -> str:
        return f"Node({self.id}, {self.short_class}, {self.text or self.description!r})"


class Window(Struct, eq=False):
    kind: str
    """`application`, `input_method`, `status_bar`, `navigation_bar`, `system`, or another of the helper's types."""
    bounds: Rect
    nodes: list[Node]
    """In document order, so the root comes first."""
    active: bool = False
    id: str | None = None
    touchable_region: list[Rect] | None = None
    """Where it takes touches, if the dump says. A floating keyboard's is much smaller than its bounds."""

    @property
    def root(self) -> Node:
        return self.nodes[0]

    @property
    def touchable_areas(self) -> list[Rect]:
        return self.touchable_region or [self.bounds]


class Screen(Struct, eq=False):
    windows: list[Window]
    """From the bottom layer to the top."""
    bounds: Rect
    rotation: int = 0

    @property
    def nodes(self) -> list[Node]:
        return [node for window in self.windows for node in window.nodes]

    @property
    def front(self) -> Window | None:
        """The window that the user is working in."""
        # Between two activities an edge panel's handle or a chat bubble may be all that is left.
        content = [
            window
            for window in self.windows
            if window.kind == "application"
            or (window.kind == "system" and (window.active or window.bounds.area * 2 > self.bounds.area))
        ]
        return max(reversed(content), key=lambda window: (window.active, window.kind == "application"), default=None)

    @property
    def package(self) -> str:
        return self.front.root.package if self.front else ""

    @property
    def keyboard(self) -> Window | None:
        return next((window for window in self.windows if window.kind == "input_method"), None)

    @property
    def changes_silently(self) -> bool:
        """Compose sends UiAutomation no events, and a WebView may not. Only their plain Views have children."""
        nodes = self.front.nodes if self.front else []
        return any(node.short_class == "WebView" or (node.short_class == "View" and node.children) for node in nodes)

    def window_of(self, node: Node) -> Window:
        return next(window for window in self.windows if window.root.holds(node))
