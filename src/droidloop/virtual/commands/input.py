"""`input`: touches, keys and text."""

import re
import time

from droidloop.virtual.commands.services import exception_report
from droidloop.virtual.shell.call import Call, Failure, command
from droidloop.virtual.ui.gestures import INJECT_REFUSED
from droidloop.virtual.ui.keys import CODES, CONTROL, SHIFT

MODIFIERS = {113: CONTROL, 114: CONTROL, 59: SHIFT, 60: SHIFT}
SINCE = {"motionevent": 29, "keycombination": 33}


@command("input")
def input_event(call: Call) -> None:
    android = call.android
    if call.argv[1:2] in (["touchscreen"], ["keyboard"]):
        call = call.shifted()
    if len(call.argv) < 3:
        raise call.unsupported()
    if android.api < SINCE.get(call.argv[1], 0):
        raise Failure(f"Error: Unknown command: {call.argv[1]}\nUsage: input [<source>] <command> [<arg>...]", 0)
    if android.faults.inject_refused:
        raise exception_report(call, f"java.lang.SecurityException: {INJECT_REFUSED}")
    if call.argv[1] in ("text", "keyevent", "keycombination"):
        _keys(call)
    else:
        _touch(call)


def _keys(call: Call) -> None:
    keys = call.android.screen.keys
    match call.arguments:
        case ["text", text, *_]:
            if not keys.type(text.replace("%s", " ")):
                raise exception_report(call, "java.lang.NullPointerException: Attempt to get length of null array")
        case ["keyevent", "--longpress", *names] | ["keyevent", *names]:
            for name in names:
                keys.press(_code(name))
        case ["keycombination", *modifiers, name] if modifiers and set(map(_code, modifiers)) <= set(MODIFIERS):
            keys.press(_code(name), sum({MODIFIERS[_code(modifier)] for modifier in modifiers}))
        case _:
            raise call.unsupported()


def _touch(call: Call) -> None:
    gestures = call.android.screen.gestures
    words = call.argv[3:] if call.argv[1] == "motionevent" else call.argv[2:]
    if not all(re.fullmatch(r"-?\d+(\.\d*)?", word) for word in words):
        raise call.unsupported()
    match call.argv[2].upper() if call.argv[1] == "motionevent" else call.argv[1], [int(float(w)) for w in words]:
        case "tap", [x, y]:
            gestures.touch(x, y)
        case "swipe" | "draganddrop" as kind, [x1, y1, x2, y2, *duration]:
            milliseconds = duration[0] if duration else 300
            gestures.swipe(x1, y1, x2, y2, milliseconds, fling=kind == "swipe")
        case "DOWN", [x, y]:
            gestures.finger_down = x, y, time.monotonic()
        case "UP", [x, y] if gestures.finger_down:
            (x1, y1, since), gestures.finger_down = gestures.finger_down, None
            gestures.swipe(x1, y1, x, y, int((time.monotonic() - since) * 1000), fling=False)
        case "MOVE" | "UP", [_, _]:
            pass
        case _:
            raise call.unsupported()


def _code(name: str) -> int:
    """An unknown name silently sends code 0."""
    return int(name) if name.isdecimal() else CODES.get(name.removeprefix("KEYCODE_"), 0)
