"""What is installed on a new virtual device."""

from droidloop.virtual.apps import notes, settings
from droidloop.virtual.apps.notes_data import create_notes_data
from droidloop.virtual.apps.system import BROWSER, Browser, Launcher, permission_controller
from droidloop.virtual.system.activities import HOME
from droidloop.virtual.system.android import Android
from droidloop.virtual.system.packages import Behaviour, Package
from droidloop.virtual.system.processes import SYSTEM_UID
from droidloop.virtual.ui.system_windows import KEYBOARD, SYSTEM_UI


def install_factory_apps(android: Android) -> None:
    for name in (SYSTEM_UI, KEYBOARD, HOME, permission_controller(android.api)):
        android.packages.install(Package(name, system=True, launchers=()))
    browser = "com.google.android.apps.chrome.Main"
    web_links = {"https://": browser, "http://": browser}
    for package in (
        Package("android", system=True, launchers=(), uid=SYSTEM_UID),
        Package(BROWSER, "Chrome", system=True, launchers=(browser,), links=web_links),
        Package(
            settings.PACKAGE,
            "Settings",
            version_code=android.api,
            version_name=android.properties["ro.build.version.release"],
            system=True,
            launchers=(".Settings",),
            actions={"android.settings.SETTINGS": ".Settings"},
            uid=SYSTEM_UID,
        ),
        Package(
            notes.PACKAGE,
            "Notes",
            debuggable=True,
            launchers=("leakcanary.internal.activity.LeakLauncherActivity", ".MainActivity"),
            private_activities=(".DebugActivity",),
            links={"notes://": ".MainActivity"},
            permissions=[
                f"android.permission.{name}"
                for name in ("INTERNET", "CAMERA", "ACCESS_FINE_LOCATION", "POST_NOTIFICATIONS")
            ],
        ),
    ):
        android.packages.install(package)
    android.packages.behaviours = {
        HOME: Behaviour({f"{HOME}.NexusLauncherActivity": Launcher}),
        BROWSER: Behaviour({browser: Browser}),
        settings.PACKAGE: Behaviour({f"{settings.PACKAGE}.Settings": settings.Settings}),
        notes.PACKAGE: Behaviour({f"{notes.PACKAGE}.MainActivity": notes.Notes}, create_notes_data),
    }
