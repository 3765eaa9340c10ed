"""The log as it is, and the size of its buffers."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import Annotated, Literal

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import DeviceResult, Reply, Result, counted
from droidloop.formats.logs.binary import EVENT_NAMES
from droidloop.formats.logs.entry import Entry, levels_from
from droidloop.formats.logs.redact import Redactor
from droidloop.operations.log.sources.base import LogLine, LogOperation, SinceSeconds, Tags
from droidloop.operations.log.sources.device import DeviceLog
from droidloop.runtime.operation import Context, DeviceOperation
from droidloop.runtime.redaction import redactor

# A secret's name may be in a line before the first one shown.
_CONTEXT_LINES = 200
_CONTEXT_OF_A_MATCH = 60
_SHOWN_CHARACTERS = 500


class Logcat(Result, kw_only=True):
    serial: str | None = None
    package: str | None
    pid: int | None
    process_running: bool | None
    line_count: int
    count: int
    truncated: bool
    logs: str
    entries: list[LogLine]

    def describe(self, reply: Reply) -> None:
        notes = ["older ones left out"] if self.truncated else []
        if self.process_running is False:
            notes.append(f"{self.package or f'pid {self.pid}'} is not running")
        reply.line("; ".join((counted(self.count, "line"), *notes)))
        reply.lines(self._lines(), more="narrow it with package, level, tags or search", keep="last")

    def _lines(self) -> Iterator[str]:
        for _, repeats in groupby(
            self.entries, lambda line: (line.pid, line.level, line.tag, line.message or line.raw)
        ):
            *others, line = repeats
            text = line.raw
            if line.level:
                text = f"{line.time_of_day} {line.pid} {line.level} {line.tag}: {line.message}".lstrip()
            if len(text) > _SHOWN_CHARACTERS:
                text = f"{text[:_SHOWN_CHARACTERS]}… (+{len(text) - _SHOWN_CHARACTERS} characters)"
            yield f"| {text}"
            if others:
                yield f"({len(others) + 1} times)"


class GetLogcat(LogOperation[Logcat], kw_only=True):
    """Read the newest logcat lines, of the whole device or of one app, also after it has died.

    With `package`, the lines of all of the app's processes, past and present, and what the system wrote about it.
    `pid` beats `package`. `level` is the lowest level shown. `search` is plain text, which is looked for in the tag
    and the message, ignoring case. Filters apply before `max_lines`, which ANDROID_MCP_LOGCAT_MAX_LINES caps.
    Credentials are redacted.
    """

    pid: Annotated[int, Meta(gt=0, lt=2**31)] | None = None
    level: Literal["V", "D", "I", "W", "E", "F", "S"] = "V"
    tags: Tags | None = None
    search: Annotated[str, Meta(min_length=1, max_length=1000, description="Only lines with this text")] | None = None
    since_seconds: SinceSeconds | None = None
    max_lines: Annotated[int, Meta(lt=2**31)] = 500

    def __post_init__(self) -> None:
        self.refuse_without_device("since_seconds")

    def run(self, ctx: Context) -> Logcat:
        app = None if self.pid else self.package
        pid, running = self.pid, None
        if self.file:
            batches = self.saved_log(ctx, app).batches()
        else:
            log = DeviceLog(ctx, app)
            batches = log.batches(self.since_seconds)
            if self.pid:
                running = ctx.device.adb.shell("test", "-d", f"/proc/{self.pid}").status == 0
            elif app:
                pid, running = next(iter(log.running_pids), None), bool(log.running_pids)
        limit = min(max(1, self.max_lines), ctx.settings.logcat_max_lines)
        hiding, wanted = redactor(ctx, on_device=not self.file), map(self._filtered, batches)
        if self.search:
            newest = _newest_with(self.search.casefold(), wanted, limit + 1, hiding)
        else:
            newest = hiding.entries(list(deque(chain.from_iterable(wanted), maxlen=limit + _CONTEXT_LINES)))
        lines = [LogLine(**LogLine.fields(entry)) for entry in newest[-limit:]]
        return Logcat(
            serial=None if self.file else ctx.serial,
            package=self.package,
            pid=pid,
            process_running=running,
            line_count=len(lines),
            count=len(lines),
            truncated=len(newest) > limit,
            logs="\n".join(line.raw for line in lines),
            entries=lines,
        )

    def _filtered(self, entries: list[Entry]) -> list[Entry]:
        levels, tags, pid = levels_from(self.level), set(self.tags or ()), self.pid
        # A device's events are read only to tell whose a process is.
        hidden = frozenset() if self.file else EVENT_NAMES
        return [
            entry
            for entry in entries
            if entry.level in levels
            and (entry.tag in tags if tags else entry.tag not in hidden)
            and (not pid or entry.pid == pid)
        ]


def _newest_with(text: str, batches: Iterable[list[Entry]], limit: int, hiding: Redactor) -> list[Entry]:
    """The newest lines that hold `text`, redacted together with the lines around them."""

    def matches(entry: Entry) -> bool:
        return text in f"{entry.tag}: {entry.message}".casefold()

    surroundings: deque[list[Entry]] = deque(maxlen=limit + _CONTEXT_LINES)
    recent: list[Entry] = []
    for entries in batches:
        recent = recent[-_CONTEXT_OF_A_MATCH:] + entries
        for position in range(len(recent) - len(entries), len(recent)):
            if matches(recent[position]):
                surroundings.append(recent[max(0, position - _CONTEXT_OF_A_MATCH) : position + 2])
    lines = list({id(entry): entry for entry in chain.from_iterable(surroundings)}.values())
    # A line that matched only in what was then hidden would tell the secret.
    return [
        shown for entry, shown in zip(lines, hiding.entries(lines), strict=True) if matches(entry) and matches(shown)
    ]


class ResizedBuffer(DeviceResult, kw_only=True):
    resized: bool
    size_mb: int
    note: str

    def describe(self, reply: Reply) -> None:
        reply.line(f"log buffers hold {self.size_mb} MiB each until the device restarts")


class ResizeLogcatBuffer(DeviceOperation[ResizedBuffer], kw_only=True):
    """Resize logcat's buffers, when old lines vanish too soon.

    The size lasts until the device restarts. A smaller size drops the oldest lines.
    """

    size_mb: Annotated[int, Meta(ge=1, le=256)]

    def run(self, ctx: Context) -> ResizedBuffer:
        adb = ctx.device.adb
        adb.run("logcat", "-G", f"{self.size_mb}M")
        actual = re.search(r"^main: ring buffer is (\d+ ?[KM]?)", adb.run("logcat", "-g"), re.MULTILINE)
        if actual and actual[1].replace(" ", "") != f"{self.size_mb}M":
            raise AndroidError(
                Code.ADB_COMMAND_FAILED,
                f"The device kept its log buffer at {actual[1]}iB.",
                'Try a smaller size, or "Logger buffer sizes" in its developer options.',
            )
        note = "The size lasts until the device restarts."
        return ResizedBuffer(serial=ctx.device.serial, resized=True, size_mb=self.size_mb, note=note)
