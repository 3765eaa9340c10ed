"""Where a log operation's lines come from: the device, or a saved file."""

from __future__ import annotations

from collections.abc import Iterator

from droidloop.core.errors import AndroidError, Code
from droidloop.core.textfile import read_chunks
from droidloop.device.logcat.reader import LogDump, identify, read_clock
from droidloop.formats.logs.app import AppFilter, pids_named
from droidloop.formats.logs.entry import SECOND, Entry
from droidloop.runtime.operation import Context


class DeviceLog:
    def __init__(self, ctx: Context, app: str | None) -> None:
        self.device = device = ctx.device
        self.clock = read_clock(device)
        self.running_pids: list[int] = []
        self.filter: AppFilter | None = None
        if app:
            identity = identify(device, app)
            if identity is None:
                from droidloop.device.apps.packages import not_installed

                raise not_installed(device, app.partition(":")[0])
            self.running_pids, self.filter = identity.pids, identity.filter(app)

    def batches(self, since_seconds: float | None = None) -> Iterator[list[Entry]]:
        after = self.clock.nanoseconds - int(since_seconds * SECOND) if since_seconds else 0
        return map(self.select, LogDump(self.device, self.clock.utc_offset, after))

    def select(self, entries: list[Entry]) -> list[Entry]:
        return self.filter.select(entries) if self.filter else entries


def file_batches(ctx: Context, file: str, app: str | None) -> Iterator[list[Entry]]:
    from droidloop.formats.logs.text import TextLog

    path = ctx.workspace.readable(file)

    def chunks() -> Iterator[str]:
        for chunk in read_chunks(path):
            ctx.deadline.check()
            yield chunk

    only = app and AppFilter(app, pids=(pid for chunk in chunks() for pid in pids_named(chunk, app)))
    log = TextLog()
    for chunk in chunks():
        entries = log.parse(chunk)
        yield only.select(entries) if only else entries
    if log.is_foreign:
        raise AndroidError(
            Code.INVALID_INPUT,
            f"{path.name} has no logcat line in the threadtime, time, brief, long or Android Studio format.",
            "Save the log with `adb logcat -d`, or copy its lines from Android Studio.",
        )
