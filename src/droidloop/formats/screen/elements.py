"""An element: one thing that a person would see or use, and its line of text."""

from __future__ import annotations

import re

from msgspec import Struct

from droidloop.core.result import quoted
from droidloop.formats.screen.model import Node
from droidloop.formats.screen.roles import CHOICES, FIELDS, PASSIVE, TOGGLES

# What Android and Compose say by default. The role and the state words already say it.
_PLAIN_STATES = ("on", "off", "checked", "not checked", "selected", "not selected", "in progress", "empty")


class Element(Struct, eq=False):
    node: Node
    role: str
    """One of those in roles.py, or button, dropdown, slider or list."""
    members: list[Node]
    """Its own node, and the nodes inside it that were merged into it."""
    labels: list[str] = []
    captions: list[Node] = []
    """Texts outside it that serve as its label."""
    borrows_label: bool = False
    """Its label is that of the tappable row around it, so as a target the label means the row."""
    ref: str | None = None
    covered: bool = False
    is_background: bool = False
    """It fills most of the window under other things, as the dimmed area around a sheet does."""
    folded: str | None = None
    """Why it is only counted, and has no line of its own."""

    @property
    def actionable(self) -> bool:
        return self.role not in PASSIVE

    @property
    def short_id(self) -> str:
        return next(filter(None, (member.short_id for member in self.members)), "")

    @property
    def enabled(self) -> bool:
        node = self.node
        # Compose takes the focus action from a disabled field. If it has one, the app has made it clickable.
        return node.enabled or (node.editable and node.clickable and node.focusable and node.inside("ComposeView"))

    @property
    def name(self) -> str:
        """Enough to recognise it by, as in `tapped e7 "Sign in"`."""
        label = quoted(self.labels[0], 60) if self.labels else self._id_and_position()
        return f"{self.ref} {label}" if self.ref else label

    def line(self) -> str:
        words = [self.ref] if self.ref else []
        if self.role not in ("text", "button"):
            words.append(self.role)
        words += map(quoted, self.labels)
        if self.role == "list":
            words += [_id_word(self.short_id)] if self.short_id else []
        elif self.actionable and not self.labels:
            words.append(self._id_and_position())
        if value := self._value():
            words.append(f"= {value}")
        return " ".join(words + self._states())

    def _value(self) -> str | None:
        node = self.node
        if self.role in FIELDS:
            if node.password or not node.text:
                return node.text and "••••"
            return f"{quoted(node.text)} (or its hint)" if node.may_show_hint else quoted(node.text)
        if node.range is None or (node.state_description and (self.role in PASSIVE or not node.range.maximum)):
            return None
        if node.state_description and node.short_class == "RatingBar":
            # Its range counts steps, and its state says it in stars.
            return None
        minimum, maximum, current = node.range
        return f"{current:.6g} ({minimum:g} to {maximum:g})" if minimum < maximum else f"{current:.6g}"

    def _states(self) -> list[str]:
        node, role, states = self.node, self.role, []
        checked = any(member.checked for member in self.members)
        if role == "switch":
            states.append("on" if checked else "off")
        elif role in TOGGLES:
            states.append("checked" if checked else "unchecked")
        state = node.state_description
        is_plain = role in (*TOGGLES, *CHOICES, *FIELDS, "progress") and state.lower() in _PLAIN_STATES
        if state and not is_plain and not (node.range and state == str(node.range.current)):
            states.append(f"state {quoted(state)}")
        if node.error:
            states.append(f"error {quoted(node.error)}")
        flags = (
            ("selected", (node.selected and role != "list") or (checked and role in CHOICES)),
            ("focused", node.focused and node.editable),
            ("disabled", self.actionable and not self.enabled),
            ("hold", role == "button" and node.long_clickable and not (node.clickable or node.selected)),
            ("hidden" if node.is_hidden_input else "offscreen", not node.bounds.area),
            ("covered", self.covered),
            ("(content hidden; use take_screenshot)", role in ("webview", "surface")),
        )
        return states + [word for word, applies in flags if applies]

    def _id_and_position(self) -> str:
        words = [_id_word(self.short_id)] if self.short_id else []
        if self.is_background:
            words.append("background")
        elif self.node.bounds.area or not words:
            words.append("@{},{}".format(*self.node.bounds.center))
        return " ".join(words)


def _id_word(short_id: str) -> str:
    # A test tag can be any text.
    return f"#{short_id}" if re.fullmatch(r"[\w.:-]+", short_id) else quoted(f"#{short_id}")
