"""The display: which windows it shows, and the events that tell of a change."""

import asyncio
import itertools
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar, cast

from droidloop.virtual.system.packages import Package
from droidloop.virtual.ui import system_windows
from droidloop.virtual.ui.activity import Activity
from droidloop.virtual.ui.gestures import Gestures
from droidloop.virtual.ui.keys import Keys
from droidloop.virtual.ui.views import Field, Rect, Window, crc
from droidloop.virtual.ui.widgets import dialog

if TYPE_CHECKING:
    from droidloop.virtual.system.android import Android

Lock = Literal["none", "swipe", "secure"]
T = TypeVar("T")

FRAMES_PER_CHANGE = 20


class Toast(NamedTuple):
    id: int
    text: str
    package: str
    time: float


class ErrorDialog(NamedTuple):
    package: Package
    problem: str


class Screen:
    def __init__(self, android: "Android") -> None:
        self.physical_size = (1080, 2400)
        self.override_size: tuple[int, int] | None = None
        self.override_density: int | None = None
        self.status_bar_disabled: list[str] = []
        self.lock: Lock = "none"
        self.animator_scale = "1.0"
        self.events = 0
        self.gestures = Gestures(android)
        self.keys = Keys(android)
        self._android = android
        self._toast_ids = itertools.count(1)
        self._cache: dict[str, object] = {}
        self._next_event = asyncio.Event()
        self._frames: list[tuple[str, Rect]] = []
        self.restart()

    def restart(self) -> None:
        self.awake = True
        self.locked = self.lock != "none"
        self.asking_for_pin = self.keyboard_shown = False
        self.error_dialog: ErrorDialog | None = None
        self.toasts: deque[Toast] = deque(maxlen=16)

    @property
    def rotation(self) -> int:
        settings = self._android.settings["system"]
        chosen = settings.get("user_rotation")
        if settings.get("accelerometer_rotation") == "1" or self._android.activities.top.portrait_only:
            return 0
        return int(chosen) if chosen in ("1", "2", "3") else 0

    @property
    def display(self) -> Rect:
        width, height = self.override_size or self.physical_size
        return Rect(0, 0, height, width) if self.rotation % 2 else Rect(0, 0, width, height)

    @property
    def activity(self) -> Activity | None:
        """The activity that gets input, unless the system is in front of it."""
        return None if self.locked or self.error_dialog or not self.awake else self._android.activities.top

    @property
    def frozen(self) -> bool:
        return self.activity is not None and self.activity.process.frozen

    @property
    def focused_field(self) -> Field | None:
        activity = self.activity
        return activity.focused if activity and not activity.dialog and not self.frozen else None

    @property
    def keyboard_visible(self) -> bool:
        return any(window.type == "input_method" for window in self.windows)

    @property
    def windows(self) -> list[Window]:
        """From the bottom layer to the top."""
        return self.cached("windows", self._numbered_windows)

    @property
    def active_window(self) -> Window | None:
        applications = (window for window in reversed(self.windows) if window.type == "application")
        return next(applications, self.windows[0] if self.windows else None)

    def cached(self, name: str, make: Callable[[], T]) -> T:
        """Keep something made from the windows until they change."""
        if name not in self._cache:
            self._cache[name] = make()
        return cast(T, self._cache[name])

    def invalidate(self) -> None:
        self._cache.clear()

    def changed(self) -> None:
        self.invalidate()
        if self.activity and not self.frozen:
            self.activity.process.frames_drawn += FRAMES_PER_CHANGE
        if not self._android.faults.compose or self._windows_moved():
            self._send_event()

    def _windows_moved(self) -> bool:
        """Compose takes UiAutomation for no listener, so only the system's events about windows are left."""
        before, self._frames = self._frames, [(window.title, window.root.bounds) for window in self.windows]
        return before != self._frames

    def _send_event(self) -> None:
        self.events += 1
        self._next_event.set()
        self._next_event = asyncio.Event()

    async def wait_for_event(self, seconds: float) -> bool:
        events = self.events
        if seconds > 0:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._next_event.wait()
        return self.events > events

    async def wait_for_quiet(self, quiet: float, timeout: float) -> bool:
        deadline, left = time.monotonic() + timeout, timeout
        while await self.wait_for_event(min(quiet, left)):
            left = deadline - time.monotonic()
        return quiet <= left

    def toast(self, text: str, package: str) -> None:
        self.toasts.append(Toast(next(self._toast_ids), text, package, time.monotonic()))
        self.invalidate()
        self._send_event()

    def set_lock(self, kind: Lock, asleep: bool) -> None:
        self.lock, self.locked = kind, kind != "none"
        self.set_awake(not asleep)

    def set_awake(self, awake: bool) -> None:
        self.awake = awake
        if not awake:
            self.locked = self.lock != "none"
            self.asking_for_pin = self.keyboard_shown = False
        self.changed()

    def dismiss_keyguard(self) -> None:
        if self.locked:
            self.locked = self.asking_for_pin = self.lock == "secure"
            self.changed()

    def show_error_dialog(self, package: Package, problem: str) -> None:
        self.error_dialog = ErrorDialog(package, problem)
        self.changed()

    def dismiss_error_dialog(self, package_name: str) -> None:
        if self.error_dialog and self.error_dialog.package.name == package_name:
            self.error_dialog = None
            self.changed()

    def describe_focus(self) -> str:
        """The two lines of `dumpsys window` that tell what is in front."""
        api, window = self._android.api, self.active_window
        record = self.describe_activity(self._android.activities.top)
        if api < 29:
            record = f"AppWindowToken{{2db1f67 token=Token{{820aa77 {record}}}}}"
        return f"  mCurrentFocus={describe_window(window.title) if window else 'null'}\n  mFocusedApp={record}"

    def describe_activity(self, activity: Activity) -> str:
        task = next(task for task in self._android.activities.tasks if activity in task.activities)
        component = activity.package.component(activity.name)
        return f"ActivityRecord{{{_identity(component)} u0 {component} t{task.id}}}"

    def _numbered_windows(self) -> list[Window]:
        windows, top = self._build_windows(), self._android.activities.top
        for position, window in enumerate(windows):
            owner = (top.instance, top.dialog is None, position) if window.type == "application" else ()
            window.id = crc(f"{window.title}{owner}") >> 8
            window.root.number()
        return windows

    def _build_windows(self) -> list[Window]:
        display, top = self.display, self._android.activities.top
        if not self.awake:
            return []
        if self.locked:
            return [system_windows.keyguard(display, self._android.api, self.asking_for_pin)]
        windows = [self._error_window(*self.error_dialog)] if self.error_dialog else top.windows(display)
        if top.draws_system_windows:
            return windows
        if self.keyboard_shown and top.focused and not top.dialog and not self.error_dialog:
            windows.append(system_windows.keyboard(display, self.keys.press_on_keyboard))
        return [*windows, system_windows.status_bar(display, self.status_bar_disabled)]

    def _error_window(self, package: Package, problem: str) -> Window:
        dismiss = partial(self.dismiss_error_dialog, package.name)
        if problem == "isn't responding":
            title = "Application Not Responding"
            close = partial(self._android.activities.force_stop, package, "user request after error", 6)
            choices = [("Close app", "android:id/aerr_close", close), ("Wait", "android:id/aerr_wait", dismiss)]
        else:
            title, choices = "Application Error", [("Close app", "android:id/aerr_close", dismiss)]
        root = dialog(self.display, f"{package.label or package.name} {problem}", "", *choices)
        return Window(f"{title}: {package.name}", "android", root, "system")


def describe_window(title: str) -> str:
    return f"Window{{{_identity(title)} u0 {title}}}"


def _identity(name: str) -> str:
    return f"{crc(name) >> 4:x}"
