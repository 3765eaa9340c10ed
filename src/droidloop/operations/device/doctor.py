"""Checking everything that is needed to drive an app, from adb to the screen."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Literal

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import Record, Reply, Result, counted, quoted
from droidloop.core.sdk import find_sdk
from droidloop.device.display import read_display
from droidloop.device.emulator import run_tool
from droidloop.device.jvm.servers import NOT_ANDROID, is_jvm_serial
from droidloop.device.ui.selection import open_ui, release_helper
from droidloop.device.ui.session import Session
from droidloop.project.gradle.jdk import find_jdk, java_version
from droidloop.project.gradle.wrapper import asks_for_tools
from droidloop.runtime.operation import Context, DeviceOperation, Effect


class Check(Record):
    name: str
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    fix: str | None = None


class Diagnosis(Result, kw_only=True):
    serial: str | None = None
    checks: list[Check]

    def describe(self, reply: Reply) -> None:
        for check in self.checks:
            reply.line(f"{check.status} {check.name}: {check.detail}" + (f" Fix: {check.fix}" if check.fix else ""))


class Doctor(DeviceOperation[Diagnosis], kw_only=True):
    """Check adb, the device, a real screen read, the project and the JDK. Each problem comes with its fix.

    A warning means that some operations are slower or unavailable. A failure means that the device cannot be driven,
    and makes the call an error.
    """

    effect = Effect.READ
    allowed_seconds = 60

    def run(self, ctx: Context) -> Diagnosis:
        checks = [] if _uses_jvm(ctx) else [_advisory(ctx, "adb", _adb)]
        failure: AndroidError | None = None
        for name, check in (("server", _server), ("device", _device), ("helper", _helper), ("screen", _screen)):
            try:
                checks.append(Check(name, "skipped", "needs the check above") if failure else check(ctx))
            except AndroidError as error:
                failure = error
                checks.append(Check(name, "failed", error.message, error.next_step))
        checks += [_advisory(ctx, "project", _project), _advisory(ctx, "jdk", _jdk)]
        result = Diagnosis(serial=ctx.serial, checks=checks)
        if failure:
            failure.result = result
            raise failure
        return result


def _uses_jvm(ctx: Context) -> bool:
    try:
        return ctx.runner.devices.may_be_jvm(ctx.serial, ctx.deadline) and ctx.device.is_jvm
    except AndroidError:
        return is_jvm_serial(ctx.serial or ctx.settings.default_serial)


def _advisory(ctx: Context, name: str, check: Callable[[Context], Check]) -> Check:
    try:
        return check(ctx)
    except AndroidError as error:
        return Check(name, "warning", error.message, error.next_step)
    except OSError as error:
        return Check(name, "warning", f"{error.filename}: {error.strerror}.", "Reinstall it, or check its permissions.")


def _adb(ctx: Context) -> Check:
    adb = ctx.runner.devices.server.find_adb()
    output = run_tool([adb, "version"], ctx.settings.environ, ctx.deadline.within(ctx.settings.timeout_seconds))
    if version := re.search(r"^Version (\S+)", output, re.MULTILINE):
        return Check("adb", "ok", f"{adb}, version {version[1]}")
    return Check("adb", "warning", f"{adb} answered {quoted(output.strip(), 200)}.", "Install current platform-tools.")


def _server(ctx: Context) -> Check:
    server = ctx.device.adb.server if _uses_jvm(ctx) else ctx.runner.devices.server
    return Check("server", "ok", f"{server.address}, {counted(len(server.devices(ctx.deadline)), 'device')}")


def _device(ctx: Context) -> Check:
    device = ctx.device
    if device.adb.run("getprop", "sys.boot_completed").strip() != "1":
        raise AndroidError(Code.DEVICE_NOT_READY, f"{device.serial} is still booting.", "Wait for it to boot.")
    if device.is_jvm:
        limits = "It has no ART, native libraries, WebView, Play services, keyboard or other apps."
        return Check("device", "ok", f"{device.serial}, API {device.api}, is {NOT_ANDROID}. {limits}")
    model = quoted(device.adb.run("getprop", "ro.product.model").strip(), 80)
    return Check("device", "ok", f"{device.serial} is authorised: {model}, API {device.api}")


def _helper(ctx: Context) -> Check:
    device = ctx.device
    if open_ui(device).is_plain and ctx.settings.ui_backend != "adb":
        # A failure to start the helper is remembered. Its cause may have been fixed since, so try again.
        release_helper(device)
    if limitation := open_ui(device).limitation:
        detail = f"Plain ADB is in use, which is slower and types only ASCII: {limitation.rstrip('.')}."
        fix = (
            "Unset it." if ctx.settings.ui_backend == "adb" else "Reboot the device. If that does not help, report it."
        )
        return Check("helper", "warning", detail, fix)
    return Check("helper", "ok", "running")


def _screen(ctx: Context) -> Check:
    if not read_display(ctx.device).on:
        return Check("screen", "warning", "The screen is off.", "Call wake_and_unlock.")
    return Check("screen", "ok", f"read {counted(len(Session(ctx.device).read().elements), 'element')}")


def _project(ctx: Context) -> Check:
    project = ctx.workspace.project
    if not any((project / name).is_file() for name in ("gradlew", "gradlew.bat")):
        return Check("project", "warning", f"{project} has no Gradle wrapper.", "Run `gradle wrapper` there.")
    if sdk := find_sdk(ctx.settings, project):
        return Check("project", "ok", f"{project}, with the SDK at {sdk}")
    if asks_for_tools(project):
        return Check("project", "ok", f"{project}, with droidloop's stand-in for the SDK")
    fix = "Install it with Android Studio, or set ANDROID_HOME."
    return Check(
        "project", "warning", f"No Android SDK was found, which Google's plugin needs to build {project}.", fix
    )


def _jdk(ctx: Context) -> Check:
    if jdk := find_jdk(ctx.settings, ctx.workspace.project_or_none):
        return Check("jdk", "ok", f"{jdk}, Java {java_version(jdk) or 'of unknown version'}")
    return Check("jdk", "warning", "Builds need a JDK, and none was found.", "Install JDK 17 or 21, or set JAVA_HOME.")
