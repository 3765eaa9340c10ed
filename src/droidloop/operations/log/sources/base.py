"""What the log operations have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import HostPath, Process
from droidloop.core.result import Record
from droidloop.core.settings import Settings
from droidloop.formats.logs.entry import Entry
from droidloop.runtime.operation import Context, DeviceOperation, Effect, R_co

if TYPE_CHECKING:
    from droidloop.operations.log.sources.saved import SavedLog

Level = Literal["V", "D", "I", "W", "E", "F"]
Tag = Annotated[str, Meta(min_length=1, max_length=128)]
Tags = Annotated[list[Tag], Meta(max_length=1000)]
SinceSeconds = Annotated[float, Meta(gt=0, le=86_400)]
_FILE_SECONDS = 300
_DEVICE_SECONDS = 30


class LogLine(Record, kw_only=True):
    """A line of no known format has only `raw`."""

    raw: str
    timestamp: str | None = None
    pid: int | None = None
    tid: int | None = None
    level: str | None = None
    tag: str | None = None
    message: str | None = None

    @classmethod
    def fields(cls, entry: Entry) -> dict[str, Any]:
        if not entry.level:
            return {"raw": entry.message}
        return {
            "raw": str(entry),
            "timestamp": entry.timestamp or None,
            "pid": entry.pid,
            "tid": entry.tid or None,
            "level": entry.level,
            "tag": entry.tag,
            "message": entry.message,
        }

    @property
    def time_of_day(self) -> str:
        return (self.timestamp or "").rpartition(" ")[2]


class LogOperation(DeviceOperation[R_co], kw_only=True):
    effect = Effect.READ

    package: Process | None = None
    file: Annotated[HostPath, Meta(description="A log or bug report in the project; needs no device")] | None = None

    def time_limit(self, settings: Settings) -> float:
        return max(settings.timeout_seconds, _FILE_SECONDS if self.file else _DEVICE_SECONDS)

    @property
    def reads_device(self) -> bool:
        return not self.file

    def saved_log(self, ctx: Context, app: str | None, text: str | None = None) -> SavedLog:
        # Reading a device needs none of the text parsers.
        from droidloop.operations.log.sources.saved import SavedLog

        return SavedLog(ctx, app, self.file, text)

    def refuse_without_device(self, *names: str) -> None:
        for name in names:
            if not self.reads_device and getattr(self, name):
                raise AndroidError(Code.INVALID_INPUT, f"{name} needs a device's clock.", "Leave it out.")
