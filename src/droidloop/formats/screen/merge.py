"""From nodes to elements: each label is merged into the control or the row that it belongs to."""

from __future__ import annotations

import re
from itertools import accumulate

from droidloop.formats.screen.captions import tie_captions
from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.model import Node, Screen, Window
from droidloop.formats.screen.order import in_reading_order
from droidloop.formats.screen.roles import FIELDS, MOST_LABELS_IN_A_ROW, refined_role, role_of

_ICON_FONT_GLYPHS = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
_LABEL_SEPARATORS = re.compile(r"[,，;.]\s*|\n")
_OWN_LINE = (*FIELDS, "slider", "rating", "list", "progress", "webview", "surface")
# Compose's bounds for one control can differ by a pixel of rounding.
_SAME_PLACE_PIXELS = 2


def elements_of(window: Window, screen: Screen) -> list[Element]:
    """A window's elements in reading order."""
    first = window.root.id
    labels_before = [0, *accumulate(bool(node.text or node.description) for node in window.nodes)]
    elements: list[Element] = []
    owners: dict[Node | None, Element | None] = {None: None}
    for node in in_reading_order(window):
        owner = owners[node.parent]
        labels = labels_before[node.last_id - first + 1] - labels_before[node.id - first]
        role = role_of(node, labels)
        if owner and _merges(node, role, owner):
            owner.members.append(node)
        elif role or node.text or node.description or _is_row(node, labels):
            elements.append(Element(node, role or "text", [node]))
            small = labels <= 2 or (labels <= MOST_LABELS_IN_A_ROW and node.bounds.area * 2 <= screen.bounds.area)
            owner = elements[-1] if small and role != "list" else None
        owners[node] = owner
    for element in elements:
        element.role = refined_role(element.role, element.members)
        element.labels = _labels(element)
    elements = _without_doubles([element for element in elements if _says_something(element)])
    _spread_tab_role(elements)
    return tie_captions(elements)


def _is_row(node: Node, labels: int) -> bool:
    return 1 < labels <= MOST_LABELS_IN_A_ROW and node.parent is not None and node.parent.is_list


def _merges(node: Node, role: str | None, owner: Element) -> bool:
    if role is None:
        return True
    if role in FIELDS and not node.enabled:
        # A date picker is often a disabled field in a parent that takes the tap.
        return owner.role in ("button", "dropdown") and owner.node.enabled and not node.password
    if role in _OWN_LINE or owner.role == "text":
        return False
    if owner.role in FIELDS:
        # The child that carries Compose's role, as for the field of a dropdown menu.
        return not (node.takes_touches or node.children)
    # One control drawn as two nodes, or a switch that only its row can toggle.
    return owner.role not in _OWN_LINE and (_same_place(node, owner.node) or not node.takes_touches or _is_inert(node))


def _is_inert(node: Node) -> bool:
    return node.checkable and not (node.clickable or node.long_clickable)


def _same_place(one: Node, other: Node) -> bool:
    return all(abs(mine - theirs) <= _SAME_PLACE_PIXELS for mine, theirs in zip(one.bounds, other.bounds, strict=True))


def _labels(element: Element) -> list[str]:
    texts: list[str] = []
    for member in element.members:
        texts += ("" if member.editable else member.text, member.hint, member.description)
    texts += (member.text for member in element.members if member.editable and member is not element.node)
    labels = _distinct(texts) or _distinct([member.tooltip for member in element.members])
    # A row's description often reads its texts out again, as in "Wi-Fi, On".
    return [text for text in labels if not any(_repeats(other, text) for other in labels)]


def _distinct(texts: list[str]) -> list[str]:
    """A button's text may be its description in capitals."""
    by_letters: dict[str, str] = {}
    for text in filter(None, texts):
        if label := (text if text.isascii() else _ICON_FONT_GLYPHS.sub("", text)).strip():
            by_letters.setdefault(label.casefold(), label)
    return list(by_letters.values())


def _repeats(whole: str, part: str) -> bool:
    return len(part) < len(whole) and part in whole and part in _LABEL_SEPARATORS.split(whole)


def _says_something(element: Element) -> bool:
    if element.labels or element.node.is_hidden_input:
        return True
    return element.role != "text" and element.node.bounds.area > 0


def _without_doubles(elements: list[Element]) -> list[Element]:
    """Two nodes with the same bounds and labels are one element. It is the upper one, or the one that is a control."""
    seen: dict[object, Element] = {}
    for element in elements:
        node = element.node
        can_be_double = element.labels and node.bounds.area and element.role != "list"
        first = seen.setdefault((node.bounds, *element.labels) if can_be_double else element, element)
        if first is not element:
            first.members += element.members
            if element.actionable and (not first.actionable or node.drawing_order > first.node.drawing_order):
                first.node, first.role = node, element.role
    return list(seen.values())


def _spread_tab_role(elements: list[Element]) -> None:
    """Without role descriptions, only the selected tab can be told. Its neighbours on the line are tabs too."""
    lines = {(each.node.parent, each.node.bounds.top, each.node.class_name) for each in elements if each.role == "tab"}
    for element in elements if lines else ():
        node = element.node
        if element.role == "button" and (node.parent, node.bounds.top, node.class_name) in lines:
            element.role = "tab"
