"""Reading a device's screen during one call: now, or once it has settled."""

from __future__ import annotations

import time

from msgspec import Struct

from droidloop.core.cached import cached_property
from droidloop.core.debuglog import debug
from droidloop.core.errors import AndroidError, Code
from droidloop.device.device import Device
from droidloop.device.display import is_screen_on
from droidloop.device.ui.backend import UiBackend
from droidloop.device.ui.expectation import SETTLE_SECONDS, SPINNER, expectation
from droidloop.device.ui.motion import STILL_SECONDS, Motion
from droidloop.device.ui.reading import Reading, empty_container, screen_of
from droidloop.device.ui.refs import assign_refs
from droidloop.device.ui.selection import open_ui
from droidloop.formats.screen.view import View

# Between two activities there is a moment with no window to read.
_NO_WINDOW_SECONDS = 1.5
_FIRST_TREE_SECONDS = 1.5
_REREAD_SECONDS = 0.1
_FRESH_SECONDS = 0.15
# A slow device gets more time, since a few reads are too few to show that the screen is at rest.
_FEWEST_READS = 6
_SLOW_SETTLE_SECONDS = 8.0
_LONG_READ_SECONDS = 1
_FROZEN_SECONDS = 9


class Settled(Struct):
    view: View
    at_rest: bool
    changed: bool
    waited_ms: int


class Session:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.last: Reading | None = None
        self.blocked_seconds = 0.0
        """How long this call's reads waited for an app that gave no answer."""

    @cached_property
    def ui(self) -> UiBackend:
        return open_ui(self.device)

    def read(self) -> View:
        """The screen now. A screen that cannot be read is an error, never an empty one."""
        give_up = time.monotonic() + _NO_WINDOW_SECONDS
        while not (reading := self._look_once_built()).is_usable:
            if time.monotonic() > give_up and not self._may_recover(reading):
                raise self._unreadable(reading)
            self.device.deadline.sleep(STILL_SECONDS)
        return reading.view

    def look(self, quiet: float = 0, timeout: float = 0, *, thumbnail: bool = False) -> Reading:
        """One dump, whatever it holds."""
        device, ui = self.device, self.ui
        with device.lock():
            known, started = self.last or self._shared, time.monotonic()
            dump = ui.dump(quiet, timeout, known=known.dump if known else None, thumbnail=thumbnail)
            ended = time.monotonic()
            if dump.unresponsive:
                self.blocked_seconds += ended - started
            if known and (known.dump.xml, known.dump.keyboard) == (dump.xml, dump.keyboard):
                view = known.view
            else:
                view = View(screen_of(dump))
                assign_refs(device.state, view)
            self.last = device.since_last_action["reading"] = Reading(dump, view, started, ended)
        return self.last

    def recent_view(self) -> View | None:
        """What this call, or an earlier step of its batch or flow, has read since the last action."""
        return self._shared.view if self._shared else None

    def mark_acted(self) -> None:
        self.device.since_last_action.clear()

    def still_at_rest(self) -> View | None:
        """The screen that the last step left, if it settled under 150 ms ago and no UI event has come since."""
        reading = self._just_settled()
        if reading is None or self.ui.is_plain or reading.view.screen.changes_silently:
            return None
        self.last = reading
        return None if self.ui.wait_for_event(reading.dump, 0) else reading.view

    def settle(self, before: View | list[str] | None, *, expect_change: bool = True) -> Settled:
        """Wait for the screen to come to rest after an action. docs/screens.md gives the rules."""
        start = time.monotonic()
        reading = None if expect_change else self._just_settled()
        if reading is None:
            reading = self._await_rest(before.lines() if isinstance(before, View) else before, expect_change)
        self.last, view = reading, reading.view
        same = view.lines() == before if isinstance(before, list) else view.looks_like(before)
        return Settled(view, reading.at_rest, not same, round((time.monotonic() - start) * 1000))

    def wait_for_change(self, timeout: float) -> bool:
        """Whether the screen may have changed since it was last read. The device's lock is not held meanwhile."""
        self.device.deadline.check()
        if self.last is None:
            return True
        if self.last.view.screen.changes_silently:
            self.ui.wait_for_event(self.last.dump, min(timeout, _REREAD_SECONDS))
            return True
        return self.ui.wait_for_event(self.last.dump, timeout)

    def _await_rest(self, before: list[str] | None, expect_change: bool) -> Reading:
        start = time.monotonic()
        reading = self._look_once_built(thumbnail=True)
        motion = Motion(reading)
        while True:
            # Plain ADB's read has itself waited for a second without UI events.
            is_still = motion.is_still or self.ui.is_plain
            is_over = reading.is_usable and (is_still or motion.is_endless)
            more = expectation(
                reading,
                before,
                changed_after=motion.tree_changed_at - start,
                expect_change=expect_change,
                has_keyboard=self._has_keyboard,
            )
            state = "still" if is_still else "moving without end" if is_over else "moving"
            elapsed = time.monotonic() - start
            debug("settle", "%d ms: %s; %s", elapsed * 1000, state if reading.is_usable else "no window", more.reason)
            left = more.seconds - elapsed
            needs_more_reads = reading.is_usable and not is_over and motion.reads < _FEWEST_READS
            is_out_of_time = elapsed > (_SLOW_SETTLE_SECONDS if needs_more_reads else SETTLE_SECONDS)
            if self._may_recover(reading):
                # The time to settle starts when the app answers again.
                start = time.monotonic()
            elif is_out_of_time or (is_over and (left <= 0 or not self.wait_for_change(left))):
                is_running = more is SPINNER or (motion.numbers_are_running and not is_still)
                reading.at_rest = is_over and not is_running
                return reading
            if not is_over:
                self.device.deadline.sleep(reading.ended + STILL_SECONDS - time.monotonic())
            reading = self._look_once_built(thumbnail=True)
            motion.add(reading)

    def _may_recover(self, reading: Reading) -> bool:
        """A read waits 5 s for a busy app. A slow device can need that long, so only a second such wait is a freeze."""
        waited = reading.ended - reading.started
        return reading.dump.unresponsive and waited > _LONG_READ_SECONDS and self.blocked_seconds < _FROZEN_SECONDS

    def _look_once_built(self, *, thumbnail: bool = False) -> Reading:
        """Give an empty WebView or window time to build its tree. One that stays empty is waited for only once."""
        reading = self.look(thumbnail=thumbnail)
        give_up = time.monotonic() + _FIRST_TREE_SECONDS
        while empty := empty_container(reading.view.screen):
            if empty.identity and empty.identity == self.device.state.read("stays-empty", str):
                break
            if time.monotonic() > give_up:
                self.device.state.write("stays-empty", empty.identity)
                break
            debug("settle", "an empty %s may still be building its tree", empty.short_class)
            self.device.deadline.sleep(_REREAD_SECONDS)
            reading = self.look(thumbnail=thumbnail)
        return reading

    @property
    def _shared(self) -> Reading | None:
        reading = self.device.since_last_action.get("reading")
        return reading if isinstance(reading, Reading) else None

    def _just_settled(self) -> Reading | None:
        reading = self._shared
        return reading if reading and reading.at_rest and time.monotonic() - reading.ended < _FRESH_SECONDS else None

    def _has_keyboard(self) -> bool:
        """Whether the device has a keyboard app at all."""
        connection = self.device.connection
        if connection.input_method is None:
            connection.input_method = self.device.adb.shell("settings", "get", "secure", "default_input_method").text
        return "/" in connection.input_method

    def _unreadable(self, reading: Reading) -> AndroidError:
        if reading.dump.unresponsive:
            next_step = "Wait, or see pull_anr_traces for what blocks its main thread."
            return AndroidError(Code.APP_NOT_RESPONDING, "The app in front is not responding.", next_step)
        if not is_screen_on(self.device):
            return AndroidError(Code.DEVICE_LOCKED, "The screen is off.", "Use wake_and_unlock.")
        message = "Android gave no UI tree: the app in front may be starting or frozen."
        return AndroidError(Code.UIAUTOMATOR_FAILED, message, "Try again, or use take_screenshot.")
