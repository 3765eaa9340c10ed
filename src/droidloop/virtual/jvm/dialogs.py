"""The device's own screens that an app can open: the permission dialog, and a stand-in for any other app."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from droidloop.virtual.apps.system import PermissionRequest, permission_controller
from droidloop.virtual.jvm.process import Message
from droidloop.virtual.system.packages import Package, is_runtime_permission
from droidloop.virtual.ui.activity import Activity
from droidloop.virtual.ui.views import Rect, View
from droidloop.virtual.ui.widgets import label

if TYPE_CHECKING:
    from droidloop.virtual.jvm.android import JvmAndroid

# Android asks once for each group. The key is a part of its permissions' names.
_GROUPS = {
    "LOCATION": "access this device’s location",
    "CAMERA": "take pictures and record video",
    "RECORD_AUDIO": "record audio",
    "NOTIFICATIONS": "send you notifications",
    "BLUETOOTH": "find, connect to, and determine the relative position of nearby devices",
    "CALENDAR": "access your calendar",
    "CONTACTS": "access your contacts",
    "MEDIA_AUDIO": "access music and audio on this device",
    "MEDIA": "access photos and videos on this device",
    "STORAGE": "access photos and media on your device",
    "SMS": "send and view SMS messages",
    "PHONE": "make and manage phone calls",
}
_ONLY_WHILE_IN_USE = ("LOCATION", "CAMERA", "RECORD_AUDIO")
# After this many refusals Android denies a request without asking.
_MAX_DENIALS = 2


def denials(package: Package, permission: str) -> int:
    return int(package.preferences.get(f"denials of {permission}", "0"))


def request_permissions(android: "JvmAndroid", package: Package, names: list[str], caller: Message | None) -> None:
    groups: dict[str, list[str]] = {}
    for name in names:
        undecided = name not in package.granted and denials(package, name) < _MAX_DENIALS
        if undecided and name in package.permissions and is_runtime_permission(name, android.api):
            groups.setdefault(next((group for group in _GROUPS if group in name), name), []).append(name)

    if groups and android.activities.tasks[-1].package == package.name:
        PermissionDialog.open(
            android, package, groups, partial(_send_result, android, package, caller, permissions=names)
        )
    else:
        _send_result(android, package, caller, permissions=names)


class PermissionDialog(PermissionRequest):
    """It asks about one group after another. Back answers none of those that are left."""

    translucent = True
    app: Package
    groups: dict[str, list[str]]
    on_close: Callable[[], None]

    @classmethod
    def open(
        cls, android: "JvmAndroid", app: Package, groups: dict[str, list[str]], on_close: Callable[[], None]
    ) -> None:
        package = android.packages[permission_controller(android.api)]
        name = "com.android.permissioncontroller.permission.ui.GrantPermissionsActivity"
        dialog = cls(android, package, name, android.activities.process_of(package, name))
        dialog.app, dialog.groups, dialog.on_close = app, groups, on_close
        dialog._ask()
        android.activities.push(dialog)

    def back(self) -> None:
        self.on_close()
        self.android.activities.finish(self)

    def _ask(self) -> None:
        group = next(iter(self.groups))
        self.question = f"Allow {self.app.label or self.app.name} to {_GROUPS.get(group, f'use {group}')}?"
        self.only_while_in_use = group in _ONLY_WHILE_IN_USE

    def _answer(self, granted: bool) -> None:
        for name in self.groups.pop(next(iter(self.groups))):
            if granted:
                self.app.granted |= {name}
            self.app.preferences[f"denials of {name}"] = "0" if granted else str(denials(self.app, name) + 1)
        if self.groups:
            self._ask()
            self.android.screen.changed()
        else:
            self.back()


class OtherApp(Activity):
    """It shows the intent that would have opened a browser, the share sheet or a camera. Back cancels it."""

    android: "JvmAndroid"
    app: Package
    lines: list[str]
    caller: Message | None

    @classmethod
    def open(
        cls, android: "JvmAndroid", app: Package, intent: Mapping[str, str | None], caller: Message | None
    ) -> None:
        if android.activities.tasks[-1].package != app.name:
            _send_result(android, app, caller)
            return
        screen = cls(android, android.packages["android"], "droidloop.jvm.OtherApp", android.system_server)
        screen.app, screen.caller = app, caller
        screen.lines = ["The JVM device has no other app to open this:", *filter(None, intent.values())]
        android.activities.push(screen)

    def content(self, area: Rect) -> list[View]:
        return [label(area.band(60 + 110 * index, 90), line) for index, line in enumerate(self.lines)]

    def back(self) -> None:
        _send_result(self.android, self.app, self.caller)
        super().back()


def _send_result(android: "JvmAndroid", package: Package, caller: Message | None, **result: object) -> None:
    android.activities.process_of(package)
    app = android.apps[package.name]
    app.follow_device()
    app.jvm.send("result", caller=caller, **result)
