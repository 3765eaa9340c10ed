"""From the XML of a UI dump, ours or UIAutomator's, to a screen."""

from __future__ import annotations

import math
import re
from xml.parsers import expat

from droidloop.core.errors import AndroidError, Code
from droidloop.formats.screen.model import Node, Range, Rect, Screen, Window
from droidloop.formats.screen.system import is_system_ui

MAX_DUMP_BYTES = 64 * 1024 * 1024
MAX_DEPTH = 500
MAX_WINDOWS = 200
PASSWORD_DOT = "•"

_NOWHERE = Rect(0, 0, 0, 0)
_BOUNDS = re.compile(r"\[(-?\d{1,10}),(-?\d{1,10})\]\[(-?\d{1,10}),(-?\d{1,10})\]")
_CHARACTER_REFERENCES = re.compile(r"(?:&#(?:\d{1,7}|x[0-9a-fA-F]{1,6});)+")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BAR_PROPORTION = 5
_MOST_RECTANGLES = 200
_FIELD_CLASSES = ("EditText", "AutoCompleteTextView", "SearchAutoComplete")
_RANGE_CLASSES = ("SeekBar", "RatingBar", "ProgressBar")
# Before Android 15, `uiautomator dump` does not mark a hint. A password's text is shown only if it reads like one.
_PASSWORD_HINT = re.compile(
    r"(?i)(?=.{0,40}(?:pass(?:word|code|e\b|wort)|\bpin\b|密码|密碼|パスワード|비밀번호|пароль|contraseña|senha))[^\d•]{,60}"
)
_KEYBOARD_PACKAGES = re.compile(r"inputmethod|keyboard|honeyboard|swiftkey|\.ime\b")


def parse_dump(text: str) -> Screen:
    reader = _Reader()
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    try:
        parser.Parse(well_formed(text), True)
    except (expat.ExpatError, UnicodeEncodeError) as error:
        raise _not_a_dump(f"its XML is broken or cut short ({error})") from None
    return reader.screen()


def well_formed(text: str) -> str:
    # `uiautomator dump` writes its own message before or after the XML, and users save both.
    start, end = text.find("<hierarchy"), text.rfind(">")
    if start < 0:
        raise _not_a_dump("it has no <hierarchy> element")
    if "<!ENTITY" in text[:start]:
        raise _not_a_dump("it declares XML entities")
    return _CHARACTER_REFERENCES.sub(_valid_references, text[start : end + 1])


class _Reader:
    def __init__(self) -> None:
        self.rotation = 0
        self.nodes: list[Node] = []
        self.roots: list[tuple[Node, dict[str, str]]] = []
        self.open: list[Node | None] = []
        self.window_id: str | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self.open:
            self.rotation = {"1": 1, "2": 2, "3": 3}.get(attributes.get("rotation", ""), 0)
            self.open.append(None)
            return
        if len(self.open) > MAX_DEPTH:
            raise _not_a_dump(f"it nests deeper than the limit of {MAX_DEPTH} levels")
        parent = self.open[-1]
        if parent is None:
            self.window_id = attributes.get("window-id")
        node = _node(len(self.nodes), attributes, parent, self.window_id)
        if parent:
            parent.children.append(node)
        elif len(self.roots) == MAX_WINDOWS:
            raise _not_a_dump(f"it has more than the limit of {MAX_WINDOWS} windows")
        else:
            self.roots.append((node, attributes))
        self.nodes.append(node)
        self.open.append(node)

    def end(self, tag: str) -> None:
        if node := self.open.pop():
            node.last_id = len(self.nodes) - 1

    def screen(self) -> Screen:
        extent = [root.bounds for root, _ in self.roots] or [_NOWHERE]
        bounds = Rect(0, 0, max(rect.right for rect in extent), max(rect.bottom for rect in extent))
        windows = [
            Window(
                _window_kind(root, attributes, bounds),
                _rect(attributes["window-bounds"]) if "window-bounds" in attributes else root.bounds,
                self.nodes[root.id : root.last_id + 1],
                attributes.get("window-active") == "true",
                attributes.get("window-id"),
                _region(attributes.get("touchable-region", "")),
            )
            for root, attributes in self.roots
        ]
        if not any("window-type" in attributes for _, attributes in self.roots):
            # UIAutomator's own dumps list windows in no order. A smaller window lies over a larger one.
            windows.sort(key=lambda window: (window.kind != "application", -window.bounds.area))
        return Screen(windows, bounds, self.rotation)


def _node(position: int, attributes: dict[str, str], parent: Node | None, window_id: str | None) -> Node:
    get = attributes.get
    text, hint, class_name = get("text", ""), get("hint", ""), get("class", "")
    password = get("password") == "true"
    editable = get("editable") == "true" or class_name.endswith(_FIELD_CLASSES)
    if get("showing-hint") == "true":
        text, hint = "", hint or text
    elif editable and text == hint and "editable" not in attributes:
        # Only the helper says when a field shows its hint. Other dumps give the hint as its text.
        text = ""
    elif password and "hint" not in attributes and _PASSWORD_HINT.fullmatch(text):
        text, hint = "", text
    if password:
        # Android shows the last character for a moment, and a web page may show them all.
        text = PASSWORD_DOT * len(text)
    value = _range(attributes["range"]) if "range" in attributes else None
    indeterminate = get("range") == "indeterminate"
    if "range" not in attributes and class_name.endswith(_RANGE_CLASSES):
        # UIAutomator writes the value as the text, and from Android 16 a value of 0 for a spinner.
        if value := _range(f"0,0,{text}"):
            text = ""
        is_spinning = not value or get("state-description", "").lower() == "in progress"
        if class_name.endswith("ProgressBar") and is_spinning:
            value, indeterminate = None, True
    bounds = _rect(get("bounds", ""))
    invisible = get("visible-to-user") == "false" and not (parent and _is_clipped_away(bounds, parent.bounds))
    return Node(
        position,
        _NOWHERE if invisible else bounds,
        text,
        get("content-desc", ""),
        hint,
        get("resource-id", ""),
        class_name,
        get("package", ""),
        get("clickable") == "true",
        get("long-clickable") == "true",
        get("checkable") == "true",
        get("checked") == "true",
        get("enabled") != "false",
        get("focusable") == "true",
        get("focused") == "true",
        get("scrollable") == "true",
        get("selected") == "true",
        password,
        editable,
        get("error", ""),
        get("state-description", ""),
        _identity(window_id, get("node-id")),
        _identity(window_id, get("labeled-by")),
        get("tooltip", ""),
        get("role-description", ""),
        get("pane-title", ""),
        get("heading") == "true",
        value,
        indeterminate,
        int(order) if (order := get("drawing-order", "")).isdecimal() and len(order) < 10 else 0,
        tuple(actions.split(",")) if (actions := get("actions")) else (),
        get("unimportant") == "true",
        invisible,
        editable and "hint" not in attributes and "editable" not in attributes,
        parent and (parent if parent.scrollable else parent.scroller),
        parent=parent,
    )


def _is_clipped_away(bounds: Rect, parent: Rect) -> bool:
    """Android flattens a view that lies past its parent's end onto that edge."""
    return (bounds.left == parent.right and bounds.height > 0) or (bounds.top == parent.bottom and bounds.width > 0)


def _identity(window_id: str | None, node_id: str | None) -> str | None:
    return f"{window_id}:{node_id}" if window_id and node_id else None


def _range(text: str) -> Range | None:
    try:
        minimum, maximum, current = map(float, text.split(","))
    except ValueError:
        return None
    return Range(minimum, maximum, current) if math.isfinite(current) else None


def _region(rectangles: str) -> list[Rect] | None:
    return [Rect._make(map(int, found)) for found in _BOUNDS.findall(rectangles)[:_MOST_RECTANGLES]] or None


def _rect(bounds: str) -> Rect:
    found = _BOUNDS.match(bounds)
    return Rect._make(map(int, found.groups())) if found else _NOWHERE


def _window_kind(root: Node, attributes: dict[str, str], screen: Rect) -> str:
    kind = attributes.get("window-type")
    # On tablets, and on phones from Android 15, the navigation bar can be the launcher's.
    if (kind == "system" and is_system_ui(root.package)) or (kind is None and root.package == "com.android.systemui"):
        return _bar_kind(root.bounds, screen) or "system"
    if kind is None and root.bounds.top > 0 and _KEYBOARD_PACKAGES.search(root.package):
        return "input_method"
    return kind or "application"


def _bar_kind(bounds: Rect, screen: Rect) -> str | None:
    """Bars are told by shape. Their share of `screen` says nothing: under a menu, that ends where the menu does."""
    if bounds.top == 0 and bounds.width >= bounds.height * _BAR_PROPORTION:
        return "status_bar"
    short, long = sorted((bounds.width, bounds.height))
    return "navigation_bar" if bounds.bottom == screen.bottom and long >= short * _BAR_PROPORTION else None


def _valid_references(found: re.Match[str]) -> str:
    """Android writes an emoji as two references to surrogates, and control characters too. XML allows neither."""
    numbers = (int(code[1:], 16) if code[0] == "x" else int(code) for code in found[0][2:-1].split(";&#"))
    text = "".join(chr(min(number, 0x10FFFF)) for number in numbers)
    joined = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return "".join(f"&#{ord(character)};" for character in _NOT_XML.sub("\ufffd", joined))


def _not_a_dump(reason: str) -> AndroidError:
    return AndroidError(
        Code.INVALID_INPUT,
        f"This is not a usable UI dump: {reason}.",
        "Save one with get_ui_hierarchy or `adb shell uiautomator dump`.",
    )
