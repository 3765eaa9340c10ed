"""Accessibility faults that a UI dump can show. Where the dump cannot tell, nothing is reported."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal

from msgspec import Struct

from droidloop.formats.screen.cover import is_behind_dialog
from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.model import Node, Window
from droidloop.formats.screen.view import View

Rule = Literal["unlabelled", "small_target", "duplicate_label", "overlap"]
SMALLEST_TARGET_DP = 48
# Anything thinner is a divider, or a node that is only there for screen readers.
_THINNEST_PIXELS = 8
# Some toolkits call every node clickable. Real controls do not nest this deep without a gap.
_MOST_NESTED = 2
# How many of the next controls down the screen each is compared with, so that the time stays linear.
_NEIGHBOURS = 50


class Fault(Struct):
    rule: Rule
    element: Element
    others: list[Element] = []
    """Controls that share its label, or overlap it."""


def audit(view: View, density: int | None) -> list[Fault]:
    """Without a density, sizes are not judged."""
    faults: list[Fault] = []
    for window, elements in view.by_window.items():
        if window.root.package != view.screen.package or is_behind_dialog(view.screen, window):
            continue
        controls = [element for element in elements if _is_control(element)]
        faults += (Fault("unlabelled", each) for each in controls if _is_unlabelled(each, window))
        if density:
            faults += (Fault("small_target", each) for each in controls if _is_small(each.node, window, density))
        faults += _duplicates(controls)
        faults += _overlaps([each for each in controls if not any(_is_clipped(each.node, window))])
    return faults


def dp(pixels: int, density: int) -> int:
    return round(pixels * 160 / density)


def _is_web_content(node: Node) -> bool:
    """A page calls plain text clickable, and its links are meant to be as small as the text around them."""
    return any(each.short_class == "WebView" for each in (node, *node.ancestors()))


def _is_control(element: Element) -> bool:
    node = element.node
    return (
        (node.clickable or node.long_clickable or node.editable)
        and element.role != "list"
        and not element.covered
        and min(node.bounds.width, node.bounds.height) >= _THINNEST_PIXELS
        and not _is_web_content(node)
        # What holds other controls is a card or a bar, whose size and name are not its own.
        and not any(each.clickable and each.bounds != node.bounds for each in node.walk())
        and sum(1 for _ in takewhile(lambda each: each.clickable, node.ancestors())) <= _MOST_NESTED
    )


def _is_unlabelled(element: Element, window: Window) -> bool:
    node = element.node
    # A screen reader does not read out a text that merely stands beside a control.
    has_label = node.labeled_by or (element.labels and not (element.captions or element.borrows_label))
    # Not every dump shows a field's labelFor or its hint.
    if node.editable or has_label or any(each.text or each.description for each in node.walk()):
        return False
    if node.short_class.endswith(("Button", "ImageView")):
        return True
    # A plain view may be a backdrop, a row whose texts are scrolled out of sight, or a part of another control.
    is_empty_layout = node.short_class.endswith("Layout") and not node.children
    is_backdrop = is_empty_layout or node.bounds.area * 16 > window.bounds.area
    return not (is_backdrop or any(_is_clipped(node, window)) or any(each.clickable for each in node.ancestors()))


def _is_small(node: Node, window: Window, density: int) -> bool:
    # A line of text with a link in it is clickable as a whole.
    is_prose = node.long_clickable or node.bounds.width * 4 > window.bounds.width * 3
    if node.short_class == "TextView" and is_prose and not node.editable:
        return False
    sides = zip((node.bounds.width, node.bounds.height), _is_clipped(node, window), strict=True)
    # Layout rounds each edge to a whole pixel.
    return any(dp(side + 1, density) < SMALLEST_TARGET_DP and not clipped for side, clipped in sides)


def _is_clipped(node: Node, window: Window) -> tuple[bool, bool]:
    """Whether it may go on past an edge: sideways, and up or down. One that reaches both edges just fills its place."""
    box, frames = node.bounds, [window.bounds, *(each.bounds for each in _scrollers(node))]
    return (
        any((box.left <= frame.left) != (box.right >= frame.right) for frame in frames),
        any((box.top <= frame.top) != (box.bottom >= frame.bottom) for frame in frames),
    )


def _scrollers(node: Node) -> Iterator[Node]:
    return (each for each in node.ancestors() if each.scrollable or each.is_list)


def _duplicates(controls: list[Element]) -> Iterator[Fault]:
    """In a list, the row tells one "Reply" from the next."""
    by_label: defaultdict[tuple[str, ...], list[Element]] = defaultdict(list)
    for control in controls:
        if control.labels and not control.borrows_label and not any(each.is_list for each in control.node.ancestors()):
            by_label[tuple(control.labels)].append(control)
    for first, *others in by_label.values():
        is_repeated_row = first.node.resource_id and all(
            each.node.resource_id == first.node.resource_id for each in others
        )
        if others and not is_repeated_row:
            yield Fault("duplicate_label", first, others)


def _overlaps(controls: list[Element]) -> Iterator[Fault]:
    """Two controls that each lose a quarter to the other. A button over a map, a list or a field is by design."""
    by_top = sorted(controls, key=lambda control: control.node.bounds.top)
    for index, control in enumerate(by_top):
        if others := [other for other in by_top[index + 1 : index + _NEIGHBOURS] if _collide(control.node, other.node)]:
            yield Fault("overlap", control, others)


def _collide(one: Node, other: Node) -> bool:
    if one.bounds.intersection(other.bounds).area * 4 <= max(one.bounds.area, other.bounds.area):
        return False
    is_nested = one.id < other.id <= one.last_id or other.id < one.id <= other.last_id
    return not is_nested and next(_scrollers(one), None) is next(_scrollers(other), None)
