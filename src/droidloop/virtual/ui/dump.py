"""The screen as XML, in the three dialects of those who write it."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal

from droidloop.virtual.ui.system_windows import keyboard_bounds
from droidloop.virtual.ui.views import View, Window

if TYPE_CHECKING:
    from droidloop.virtual.system.android import Android

Dialect = Literal["uiautomator", "u2", "helper"]

STATES = (
    *("checkable", "checked", "clickable", "enabled", "focusable", "focused", "scrollable"),
    *("long-clickable", "password", "selected"),
)
ENTITIES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
)
NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
BEYOND_16_BITS = re.compile("[\U00010000-\U0010ffff]")


def dump(android: "Android", dialect: Dialect) -> str:
    """`uiautomator` reads the active window only. The others read every window that answers."""
    return android.screen.cached(dialect, lambda: _Writer(android, dialect).document())


class _Writer:
    def __init__(self, android: "Android", dialect: Dialect) -> None:
        self._api = android.api
        self._screen = android.screen
        self._dialect = dialect
        self._focused = android.screen.focused_field
        self._text = _escaped if dialect == "helper" else _escaped_without_emoji
        self._parts: list[str] = []

    def document(self) -> str:
        screen = self._screen
        for window in screen.windows:
            active = window is screen.active_window
            if (active and screen.frozen) or (not active and self._dialect == "uiautomator"):
                continue
            extra = f' window-type="{window.type}" window-id="{window.id}" window-bounds="{window.root.bounds}"'
            extra += ' window-active="true"' if active else ""
            if self._dialect != "helper":
                self._node(window, window.root, 0, 1)
            elif window.type in ("input_method", "navigation_bar"):
                region = window.root.attributes.get("touchable-region")
                extra += f' touchable-region="{self._text(region)}"' if region else ""
                self._parts.append(f'<node{extra} bounds="{window.root.bounds}"/>')
            else:
                self._node(window, window.root, 0, 1, extra)
        body = f">{''.join(self._parts)}{self._indent(0)}</hierarchy>" if self._parts else " />"
        heading = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>"
        return f'{heading}{self._indent(0)}<hierarchy rotation="{screen.rotation}"{body}'

    def _node(self, window: Window, view: View, index: int, depth: int, extra: str = "") -> None:
        states = view.states | {"focused"} if view.input and view.input is self._focused else view.states
        usable = "clickable" in states and "disabled" not in states
        unlabelled = usable and not any(inner.text or inner.description for inner in view.walk())
        self._parts += [
            self._indent(depth),
            '<node NAF="true"' if unlabelled else "<node",
            f' index="{index}" text="{self._text(self._text_of(view))}"'
            f' resource-id="{self._text(window.resource_id(view))}" class="{self._text(view.kind)}"'
            f' package="{window.package}" content-desc="{self._text(view.description)}"',
            _state_attributes(states),
            *self._later_attributes(view, index),
            extra,
            ">" if view.children else " />",
        ]
        for position, child in enumerate(view.children):
            if not self._is_dropped(window, child):
                self._node(window, child, position, depth + 1)
        if view.children:
            self._parts.append(f"{self._indent(depth)}</node>")

    def _text_of(self, view: View) -> str:
        """u2.jar puts a range's value in place of the text."""
        limits = view.attributes.get("range") if self._dialect == "u2" else None
        return "0.0" if limits == "indeterminate" else limits.rpartition(",")[2] if limits else view.text

    def _is_dropped(self, window: Window, view: View) -> bool:
        """Android calls a transparent view invisible, and one under the keyboard too. The helper keeps both."""
        if self._dialect != "helper" and view.attributes.get("visible-to-user") == "false":
            return True
        if self._dialect != "u2" or window.type != "application" or not self._screen.keyboard_visible:
            return False
        return view.bounds.top >= keyboard_bounds(self._screen.display).top

    def _later_attributes(self, view: View, index: int) -> list[str]:
        added = {"node-id": view.node_id, "drawing-order": str(index + 1), "visible-to-user": "true"} | view.attributes
        bounds, visible = f' bounds="{view.bounds}"', self._text(added.pop("visible-to-user"))
        order = f' drawing-order="{self._text(added.pop("drawing-order"))}" hint="{self._text(view.hint)}"'
        if self._dialect == "uiautomator":
            return [bounds, order] if self._api >= 35 else [bounds]
        attributes = [f' visible-to-user="{visible}"', bounds, order, ' display-id="0"' if self._api >= 30 else ""]
        if self._dialect != "helper":
            return attributes
        attributes += [f' {name}="{self._text(value)}"' for name, value in added.items()]
        if field := view.input:
            attributes.append(' editable="true"')
            if field.hint and not field.text:
                attributes.append(' showing-hint="true"')
            if field.error:
                attributes.append(f' error="{self._text(field.error)}"')
        return attributes

    def _indent(self, depth: int) -> str:
        return "" if self._dialect == "uiautomator" else "\r\n" + "  " * depth


@cache
def _state_attributes(states: frozenset[str]) -> str:
    true = states if "disabled" in states else states | {"enabled"}
    return "".join(f' {name}="{str(name in true).lower()}"' for name in STATES)


@lru_cache(maxsize=4096)
def _escaped(text: str) -> str:
    return NOT_XML.sub(".", text).translate(ENTITIES)


def _escaped_without_emoji(text: str) -> str:
    return _escaped(text if text.isascii() else BEYOND_16_BITS.sub("..", text))
