"""Waiting for an app to come to the front."""

from __future__ import annotations

from droidloop.core.params import Activity, Package
from droidloop.device.apps.foreground import App, current_app, full_activity, process_ids
from droidloop.runtime.default_app import resolve_package
from droidloop.runtime.observer import Observation, Observer
from droidloop.runtime.waiting import PollInterval, Wait


class AppInFront(Observation, kw_only=True):
    package: str
    activity: str | None
    pid: int | None = None


class WaitForApp(Wait[AppInFront], kw_only=True):
    """Wait until an app (default: the project's), or one of its activities, is in front."""

    package: Package | None = None
    activity: Activity | None = None
    poll_interval: PollInterval = 0.25

    def wait(self, observer: Observer) -> AppInFront:
        device = observer.device
        package = resolve_package(observer.ctx, self.package)
        observer.follow(package)
        activity = self.activity and full_activity(package, self.activity)
        for attempt in self.attempts(observer):
            if attempt > 1:
                device.deadline.sleep(min(self.poll_interval, self.seconds(device.settings)))
            app = current_app(device)
            if app.package == package and activity in (None, app.activity):
                pid = next(iter(process_ids(device, package)), None)
                summary = f"{app} is in front"
                return AppInFront(
                    serial=device.serial, summary=summary, package=package, activity=app.activity, pid=pid
                )
        wanted = App(package, activity)
        last: dict[str, object] = {"package": app.package, "activity": app.activity}
        raise self.timed_out(observer, f"{app} stayed in front, and {wanted} did not come", last)
