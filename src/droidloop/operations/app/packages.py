"""Which apps are installed, and what the device knows about one."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta, field

from droidloop.core.params import Package
from droidloop.core.result import DeviceResult, Record, Reply, counted, quoted
from droidloop.device.apps.packages import package_names, require_package, running_packages
from droidloop.device.apps.permissions import with_all_files_access
from droidloop.runtime.default_app import resolve_package
from droidloop.runtime.operation import Context, DeviceOperation, Effect


class PackageList(DeviceResult, kw_only=True):
    packages: list[str]
    count: int
    total: int
    """How many matched, before `max_results`."""
    running: dict[str, int]
    """The process id of each listed package that is running."""

    def describe(self, reply: Reply) -> None:
        shown = f"{self.count} of " if self.count < self.total else ""
        reply.line(f"{shown}{counted(self.total, 'package')}, {len(self.running)} running")
        running = [f"{name} pid {pid}" for name, pid in self.running.items()]
        stopped = [name for name in self.packages if name not in self.running]
        reply.lines(running + stopped, more="narrow with query or third_party_only")


class ListPackages(DeviceOperation[PackageList], kw_only=True):
    """Installed packages, and which are running.

    `query` is part of the name, in any letter case. `max_results` keeps running packages first.
    """

    effect = Effect.READ

    query: Annotated[str, Meta(max_length=255)] = ""
    third_party_only: bool = False
    max_results: Annotated[int, Meta(ge=1, le=10_000)] | None = None

    def run(self, ctx: Context) -> PackageList:
        device = ctx.device
        installed = package_names(device, third_party_only=self.third_party_only)
        matching = [name for name in installed if self.query.strip().lower() in name.lower()]
        pids = running_packages(device)
        kept = sorted(sorted(matching, key=lambda name: name not in pids)[: self.max_results])
        return PackageList(
            serial=device.serial,
            packages=kept,
            count=len(kept),
            total=len(matching),
            running={name: pids[name] for name in kept if name in pids},
        )


class Version(Record):
    name: str | None = field(name="versionName")
    code: int | None = field(name="versionCode")


class AppInfo(DeviceResult, kw_only=True):
    package: str
    info: Version
    uid: int
    debuggable: bool
    system: bool
    min_sdk: int | None = None
    target_sdk: int | None = None
    installer: str | None = None
    first_install_time: str | None = None
    last_update_time: str | None = None
    pid: int | None = None
    permissions: dict[str, bool]
    """Whether each permission that the manifest requests is granted."""

    def describe(self, reply: Reply) -> None:
        reply.line(f"{self.package} {quoted(self.info.name or '', 100)} (version code {self.info.code})")
        facts = [
            "debuggable" if self.debuggable else "not debuggable",
            "system app" if self.system else None,
            f"running as pid {self.pid}" if self.pid else "not running",
            f"uid {self.uid}",
            self.min_sdk and f"minSdk {self.min_sdk}",
            self.target_sdk and f"targetSdk {self.target_sdk}",
            self.last_update_time and f"updated {self.last_update_time}",
            self.installer and f"installed by {self.installer}",
        ]
        reply.line(", ".join(map(str, filter(None, facts))))
        for heading, state in (("granted", True), ("not granted", False)):
            names = [name.removeprefix("android.permission.") for name, has in self.permissions.items() if has is state]
            if names:
                reply.line(f"{heading}: {quoted(' '.join(names))}")


class GetAppInfo(DeviceOperation[AppInfo], kw_only=True):
    """An installed app's version, SDK levels, debuggability, process and permissions."""

    effect = Effect.READ

    package: Package | None = None

    def run(self, ctx: Context) -> AppInfo:
        device = ctx.device
        app = with_all_files_access(device, require_package(device, resolve_package(ctx, self.package)))
        return AppInfo(
            serial=device.serial,
            package=app.package,
            info=Version(app.version_name, app.version_code),
            uid=app.uid,
            debuggable=app.debuggable,
            system=app.system,
            min_sdk=app.min_sdk,
            target_sdk=app.target_sdk,
            installer=app.installer,
            first_install_time=app.first_install_time,
            last_update_time=app.last_update_time,
            pid=running_packages(device).get(app.package),
            permissions={name: app.holds(name) for name in sorted(app.requested_permissions)},
        )
