"""Recording the screen as a video."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import DeviceResult, Reply, quoted
from droidloop.core.settings import Settings
from droidloop.device import recorder
from droidloop.runtime.download import download
from droidloop.runtime.operation import Context, DeviceOperation

# The recorder's own limit, up to Android 13.
MAX_SECONDS = 180
_DEFAULT_SECONDS = 10
_SAVE_SECONDS = 120


class Recording(DeviceResult, kw_only=True):
    recording: bool
    local_path: str | None = None
    size: int | None = None
    earlier_path: str | None = None
    """A recording that had reached its time limit, and was saved before this one began."""

    def describe(self, reply: Reply) -> None:
        if self.earlier_path:
            reply.line(f"an earlier recording had ended unsaved; saved it as {quoted(self.earlier_path)}")
        if self.local_path:
            reply.line(f"saved {self.size:,} bytes as {quoted(self.local_path)}")
        else:
            reply.line('recording; call again with mode "stop" to save it')


class RecordScreen(DeviceOperation[Recording], kw_only=True):
    """Record the screen to an MP4: for a duration, or start, act, then stop.

    `duration` is 10 s by default, and with `start` it is the most that is recorded, 180 s by default. The bit rate is
    chosen to keep the file under ANDROID_MCP_MAX_PULL_BYTES. There is no sound, secure windows are black, and Android
    adds frames only while the screen changes.
    """

    mode: Literal["record", "start", "stop"] = "record"
    duration: Annotated[int, Meta(ge=1, le=MAX_SECONDS)] | None = None

    def time_limit(self, settings: Settings) -> float:
        return (self._seconds if self.mode == "record" else 0) + max(_SAVE_SECONDS, settings.timeout_seconds)

    def run(self, ctx: Context) -> Recording:
        device = ctx.device
        with device.lock("recorder"):
            if self.mode == "stop":
                if not recorder.has_recording(device):
                    raise AndroidError(Code.NOT_FOUND, "No recording was started.", 'Start one with mode "start".')
                recorder.stop_recording(device)
                return _save(ctx)
            if recorder.is_recording(device):
                raise AndroidError(Code.DEVICE_BUSY, "A recording is running.", 'Save it first, with mode "stop".')
            earlier = _download(ctx)
            if self.mode == "start":
                recorder.start_recording(device, self._seconds)
                result = Recording(serial=device.serial, recording=True)
            else:
                ctx.progress(f"recording for {self._seconds} s")
                recorder.record(device, self._seconds)
                result = _save(ctx)
            result.earlier_path = str(earlier) if earlier else None
            return result

    @property
    def _seconds(self) -> int:
        return self.duration or (MAX_SECONDS if self.mode == "start" else _DEFAULT_SECONDS)


def _save(ctx: Context) -> Recording:
    path = _download(ctx)
    if path is None:
        raise recorder.recording_failed(ctx.device)
    return Recording(serial=ctx.device.serial, recording=False, local_path=str(path), size=path.stat().st_size)


def _download(ctx: Context) -> Path | None:
    """Move the device's recording to the host. None if it has none that can be played."""
    device = ctx.device
    if not device.adb.stat(recorder.VIDEO):
        return None
    path = download(ctx, device.adb.pull(recorder.VIDEO), "screen.mp4")
    with path.open("rb") as video:
        playable = recorder.is_playable(video)
    if not playable:
        path.unlink()
        return None
    recorder.discard_recording(device)
    return path
