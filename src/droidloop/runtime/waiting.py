"""What the waits share. A wait does not hold the device, so that another call can cause what it waits for."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, structs

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Seconds
from droidloop.core.settings import Settings
from droidloop.device.apps.foreground import process_ids
from droidloop.formats.screen.system import is_system_ui
from droidloop.formats.screen.view import View
from droidloop.runtime.action import Observe
from droidloop.runtime.fatal import raise_if_fatal
from droidloop.runtime.observer import Observed, Observer
from droidloop.runtime.operation import OBSERVING_SECONDS, Context, DeviceOperation, Effect

PollInterval = Annotated[float, Meta(gt=0, le=60)]
# Not every change sends an event.
_REREAD_SECONDS = 1.0
_PAUSE_SECONDS = 0.05
_UNREADABLE = (Code.UIAUTOMATOR_FAILED, Code.APP_NOT_RESPONDING, Code.DEVICE_LOCKED)


class Wait(DeviceOperation[Observed], kw_only=True):
    timeout: Seconds | None = None
    observe: Observe = True

    effect = Effect.READ

    def wait(self, observer: Observer) -> Observed:
        raise NotImplementedError

    def seconds(self, settings: Settings) -> float:
        return settings.timeout_seconds if self.timeout is None else self.timeout

    def time_limit(self, settings: Settings) -> float:
        return self.seconds(settings) + OBSERVING_SECONDS

    def run(self, ctx: Context) -> Observed:
        observer = Observer(ctx)
        observer.begin()
        with observer.explaining():
            result = self.wait(observer)
        last = observer.session.last
        if self.observe and last and not last.at_rest and last.view.lines() != observer.client.lines:
            # What was waited for often comes with a transition, and the reply must not show the middle of it.
            observer.session.settle(last.view, expect_change=False)
        if self.observe:
            return observer.conclude(result)
        return structs.replace(result, notes=result.notes + observer.log.notes)

    def attempts(self, observer: Observer) -> Iterator[int]:
        """Count the tries until the time is up. There is always one, and none after the app has crashed."""
        give_up = time.monotonic() + self.seconds(observer.ctx.settings)
        attempt = 1
        yield attempt
        while time.monotonic() < give_up:
            raise_if_fatal(observer.gather(), "Stopped waiting")
            attempt += 1
            yield attempt

    def screens(self, observer: Observer, poll: float) -> Iterator[tuple[int, View]]:
        """The screen at each try. Ends early if the app that was in front dies, even without a crash."""
        app = ""
        for attempt, view in self._readable_screens(observer, min(poll, self.seconds(observer.ctx.settings))):
            front = view.screen.package
            if not (app or is_system_ui(front)):
                observer.follow(app := front)
            yield attempt, view
            if app and front != app and not process_ids(observer.device, app):
                raise AndroidError(
                    Code.APP_NOT_RUNNING, f"{app} ended during the wait.", "See get_logcat for the cause."
                )

    def _readable_screens(self, observer: Observer, poll: float) -> Iterator[tuple[int, View]]:
        """A screen that cannot be read may only be starting, so that is an error only if it lasts to the end."""
        session = observer.session
        view: View | None = None
        read_at, failure = 0.0, None
        for attempt in self.attempts(observer):
            if view is None or session.wait_for_change(poll) or time.monotonic() - read_at > _REREAD_SECONDS:
                if attempt > 1:
                    # On a screen that never rests, this keeps the reads from crowding other calls out.
                    observer.ctx.deadline.sleep(min(poll, _PAUSE_SECONDS))
                try:
                    view, read_at, failure = session.read(), time.monotonic(), None
                except AndroidError as error:
                    if error.code not in _UNREADABLE:
                        raise
                    view, failure = None, error
                    continue
            yield attempt, view
        if failure:
            raise failure

    def timed_out(self, observer: Observer, what: str, last_observation: dict[str, object]) -> AndroidError:
        return AndroidError(
            Code.TIMEOUT,
            f"{what} within {self.seconds(observer.ctx.settings):g} s.",
            "Check the screen, or wait longer.",
            last_observation=last_observation,
        )
