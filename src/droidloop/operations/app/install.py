"""Installing an APK that is already built."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import HostPath
from droidloop.core.result import DeviceResult, Reply, quoted
from droidloop.device.apps.install import InstalledBuild, device_abis, install, installed_build, remember_build
from droidloop.device.apps.packages import find_package
from droidloop.device.debugger.swapped import save_swapped
from droidloop.project.gradle.outputs import find_apks
from droidloop.runtime.operation import Context, DeviceOperation, Effect, Need, OwnApp, ProjectName


class Installed(DeviceResult, kw_only=True):
    package: str
    version_code: int
    installed: bool
    """False when this very build was there already, and was left alone."""
    local_path: str
    output: str

    def describe(self, reply: Reply) -> None:
        outcome = "installed" if self.installed else "already installed:"
        reply.line(f"{outcome} {self.package} (version code {self.version_code}) from {quoted(self.local_path)}")


class InstallApk(DeviceOperation[Installed], kw_only=True):
    """Install a built APK, by local_path or by module and variant. Keeps the app's data. Your project's app only.

    It never builds (see run_app) and never uninstalls. A module's APK is the one that suits the device's processor;
    the variant is debug unless given. Test-only APKs are accepted, and so is an older build of a debuggable app.

    A JVM device takes only a debuggable build of your project, and needs its classes. Unless run_app made that build,
    Gradle runs once to list them, and so builds any edits since.
    """

    effect = Effect.DESTROY
    allowed_seconds = 300

    local_path: HostPath | None = None
    splits: Annotated[list[HostPath], Meta(max_length=200, description="The APKs of a split app")] = []
    module: Annotated[str, Meta(min_length=1, max_length=255)] | None = None
    variant: Annotated[str, Meta(min_length=1, max_length=255)] | None = None
    replace: bool = True
    skip_unchanged: bool = False
    project: ProjectName | None = None

    def __post_init__(self) -> None:
        if bool(self.local_path or self.splits) == bool(self.module or self.variant):
            raise AndroidError(
                Code.INVALID_INPUT,
                "The APK must be named in exactly one way.",
                "Pass local_path (and any splits), or module and variant.",
            )

    def needs(self, ctx: Context) -> Iterable[Need]:
        from droidloop.project.gradle.apk import read_base

        return [OwnApp(read_base(self._apks(ctx)).package, "Installing")]

    def run(self, ctx: Context) -> Installed:
        from droidloop.project.gradle.apk import apk_hash, read_base

        device = ctx.device
        with device.lock("install"):
            apks = self._apks(ctx)
            if device.is_jvm:
                from droidloop.operations.build.engine.jvm_classes import send_classes

                apks = [send_classes(ctx, apks)]
            base = read_base(apks)
            if not self.replace and find_package(device, base.package):
                raise AndroidError(
                    Code.INSTALL_FAILED,
                    f"{base.package} is already installed.",
                    "Pass replace: true.",
                    details={"reason": "INSTALL_FAILED_ALREADY_EXISTS"},
                )
            build = InstalledBuild(apk_hash(apks), list(map(str, apks)), max(apk.stat().st_mtime for apk in apks))
            present = installed_build(device, base.package) if self.skip_unchanged else None
            unchanged = present is not None and present.apk_hash == build.apk_hash
            output = "" if unchanged else install(device, apks, ctx.progress)
            remember_build(device, base.package, build)
            if not unchanged:
                save_swapped(device, base.package, None)
        return Installed(
            serial=device.serial,
            package=base.package,
            version_code=base.version_code,
            installed=not unchanged,
            local_path=str(apks[0]),
            output=output,
        )

    def _apks(self, ctx: Context) -> list[Path]:
        if self.local_path or self.splits:
            return list(dict.fromkeys(map(ctx.workspace.readable, filter(None, [self.local_path, *self.splits]))))
        return find_apks(ctx.workspace.project, self.module, self.variant, device_abis(ctx.device))
