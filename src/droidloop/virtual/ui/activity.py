"""The base of every app's screens."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from droidloop.virtual.system.packages import Package
from droidloop.virtual.system.processes import Process
from droidloop.virtual.ui.views import Action, Field, Rect, View, Window
from droidloop.virtual.ui.widgets import group, label

if TYPE_CHECKING:
    from droidloop.virtual.system.android import Android

STATUS_BAR_HEIGHT = 63
_instances = itertools.count(1)


@dataclass(frozen=True)
class Intent:
    action: str | None = None
    data: str | None = None
    categories: tuple[str, ...] = ()
    flags: int = 0
    package: str | None = None
    extras: tuple[tuple[str, str], ...] = ()
    options: tuple[str, ...] = ()
    """The options of `am` that gave the extras, which tell their types."""
    mime: str | None = None

    def describe(self, component: str | None) -> str:
        parts = {
            "act": self.action,
            "cat": self.categories and f"[{','.join(self.categories)}]",
            "dat": self.data and _without_path(self.data),
            "typ": self.mime,
            "flg": self.flags and hex(self.flags),
            "pkg": self.package,
            "cmp": component,
        }
        text = " ".join(f"{key}={value}" for key, value in parts.items() if value)
        return f"{text} (has extras)" if self.extras else text


class Activity:
    """As it stands, it plays any app whose code the virtual device does not know."""

    portrait_only = False
    draws_system_windows = False

    def __init__(self, android: "Android", package: Package, name: str, process: Process) -> None:
        self.android = android
        self.package = package
        self.name = name
        self.process = process
        self.instance = next(_instances)
        self.intent = Intent()
        self.focused: Field | None = None
        self.dialog: Callable[[Rect], View] | None = None
        self.create()

    @property
    def animating(self) -> bool:
        return False

    def create(self) -> None:
        """Set up the state of a new instance."""

    def receive(self, intent: Intent) -> None:
        self.intent = intent

    def resume(self) -> None:
        """Runs when the activity comes to the front."""

    def restore(self) -> None:
        """Runs in a new process, after the system killed the old one."""
        self.focused = self.dialog = None

    def back(self) -> None:
        self.android.activities.finish(self)

    def content(self, area: Rect) -> list[View]:
        package = self.package
        return [
            label(area.band(60, 90), package.name, "@package_name"),
            label(area.band(170, 70), f"Version {package.version_name}", "@version_name"),
        ]

    def windows(self, display: Rect) -> list[Window]:
        """A dialog is modal, so accessibility does not report the window below it."""
        if self.dialog:
            root = self.dialog(display)
        else:
            area = display._replace(top=STATUS_BAR_HEIGHT)
            views = self.content(area)
            if self.android.faults.compose:
                host = View("android.view.View", area, children=views)
                views = [View("androidx.compose.ui.platform.ComposeView", area, children=[host])]
            content = group(area, views, "android:id/content")
            root = group(display, [group(display, [content], kind="LinearLayout")]).clip(display)
        return [Window(f"{self.package.name}/{self.name}", self.package.name, root)]

    def later(self, seconds: float, action: Action) -> None:
        """Post to the main thread, and redraw afterwards."""

        def run() -> None:
            if not self.process.frozen:
                action()
                if self.android.activities.top is self:
                    self.android.screen.changed()

        self.process.later(seconds, run)

    def log(self, level: str, tag: str, message: str) -> None:
        self.android.logs.write(self.process, level, tag, message)

    def toast(self, text: str) -> None:
        self.android.screen.toast(text, self.package.name)


def _without_path(uri: str) -> str:
    try:
        parts = urlsplit(uri)
    except ValueError:
        return "..."
    return f"{parts.scheme}://{parts.hostname}/..." if parts.hostname else f"{parts.scheme}:"
