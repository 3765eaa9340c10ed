"""From nodes to elements: the things that a person would see or use, one short line each."""

from __future__ import annotations

import re
from itertools import accumulate

from msgspec import Struct

from droidloop.core.result import quoted
from droidloop.formats.screen.model import Node, Screen, Window

# A tappable area with more labels than this is a page, whose texts stand alone, and not a row.
_MOST_LABELS_IN_A_ROW = 10
_ICON_FONT_GLYPHS = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff\\s]*")
_LABEL_SEPARATORS = re.compile(r"[,，;.]\s*|\n")
_TOGGLES = {"Switch": "switch", "SwitchCompat": "switch", "ToggleButton": "switch", "RadioButton": "radio"}
_OWN_LINE = ("field", "password", "slider", "list", "progress", "webview", "surface")
_NO_REF = ("text", "progress", "webview", "surface")


class Element(Struct, eq=False):
    node: Node
    role: str
    """text, button, field, password, checkbox, switch, radio, slider, list, progress, webview or surface."""
    members: list[Node]
    """Its own node, and the nodes that were merged into it."""
    labels: list[str] = []
    ref: str | None = None
    covered: bool = False

    @property
    def actionable(self) -> bool:
        return self.role not in _NO_REF

    @property
    def short_id(self) -> str:
        return next(filter(None, (member.short_id for member in self.members)), "")

    @property
    def name(self) -> str:
        """Enough to recognise it by, as in `tapped e7 "Sign in"`."""
        label = quoted(self.labels[0], 60) if self.labels else self._id_and_position()
        return f"{self.ref} {label}" if self.ref else label

    def line(self) -> str:
        node = self.node
        words = [self.ref] if self.ref else []
        if self.role not in ("text", "button"):
            words.append(self.role)
        words += map(quoted, self.labels)
        if self.role == "list":
            words += [_id_word(self.short_id)] if self.short_id else []
        elif self.actionable and all(map(_ICON_FONT_GLYPHS.fullmatch, self.labels)):
            words.append(self._id_and_position())
        if node.text and self.role in ("field", "password", "slider", "progress"):
            words.append("= ••••" if node.password else f"= {quoted(node.text)}")
        return " ".join(words + self._states())

    def _states(self) -> list[str]:
        node, states = self.node, []
        toggle = next((member for member in self.members if member.checkable), None)
        if toggle:
            states.append((("unchecked", "checked"), ("off", "on"))[self.role == "switch"][toggle.checked])
        elif node.state_description:
            states.append(f"state {quoted(node.state_description)}")
        if node.error:
            states.append(f"error {quoted(node.error)}")
        flags = (
            ("selected", node.selected and self.role != "list"),
            ("focused", node.focused and node.editable),
            ("disabled", not node.enabled and self.actionable),
            ("hold", self.role == "button" and node.long_clickable and not (node.clickable or node.selected)),
            ("offscreen", not node.bounds.area),
            ("covered", self.covered),
            ("(content hidden; use take_screenshot)", self.role in ("webview", "surface")),
        )
        return states + [word for word, applies in flags if applies]

    def _id_and_position(self) -> str:
        position = "@{},{}".format(*self.node.bounds.center)
        return f"{_id_word(self.short_id)} {position}" if self.short_id else position


def _id_word(short_id: str) -> str:
    # A test tag can be any text.
    return f"#{short_id}" if re.fullmatch(r"[\w.:-]+", short_id) else quoted(f"#{short_id}")


def elements_of(window: Window, screen: Screen) -> list[Element]:
    """A window's elements in document order, each label merged into the control or row that it belongs to."""
    first = window.root.id
    labels_before = [0, *accumulate(bool(node.text or node.description) for node in window.nodes)]
    elements: list[Element] = []
    owners: dict[Node | None, Element | None] = {None: None}
    for node in window.nodes:
        owner = owners[node.parent]
        labels = labels_before[node.last_id - first + 1] - labels_before[node.id - first]
        role = _role(node, labels)
        if owner and _merges(node, role, owner):
            owner.members.append(node)
            if role and node.checkable:
                owner.role = role
        elif role or node.text or node.description or _is_row(node, labels):
            elements.append(Element(node, role or "text", [node]))
            small = labels <= 2 or (labels <= _MOST_LABELS_IN_A_ROW and node.bounds.area * 2 <= screen.bounds.area)
            owner = elements[-1] if small and role != "list" else None
        owners[node] = owner
    for element in elements:
        element.labels = _labels(element)
    return [element for element in elements if element.labels or (element.role != "text" and element.node.bounds.area)]


def _role(node: Node, labels: int) -> str | None:
    name = node.short_class
    if node.editable:
        return "password" if node.password else "field"
    if node.checkable:
        return _TOGGLES.get(name, "checkbox")
    if name.endswith(("SeekBar", "Slider")):
        return "slider"
    if name == "WebView" and not labels and not node.children:
        return "webview"
    if node.scrollable and not (name == "Spinner" or (node.clickable and node.text)):
        return "list"
    if node.clickable or node.long_clickable or name.endswith(("Button", "MenuItem")):
        return "button"
    if _is_adapter_item(node, labels):
        return "button"
    return {"ProgressBar": "progress", "SurfaceView": "surface"}.get(name)


def _is_adapter_item(node: Node, labels: int) -> bool:
    """A ListView handles the taps on its rows, such as a menu's, so they need not say that they are clickable."""
    parent = node.parent
    in_adapter = parent is not None and parent.short_class in ("ListView", "GridView") and parent.focusable
    return in_adapter and 0 < labels <= _MOST_LABELS_IN_A_ROW and not any(each.clickable for each in node.walk())


def _is_row(node: Node, labels: int) -> bool:
    return 1 < labels <= _MOST_LABELS_IN_A_ROW and node.parent is not None and node.parent.is_list


def _merges(node: Node, role: str | None, owner: Element) -> bool:
    if role is None:
        return True
    if role in _OWN_LINE or owner.role != "button":
        return False
    # One control drawn as two nodes, or a switch that only its row can toggle.
    return node.bounds == owner.node.bounds or not (node.clickable or node.long_clickable)


def _labels(element: Element) -> list[str]:
    has_value = element.role in ("field", "password", "slider", "progress")
    texts = []
    for member in element.members:
        value = "" if has_value and member is element.node else member.text
        texts += [text.strip() for text in (value, member.hint, member.description) if text]
    distinct = list(dict.fromkeys(filter(None, texts)))
    # A row's description often reads its texts out again, as in "Wi-Fi, On".
    return [text for text in distinct if not any(_repeats(other, text) for other in distinct)]


def _repeats(whole: str, part: str) -> bool:
    return len(part) < len(whole) and part in whole and part in _LABEL_SEPARATORS.split(whole)
