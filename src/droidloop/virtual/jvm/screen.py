"""The JVM device's display. An app draws itself; the launcher and the system's dialogs are the virtual device's."""

from typing import TYPE_CHECKING

from droidloop.virtual.jvm.app import App, AppActivity
from droidloop.virtual.ui.screen import Screen
from droidloop.virtual.ui.views import Window

if TYPE_CHECKING:
    from droidloop.virtual.jvm.android import JvmAndroid


class JvmScreen(Screen):
    _android: "JvmAndroid"

    @property
    def app(self) -> App | None:
        """The app that has the screen and the input, if one has."""
        activity = self.activity
        return self._android.apps.get(activity.package.name) if isinstance(activity, AppActivity) else None

    @property
    def chosen_rotation(self) -> int:
        settings = self._android.settings["system"]
        locked = settings.get("accelerometer_rotation") != "1" and settings.get("user_rotation") in ("1", "2", "3")
        return int(settings["user_rotation"]) if locked else 0

    @property
    def rotation(self) -> int:
        """An app may ask for an orientation of its own."""
        if self._android.activities.top.portrait_only:
            return 0
        app = self._android.apps.get(self._android.activities.tasks[-1].package)
        return app.rotation if app else self.chosen_rotation

    def changed(self) -> None:
        super().changed()
        self._android.state_changed()

    def note_event(self) -> None:
        self._send_event()

    def _build_windows(self) -> list[Window]:
        """Without the status bar, whose clock and battery are made up."""
        windows = super()._build_windows()
        return windows if self.locked else [window for window in windows if window.title != "StatusBar"]
