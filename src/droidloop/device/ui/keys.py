"""Key names, and Android's codes for them."""

from __future__ import annotations

from droidloop.core.errors import AndroidError, Code, did_you_mean
from droidloop.core.result import quoted

HIDE_KEYBOARD = "hide_keyboard"

KEY_CODES = {
    "home": 3, "back": 4, "call": 5, "endcall": 6,
    "dpad_up": 19, "dpad_down": 20, "dpad_left": 21, "dpad_right": 22, "dpad_center": 23,
    "volume_up": 24, "volume_down": 25, "power": 26, "camera": 27,
    "tab": 61, "space": 62, "enter": 66, "del": 67, "menu": 82, "notification": 83, "search": 84,
    "media_play_pause": 85, "media_stop": 86, "media_next": 87, "media_previous": 88,
    "media_rewind": 89, "media_fast_forward": 90, "page_up": 92, "page_down": 93,
    "button_a": 96, "button_b": 97, "escape": 111, "forward_del": 112, "move_home": 122, "move_end": 123,
    "volume_mute": 164, "tv_input": 178, "app_switch": 187, "sleep": 223, "wakeup": 224,
    "tv_input_hdmi_1": 243, "tv_input_hdmi_2": 244, "tv_input_hdmi_3": 245,
    "cut": 277, "copy": 278, "paste": 279, "system_navigation_up": 280, "system_navigation_down": 281,
}  # fmt: skip
KEY_CODES |= {name: KEY_CODES[f"dpad_{name}"] for name in ("up", "down", "left", "right", "center")}
KEY_CODES |= {"delete": KEY_CODES["del"], "backspace": KEY_CODES["del"], "recent": KEY_CODES["app_switch"]}
_HIGHEST_CODE = 400


def key_name(key: str) -> str:
    """The one spelling of `back`, `BACK` and `KEYCODE_BACK`. A number is a key code."""
    name = key.strip().lower().replace(" ", "_").removeprefix("keycode_")
    if name in KEY_CODES or name == HIDE_KEYBOARD or (name.isdecimal() and 0 < int(name) <= _HIGHEST_CODE):
        return name
    hint = did_you_mean(name, [*KEY_CODES, HIDE_KEYBOARD]) or f"Use one of: {', '.join(KEY_CODES)}, {HIDE_KEYBOARD}."
    raise AndroidError(Code.INVALID_INPUT, f"There is no key {quoted(key, 40)}.", hint)


def key_code(name: str) -> int:
    return KEY_CODES.get(name) or int(name)
