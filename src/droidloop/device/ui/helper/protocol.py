"""The helper's messages: one line of JSON each way."""

from __future__ import annotations

from typing import TypeVar

import msgspec
from msgspec import Struct

from droidloop.adb.shell import refused_input
from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted
from droidloop.device.ui.backend import FocusedField
from droidloop.formats.screen.model import Rect

T = TypeVar("T")

MAX_LINE_BYTES = 64 * 1024 * 1024
# After one of these the process lives on, but Android no longer serves it.
_DISCONNECTED = ("UiAutomation not connected", "DeadObjectException", "DeadSystem")


class Address(Struct, frozen=True):
    socket: str
    pid: int
    version: str
    token: str
    """The greeting repeats it. An app can take over the name of a helper that has exited, but cannot know this."""


class Greeting(Struct):
    version: str
    pid: int
    token: str


class Done(Struct):
    done: bool


class Events(Struct):
    events: int


class Screenshot(Struct):
    png: bytes | None


class Characters(Struct):
    texts: dict[str, list[Rect]]


class Field(Struct):
    found: bool
    node: str | None = None
    text: str = ""
    hint: str = ""
    hint_shown: bool = False
    password: bool = False
    resource_id: str = ""
    bounds: tuple[int, int, int, int] = (0, 0, 0, 0)
    selection_start: int = -1
    selection_end: int = -1

    def focused(self) -> FocusedField | None:
        if not self.found:
            return None
        text = "" if self.hint_shown else self.text
        # A selection that was dragged backwards starts after its end.
        start, end = sorted((self.selection_start, self.selection_end))
        selection = None if start < 0 else (_characters(text, start), _characters(text, end))
        return FocusedField(text, self.password, self.resource_id, self.bounds, self.hint, selection, self.node)


class _Thrown(Struct):
    type: str
    message: str | None = None


class _Failure(Struct):
    error: _Thrown


class Disconnected(AndroidError):
    """The helper has lost UiAutomation, and must be restarted."""

    def __init__(self, message: str) -> None:
        super().__init__(Code.CONNECTION_LOST, message, "Try again.")


def parse_address(line: str) -> Address | None:
    match line.split():
        case [socket, pid, version, token] if pid.isascii() and pid.isdecimal() and len(pid) < 10 and int(pid) > 1:
            return Address(socket, int(pid), version, token)
    return None


def encode_request(method: str, parameters: dict[str, object]) -> bytes:
    return msgspec.json.encode({"method": method, **parameters}) + b"\n"


def decode_answer(line: bytes, kind: type[T]) -> T:
    try:
        if not line.startswith(b'{"error"'):
            return msgspec.json.decode(line, type=kind)
        thrown = msgspec.json.decode(line, type=_Failure).error
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise Disconnected("The helper's answer cannot be read.") from None
    cause = f"{thrown.type}: {thrown.message}"
    message = f"The helper failed: {quoted(cause, 400)}"
    if any(sign in cause for sign in _DISCONNECTED):
        raise Disconnected(message)
    raise refused_input(cause) or AndroidError(
        Code.UIAUTOMATOR_FAILED, message, "Try again. ANDROID_MCP_UI_BACKEND=adb works without the helper."
    )


def utf16_units(text: str) -> int:
    """A length as Java counts it."""
    return len(text.encode("utf-16-le")) // 2


def _characters(text: str, units: int) -> int:
    return len(text.encode("utf-16-le")[: units * 2].decode("utf-16-le", errors="ignore"))
