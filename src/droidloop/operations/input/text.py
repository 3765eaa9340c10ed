"""Typing."""

from __future__ import annotations

import re
import time
from typing import Annotated

from msgspec import Meta

from droidloop.core.debuglog import withheld
from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import counted
from droidloop.core.settings import Settings
from droidloop.device.ui.backend import FocusedField
from droidloop.device.ui.typing import enter_text, is_same_field
from droidloop.formats.screen.model import Node
from droidloop.formats.screen.selector import Selector
from droidloop.operations.input.touch import touch_element
from droidloop.runtime.action import Action, ActionContext
from droidloop.runtime.element import Match, MatchResult, Target, check_choice, element_info, find

_FOCUS_SECONDS = 2.0


class Typed(MatchResult, kw_only=True):
    characters: int
    focused_element: bool = False
    """The text went to the field that had the focus, which `element` describes."""


class InputText(Action[Typed], kw_only=True):
    """Type any Unicode text and read it back. With a target it replaces the content; without, it inserts.

    A target can also be the field's hint or the label next to it. Empty text clears the field. Text typed into a
    password field, or taken from a secret, appears in no reply, journal or flow. `keys` types key by key, for fields
    that react only to key events; it is limited to what a hardware keyboard has.
    """

    text: Annotated[str, Meta(max_length=100_000)] | None = None
    target: Target | None = None
    selector: Selector | None = None
    clear: bool = False
    secret: Annotated[str, Meta(max_length=200, description="Type $ANDROID_MCP_SECRET_<this>")] | None = None
    keys: bool = False

    checks_itself = True

    def __post_init__(self) -> None:
        check_choice(self.target, self.selector, required=False)
        if (self.text is None) == (self.secret is None):
            raise AndroidError(Code.INVALID_INPUT, "Give one of text and secret.", 'For example {"text": "hello"}.')

    def time_limit(self, settings: Settings) -> float:
        # Plain ADB needs four slow dumps for this.
        return super().time_limit(settings) + 10

    def perform(self, action: ActionContext) -> Typed:
        text = self._text(action.device.settings)
        result = Typed(serial=action.device.serial, characters=len(text))
        view, aimed = action.read(), bool(self.target or self.selector)
        if aimed:
            match = _field_of(find(view, self.target, self.selector, field=True))
            result.set_match(match)
        else:
            match = Match(view, _focused_node(view.screen.nodes), 1)
            result.focused_element, result.element = True, element_info(match.node)
        field = _focus(action, match)
        if aimed:
            action.aim(view, match.node)
        if self.secret:
            action.secret = self.secret
        elif field.password and text:
            action.secret = _parameter_name(match.node)
            # A password such as "password" is on the screen already, and hiding the word would only point at it.
            if not any(text in line for line in view.lines()):
                action.device.typed_passwords.add(text)
        with withheld(bool(action.secret)):
            note = enter_text(action.session, field, text, replace=aimed or self.clear or not text, keys=self.keys)
        result.summary = (
            f"typed {counted(len(text), 'character')} into {match.name}" if text else f"cleared {match.name}"
        )
        result.notes = [note] if note else []
        return result

    def _text(self, settings: Settings) -> str:
        if self.secret is None:
            return self.text or ""
        secrets = settings.secrets
        text = secrets.get(self.secret) or secrets.get(self.secret.upper())
        if text is None:
            next_step = f"The user can set it. Those that are set: {', '.join(secrets) or 'none'}."
            raise AndroidError(Code.INVALID_INPUT, "That ANDROID_MCP_SECRET_ variable is not set.", next_step)
        return text


def _field_of(match: Match) -> Match:
    """The field itself, when what matched is its wrapper or its label."""
    element = match.view.element_of(match.node)
    inside = [node for node in match.node.walk() if node.editable]
    if element and element.node.editable:
        return Match(match.view, element.node, match.count)
    if len(inside) == 1:
        return Match(match.view, inside[0], match.count)
    next_step = "Name the field. If tapping this opens one, use click_element, then input_text without a target."
    raise AndroidError(Code.ELEMENT_NOT_FOUND, f"{match.name} is not a text field.", next_step)


def _focused_node(nodes: list[Node]) -> Node:
    node = next((node for node in reversed(nodes) if node.focused and node.editable), None)
    if node is None:
        raise AndroidError(Code.ELEMENT_NOT_FOUND, "No text field has the focus.", "Pass target.")
    return node


def _focus(action: ActionContext, match: Match) -> FocusedField:
    """Give the field the focus, and make sure of it: text must never go into the field that had it before."""
    node, session = match.node, action.session
    wanted = FocusedField.of(node)
    if not node.focused:
        touch_element(action, match)
    elif session.ui.limitation:
        return wanted
    fields = [each for each in match.view.screen.nodes if each.editable]
    has_twin = sum(is_same_field(FocusedField.of(each), wanted) for each in fields) > 1
    give_up = time.monotonic() + _FOCUS_SECONDS
    while True:
        field = session.ui.focused_field()
        if field and is_same_field(field, wanted) and (node.focused or not has_twin):
            return field
        if field and _ref_of_focus(action) == _ref(match, node):
            return field
        if time.monotonic() > give_up:
            next_step = "If it opened another field, use input_text without a target."
            raise AndroidError(
                Code.TEXT_MISMATCH, f"{match.name} did not take the focus, so nothing was typed.", next_step
            )
        action.device.deadline.sleep(0.03)


def _ref(match: Match, node: Node) -> str | None:
    element = match.view.element_of(node)
    return element.ref if element else None


def _ref_of_focus(action: ActionContext) -> str:
    focused = (each for each in action.read().elements if each.node.focused and each.node.editable)
    return next((element.ref or "" for element in focused), "")


def _parameter_name(node: Node) -> str:
    words = re.findall(r"[A-Za-z][A-Za-z0-9]*", node.hint or node.short_id or node.description)
    return "_".join(words).upper()[:40] or "PASSWORD"
