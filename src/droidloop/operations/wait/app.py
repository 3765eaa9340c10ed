"""Waiting for an app to come to the front."""

from __future__ import annotations

from droidloop.core.params import Activity, Package
from droidloop.device.apps.foreground import App, current_app, full_activity, process_ids
from droidloop.operations.wait.waiting import PollInterval, Wait
from droidloop.runtime.observer import Observation, Observer


class AppInFront(Observation, kw_only=True):
    package: str
    activity: str | None
    pid: int | None = None


class WaitForApp(Wait[AppInFront], kw_only=True):
    """Wait until an app, or one of its activities, is in front."""

    package: Package
    activity: Activity | None = None
    poll_interval: PollInterval = 0.25

    def wait(self, observer: Observer) -> AppInFront:
        device = observer.device
        observer.follow(self.package)
        activity = self.activity and full_activity(self.package, self.activity)
        for attempt in self.attempts(observer):
            if attempt > 1:
                device.deadline.sleep(min(self.poll_interval, self.seconds(device.settings)))
            app = current_app(device)
            if app.package == self.package and activity in (None, app.activity):
                pid = next(iter(process_ids(device, self.package)), None)
                summary = f"{app} is in front"
                return AppInFront(
                    serial=device.serial, summary=summary, package=self.package, activity=app.activity, pid=pid
                )
        wanted = App(self.package, activity)
        last: dict[str, object] = {"package": app.package, "activity": app.activity}
        raise self.timed_out(observer, f"{app} stayed in front, and {wanted} did not come", last)
