"""Capturing the display as a lossless PNG."""

from __future__ import annotations

import re
import struct

from msgspec import Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.device.display import shown_windows
from droidloop.device.ui.session import Session

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_END = b"IEND\xaeB`\x82"
_FLAG_SECURE = 0x2000
_MAX_BYTES = 128 * 1024 * 1024


class Capture(Struct):
    png: bytes
    width: int
    height: int


def capture(session: Session) -> Capture:
    try:
        png = session.ui.screenshot()
    except AndroidError as error:
        # A picture needs no UiAutomation, so it can be had while another tool holds that.
        if error.code is not Code.UIAUTOMATOR_CONNECT_FAILED:
            raise
        png = None
    png = png or _screencap(session)
    png = png[max(png.find(_SIGNATURE), 0) :]
    if not (png.startswith(_SIGNATURE) and png.endswith(_END) and len(png) > 32):
        raise AndroidError(
            Code.ADB_COMMAND_FAILED,
            "Android gave no screenshot. It refuses while a window with FLAG_SECURE is showing.",
            "Use inspect_screen, which still works.",
        )
    return Capture(png, *struct.unpack(">II", png[16:24]))


def shows_secure_window(session: Session) -> bool:
    return any(map(is_secure, shown_windows(session.device.adb.run("dumpsys", "window", "windows"))))


def is_secure(window: str) -> bool:
    """Android 8 and some later builds print a window's flags as a number."""
    if number := re.search(r"\bfl=#?([0-9a-f]{1,8})\b", window):
        return bool(int(number[1], 16) & _FLAG_SECURE)
    return "SECURE" in window.partition(" fl=")[2].partition("\n")[0].rstrip("}").split()


def _screencap(session: Session) -> bytes:
    adb = session.device.adb
    result = adb.shell("screencap", "-p", max_bytes=_MAX_BYTES)
    if b"Multiple displays" in result.stderr:
        # Left to itself it may pick a foldable's dark panel. Logical display 0 is the one in use.
        displays = adb.shell("dumpsys", "display").text
        if active := re.search(r"displayId=0, uniqueId='local:(\d+)'", displays):
            return adb.shell("screencap", "-p", "-d", active[1], max_bytes=_MAX_BYTES).stdout
    return result.stdout
