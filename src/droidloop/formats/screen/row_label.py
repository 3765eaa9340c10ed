"""Telling one row's control from the same control in the next row, by a text in its row."""

from __future__ import annotations

from collections import Counter
from typing import Literal

from droidloop.core.result import Record
from droidloop.formats.screen.model import Node

# A row may grow this much in a rebuild. Two rows together are taller.
_GROWTH = 1.5
_LONGEST_LABEL = 500


class RowLabel(Record, kw_only=True):
    text: str
    """No other node on the screen had it."""
    place: Literal["inside", "beside", "above"]
    """In the row's own node; or, where rows have none, as often in Compose, beside or above the control."""
    height: int
    """Of the row."""
    depth: int = 0
    """With `inside`, how many levels below the row's node the label is."""
    spot: tuple[int, int] = (0, 0)
    """With `inside`, the control's centre in percent of the row."""
    offset: int = 0
    """How far the control's top is below the label's."""
    next_text: str | None = None
    """With `above`, the text after the control, since the control may belong to that one."""


def row_label_of(node: Node, twins: list[Node], nodes: list[Node]) -> RowLabel | None:
    """`twins` are the same control in the other rows, and `nodes` all that is on the screen."""
    control = control_of(node)
    counts = Counter(each.text.lower() for each in nodes)
    labels = [
        each
        for each in nodes
        if 0 < len(each.text.strip()) <= _LONGEST_LABEL and counts[each.text.lower()] == 1
        if not (each.editable or each is node) and each.bounds.area and _can_name_a_row(each.text)
    ]
    if not twins:
        # A neighbouring button's label, or the control's own, does not say what it acts on.
        labels = [each for each in labels if control_of(each) is not control and _is_about(each, control)]
    for parent in node.ancestors():
        inside = [each for each in labels if parent.holds(each)]
        if _holds_rows(parent) or any(map(parent.holds, twins)):
            return _among_siblings(node, twins, inside) if twins or not node.text else None
        if inside:
            return _inside(parent, inside[0], control)
    return None


def in_row(row: RowLabel, candidates: list[Node], nodes: list[Node]) -> list[Node]:
    """Those of `candidates` that are in such a row. A neighbour never stands in for one that is gone."""
    if row.next_text and not any(each.text == row.next_text for each in nodes):
        return []
    labels = [each for each in nodes if each.text == row.text and not each.editable]
    return list(dict.fromkeys(node for label in labels for node in _controls_of(label, row, candidates)))


def control_of(node: Node) -> Node:
    """What takes the taps on a node."""
    return next((each for each in (node, *node.ancestors()) if each.clickable or each.editable), node)


def _inside(row: Node, label: Node, control: Node) -> RowLabel:
    bounds, (x, y) = row.bounds, control.bounds.center
    return RowLabel(
        text=label.text,
        place="inside",
        height=max(bounds.height, control.bounds.height),
        depth=list(label.ancestors()).index(row) + 1,
        spot=((x - bounds.left) * 100 // max(1, bounds.width), (y - bounds.top) * 100 // max(1, bounds.height)),
    )


def _among_siblings(node: Node, twins: list[Node], labels: list[Node]) -> RowLabel | None:
    control = control_of(node)
    beside = [each for each in labels if _on_one_line(each, control)]
    if beside and not any(_on_one_line(twin, control) for twin in twins):
        label = beside[0]
        offset = node.bounds.top - label.bounds.top
        return RowLabel(text=label.text, place="beside", height=control.bounds.height, offset=offset)
    if beside or not twins or any(_on_one_line(twin, control) for twin in twins):
        return None
    start = max((twin.id for twin in twins if twin.id < node.id), default=-1)
    end = min((twin.id for twin in twins if twin.id > node.id), default=float("inf"))
    before = [each for each in labels if start < each.id < node.id and each.bounds.top < node.bounds.top]
    after = (each.text for each in labels if node.id < each.id < end)
    if not before:
        return None
    top = before[-1].bounds.top
    height, offset = node.bounds.bottom - top, node.bounds.top - top
    return RowLabel(text=before[-1].text, place="above", height=height, offset=offset, next_text=next(after, None))


def _controls_of(label: Node, row: RowLabel, candidates: list[Node]) -> list[Node]:
    if row.place == "beside":
        return [each for each in candidates if _on_one_line(label, control_of(each))]
    if row.place == "above":
        below = [each for each in candidates if each.bounds.top > label.bounds.top][:1]
        return [each for each in below if each.bounds.bottom - label.bounds.top <= _GROWTH * row.height]
    for parent in label.ancestors():
        if _holds_rows(parent):
            break
        if inside := [each for each in candidates if parent.holds(each)]:
            is_one_row = parent.bounds.height <= _GROWTH * row.height or bool(parent.parent and parent.parent.is_list)
            return inside if is_one_row else []
    return []


def _holds_rows(node: Node) -> bool:
    return node.is_list or node.scrollable or node.parent is None


def _can_name_a_row(text: str) -> bool:
    """An avatar's initials, a rank or a time can pass to another row."""
    letters = "".join(filter(str.isalpha, text))
    return len(letters) > (2 if letters.isascii() else 1)


def _is_about(label: Node, control: Node) -> bool:
    owner = control_of(label)
    return not owner.clickable or owner.holds(control) or owner.bounds.width > 2 * control.bounds.width


def _on_one_line(one: Node, other: Node) -> bool:
    return min(one.bounds.bottom, other.bounds.bottom) > max(one.bounds.top, other.bounds.top)
