"""A crash or an ANR, and how it reads in a reply."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from droidloop.core.errors import Code
from droidloop.core.result import Record, quoted
from droidloop.formats.logs.stack import Frame, Thrown, fold_frames, is_class_name

CrashKind = Literal["java", "native", "anr"]
_SHOWN_CAUSES = 4
# What a JVM device logs for an app whose JVM died, or could not start.
_JVM_FAILURE = "droidloop.jvm.DeviceFailure"


class Crash(Record, kw_only=True):
    kind: CrashKind
    process: str
    """Empty where a pasted trace does not say."""
    exception: str
    """The outermost Java exception, the signal's name, or `ANR`."""
    message: str
    causes: list[Thrown]
    """From the outermost exception's own cause down to the root cause."""
    frames: list[Frame]
    count: int
    pid: int | None = None
    thread: str | None = None
    timestamp: str | None = None
    """Of the latest repeat, as are `pid` and `message`."""
    handled: bool = False
    """The app lived on, as after a non-fatal exception from Crashlytics, or a tombstone that is only a warning."""
    version_code: int | None = None
    """The app's, where a pasted trace gives it."""
    device_limit: str | None = None
    """On a JVM device: the missing part that caused it, such as `native libraries`. It is then no bug in the app."""

    @property
    def package(self) -> str:
        return self.process.partition(":")[0]

    @property
    def root_cause(self) -> Thrown:
        return self.chain[-1]

    @property
    def error_code(self) -> Code:
        if self.exception == _JVM_FAILURE:
            return Code.EMULATOR_FAILED
        if self.device_limit:
            return Code.UNSUPPORTED
        return Code.APP_NOT_RESPONDING if self.kind == "anr" else Code.APP_CRASHED

    @property
    def headline(self) -> str:
        if self.exception == _JVM_FAILURE:
            return f"{self.process or 'the app'} ended because its JVM failed"
        if self.device_limit:
            return f"{self.process} stopped because a JVM device has no {self.device_limit}"
        if self.handled and self.kind == "native":
            return f"{self.process or 'the app'} wrote a tombstone and ran on"
        what = "is not responding" if self.kind == "anr" else "caught an exception" if self.handled else "crashed"
        return f"{self.process or 'the app'} {what}"

    def lines(self) -> Iterator[str]:
        """The root cause with the app's frames, then the exceptions that wrap it."""
        chain = self.chain[::-1]
        root = chain[0]
        yield _heading(root, 600)
        yield from fold_frames(root.frames, self.package)
        for cause, thrown in pairwise(chain[: _SHOWN_CAUSES + 1]):
            # A wrapper usually repeats its cause, which has just been shown.
            own_words = thrown.message.partition(cause.exception or "\n")[0].rstrip(": ")
            yield f"wrapped in {_heading(Thrown(exception=thrown.exception, message=own_words, frames=[]), 200)}"
            if not all(frame.is_framework(self.package) for frame in thrown.frames):
                yield from fold_frames(thrown.frames, self.package)
        if self.kind == "anr":
            yield "  (pull_anr_traces has the stacks)"

    @property
    def all_frames(self) -> list[Frame]:
        return [frame for thrown in self.chain for frame in thrown.frames]

    @property
    def chain(self) -> list[Thrown]:
        return [Thrown(exception=self.exception, message=self.message, frames=self.frames), *self.causes]


def _heading(thrown: Thrown, limit: int) -> str:
    name = thrown.exception
    if not is_class_name(name) or len(name) > 200:
        name = quoted(name, 200)
    return f"{name}: {quoted(thrown.message, limit)}" if thrown.message else name
