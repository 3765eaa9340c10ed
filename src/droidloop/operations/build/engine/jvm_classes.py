"""Giving a JVM device the classes that an APK was made from. It cannot run the APK's own dex code."""

from __future__ import annotations

import hashlib
from io import BytesIO
from pathlib import Path

import msgspec

from droidloop.core.errors import AndroidError, Code
from droidloop.operations.build.engine.choice import Choice, build_variant
from droidloop.project.gradle.apk import read_apk
from droidloop.project.gradle.classes import LIST_CLASSES, ClassList, is_current, read_class_list
from droidloop.project.gradle.outputs import built_apps
from droidloop.runtime.operation import Context

_DEVICE_FOLDER = "/data/local/tmp/droidloop/classes"


def send_classes(ctx: Context, apks: list[Path]) -> Path:
    """Returns the APK to install, which Gradle makes again if its classes were not listed or have changed since."""
    apk, classes = _with_classes(ctx, apks)
    with apk.open("rb") as file:
        name = hashlib.file_digest(file, "sha256").hexdigest()
    adb = ctx.device.adb
    adb.run("rm", "-rf", _DEVICE_FOLDER)
    adb.push(BytesIO(msgspec.json.encode({"classpath": classes.classpath})), f"{_DEVICE_FOLDER}/{name}.json")
    return apk


def _with_classes(ctx: Context, apks: list[Path]) -> tuple[Path, ClassList]:
    project = ctx.workspace.project_or_none
    builds = built_apps(project) if project and len(apks) == 1 else []
    apk = apks[0].resolve()
    build = next((each for each in builds if apk in (file.path.resolve() for file in each.files)), None)
    if build is None:
        raise AndroidError(
            Code.UNSUPPORTED,
            f"A JVM device runs only what your project built, and {apk.name} is not in its build folders.",
            "Use run_app in the app's project. Any other APK needs a phone or an emulator.",
        )
    if not read_apk(apk).debuggable:
        raise AndroidError(
            Code.UNSUPPORTED,
            f"{build.module} {build.variant} is not debuggable. A JVM device runs an app's classes before R8 and "
            "dexing, which would say nothing about a release build.",
            "Pass a debug variant, or use a phone or an emulator.",
        )
    classes = read_class_list(apk, build.variant)
    if not (classes and is_current(classes, apk)):
        build_variant(ctx, Choice(build.module, build.variant), LIST_CLASSES)
        classes = read_class_list(apk, build.variant)
    if classes is None:
        message = "The build did not list the app's classes, which a JVM device needs."
        raise AndroidError(Code.UNSUPPORTED, message, "Update the Android Gradle plugin to version 8 or later.")
    return Path(classes.apk_folder, apk.name), classes
