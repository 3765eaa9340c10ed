"""Typing."""

from __future__ import annotations

import re
from typing import Annotated

from msgspec import Meta

from droidloop.core.debuglog import withheld
from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import counted
from droidloop.core.settings import Settings
from droidloop.device.ui.backend import FocusedField
from droidloop.device.ui.focus import await_focus, focused_node, is_hidden
from droidloop.device.ui.sliders import set_slider
from droidloop.device.ui.typing import FIELD_HAS_GONE, TextEntry, type_keys
from droidloop.formats.screen.match import field_behind
from droidloop.formats.screen.model import Node
from droidloop.formats.screen.selector import Selector
from droidloop.formats.screen.touch import touch_point
from droidloop.formats.screen.view import View
from droidloop.operations.input.touch import touch_element
from droidloop.runtime.action import Action, ActionContext
from droidloop.runtime.aiming import locate, reach
from droidloop.runtime.element import Match, MatchResult, Target, check_choice, element_info


class Typed(MatchResult, kw_only=True):
    characters: int
    focused_element: bool = False
    """The text went to the field that had the focus, which `element` describes."""


class InputText(Action[Typed], kw_only=True):
    """Type any Unicode text and read it back, or set a slider. With a target it replaces; without, it inserts.

    A target can also be the field's hint or the label next to it. Empty text clears the field. `submit` then presses
    the field's action key, such as Search or Done. On a slider or rating bar the text is a number, or a share such as
    `50%`. Text typed into a password field, or taken from a secret, appears in no reply, journal or flow. `keys` types
    key by key, for views that react only to key events; it is limited to what a hardware keyboard has.
    """

    text: Annotated[str, Meta(max_length=100_000)] | None = None
    target: Target | None = None
    selector: Selector | None = None
    clear: bool = False
    secret: Annotated[str, Meta(max_length=200, description="Type $ANDROID_MCP_SECRET_<this>")] | None = None
    keys: bool = False
    submit: bool = False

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
        action.secret = self.secret
        if not (self.target or self.selector):
            self._type_at_focus(action, action.read(), text, result)
        elif (match := _input_of(locate(action, self.target, self.selector, field=True))).node.editable:
            _keep_secret(action, match.view, FocusedField.of(match.node), text)
            view, node = _focus(action, match, result)
            self._type(action, view, FocusedField.of(node), text, match.name, result)
        else:
            self._slide(action, match, text, result)
        if self.submit:
            self._submit(action, result)
        return result

    def _type_at_focus(self, action: ActionContext, view: View, text: str, result: Typed) -> None:
        node, ui = focused_node(view), action.session.ui
        # Only the helper tells where the cursor is, and finds a field that the dump leaves out.
        field = (FocusedField.of(node) if node else None) if ui.is_plain else ui.focused_field()
        if field:
            result.focused_element, result.element = True, element_info(node) if node else None
            _keep_secret(action, view, field, text)
            self._type(action, view, field, text, view.name_of(node) if node else "the focused field", result)
        elif (self.keys or view.screen.keyboard) and text and not self.clear:
            # A game or a terminal takes keys, but reports no field. It may be asking for a password.
            action.secret = action.secret or "TEXT"
            with withheld():
                type_keys(action.session, text)
            result.summary = f"typed {counted(len(text), 'character')} key by key"
            result.notes = ["not read back, since the view with the focus reports no text field"]
        else:
            next_step = "Pass target, or keys: true for a view that takes keys without being a field."
            raise AndroidError(Code.ELEMENT_NOT_FOUND, "No text field has the focus.", next_step)

    def _type(
        self, action: ActionContext, view: View, field: FocusedField, text: str, name: str, result: Typed
    ) -> None:
        entry = TextEntry(action.session, field, text, keys=self.keys, secret=bool(action.secret))
        with withheld(bool(action.secret)):
            replace = bool(self.target or self.selector or self.clear or not text)
            note = entry.enter(view.screen, action.before, replace=replace)
        action.settled = entry.settled
        if result.ref and entry.settled and field.identity:
            # A search bar hands over to another field, and that one takes any further text.
            shown = (each.ref for each in entry.settled.view.elements if each.node.identity == field.identity)
            result.ref = next(shown, result.ref)
        result.summary = f"typed {counted(len(text), 'character')} into {name}" if text else f"cleared {name}"
        result.notes += [note] if note else []

    def _slide(self, action: ActionContext, match: Match, text: str, result: Typed) -> None:
        if self.submit or self.secret:
            message = f"{match.name} is a slider, which takes neither submit nor secret."
            raise AndroidError(Code.INVALID_INPUT, message, "Give its value as text.")
        match = reach(action, match)
        result.set_match(match)
        _, y = touch_point(match.view, match.node)
        action.aim(match.view, match.node)
        value, action.settled = set_slider(action.session, match.node, text, y)
        result.summary = f"set {match.name} to {value:g}"

    def _submit(self, action: ActionContext, result: Typed) -> None:
        session, typed = action.session, action.session.recent_view()
        if FIELD_HAS_GONE in result.notes:
            # The field has gone, so the action key would go to something else.
            result.notes.append("not submitted")
            return
        session.ui.submit()
        result.summary, action.settled = f"{result.summary} and submitted", None
        if self.observe:
            settled = action.settled = session.settle(typed or action.before)
            result.notes += [] if settled.changed else [f"no change within {settled.waited_ms} ms of submitting"]

    def _text(self, settings: Settings) -> str:
        if self.secret is None:
            return self.text or ""
        secrets = settings.secrets
        text = secrets.get(self.secret) or secrets.get(self.secret.upper())
        if text is None:
            next_step = f"The user can set it. Those that are set: {', '.join(secrets) or 'none'}."
            raise AndroidError(Code.INVALID_INPUT, "That ANDROID_MCP_SECRET_ variable is not set.", next_step)
        return text


def _input_of(match: Match) -> Match:
    """The field or slider itself, when what matched is its wrapper, its label or a box that stands for it."""
    view, element = match.view, match.view.element_of(match.node)
    if element and (element.node.editable or element.role == "slider"):
        return Match(view, element.node, match.count, match.steps)
    inside = [node for node in match.node.walk() if node.editable]
    if field := inside[0] if len(inside) == 1 else field_behind(view, match.node):
        return Match(view, field, match.count, match.steps)
    next_step = "Name the field. If tapping this opens one, use click_element, then input_text without a target."
    raise AndroidError(Code.ELEMENT_NOT_FOUND, f"{match.name} is not a text field.", next_step)


def _focus(action: ActionContext, match: Match, result: Typed) -> tuple[View, Node]:
    node = match.node
    if not node.enabled:
        next_step = "If tapping it opens a picker, use click_element. Otherwise do what enables it first."
        raise AndroidError(Code.ELEMENT_DISABLED, f"{match.name} is disabled.", next_step)
    action.aim(match.view, node)
    if node.identity and is_hidden(node) and not node.focused:
        action.session.ui.perform(node.identity, "focus")
    elif not node.focused:
        match = touch_element(action, match)
    result.set_match(match)
    if node.focused:
        return match.view, node
    if focused := await_focus(action.session, match.view, match.node):
        return focused
    next_step = "If it opened another field, use input_text without a target."
    raise AndroidError(Code.TEXT_MISMATCH, f"{match.name} did not take the focus, so nothing was typed.", next_step)


def _keep_secret(action: ActionContext, view: View, field: FocusedField, text: str) -> None:
    """Text for a password field becomes a parameter in the journal, and is hidden in what the device says."""
    if action.secret or not (field.password and text):
        return
    node = next((node for node in view.screen.nodes if node.editable and node.bounds == field.bounds), None)
    name = field.hint or field.resource_id.rpartition("/")[2] or (node.description if node else "")
    action.secret = "_".join(re.findall(r"[A-Za-z][A-Za-z0-9]*", name)).upper()[:40] or "PASSWORD"
    # A password such as "password" is on the screen already, and hiding the word would only point at it.
    if not any(text in line for line in view.lines()):
        action.device.typed_passwords.add(text)
