"""The UI backend that needs nothing on the device: `uiautomator dump` and `input`. Slow, and ASCII only."""

from __future__ import annotations

import math
import re

from droidloop.adb.shell import command_line
from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted
from droidloop.device.device import Device
from droidloop.device.display import shown_windows
from droidloop.device.ui.backend import Dump, FocusedField
from droidloop.device.ui.gestures import long_press_seconds
from droidloop.device.ui.helper.process import stop
from droidloop.device.ui.keys import KEY_CODES
from droidloop.formats.screen.model import Rect
from droidloop.formats.screen.parse import parse_dump

# A failed dump leaves the old file in place, so the file is removed each time.
_DUMP_FILE = "/data/local/tmp/droidloop-dump.xml"
_DUMP = f"rm -f {_DUMP_FILE}; uiautomator dump {_DUMP_FILE}; cat {_DUMP_FILE}; rm -f {_DUMP_FILE}"
_TYPABLE = re.compile(r"[ -~\n\t]*")
# `input text` gives all its keys one time, and Android drops those that are ten seconds old when their turn comes.
_TEXT_PER_COMMAND = 100
_TAP_SECONDS = 0.1
_MOTION_EVENT_API = 29
_DRAG_MOVES = 4
# Slow enough that a list glides on by only a few pixels.
_CREEPING_PIXELS_PER_SECOND = 400


class PlainBackend:
    is_plain = True

    def __init__(self, device: Device, limitation: str) -> None:
        self.limitation: str | None = limitation
        self._device = device
        self._adb = device.adb

    def dump(self, quiet: float = 0, timeout: float = 0, *, known: Dump | None = None, thumbnail: bool = False) -> Dump:
        # Without -a a window's touchable region is left out.
        with self._adb.start("dumpsys window -a InputMethod") as keyboard_query:
            # The command itself waits for a second without UI events.
            xml = self._read_xml()
            return Dump(xml, keyboard=parse_keyboard(keyboard_query.result().text))

    def wait_for_event(self, after: Dump, timeout: float) -> bool:
        self._device.deadline.sleep(timeout)
        return True

    def screenshot(self) -> bytes | None:
        return None

    def character_boxes(self) -> dict[str, list[Rect]]:
        return {}

    def tap(self, x: int, y: int, hold: float) -> None:
        if hold > _TAP_SECONDS:
            self.swipe(x, y, x, y, hold)
        else:
            self._input(("tap", x, y))

    def swipe(self, x1: int, y1: int, x2: int, y2: int, duration: float, rest: float = 0) -> None:
        if rest:
            # `input swipe` cannot hold still, so the whole stroke is slow instead.
            duration = max(duration, math.hypot(x2 - x1, y2 - y1) / _CREEPING_PIXELS_PER_SECOND)
        self._input(("swipe", x1, y1, x2, y2, max(1, round(duration * 1000))))

    def drag(self, x1: int, y1: int, x2: int, y2: int, duration: float) -> None:
        if self._device.api < _MOTION_EVENT_API:
            self._input(("draganddrop", x1, y1, x2, y2, max(1, round(duration * 1000))))
            return
        # `draganddrop` holds for exactly the long-press timeout, which is too short for a list's row.
        commands = [f"input motionevent DOWN {x1} {y1}", f"sleep {long_press_seconds(self._device):.2f}"]
        for step in range(1, _DRAG_MOVES + 1):
            x, y = x1 + (x2 - x1) * step // _DRAG_MOVES, y1 + (y2 - y1) * step // _DRAG_MOVES
            commands += [f"input motionevent MOVE {x} {y}", f"sleep {duration / _DRAG_MOVES:.2f}"]
        self._send([*commands, f"input motionevent UP {x2} {y2}"])

    def press_key(self, code: int) -> None:
        self._input(("keyevent", code))

    def focused_field(self) -> FocusedField | None:
        with self._device.lock():
            nodes = parse_dump(self._read_xml()).nodes
        node = next((node for node in nodes if node.focused and node.editable), None)
        return FocusedField.of(node) if node else None

    def set_text(self, text: str, cursor: int | None = None, identity: str | None = None) -> bool:
        field = self.focused_field()
        if field is None or not _TYPABLE.fullmatch(text):
            return False
        # The cursor can be anywhere, and no key moves it to the end of a text of several lines.
        erase = [KEY_CODES["del"], KEY_CODES["forward_del"]] * len(field.text)
        self._input(*([("keyevent", *erase)] if erase else []), *_text_commands(text))
        return True

    def submit(self) -> None:
        self.press_key(KEY_CODES["enter"])

    def perform(self, identity: str, action: str) -> bool:
        return False

    def set_range(self, identity: str, value: float, drag: tuple[int, int, int, int]) -> bool:
        return False

    def type_keys(self, text: str) -> bool:
        if not _TYPABLE.fullmatch(text):
            return False
        self._input(*_text_commands(text))
        return True

    def _input(self, *commands: tuple[object, ...]) -> None:
        self._send([command_line("input", *map(str, command)) for command in commands])

    def _send(self, commands: list[str]) -> None:
        script = "".join(f"{command} &&\n" for command in commands) + "true\n"
        with self._device.sending("input"):
            # Through stdin, since adbd writes command lines to the security log and this one may hold a password.
            self._adb.script("sh", stdin=script.encode()).checked("input")

    def _read_xml(self, attempts: int = 3) -> str:
        result = self._adb.script(_DUMP)
        if "<hierarchy" in result.text:
            return result.text[result.text.index("<?xml" if "<?xml" in result.text else "<hierarchy") :]
        output = result.all_text.strip()
        if "idle state" in output:
            message = "The screen never stops changing, and plain ADB can only read one that is at rest."
            raise AndroidError(Code.UIAUTOMATOR_FAILED, message, "Use take_screenshot, or see doctor about the helper.")
        if "null root node" in output:
            return "<hierarchy/>"
        if "dumped to" in output:
            # The dumper reports success even when its write fails.
            message = "uiautomator read the screen, but could not save it on the device."
            raise AndroidError(Code.UIAUTOMATOR_FAILED, message, "Free some space on the device.")
        # Our own helper, left by another client, holds UiAutomation as much as another tool would.
        if attempts > 1 and stop(self._device):
            return self._read_xml(attempts - 1)
        raise AndroidError(
            Code.UIAUTOMATOR_CONNECT_FAILED,
            f"uiautomator could not read the screen: {quoted(output, 200)}",
            "Stop any other tool that holds UiAutomation (Appium, Maestro, uiautomator2, a running test).",
        )


def parse_keyboard(dumpsys: str) -> tuple[int, int, int, int] | None:
    """The area of a keyboard that is up. Its window is far larger than the part that takes touches."""
    window = next((window for window in shown_windows(dumpsys) if " InputMethod}:" in window), "")
    region = re.search(r"touchable region=SkRegion\((.*)\)", window)
    rectangles = re.findall(r"\((\d{1,6}),(\d{1,6}),(\d{1,6}),(\d{1,6})\)", region[1] if region else "")
    if not rectangles:
        return None
    lefts, tops, rights, bottoms = (list(map(int, side)) for side in zip(*rectangles, strict=True))
    return min(lefts), min(tops), max(rights), max(bottoms)


def _text_commands(text: str) -> list[tuple[str, str]]:
    # `input text` turns %s into a space and has no escape for it, so the two characters go separately.
    pieces = re.split(r"(?<=%)(?=s)", text)
    step = _TEXT_PER_COMMAND
    return [("text", piece[start : start + step]) for piece in pieces for start in range(0, len(piece), step)]
