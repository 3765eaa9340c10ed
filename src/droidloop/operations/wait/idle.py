"""Waiting for the screen to stop changing."""

from __future__ import annotations

import time
from typing import Annotated

from msgspec import Meta

from droidloop.device.journal import Step
from droidloop.formats.screen.view import View
from droidloop.runtime.observer import Observation, Observer
from droidloop.runtime.waiting import Wait

_SAMPLE_SECONDS = 0.2


class Idle(Observation, kw_only=True):
    matched: bool
    """Always true, since running out of time is an error; scripts written for devilge read it."""
    attempts: int
    elapsed_ms: int


class WaitForIdle(Wait[Idle], kw_only=True):
    """Wait until the screen stops changing. Actions already do this, briefly."""

    stable_samples: Annotated[int, Meta(ge=2, le=10)] = 3

    def wait(self, observer: Observer) -> Idle:
        start = time.monotonic()
        still, still_since = None, start
        for attempt, view in self.screens(observer, _SAMPLE_SECONDS):
            now = time.monotonic()
            if not view.looks_like(still):
                still, still_since = view, now
            elif now - still_since >= (self.stable_samples - 1) * _SAMPLE_SECONDS and _is_at_rest(observer, view):
                elapsed_ms = round((time.monotonic() - start) * 1000)
                observer.ctx.record(Step(operation=self.operation_name()))
                summary = f"idle after {elapsed_ms} ms"
                return Idle(
                    serial=observer.device.serial,
                    summary=summary,
                    matched=True,
                    attempts=attempt,
                    elapsed_ms=elapsed_ms,
                )
        raise self.timed_out(observer, "The screen did not come to rest", {"attempts": attempt})


def _is_at_rest(observer: Observer, view: View) -> bool:
    """A fade does not show in the tree, so the picture has to agree."""
    settled = observer.session.settle(view, expect_change=False)
    return settled.at_rest and not settled.changed
