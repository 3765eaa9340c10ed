"""Installed packages, and their private data."""

import base64
import itertools
import secrets
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from droidloop.virtual.system.filters import IntentFilter
from droidloop.virtual.system.processes import FIRST_APP_UID, ROOT_UID, SYSTEM_UID

if TYPE_CHECKING:
    from droidloop.virtual.system.android import Android
    from droidloop.virtual.ui.activity import Activity

RUNTIME_PERMISSIONS = {
    f"android.permission.{name}"
    for name in (
        *("ACCESS_BACKGROUND_LOCATION", "ACCESS_COARSE_LOCATION", "ACCESS_FINE_LOCATION", "BLUETOOTH_CONNECT"),
        *("BLUETOOTH_SCAN", "CALL_PHONE", "CAMERA", "POST_NOTIFICATIONS", "READ_CALENDAR", "READ_CONTACTS"),
        *("READ_EXTERNAL_STORAGE", "READ_MEDIA_AUDIO", "READ_MEDIA_IMAGES", "READ_MEDIA_VIDEO", "READ_SMS"),
        *("READ_PHONE_STATE", "RECORD_AUDIO", "SEND_SMS", "WRITE_CALENDAR", "WRITE_CONTACTS"),
        *("WRITE_EXTERNAL_STORAGE", "ACCESS_MEDIA_LOCATION", "ACTIVITY_RECOGNITION", "ANSWER_PHONE_CALLS"),
        *("BLUETOOTH_ADVERTISE", "BODY_SENSORS", "GET_ACCOUNTS", "NEARBY_WIFI_DEVICES", "READ_CALL_LOG"),
        *("READ_PHONE_NUMBERS", "RECEIVE_SMS", "WRITE_CALL_LOG"),
    )
}
RUNTIME_SINCE = {
    "NEARBY_WIFI": 33,
    "ACCESS_MEDIA": 29,
    "ACTIVITY_RECOGNITION": 29,
    "POST_NOTIFICATIONS": 33,
    "READ_MEDIA_": 33,
    "BLUETOOTH_": 31,
    "ACCESS_BACKGROUND": 29,
}


def is_runtime_permission(name: str, api: int) -> bool:
    too_new = any(part in name and api < since for part, since in RUNTIME_SINCE.items())
    return name in RUNTIME_PERMISSIONS and not too_new


@dataclass(frozen=True)
class Receiver:
    name: str
    exported: bool
    filters: Sequence[IntentFilter] = ()


@dataclass
class Package:
    """Activity names are whole, or start with a dot. `links` maps a URI's beginning to its activity."""

    name: str
    label: str = ""
    version_code: int = 1
    version_name: str | None = "1.0"
    min_sdk: int = 24
    target_sdk: int = 34
    debuggable: bool = False
    system: bool = False
    test_only: bool = False
    launchers: Sequence[str] = (".MainActivity",)
    activities: Sequence[str] = ()
    private_activities: Sequence[str] = ()
    links: dict[str, str] = field(default_factory=dict)
    filters: list[tuple[str, IntentFilter]] = field(default_factory=list)
    receivers: Sequence[Receiver] = ()
    actions: dict[str, str] = field(default_factory=dict)
    permissions: Sequence[str] = ()
    granted: frozenset[str] = frozenset()
    instrumentation: dict[str, str] = field(default_factory=dict)
    installer: str | None = None
    signer: bytes = b""
    apks: dict[str, bytes] = field(default_factory=lambda: {"base.apk": b""}, repr=False)
    uid: int = 0
    code_path: str = ""
    first_installed: float = 0
    last_updated: float = 0
    all_files_mode: str = "default"
    locales: str = ""
    preferences: dict[str, str] = field(default_factory=dict)

    def class_name(self, activity: str) -> str:
        return self.name + activity if activity.startswith(".") else activity

    def component(self, activity: str) -> str:
        """The short form, as in `com.example.notes/.MainActivity`."""
        name = self.class_name(activity)
        return f"{self.name}/{name.removeprefix(self.name) if name.startswith(self.name + '.') else name}"


@dataclass
class Behaviour:
    """What stands in for the code of a package, whichever APK of it is installed."""

    screens: dict[str, type["Activity"]]
    create_data: Callable[[Path, ExitStack], None] | None = None


class Packages:
    def __init__(self, android: "Android") -> None:
        self.behaviours: dict[str, Behaviour] = {}
        self.sessions: dict[int, tuple[list[str], dict[str, bytes]]] = {}
        self._android = android
        self._installed: dict[str, Package] = {}
        self._kept: dict[str, Package] = {}
        self._data: dict[str, tuple[Path, ExitStack]] = {}
        self._uids = itertools.count(FIRST_APP_UID + 140)

    def __iter__(self) -> Iterator[Package]:
        return iter(self._installed.values())

    def __getitem__(self, name: str) -> Package:
        return self._installed[name]

    def get(self, name: str) -> Package | None:
        return self._installed.get(name)

    async def add(self, package: Package) -> None:
        """Install what `pm install` has received and checked. It may raise InstallFailure."""
        self.install(package)

    def install(self, package: Package) -> None:
        """Add a package, or replace it and keep its data."""
        package.first_installed = package.last_updated = time.time()
        package.preferences = dict(package.preferences)
        if old := self.get(package.name):
            self._android.activities.force_stop(old, "installPackageLI", reason=16)
            self._android.files.remove(old.code_path, ROOT_UID)
        if old := old or self._kept.pop(package.name, None):
            package.uid, package.first_installed, package.locales = old.uid, old.first_installed, old.locales
            package.preferences = old.preferences
            package.granted |= old.granted & set(package.permissions)
        package.uid = package.uid or next(self._uids)
        package.code_path = self._code_path(package)
        for name, data in package.apks.items():
            self._android.files.plant(f"{package.code_path}/{name}", data, 0o644, SYSTEM_UID)
        self._installed[package.name] = package
        self._android.screen.invalidate()

    def uninstall(self, package: Package, keep_data: bool = False) -> None:
        self._android.activities.force_stop(package, "deletePackageX")
        if keep_data:
            self._kept[package.name] = package
        else:
            self.remove_data_directory(package.name)
        self._android.files.remove(package.code_path, ROOT_UID)
        del self._installed[package.name]
        self._android.screen.invalidate()

    def clear(self, package: Package) -> None:
        self._android.activities.force_stop(package, "clear data")
        self.remove_data_directory(package.name)
        package.preferences.clear()
        package.granted = frozenset()
        package.all_files_mode = "default"
        package.locales = ""

    def data_directory(self, package: Package) -> Path:
        # Made on first use, since most tests never look and a reset should cost little.
        if package.name not in self._data:
            cleanup = ExitStack()
            temporary = tempfile.TemporaryDirectory(prefix="droidloop-app-", ignore_cleanup_errors=True)
            directory = Path(cleanup.enter_context(temporary))
            for name in ("cache", "code_cache"):
                (directory / name).mkdir()
            if (behaviour := self.behaviours.get(package.name)) and behaviour.create_data:
                behaviour.create_data(directory, cleanup)
            self._data[package.name] = directory, cleanup
        return self._data[package.name][0]

    def remove_data_directory(self, name: str | None = None) -> None:
        """Remove one package's directory, or all."""
        for owner in [owner for owner in self._data if name in (None, owner)]:
            self._data.pop(owner)[1].close()

    def _code_path(self, package: Package) -> str:
        if package.system:
            return f"/system/app/{package.name}"
        outer, inner = (base64.urlsafe_b64encode(secrets.token_bytes(16)).decode() for _ in range(2))
        parent = f"/data/app/~~{outer}" if self._android.api >= 30 else "/data/app"
        return f"{parent}/{package.name}-{inner}"
