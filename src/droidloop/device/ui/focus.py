"""Making sure that the right field has the focus. Text must never go into the one that had it before."""

from __future__ import annotations

import time

from droidloop.device.ui.backend import FocusedField
from droidloop.device.ui.session import Session
from droidloop.device.ui.typing import is_same_field
from droidloop.formats.screen.model import Node
from droidloop.formats.screen.view import View

_FOCUS_SECONDS = 2.0
# A slow device gets more time: it may draw only a few frames in those seconds.
_FEWEST_READS = 8
# How long a tap may take to give a field the focus.
_TAP_SECONDS = 0.5
_POLL_SECONDS = 0.03
_HIDDEN_PIXELS = 16


def is_hidden(field: Node) -> bool:
    """A field that cannot be tapped, such as the one behind the boxes of a one-time code."""
    return field.identity is not None and min(field.bounds.width, field.bounds.height) < _HIDDEN_PIXELS


def focused_node(view: View) -> Node | None:
    return next((node for node in reversed(view.screen.nodes) if node.focused and node.editable), None)


def await_focus(session: Session, before: View, field: Node) -> tuple[View, Node] | None:
    """The screen and the field once it has the focus, after it was tapped on `before`."""
    start, has_asked, reads = time.monotonic(), False, 0
    while True:
        view, reads = session.read(), reads + 1
        focused = focused_node(view)
        if focused and _is_the_field(before, field, view, focused):
            return view, focused
        waited = time.monotonic() - start
        if waited > _FOCUS_SECONDS and (reads >= _FEWEST_READS or session.ui.is_plain):
            return None
        # If the screen has changed, the tap opened something else, such as a date picker.
        if waited > _TAP_SECONDS and field.identity and not has_asked and view.looks_like(before):
            has_asked = True
            session.ui.perform(field.identity, "focus")
        session.device.deadline.sleep(_POLL_SECONDS)


def _is_the_field(before: View, field: Node, view: View, focused: Node) -> bool:
    old, new = before.element_of(field), view.element_of(focused)
    if old and new and old.ref and old.ref == new.ref:
        return True
    if field.identity is None:
        twins = [each for each in before.screen.nodes if each.editable and _look_alike(each, field)]
        return len(twins) == 1 and _look_alike(focused, field)
    if focused.identity == field.identity:
        # A list of Views may have given this one to another row when the keyboard came up.
        return not any(each.is_list and each.short_class != "View" for each in focused.ancestors())
    # A search bar opens a new view with the same label, and that is where a person would type.
    is_new = all(node.identity != focused.identity for node in before.screen.nodes)
    in_list = any(each.is_list for each in focused.ancestors())
    return bool(is_new and not in_list and old and new and old.labels and old.labels[:1] == new.labels[:1])


def _look_alike(one: Node, other: Node) -> bool:
    return is_same_field(FocusedField.of(one), FocusedField.of(other))
