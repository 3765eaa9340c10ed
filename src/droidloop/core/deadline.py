"""A call's total time limit and its cancellation."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from droidloop.core.errors import AndroidError, Code

T = TypeVar("T")

# How long a blocking wait may go without looking for a cancellation.
CANCEL_CHECK_SECONDS = 0.2


class Deadline:
    def __init__(self, seconds: float, cancelled: threading.Event | None = None) -> None:
        self.seconds = seconds
        self.cancelled = cancelled or threading.Event()
        self.start = time.monotonic()
        self._end = self.start + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    def within(self, seconds: float) -> Deadline:
        """A deadline for part of the call: it ends no later than this one, and is cancelled with it."""
        return Deadline(min(seconds, self.remaining), self.cancelled)

    def check(self) -> None:
        if self.cancelled.is_set():
            raise AndroidError(Code.CANCELLED, "The call was cancelled.")
        if not self.remaining:
            raise AndroidError(
                Code.TIMEOUT,
                f"The call did not finish within {self.seconds:.3g} s.",
                "Try again with more time: the call's timeout, or ANDROID_MCP_TIMEOUT_SECONDS.",
            )

    def next_wait(self) -> float:
        """How long to block before checking again. Raises once the call is over."""
        self.check()
        return max(0.001, min(self.remaining, CANCEL_CHECK_SECONDS))

    def poll(self, look: Callable[[], T], seconds: float, interval: float = 0.1) -> T:
        """What `look` gives once that is true, or its last answer after `seconds`. It is tried at least once."""
        give_up = time.monotonic() + seconds
        while not (found := look()) and time.monotonic() <= give_up:
            self.sleep(interval)
        return found

    def sleep(self, seconds: float) -> None:
        self.cancelled.wait(min(seconds, self.remaining))
        self.check()
