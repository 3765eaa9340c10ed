"""Failing a test whose app crashed or froze after the test's last call."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import pytest

from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError
from droidloop.core.result import Result
from droidloop.dispatch.dispatcher import OperationDispatcher
from droidloop.dispatch.render import render
from droidloop.operations.log.logcat import GetLogcat
from droidloop.runtime.fatal import FATAL_KINDS
from droidloop.runtime.observer import Observation, Observer
from droidloop.runtime.operation import Context


class CrashWatcher(OperationDispatcher):
    """The dispatcher of one test."""

    _has_unobserved_call = False

    def call(self, name: str, arguments: object = None, **options: Any) -> Result:
        if isinstance(arguments, dict) and arguments.get("observe") is False:
            self._has_unobserved_call = True
        return super().call(name, arguments, **options)

    def begin(self) -> None:
        """What the log gains from now on belongs to this test."""
        with suppress(AndroidError):
            self._observer().begin()

    def fail_on_unreported_crash(self) -> None:
        """A crash that a call has reported does not count: the test may have expected it."""
        try:
            observer = self._observer()
        except AndroidError:
            return  # The test has shut the device down, or disconnected it.
        if self._has_unobserved_call:
            # The app may still be handling that call.
            with suppress(AndroidError):
                observer.session.settle(None, expect_change=False)
        events = observer.report(Observation(serial=observer.device.serial), shows_screen=False).events or []
        if fatal := [event for event in events if event.kind in FATAL_KINDS]:
            summary = "The app crashed or froze after the test's last observed call."
            evidence = Observation(serial=observer.device.serial, summary=summary, events=fatal)
            pytest.fail(render(evidence).text, pytrace=False)

    def _observer(self) -> Observer:
        reading = GetLogcat()
        return Observer(Context(self, reading, Deadline(reading.time_limit(self.settings)), lambda message: None))
