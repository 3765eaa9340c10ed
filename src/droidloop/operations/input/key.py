"""Keys."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta

from droidloop.device.ui.keys import HIDE_KEYBOARD, KEY_CODES, key_code, key_name
from droidloop.runtime.action import Action, ActionContext
from droidloop.runtime.observer import Observation


class Pressed(Observation, kw_only=True):
    key: str


class PressKey(Action[Pressed], kw_only=True):
    """Press back, home, enter, tab, del, recent or another key. hide_keyboard never leaves the screen.

    Android's names work too, in any case (`DPAD_UP`, `APP_SWITCH`, `KEYCODE_MOVE_END`), as does a key code.
    """

    key: Annotated[str, Meta(max_length=40)]

    def __post_init__(self) -> None:
        key_name(self.key)

    def perform(self, action: ActionContext) -> Pressed:
        name = key_name(self.key)
        if name != HIDE_KEYBOARD:
            action.glance()
            action.session.ui.press_key(key_code(name))
            summary = f"pressed {name}"
        elif action.read().screen.keyboard:
            # An open keyboard takes Back for itself. With none, Back would leave the screen.
            action.session.ui.press_key(KEY_CODES["back"])
            summary = "hid the keyboard"
        else:
            action.at_rest = True
            summary = "the keyboard was not shown"
        return Pressed(serial=action.device.serial, summary=summary, key=self.key)
