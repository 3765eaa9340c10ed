"""The JVM device's system: what it keeps on disk, and what it tells each app's JVM."""

import json
from pathlib import Path
from typing import Any

from droidloop.virtual.apps.system import Launcher, permission_controller
from droidloop.virtual.jvm.activities import JvmActivities
from droidloop.virtual.jvm.app import App
from droidloop.virtual.jvm.files import JvmFiles
from droidloop.virtual.jvm.packages import JvmPackages
from droidloop.virtual.jvm.process import Runtime, Zygote
from droidloop.virtual.jvm.screen import JvmScreen
from droidloop.virtual.system.activities import HOME, Activities
from droidloop.virtual.system.android import Android, Extensions
from droidloop.virtual.system.packages import Behaviour, Package
from droidloop.virtual.system.processes import SYSTEM_UID


class JvmAndroid(Android):
    activities: JvmActivities
    files: JvmFiles
    packages: JvmPackages
    screen: JvmScreen

    def __init__(self, serial_number: str, extensions: Extensions, directory: Path, runtime: Runtime) -> None:
        super().__init__(runtime.api, serial_number, extensions)
        self.properties |= {
            "ro.build.fingerprint": f"droidloop/jvm/jvm:{self.properties['ro.build.version.release']}/JVM.1/1:user/jvm",
            "ro.hardware": "jvm",
            "ro.product.device": "jvm",
            "ro.product.model": "JVM device",
            "ro.product.name": "jvm",
        }
        self.settings["secure"] |= {"location_mode": "3"}
        del self.settings["secure"]["default_input_method"]
        self.apps: dict[str, App] = {}
        self.awaits_debugger: str | None = None
        """The package whose next process waits for a debugger before it runs any of the app's code."""
        self.zygote = Zygote(runtime)
        self.files = JvmFiles(self, directory)
        self.packages = JvmPackages(self, directory)
        self.screen = JvmScreen(self)
        self._file = directory / "device.json"
        self._saved = self._file.read_text(encoding="utf-8") if self._file.exists() else ""
        self._install_system()
        if self._saved:
            self._restore(json.loads(self._saved))

    def state_changed(self) -> None:
        for app in list(self.apps.values()):
            app.follow_device()
        screen = self.screen
        display = {name: getattr(screen, name) for name in ("override_size", "override_density", "animator_scale")}
        saved = json.dumps({"settings": self.settings, "display": display, "apps": self.packages.saved()})
        if saved != self._saved:
            self._saved = saved
            self._file.with_suffix(".part").write_text(saved, encoding="utf-8")
            self._file.with_suffix(".part").replace(self._file)

    def _new_activities(self) -> Activities:
        return JvmActivities(self)

    def _install_system(self) -> None:
        self.packages.install(Package("android", system=True, launchers=(), uid=SYSTEM_UID))
        for name in (HOME, permission_controller(self.api)):
            self.packages.install(Package(name, system=True, launchers=()))
        self.packages.behaviours = {HOME: Behaviour({f"{HOME}.NexusLauncherActivity": Launcher})}

    def _restore(self, saved: dict[str, Any]) -> None:
        self.settings = saved["settings"]
        for name, value in saved["display"].items():
            setattr(self.screen, name, tuple(value) if isinstance(value, list) else value)
        self.packages.restore(saved["apps"])
