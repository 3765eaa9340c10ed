"""The JVM device's tasks and processes. The order of tasks is kept here, and each app's back stack in its JVM."""

import asyncio
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from droidloop.virtual.jvm.app import App, AppActivity
from droidloop.virtual.jvm.process import JvmEndedError, Message
from droidloop.virtual.system.activities import CLEAR_TASK, Activities, Launch, Task
from droidloop.virtual.system.packages import Package
from droidloop.virtual.system.processes import Process
from droidloop.virtual.ui.activity import Intent

if TYPE_CHECKING:
    from droidloop.virtual.jvm.android import JvmAndroid

LAUNCH_SECONDS = 90
# An app in the background may start an activity only this long after it finished its last.
BACKGROUND_START_SECONDS = 10


class JvmActivities(Activities):
    _android: "JvmAndroid"

    def __init__(self, android: "JvmAndroid") -> None:
        super().__init__(android)
        self._starts: dict[str, tuple[float, asyncio.Future[Message]]] = {}

    def start(self, package: Package, name: str, intent: Intent) -> Launch:
        if package.system:
            return super().start(package, name, intent)
        android, name = self._android, package.class_name(name)
        self.log_start(intent.describe(package.component(name)), 2000)
        android.screen.dismiss_error_dialog(package.name)
        state = "WARM" if package.name in android.apps else "COLD"
        process = self.process_of(package, name)
        task = self._task_of(package.name) or Task(next(self._task_ids), package.name)
        if state == "WARM" and self.tasks[-1] is task:
            state = "DELIVERED"
        if intent.data or intent.flags & CLEAR_TASK or not intent.categories:
            self._dismiss_system_screens(task)
        task.activities = task.activities or [AppActivity(android, package, name, process)]
        for activity in task.activities:
            if isinstance(activity, AppActivity):
                activity.process = process
        self.tasks = [other for other in self.tasks if other is not task] + [task]
        reply = android.apps[package.name].jvm.ask(
            "start", arguments=["-n", package.component(name), *intent_options(intent)]
        )
        self._starts[package.name] = time.monotonic(), reply
        self._resume()
        return Launch(state, 0)

    async def wait_until_drawn(self, package: Package, launch: Launch) -> Launch:
        if (app := self._android.apps.get(package.name)) is None:
            return launch
        started, reply = self._starts[package.name]
        state = launch.state
        with suppress(JvmEndedError, TimeoutError):
            outcome = (await asyncio.wait_for(asyncio.shield(reply), LAUNCH_SECONDS))["outcome"]
            if state != "COLD":
                state = "WARM" if outcome == "CREATED" else "HOT" if state == "WARM" else state
            await app.wait(lambda: app.drawn, LAUNCH_SECONDS)
        milliseconds = int((time.monotonic() - started) * 1000)
        if app.drawn and self._android.screen.app is app and state != "DELIVERED":
            self._log_displayed(package, self.top.name, milliseconds)
        return Launch(state, milliseconds, overhead=0)

    def resolve(self, intent: Intent, package_name: str | None) -> list[tuple[Package, str]]:
        """Except in a search for launchers, an implicit intent needs a filter with the category DEFAULT."""
        if not intent.data and intent.action in (None, "android.intent.action.MAIN"):
            return super().resolve(intent, package_name)
        categories = (*intent.categories, "android.intent.category.DEFAULT")
        found = []
        for package in self._android.packages:
            if package_name in (None, package.name):
                names = [
                    n
                    for n, each in package.filters
                    if each.matches(intent.action, categories, intent.data, intent.mime)
                ]
                # There is no chooser, so the first of an app's activities is taken.
                found += [(package, name) for name in names[:1]]
        return found

    def process_of(self, package: Package, activity: str = "") -> Process:
        process = super().process_of(package, activity)
        if not package.system and package.name not in self._android.apps:
            records = [each.record for each in self._stack(package.name) if each.record]
            App(self._android, package, process, records)
            if records:
                # It is about to run again. Should it crash on the way, it must not be restarted for ever.
                records[-1]["restorable"] = False
        return process

    def mirror(self, app: App, records: list[Message]) -> None:
        """Take over the back stack that an app's JVM reports."""
        task = self._task_of(app.package.name)
        if task is None:
            task = Task(next(self._task_ids), app.package.name)
            self.tasks.insert(len(self.tasks) if time.monotonic() < app.may_return_until else 0, task)
        elif not records and task is self.tasks[-1]:
            app.may_return_until = time.monotonic() + BACKGROUND_START_SECONDS
        known = {each.record["id"]: each for each in self._stack(app.package.name) if each.record}
        above = [each for each in task.activities if not isinstance(each, AppActivity)]
        task.activities = []
        for record in records:
            activity = known.get(record["id"]) or AppActivity(self._android, app.package, record["name"], app.process)
            activity.record, activity.process = record, app.process
            task.activities.append(activity)
        task.activities += above
        self._resume()

    def bring_to_front(self, app: App) -> None:
        """For an activity that the app is about to start at the user's request."""
        app.may_return_until = time.monotonic() + LAUNCH_SECONDS
        if task := self._task_of(app.package.name):
            self.tasks = [other for other in self.tasks if other is not task] + [task]
            self._resume()

    def state_allowed(self, package_name: str) -> str:
        """The state that the app's top activity may have."""
        screen = self._android.screen
        if not self.tasks or self.tasks[-1].package != package_name or screen.locked or not screen.awake:
            return "STOPPED"
        if isinstance(self.top, AppActivity):
            return "RESUMED"
        return "PAUSED" if getattr(self.top, "translucent", False) else "STOPPED"

    def in_background(self, package_name: str) -> bool:
        """Only once every activity has saved its state."""
        stopped = all(each.record and each.record["restorable"] for each in self._stack(package_name))
        return stopped and self.state_allowed(package_name) == "STOPPED"

    def top_component(self, package: Package) -> str:
        stack = self._stack(package.name)
        return package.component(stack[-1].name) if stack else package.name

    def log_start(self, intent: str, uid: int) -> None:
        self._log("I", f"START u0 {{{intent}}} from uid {uid}", tasks=True)

    def died(self, process: Process, reason: int, description: str) -> None:
        """Android drops the activity that was in front, and brings back those that had saved their state."""
        self._note_death(process)
        self._end(process, reason, description, keep_task=True)

    def _end(self, process: Process, reason: int, description: str, keep_task: bool) -> None:
        super()._end(process, reason, description, keep_task)
        if task := self._task_of(process.name):
            kept = [each for each in self._stack(process.name) if each.record and each.record["restorable"]]
            # A screen that the app had opened stays, and its result starts the app again.
            above = [each for each in task.activities if not isinstance(each, AppActivity)]
            task.activities = [*kept, *above] if kept else []
            self._resume()

    def _log_displayed(self, package: Package, name: str, milliseconds: int) -> None:
        # The launcher's time would be made up.
        if not package.system:
            super()._log_displayed(package, name, milliseconds)

    def _dismiss_system_screens(self, task: Task) -> None:
        for activity in reversed(list(task.activities)):
            if not isinstance(activity, AppActivity):
                activity.back()

    def _stack(self, package_name: str) -> list[AppActivity]:
        task = self._task_of(package_name)
        return [each for each in task.activities if isinstance(each, AppActivity)] if task else []


def intent_options(intent: Intent) -> list[str]:
    """The intent as options of `am`, which the JVM reads with Android's own parser."""
    named = [("-a", intent.action), ("-d", intent.data), ("-t", intent.mime), ("-p", intent.package)]
    named += [("-c", category) for category in intent.categories]
    words = [word for option, value in named if value for word in (option, value)]
    return [*words, "-f", str(intent.flags), *intent.options]
