"""Elements that are only counted, because a line each would mislead or bury the rest."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from droidloop.formats.screen.cover import shown_part
from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.model import Node, Rect, Screen

BEHIND = "behind what is shown"
FRAME = "frame"
"""Not even counted."""
_SLIVERS = "cut off in a list"
_OFFSCREEN = "off the screen; search finds them"
_MARKERS = "markers; search finds them"
_MOST_OFFSCREEN_LINES = 5
_FEWEST_MARKERS = 24
_MARKERS_SHOWN = 3


def fold(elements: list[Element], screen: Screen) -> None:
    offscreen = [each for each in elements if not (each.node.bounds.area or each.node.is_hidden_input)]
    for reason, folded in (
        (_OFFSCREEN, offscreen if len(offscreen) > _MOST_OFFSCREEN_LINES else []),
        (_MARKERS, _markers(elements)),
        (_SLIVERS, _with_their_parts({*_slivers(elements, screen), *_under_panes(elements, screen)}, elements)),
    ):
        for element in folded:
            element.folded = element.folded or reason


def counts(elements: list[Element]) -> list[str]:
    reasons = Counter(element.folded for element in elements if element.folded not in (None, FRAME))
    return [f"{count} more {reason}" for reason, count in reasons.items()]


def _markers(elements: list[Element]) -> Iterator[Element]:
    """Dozens of described spots in one parent. Unlike a calendar's days, they lie on no grid."""
    by_parent: defaultdict[Node | None, list[Element]] = defaultdict(list)
    for element in elements:
        node = element.node
        if node.description and node.short_class == "View" and node.bounds.area and not node.children:
            by_parent[node.parent].append(element)
    for spots in by_parent.values():
        columns, rows = ({each.node.bounds.center[axis] for each in spots} for axis in (0, 1))
        if len(spots) >= _FEWEST_MARKERS and min(len(columns), len(rows)) * 3 > len(spots) * 2:
            usual = sorted(each.node.bounds.area for each in spots)[len(spots) // 2]
            # The map itself is one of them.
            yield from [each for each in spots if each.node.bounds.area < usual * 10][_MARKERS_SHOWN:]


def _slivers(elements: list[Element], screen: Screen) -> Iterator[Element]:
    """Rows of which too little shows to have a label."""
    rows = [each for each in elements if each.role == "button" and each.node.scroller]
    longest: dict[tuple[str, bool, int], int] = {}
    for row in rows:
        node = row.node
        for sideways in (False, True):
            length, breadth = _size(node.bounds, sideways)
            key = (node.class_name, sideways, breadth)
            longest[key] = max(longest.get(key, 0), length)
    whole = {_shape(row.node) for row in rows if not any(_cuts(row.node, screen))}
    for row in rows:
        node = row.node
        if _shape(node) in whole or _has_label(node):
            continue
        for scroller, at_end in _cuts(node, screen):
            sideways = scroller.runs_sideways
            length, breadth = _size(node.bounds, sideways)
            is_last_row = at_end and not row.short_id and _is_row(node)
            if length < longest[node.class_name, sideways, breadth] or (
                is_last_row and length * 4 < _size(scroller.bounds, sideways)[0]
            ):
                yield row
                break


def _under_panes(elements: list[Element], screen: Screen) -> Iterator[Element]:
    """Compose trims a row to what a snackbar or a sheet leaves of it, and drops its label."""
    panes = [node.bounds for node in screen.nodes if node.is_pane]
    tops, bottoms = {pane.top for pane in panes}, {pane.bottom for pane in panes}
    for element in elements if panes else ():
        node = element.node
        is_trimmed = node.bounds.bottom in tops or node.bounds.top in bottoms
        if is_trimmed and element.role == "button" and _is_row(node) and not _has_label(node):
            yield element


def _with_their_parts(rows: set[Element], elements: list[Element]) -> list[Element]:
    inside = {node for row in rows for node in row.node.walk()}
    return [element for element in elements if element.node in inside]


def _has_label(node: Node) -> bool:
    return any(each.text or each.description or each.tooltip for each in node.walk())


def _cuts(node: Node, screen: Screen) -> Iterator[tuple[Node, bool]]:
    """The lists whose edge a node touches, and whether that is the edge at the end."""
    box, scroller = node.bounds, node.scroller
    while scroller:
        frame = shown_part(screen, scroller)
        start, end = (0, 2) if scroller.runs_sideways else (1, 3)
        if box[start] <= frame[start] or box[end] >= frame[end]:
            yield scroller, box[end] >= frame[end]
        scroller = scroller.scroller


def _is_row(node: Node) -> bool:
    while node.parent and len(node.parent.children) == 1 and not node.parent.is_list:
        node = node.parent
    return node.parent is not None and node.parent.is_list


def _shape(node: Node) -> tuple[str, int, int]:
    return node.class_name, node.bounds.width, node.bounds.height


def _size(box: Rect, sideways: bool) -> tuple[int, int]:
    """Along a list, and across it."""
    return (box.width, box.height) if sideways else (box.height, box.width)
