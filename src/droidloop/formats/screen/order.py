"""Reading order. A dump's own order is often the drawing order, in which Compose's top bar comes after the list."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from droidloop.formats.screen.model import Node, Rect, Window

# Neighbours overlap a little, since Compose widens a small control to 48 dp.
_OVERLAP_PIXELS = 24
_DEEPEST_SPLIT = 8


class _Block(NamedTuple):
    node: Node
    box: Rect


def in_reading_order(window: Window) -> list[Node]:
    """Each node before its children, and siblings by lines from the top."""
    boxes = _content_boxes(window)
    right_to_left = _is_right_to_left(window)
    ordered, pending = [], [window.root]
    while pending:
        node = pending.pop()
        ordered.append(node)
        children = node.children
        if len(children) > 1:
            blocks = [_Block(child, _core(boxes[child])) for child in children if child in boxes]
            shown = [block.node for block in _arranged(blocks, 0, right_to_left)]
            children = shown + [child for child in children if child not in boxes]
        pending += reversed(children)
    return ordered


def _content_boxes(window: Window) -> dict[Node, Rect]:
    """Where each node has something to show. A layout may be far larger than what it holds."""
    boxes: dict[Node, Rect] = {}
    for node in reversed(window.nodes):
        shows = node.text or node.description or node.takes_touches or node.range or node.indeterminate
        is_box = node not in boxes if node.scrollable else shows
        if is_box and node.bounds.area:
            boxes[node] = node.bounds
        if node.parent and (box := boxes.get(node)):
            boxes[node.parent] = box.union(boxes.get(node.parent, box))
    return boxes


def _is_right_to_left(window: Window) -> bool:
    initials = [label[0] for node in window.nodes if (label := node.text or node.description)]
    return sum(unicodedata.bidirectional(each) in ("R", "AL") for each in initials) * 3 > len(initials)


def _core(box: Rect) -> Rect:
    x, y = min(box.width // 4, _OVERLAP_PIXELS), min(box.height // 4, _OVERLAP_PIXELS)
    return Rect(box.left + x, box.top + y, box.right - x, box.bottom - y)


def _arranged(blocks: list[_Block], depth: int, right_to_left: bool) -> list[_Block]:
    """Split into lines, and a line into columns, wherever a gap runs all the way across."""
    if len(blocks) < 2 or depth > _DEEPEST_SPLIT:
        return blocks
    groups = _split(blocks, lambda box: (box.top, box.bottom))
    if len(groups) == 1:
        groups = _split(blocks, lambda box: (box.left, box.right))
        if right_to_left:
            # The script does not say whether the layout is mirrored, so the app's own order decides.
            groups.sort(key=lambda group: min(block.node.id for block in group))
    if len(groups) > 1:
        return [block for group in groups for block in _arranged(group, depth + 1, right_to_left)]
    # No gap, so one block lies under the others, as a list does under its bars. It goes where its middle is.
    largest = max(blocks, key=lambda block: block.box.area)
    others = _arranged([block for block in blocks if block is not largest], depth + 1, right_to_left)
    middle = largest.box.center[1]
    at = next((index for index, block in enumerate(others) if block.box.bottom > middle), len(others))
    return [*others[:at], largest, *others[at:]]


def _split(blocks: list[_Block], span: Callable[[Rect], tuple[int, int]]) -> list[list[_Block]]:
    groups: list[list[_Block]] = []
    reached = 0
    for block in sorted(blocks, key=lambda each: span(each.box)[0]):
        start, end = span(block.box)
        if not groups or start >= reached:
            groups.append([])
            reached = end
        groups[-1].append(block)
        reached = max(reached, end)
    return groups
