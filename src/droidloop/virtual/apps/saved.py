"""Shows a saved dump as the screen. Its text fields can be typed in; nothing else reacts."""

import codecs
import re
from dataclasses import dataclass, replace
from xml.etree import ElementTree

from droidloop.virtual.apps.system import LAUNCH
from droidloop.virtual.system.android import Android
from droidloop.virtual.system.packages import Behaviour, Package
from droidloop.virtual.ui.activity import Activity
from droidloop.virtual.ui.dump import STATES
from droidloop.virtual.ui.system_windows import SYSTEM_UI
from droidloop.virtual.ui.views import Field, Rect, View, Window

_KEPT_ATTRIBUTES = (
    *("node-id", "drawing-order", "visible-to-user", "touchable-region", "state-description", "tooltip", "heading"),
    *("role-description", "pane-title", "labeled-by", "range", "actions", "collection", "unimportant"),
)


@dataclass
class SavedScreen:
    roots: list[ElementTree.Element]

    @classmethod
    def parse(cls, data: bytes) -> "SavedScreen":
        utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = data.decode("utf-16" if utf16 else "utf-8", errors="replace")
        # Cutting to the root element drops a shell's chatter, and any entity declarations.
        start, end = text.find("<hierarchy"), text.rfind("</hierarchy>")
        try:
            roots = list(ElementTree.fromstring(text[max(start, 0) : max(end, 0)] + "</hierarchy>"))
        except ElementTree.ParseError as error:
            raise ValueError(f"The screen is not a uiautomator dump: {error}.") from None
        if not roots:
            raise ValueError("The screen's dump holds no window.")
        return cls(roots)

    def show(self, android: Android) -> None:
        windows = sorted(map(_window, self.roots), key=lambda window: window.type != "application")
        front = next((window for window in reversed(windows) if window.type == "application"), windows[0])
        width, height = (max(window.root.bounds[side] for window in windows) for side in (2, 3))
        android.screen.physical_size = max(width, 1), max(height, 1)
        fields = [view for window in windows for view in window.root.walk() if view.input]
        focused = next((view.input for view in fields if "focused" in view.states), None)
        for view in fields:
            view.states -= {"focused"}

        class SavedActivity(Activity):
            draws_system_windows = True

            def create(self) -> None:
                self.focused = focused

            def windows(self, display: Rect) -> list[Window]:
                for window in windows:
                    for view in window.root.walk():
                        view.text = view.input.shown if view.input else view.text
                return windows

        package = android.packages.get(front.package) or Package(front.package)
        android.packages.install(replace(package, launchers=(".SavedActivity",)))
        android.packages.behaviours.setdefault(package.name, Behaviour({}))
        android.packages.behaviours[package.name].screens[f"{package.name}.SavedActivity"] = SavedActivity
        android.activities.start(android.packages[package.name], ".SavedActivity", LAUNCH)


def _window(root: ElementTree.Element) -> Window:
    package = re.sub(r"[^\w.]", "", root.get("package", "")) or "android"
    guessed = "system" if package == SYSTEM_UI else "input_method" if "inputmethod" in package else "application"
    return Window(f"{package}/{package}.SavedActivity", package, _view(root), root.get("window-type", guessed))


def _view(node: ElementTree.Element) -> View:
    corners = [*map(int, re.findall(r"-?\d+", node.get("bounds", ""))), 0, 0, 0, 0]
    states = {name for name in STATES if node.get(name) == "true"} - {"enabled"}
    kind, text, hint = node.get("class", ""), node.get("text", ""), node.get("hint", "")
    editable = kind.endswith(("EditText", "AutoCompleteTextView")) or node.get("editable") == "true"
    content = "" if text == hint or node.get("showing-hint") == "true" else text
    field = Field(
        hint, content, "password" in states, error=node.get("error", ""), start=len(content), end=len(content)
    )
    return View(
        kind,
        Rect(*corners[:4]),
        text,
        node.get("resource-id", ""),
        node.get("content-desc", ""),
        [_view(child) for child in node],
        frozenset(states | ({"disabled"} if node.get("enabled") == "false" else set())),
        input=field if editable else None,
        hint=hint,
        attributes={"drawing-order": "0"}
        | {name: node.attrib[name] for name in _KEPT_ATTRIBUTES if name in node.attrib},
    )
