"""How long an app takes to start from nothing."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Activity, Package
from droidloop.core.result import DeviceResult, Reply, counted, quoted
from droidloop.core.settings import Settings
from droidloop.device.apps.foreground import process_ids
from droidloop.device.apps.packages import require_package
from droidloop.device.logcat import events as log_events
from droidloop.formats.logs.events import Event, describe_events
from droidloop.operations.app.launch import LaunchApp, Launched
from droidloop.runtime.crash_sources import with_sources
from droidloop.runtime.default_app import resolve_package
from droidloop.runtime.fatal import raise_if_fatal
from droidloop.runtime.operation import Context, DeviceOperation

# Time for a crash just after the first frame to show, and for the device to calm down before the next run.
_DWELL_SECONDS = 0.5


class ColdStart(DeviceResult, kw_only=True):
    package: str
    activity: str | None = None
    debuggable: bool
    times_ms: list[int]
    """From the launch to the first frame, in the order of the runs."""
    median_ms: float | None = None
    min_ms: int | None = None
    max_ms: int | None = None
    discarded: list[str] = []
    """Why each other run was not a measurement."""
    events: list[Event] = []

    def describe(self, reply: Reply) -> None:
        if self.median_ms is not None:
            runs = counted(len(self.times_ms), "cold start")
            spread = f"{self.min_ms} to {self.max_ms} ms in {runs}"
            reply.line(f"{self.activity or self.package}: median {self.median_ms:g} ms, {spread}")
            if self.debuggable:
                reply.line("the app is debuggable; a release build starts faster")
        reply.lines(f"discarded {reason}" for reason in self.discarded)
        describe_events(self.events, reply)


class MeasureColdStart(DeviceOperation[ColdStart], kw_only=True):
    """Time an app's cold start to its first frame: median and range over several runs. Stops the app each time.

    A run that was not cold, or drew nothing, is left out and explained. A crash fails the call.
    """

    package: Package | None = None
    activity: Activity | None = None
    runs: Annotated[int, Meta(ge=1, le=30)] = 5

    def time_limit(self, settings: Settings) -> float:
        return self.runs * LaunchApp().time_limit(settings)

    def run(self, ctx: Context) -> ColdStart:
        from statistics import median

        ctx.device.refuse_on_jvm("has no launch times that say anything about Android")
        app = require_package(ctx.device, resolve_package(ctx, self.package))
        result = ColdStart(serial=ctx.device.serial, package=app.package, debuggable=app.debuggable, times_ms=[])
        log_events.mark(ctx.device)
        for number in range(1, self.runs + 1):
            ctx.progress(f"run {number} of {self.runs}")
            earlier_pids = set(process_ids(ctx.device, app.package))
            launch = self._launch(ctx, result)
            survived = not earlier_pids.isdisjoint(process_ids(ctx.device, app.package))
            if flaw := _why_not_counted(launch, survived):
                result.discarded.append(f"run {number}: {flaw}")
            else:
                result.activity = launch.activity
                result.times_ms.append(launch.total_time_ms or 0)
        if not (times := result.times_ms):
            next_step = "Unlock the device and close its dialogs, then check that launch_app shows the app."
            raise AndroidError(Code.LAUNCH_FAILED, "No run was a cold start.", next_step, result=result)
        result.median_ms, result.min_ms, result.max_ms = median(times), min(times), max(times)
        return result

    def _launch(self, ctx: Context, result: ColdStart) -> Launched:
        # Reading the screen would slow the start down.
        launch = LaunchApp(package=result.package, activity=self.activity, stop_before_start=True, observe=False)
        try:
            launched = ctx.call(launch)
        except AndroidError as error:
            if error.code is Code.LAUNCH_FAILED:
                _check_for_crash(ctx, result)
            raise
        ctx.deadline.sleep(_DWELL_SECONDS)
        _check_for_crash(ctx, result)
        return launched


def _why_not_counted(launch: Launched, process_survived: bool) -> str | None:
    """Why a launch does not count. Android 8 and 9 give no launch state, so there its process is checked."""
    if process_survived or launch.launch_state in ("WARM", "HOT", "RELAUNCH"):
        return "the app was already running"
    if launch.activity and not launch.activity.startswith(f"{launch.package}/"):
        return f"{quoted(launch.activity, 200)} came to the front"
    if launch.status != "ok" or launch.launch_state not in (None, "COLD") or not launch.total_time_ms:
        return "Android saw no first frame"
    return None


def _check_for_crash(ctx: Context, result: ColdStart) -> None:
    events = with_sources(ctx, log_events.collect(ctx.device, [result.package]))
    result.events += events
    during_the_call = (event for event in events if event.seconds_before is None)
    raise_if_fatal(during_the_call, f"{result.package} did not survive its start", result)
