"""Reading a device's screen during one call: now, or once it has settled."""

from __future__ import annotations

import math
import time

from msgspec import Struct

from droidloop.core.cached import cached_property
from droidloop.core.errors import AndroidError, Code
from droidloop.device.device import Device
from droidloop.device.ui.backend import Dump, UiBackend
from droidloop.device.ui.refs import assign_refs
from droidloop.device.ui.selection import open_ui
from droidloop.formats.screen.model import Node, Rect, Screen, Window
from droidloop.formats.screen.parse import parse_dump
from droidloop.formats.screen.view import View

# Views batch their events at 100 ms, so a shorter silence proves nothing.
_QUIET_SECONDS = 0.15
_READ_WHILE_BUSY_SECONDS = 0.5
_REACTION_SECONDS = 0.6
SETTLE_SECONDS = 3.0
# Between two activities there is a moment with no window to read.
_NO_WINDOW_SECONDS = 1.5
_SILENT_REREAD_SECONDS = 0.1
_FRESH_SECONDS = 0.15
# Compose Navigation's default transition takes 0.7 s.
_CROSS_FADE_SECONDS = 0.8
_FEWEST_LINES_OF_A_SCREEN = 3


class Reading(Struct):
    dump: Dump
    view: View
    at_rest_at: float = -math.inf


class Settled(Struct):
    view: View
    at_rest: bool
    changed: bool
    waited_ms: int


class Session:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.last: Reading | None = None

    @cached_property
    def ui(self) -> UiBackend:
        return open_ui(self.device)

    def read(self) -> View:
        """The screen now. A screen that cannot be read is an error, never an empty one."""
        give_up = time.monotonic() + _NO_WINDOW_SECONDS
        while not _is_usable(reading := self.look()):
            if time.monotonic() > give_up:
                raise self._unreadable(reading)
            self.device.deadline.sleep(0.05)
        # A WebView starts to build its tree only when it is first asked for it.
        if any(element.role == "webview" for element in reading.view.elements):
            again = self.look(_QUIET_SECONDS, _READ_WHILE_BUSY_SECONDS)
            reading = again if _is_usable(again) else reading
        return reading.view

    def look(self, quiet: float = 0, timeout: float = 0) -> Reading:
        """One dump, whatever it holds."""
        device, ui = self.device, self.ui
        with device.lock():
            dump = ui.dump(quiet, timeout)
            known = device.connection.memory.read("reading", Reading)
            if known and (known.dump.xml, known.dump.keyboard) == (dump.xml, dump.keyboard):
                view = known.view
            else:
                view = View(_screen_of(dump))
                assign_refs(device.state, view)
            self.last = Reading(dump, view)
            device.connection.memory.write("reading", self.last)
            device.connection.memory.write("view", view)
        return self.last

    def recent_view(self) -> View | None:
        """What this process last read, unless it has acted since. Good for naming things, not for aiming."""
        return self.device.connection.memory.read("view", View)

    def mark_acted(self) -> None:
        self.device.connection.memory.write("view", None)

    def still_at_rest(self) -> View | None:
        """The screen that the last action has only just seen come to rest, if no UI event has come since.

        A dump takes longer than this reading may be old, so a new one would be no fresher. A batch saves one a step.
        """
        reading = self.device.connection.memory.read("reading", Reading)
        if reading is None or reading.view is not self.recent_view() or self.ui.is_plain:
            return None
        if reading.view.screen.changes_silently or time.monotonic() - reading.at_rest_at > _FRESH_SECONDS:
            return None
        self.last = reading
        return None if self.ui.wait_for_event(reading.dump, 0) else reading.view

    def settle(self, before: View | list[str] | None, *, expect_change: bool = True) -> Settled:
        """Wait for the screen to come to rest after an action, giving the app a moment to begin."""
        start = time.monotonic()
        previous: View | None = None
        while True:
            reading = self.look(_QUIET_SECONDS, _READ_WHILE_BUSY_SECONDS)
            view = reading.view
            changed = not _same(view, before)
            # A plain ADB read has itself taken longer than an animation does.
            quiet = self.ui.is_plain
            at_rest = _is_usable(reading) and (quiet or view.looks_like(previous))
            patience = max(_promised_seconds(view, before), _REACTION_SECONDS * (expect_change and not changed))
            elapsed = time.monotonic() - start
            if elapsed > SETTLE_SECONDS or (
                at_rest and (elapsed >= patience or not self.wait_for_change(patience - elapsed))
            ):
                waited_ms = round((time.monotonic() - start) * 1000)
                reading.at_rest_at = time.monotonic() if at_rest else -math.inf
                return Settled(view, at_rest, changed, waited_ms)
            previous = view

    def wait_for_change(self, timeout: float) -> bool:
        """Whether the screen may have changed since it was last read. The device's lock is not held meanwhile."""
        self.device.deadline.check()
        if self.last is None:
            return True
        if self.last.view.screen.changes_silently:
            self.ui.wait_for_event(self.last.dump, min(timeout, _SILENT_REREAD_SECONDS))
            return True
        return self.ui.wait_for_event(self.last.dump, timeout)

    def _unreadable(self, reading: Reading) -> AndroidError:
        from droidloop.device.display import is_screen_on

        if reading.dump.unresponsive:
            next_step = "Wait, or see pull_anr_traces for what blocks its main thread."
            return AndroidError(Code.APP_NOT_RESPONDING, "The app in front is not responding.", next_step)
        if not is_screen_on(self.device):
            return AndroidError(Code.DEVICE_LOCKED, "The screen is off.", "Use wake_and_unlock.")
        message = "Android gave no UI tree: the app in front may be starting or frozen."
        return AndroidError(Code.UIAUTOMATOR_FAILED, message, "Try again, or use take_screenshot.")


def _is_usable(reading: Reading) -> bool:
    return reading.view.screen.front is not None and not reading.dump.unresponsive


def _same(view: View, other: View | list[str] | None) -> bool:
    return view.lines() == other if isinstance(other, list) else view.looks_like(other)


def _promised_seconds(view: View, before: View | list[str] | None) -> float:
    """How long to wait on a screen that is still but promises more. The wait saves the agent a call."""
    old = set(before.lines() if isinstance(before, View) else before or [])
    if any(each.role == "progress" and not each.node.text and each.line() not in old for each in view.elements):
        return SETTLE_SECONDS
    # While Compose fades from one screen to the next, the tree holds both and nothing in it moves.
    new = set(view.lines())
    holds_both = old and old < new and len(new - old) >= _FEWEST_LINES_OF_A_SCREEN
    return _CROSS_FADE_SECONDS if holds_both and view.screen.changes_silently else 0


def _screen_of(dump: Dump) -> Screen:
    try:
        screen = parse_dump(dump.xml)
    except AndroidError as error:
        raise AndroidError(Code.UIAUTOMATOR_FAILED, error.message, "Try again, or use take_screenshot.") from None
    if dump.width and dump.height:
        screen.bounds = Rect(0, 0, dump.width, dump.height)
    if dump.keyboard:
        position = sum(len(window.nodes) for window in screen.windows)
        root = Node(position, Rect(*dump.keyboard), last_id=position)
        screen.windows.append(Window("input_method", root.bounds, [root]))
    return screen
