"""The fast UI backend: each read or action is one request on a connection that stays open."""

from __future__ import annotations

from contextlib import suppress
from typing import TypeVar

from droidloop.adb.stream import Stream
from droidloop.core.debuglog import timed
from droidloop.core.errors import AndroidError, Code
from droidloop.device.device import Device
from droidloop.device.ui.backend import Dump, FocusedField
from droidloop.device.ui.gestures import long_press_seconds
from droidloop.device.ui.helper import process
from droidloop.device.ui.helper.protocol import (
    MAX_LINE_BYTES,
    Address,
    Characters,
    Disconnected,
    Done,
    Events,
    Field,
    Screenshot,
    decode_answer,
    encode_request,
    utf16_units,
)
from droidloop.formats.screen.model import Rect

T = TypeVar("T")

# After this long without an answer, ask whether the helper or the app is the slow one.
_SILENCE_SECONDS = 2
_STEP_SECONDS = 0.005
_REST_BEFORE_DROP_MS = 100
# What is typed, and the keys and touches that could spell a PIN, stay out of the debug log.
_LOGGED = ("quiet_ms", "timeout_ms", "thumbnail", "hold_ms", "rest_ms", "steps", "node", "action")


def take_stream(device: Device) -> Stream | None:
    """A connection to a helper that is running. Hand it back to `idle_streams`, or close it."""
    # Another thread may take the last one at any moment.
    with suppress(IndexError):
        while not (stream := device.connection.idle_streams.pop()).is_idle():
            stream.close()
        return stream
    return process.find(device)


class HelperBackend:
    is_plain = False
    limitation: str | None = None

    def __init__(self, device: Device) -> None:
        self._device = device

    def dump(self, quiet: float = 0, timeout: float = 0, *, known: Dump | None = None, thumbnail: bool = False) -> Dump:
        dump = self._read(
            Dump,
            "dump",
            quiet_ms=_milliseconds(quiet),
            timeout_ms=_milliseconds(timeout),
            known=known.digest if known else "",
            thumbnail=thumbnail,
        )
        if known and dump.digest == known.digest:
            dump.xml = known.xml
        return dump

    def wait_for_event(self, after: Dump, timeout: float) -> bool:
        answer = self._read(Events, "wait_event", after=after.events, timeout_ms=_milliseconds(timeout))
        return answer.events != after.events

    def screenshot(self) -> bytes | None:
        return self._read(Screenshot, "screenshot").png

    def character_boxes(self) -> dict[str, list[Rect]]:
        return self._read(Characters, "characters").texts

    def focused_field(self) -> FocusedField | None:
        return self._read(Field, "get_text").focused()

    def tap(self, x: int, y: int, hold: float) -> None:
        self._inject("tap", x=x, y=y, hold_ms=_milliseconds(hold))

    def swipe(self, x1: int, y1: int, x2: int, y2: int, duration: float, rest: float = 0) -> None:
        self._inject("swipe", x1=x1, y1=y1, x2=x2, y2=y2, steps=_steps(duration), rest_ms=_milliseconds(rest))

    def drag(self, x1: int, y1: int, x2: int, y2: int, duration: float) -> None:
        pauses = {"hold_ms": _milliseconds(long_press_seconds(self._device)), "rest_ms": _REST_BEFORE_DROP_MS}
        self._inject("swipe", x1=x1, y1=y1, x2=x2, y2=y2, steps=_steps(duration), **pauses)

    def press_key(self, code: int) -> None:
        self._inject("key", code=code, meta=0)

    def set_text(self, text: str, cursor: int | None = None, identity: str | None = None) -> bool:
        return self._act("set_text", text=text, cursor=utf16_units(text[:cursor]), node=identity or "")

    def submit(self) -> None:
        self._inject("submit")

    def perform(self, identity: str, action: str) -> bool:
        return self._act("perform", node=identity, action=action)

    def set_range(self, identity: str, value: float, drag: tuple[int, int, int, int]) -> bool:
        x1, y1, x2, y2 = drag
        return self._act("set_range", node=identity, value=value, x1=x1, y1=y1, x2=x2, y2=y2)

    def type_keys(self, text: str) -> bool:
        return self._act("type_keys", text=text)

    def _read(self, kind: type[T], method: str, **parameters: object) -> T:
        stream = self._stream()
        try:
            return self._exchange(stream, method, parameters, kind)
        except AndroidError as error:
            if error.code is not Code.CONNECTION_LOST:
                raise
        return self._exchange(self._stream(), method, parameters, kind)

    def _act(self, method: str, **parameters: object) -> bool:
        stream = self._stream()
        with self._device.sending("action"):
            return self._exchange(stream, method, parameters, Done).done

    def _inject(self, method: str, **parameters: object) -> None:
        if not self._act(method, **parameters):
            # Android says the same of input that hit no window and of input that an app was too slow to handle.
            message = "The input was sent, but Android did not confirm that a window took it."
            raise AndroidError(Code.OUTCOME_UNKNOWN, message, "Look with inspect_screen before repeating it.")

    def _stream(self) -> Stream:
        device = self._device
        device.deadline.check()
        if stream := take_stream(device):
            return stream
        with device.lock("helper"):
            return process.find_or_start(device)

    def _exchange(self, stream: Stream, method: str, parameters: dict[str, object], kind: type[T]) -> T:
        shown = "".join(f" {name}={parameters[name]}" for name in _LOGGED if parameters.get(name))
        try:
            stream.deadline = self._device.deadline
            with timed("helper", method + "%s", shown):
                stream.write(encode_request(method, parameters))
                answer = decode_answer(self._await_line(stream), kind)
        except BaseException as error:
            # A late answer must not be taken for that of the next request.
            stream.close()
            if isinstance(error, Disconnected):
                process.stop(self._device)
            raise
        self._device.connection.idle_streams.append(stream)
        return answer

    def _await_line(self, stream: Stream) -> bytes:
        deadline = self._device.deadline
        while True:
            stream.deadline = deadline.within(_SILENCE_SECONDS)
            try:
                return stream.read_line(MAX_LINE_BYTES)
            except AndroidError as error:
                if error.code is not Code.TIMEOUT:
                    raise
            deadline.check()
            self._require_ping()

    def _require_ping(self) -> None:
        """A frozen app blocks a request too, but only a hung helper leaves a ping unanswered."""
        device = self._device
        address = device.state.read("helper", Address)
        if address is None:
            return
        try:
            process.ping(device.adb, address)
        except process.Hung:
            process.replace_hung(device, address)
            raise


def _milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


def _steps(duration: float) -> int:
    return max(1, round(duration / _STEP_SECONDS))
