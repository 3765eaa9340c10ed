"""What kind of thing a node is. Each toolkit says it in its own way."""

from __future__ import annotations

from droidloop.formats.screen.model import Node

# A tappable area with more labels than this is a page, whose texts stand alone, and not a row.
MOST_LABELS_IN_A_ROW = 10
FIELDS = ("field", "password")
TOGGLES = ("checkbox", "switch", "radio", "toggle")
CHOICES = ("tab", "chip", "option")
PASSIVE = ("text", "progress", "rating", "webview", "surface")

_ADAPTER_VIEWS = ("ListView", "GridView")
_ROWS_TO_COMPARE = 8
_TOGGLE_CLASSES = {
    "Switch": "switch",
    "SwitchCompat": "switch",
    "ToggleButton": "switch",
    "RadioButton": "radio",
    "CheckBox": "checkbox",
    "CheckedTextView": "option",
}


def role_of(node: Node, labels: int) -> str | None:
    """`labels` counts the nodes with a label in this one, itself included. None is for text and for layouts."""
    name = node.short_class
    if node.editable:
        return "password" if node.password else "field"
    if node.checkable:
        return "toggle"
    if name.endswith("RatingBar") and not (node.focusable or "set-progress" in node.actions):
        return "rating"
    if name == "SeekBar" and any(child.short_class == "SeekBar" for child in node.children):
        # Material's slider is only the track. Each thumb is a child, which has the value.
        return None
    if name.endswith(("SeekBar", "Slider", "RatingBar")) or "set-progress" in node.actions:
        return "slider"
    if name == "WebView" and not labels and not node.children:
        return "webview"
    if name == "Spinner":
        return "dropdown"
    if node.scrollable and not _is_swipeable_row(node, labels):
        return "list"
    if name.endswith(_ADAPTER_VIEWS):
        # It is clickable on behalf of its rows.
        return None
    if node.parent and node.parent.short_class == "Gallery":
        return "option"
    if _is_selected_tab(node, labels):
        return "tab"
    if node.takes_touches or node.scrollable or name.endswith(("Button", "MenuItem", "TouchHelper")):
        return "button"
    if _is_adapter_item(node, labels):
        return "button"
    if name == "ProgressBar" or node.indeterminate:
        return "progress"
    return "surface" if name == "SurfaceView" else None


def refined_role(role: str, members: list[Node]) -> str:
    """Compose puts a control's role on a child of its own, so the role is known only once those are merged."""
    if role not in ("button", "toggle", "tab"):
        return role
    if toggle := next((member for member in members if member.checkable), None):
        return _toggle_role(toggle, members)
    if any(member.short_class == "Spinner" for member in members):
        return "dropdown"
    node = members[0]
    is_tab = role == "tab" or any(member.role_description.lower() == "tab" for member in members)
    is_tab = is_tab or node.short_class == "ActionBar$Tab"
    if not (is_tab or (node.parent and node.parent.short_class == "TabWidget")):
        return role
    # Material calls a drawer's items tabs too.
    *_, root = node, *node.ancestors()
    return "button" if node.bounds.width * 5 > root.bounds.width * 3 else "tab"


def _toggle_role(toggle: Node, members: list[Node]) -> str:
    state = toggle.state_description.lower()
    by_class = next(filter(None, (_TOGGLE_CLASSES.get(each.short_class) for each in (toggle, *members))), None)
    is_selectable = state in ("selected", "not selected")
    if by_class:
        return "chip" if by_class == "checkbox" and is_selectable else by_class
    # Compose describes two roles, in the device's language: tabs, which are never checkable, and switches.
    is_described = toggle.short_class == "View" and any(each.role_description for each in members)
    if state in ("on", "off") or (is_described and not toggle.inside("WebView")):
        return "switch"
    if is_selectable:
        return "tab" if _is_in_bottom_bar(toggle) else "option"
    return "toggle"


def _is_in_bottom_bar(node: Node) -> bool:
    if node.parent is None:
        return False
    *_, root = node.ancestors()
    bar, window = node.parent.bounds, root.bounds
    is_one_of_a_line = node.bounds.width * 2 <= bar.width == window.width
    return is_one_of_a_line and bar.top > window.bottom - window.height // 6


def _is_selected_tab(node: Node, labels: int) -> bool:
    """Compose and Material take the click action away from the tab that is selected."""
    is_inert = node.selected and node.focusable and not node.takes_touches
    return is_inert and labels <= MOST_LABELS_IN_A_ROW and not (node.is_list or (node.parent and node.parent.selected))


def _is_swipeable_row(node: Node, labels: int) -> bool:
    """Flutter calls a row scrollable if it can be dragged, and Views do the same for a long text."""
    if node.clickable and node.text:
        return True
    return labels == 1 and bool(node.description) and (node.clickable or node.short_class == "View")


def _is_adapter_item(node: Node, labels: int) -> bool:
    """A ListView handles the taps on its rows, such as a menu's, so they need not say that they are clickable."""
    parent = node.parent
    if parent is None or not (parent.short_class in _ADAPTER_VIEWS and parent.focusable and node.enabled):
        return False
    # Among rows that do say so, it is a heading.
    is_clickable = any(each.clickable for each in (*parent.children[:_ROWS_TO_COMPARE], *node.walk()))
    return 0 < labels <= MOST_LABELS_IN_A_ROW and not is_clickable
