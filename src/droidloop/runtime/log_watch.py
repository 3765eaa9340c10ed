"""One call's use of the device's log. A log that cannot be read never stops the call; its reply says so."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TypeVar

from droidloop.core.errors import AndroidError, Code
from droidloop.device.device import Device
from droidloop.device.logcat import events as log_events
from droidloop.formats.logs.events import Event

T = TypeVar("T")

# A log that does not answer must leave time for the action.
_LOG_SECONDS, _LEAST_SECONDS = 10, 2


class LogWatch:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._problem: str | None = None

    @property
    def notes(self) -> list[str]:
        return [f"the log could not be read, so a crash would be missed: {self._problem}"] if self._problem else []

    def begin(self) -> None:
        """Call this before acting, so that whatever is logged from here on is reported."""
        self._attempt(log_events.mark)

    def peek(self, packages: Collection[str], *, earlier_run: bool = False) -> list[Event]:
        """The events so far. They stay undelivered until a reply has them, this call's or a later one's."""
        return self._attempt(lambda device: log_events.peek(device, packages, earlier_run=earlier_run)) or []

    def collect(self, packages: Collection[str]) -> list[Event]:
        """The events so far, which the caller must put into its reply."""
        return self._attempt(lambda device: log_events.collect(device, packages)) or []

    def finish(self, packages: Collection[str]) -> list[Event]:
        """Every undelivered event. It tries once more after a failure, and never raises: the call may have acted."""
        self._problem = None
        try:
            return self.collect(sorted({*packages, *log_events.held_packages(self._device)}))
        except AndroidError as error:
            self._problem = error.message
            return []

    def _attempt(self, use: Callable[[Device], T]) -> T | None:
        if self._problem:
            return None
        seconds = min(_LOG_SECONDS, max(_LEAST_SECONDS, self._device.deadline.remaining / 3))
        try:
            return use(self._device.within(seconds))
        except AndroidError as error:
            if error.code in (Code.CANCELLED, Code.CONNECTION_LOST):
                raise
            self._problem = "it gave no answer in time" if error.code is Code.TIMEOUT else error.message
            return None
