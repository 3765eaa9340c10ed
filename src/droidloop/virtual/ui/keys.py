"""Key events, and the text that they type."""

import string
from typing import TYPE_CHECKING

from droidloop.virtual.controls import Input
from droidloop.virtual.ui.views import Field

if TYPE_CHECKING:
    from droidloop.virtual.system.android import Android

# The names of key codes 0 to 93, in order.
_FIRST_NAMES = (
    "UNKNOWN SOFT_LEFT SOFT_RIGHT HOME BACK CALL ENDCALL 0 1 2 3 4 5 6 7 8 9 STAR POUND DPAD_UP DPAD_DOWN "
    "DPAD_LEFT DPAD_RIGHT DPAD_CENTER VOLUME_UP VOLUME_DOWN POWER CAMERA CLEAR A B C D E F G H I J K L M N O P "
    "Q R S T U V W X Y Z COMMA PERIOD ALT_LEFT ALT_RIGHT SHIFT_LEFT SHIFT_RIGHT TAB SPACE SYM EXPLORER ENVELOPE "
    "ENTER DEL GRAVE MINUS EQUALS LEFT_BRACKET RIGHT_BRACKET BACKSLASH SEMICOLON APOSTROPHE SLASH AT NUM "
    "HEADSETHOOK FOCUS PLUS MENU NOTIFICATION SEARCH MEDIA_PLAY_PAUSE MEDIA_STOP MEDIA_NEXT MEDIA_PREVIOUS "
    "MEDIA_REWIND MEDIA_FAST_FORWARD MUTE PAGE_UP PAGE_DOWN"
)
CODES = {name: code for code, name in enumerate(_FIRST_NAMES.split())} | {
    "ESCAPE": 111,
    "FORWARD_DEL": 112,
    "CTRL_LEFT": 113,
    "CTRL_RIGHT": 114,
    "MOVE_HOME": 122,
    "MOVE_END": 123,
    "VOLUME_MUTE": 164,
    "APP_SWITCH": 187,
    "SLEEP": 223,
    "WAKEUP": 224,
    "PASTE": 279,
}
NAMES = {code: name for name, code in CODES.items()}
CHARACTERS = {name: name.lower() for name in string.digits + string.ascii_uppercase} | {
    "SPACE": " ",
    "COMMA": ",",
    "PERIOD": ".",
    "MINUS": "-",
    "AT": "@",
    "SLASH": "/",
}
TYPEABLE = frozenset(string.ascii_letters + string.digits + string.punctuation + " \t\nçÇß")
SHIFT, CONTROL = 0x1, 0x1000


class Keys:
    def __init__(self, android: "Android") -> None:
        self._android = android

    def press(self, code: int, meta: int = 0) -> None:
        self._android.record.inputs.append(Input("key", (code, meta)))
        self._handle(NAMES.get(code, "UNKNOWN"), meta)

    def type(self, text: str) -> bool:
        """Type nothing, and return false, if the virtual key map lacks a character."""
        if not TYPEABLE.issuperset(text):
            return False
        self._android.record.inputs.append(Input("text", (text,)))
        screen = self._android.screen
        for character in text:
            if character in "\t\n":
                self._handle("TAB" if character == "\t" else "ENTER")
            elif field := screen.focused_field:
                field.insert(character)
                screen.changed()
        return True

    def press_on_keyboard(self, label: str) -> None:
        self._handle({"Delete": "DEL", ",": "COMMA", ".": "PERIOD"}.get(label, label.upper()))

    def _handle(self, name: str, meta: int = 0) -> None:
        screen = self._android.screen
        if name in ("POWER", "SLEEP", "WAKEUP"):
            screen.set_awake(name == "WAKEUP" or (name == "POWER" and not screen.awake))
        elif not screen.awake:
            return
        elif screen.locked:
            if name == "MENU":
                screen.dismiss_keyguard()
        elif name == "HOME":
            screen.error_dialog = None
            self._android.activities.start_home()
        elif name == "BACK":
            self._back()
        elif name == "TAB":
            self._focus_next()
        elif (field := screen.focused_field) and self._edit(field, name, meta):
            screen.changed()

    def _back(self) -> None:
        screen = self._android.screen
        if (activity := screen.activity) is None or screen.frozen:
            return
        if screen.keyboard_visible and screen.keyboard_shown:
            screen.keyboard_shown = False
        elif activity.dialog:
            activity.dialog = None
        else:
            activity.back()
        screen.changed()

    def _focus_next(self) -> None:
        screen = self._android.screen
        if (activity := screen.activity) and (window := screen.active_window) and not screen.frozen:
            fields = [view.input for view in window.root.walk() if view.input]
            following = fields[fields.index(activity.focused) + 1 :] if activity.focused in fields else fields
            activity.focused = following[0] if following else None
            screen.changed()

    def _edit(self, field: Field, name: str, meta: int) -> bool:
        moves = {"MOVE_HOME": 0, "MOVE_END": len(field.text), "DPAD_LEFT": field.start - 1, "DPAD_RIGHT": field.end + 1}
        if meta & CONTROL and name == "A":
            field.start, field.end = 0, len(field.text)
        elif name in ("DEL", "FORWARD_DEL"):
            if field.start == field.end:
                field.start, field.end = max(0, field.start - (name == "DEL")), field.end + (name != "DEL")
            field.insert("")
        elif name in moves:
            field.move_to(moves[name])
        elif name == "ENTER" and field.multiline:
            field.insert("\n")
        elif name == "ENTER":
            (field.on_enter or self._focus_next)()
        elif name in CHARACTERS and not meta & CONTROL:
            field.insert(CHARACTERS[name].upper() if meta & SHIFT else CHARACTERS[name])
        else:
            return False
        return True
