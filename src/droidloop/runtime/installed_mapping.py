"""Which of the project's mappings a stack belongs to. A wrong one gives wrong names, so none is used on a guess."""

from __future__ import annotations

import hashlib
import re
import time
import zipfile
from pathlib import Path

from msgspec import structs

from droidloop.core.errors import AndroidError, Code
from droidloop.device.apps.packages import find_package
from droidloop.device.device import Device
from droidloop.formats.logs.crash import Crash
from droidloop.formats.logs.stack import Thrown
from droidloop.formats.retrace.frames import map_id_of, names_in_message, retrace_frames, retrace_message, retrace_name
from droidloop.formats.retrace.mapping import is_mapping_of, read_mapping
from droidloop.project.gradle.layout import build_directories
from droidloop.project.gradle.outputs import built_apps, mapping_for
from droidloop.runtime.operation import Context

# Gradle writes the mapping, then packages the APK. File systems and copies blur the order a little.
_SAME_BUILD_SECONDS = 5
_HALF_YEAR_SECONDS = 180 * 86_400
_MAX_DEX_BYTES = 64 * 2**20


def retrace_crash(ctx: Context, crash: Crash) -> Crash:
    """The crash with its original names, or unchanged if the project holds no mapping that is known to fit."""
    path = find_mapping(ctx, map_id_of(crash.all_frames), crash.package, crash.timestamp)
    try:
        return retrace_with(path, crash) if path else crash
    except AndroidError as error:
        # A build may be rewriting the file, and the crash must still be reported.
        if error.code is not Code.INVALID_INPUT:
            raise
        return crash


def retrace_with(path: Path, crash: Crash) -> Crash:
    chain = crash.chain
    names = {name for thrown in chain for name in (thrown.exception, *names_in_message(thrown.message))}
    mapping = read_mapping(path, names | {frame.class_name or "" for frame in crash.all_frames})
    renamed = {thrown.exception: retrace_name(mapping, thrown.exception) for thrown in crash.causes}
    outer, *causes = (
        Thrown(
            exception=retrace_name(mapping, thrown.exception),
            message=_with_causes_renamed(retrace_message(mapping, thrown.message), renamed),
            frames=retrace_frames(mapping, thrown.frames, thrown.exception),
        )
        for thrown in chain
    )
    return structs.replace(crash, exception=outer.exception, message=outer.message, frames=outer.frames, causes=causes)


def _with_causes_renamed(message: str, renamed: dict[str, str]) -> str:
    """A wrapper's message repeats its cause, as in `Unable to start activity: a.c: Disk full`."""
    return ": ".join(renamed.get(part, part) for part in message.split(": "))


def find_mapping(ctx: Context, map_id: str | None, package: str | None, timestamp: str | None) -> Path | None:
    """The mapping that a stack names by id, else that of the APK of `package` that is installed."""
    project = ctx.workspace.project_or_none
    if project is None:
        return None
    if map_id:
        return next((path for path in project_mappings(project) if is_mapping_of(path, map_id)), None)
    return _installed_mapping(ctx.device, project, package, timestamp) if package else None


def project_mappings(project: Path) -> list[Path]:
    directories = (directory for _, directory in build_directories(project))
    return sorted(path for directory in directories for path in directory.glob("outputs/mapping/*/mapping.txt"))


def _installed_mapping(device: Device, project: Path, package: str, timestamp: str | None) -> Path | None:
    apks = (file.path for app in built_apps(project) if app.application_id == package for file in app.files)
    mappings = {apk: mapping for apk in apks if (mapping := mapping_for(apk))}
    info = find_package(device, package) if mappings else None
    if info is None or _precedes(timestamp, info.last_update_time):
        return None
    installed = f"{info.code_path}/base.apk"
    status = device.adb.stat(installed)
    for apk, mapping in mappings.items():
        if status and status.size == apk.stat().st_size and _is_copy(device, installed, apk):
            return mapping if _built_together(apk, mapping) else None
    return None


def _is_copy(device: Device, installed: str, apk: Path) -> bool:
    with apk.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return device.adb.shell("sha256sum", installed).text.startswith(digest)


def _built_together(apk: Path, mapping: Path) -> bool:
    """A later bundle task rewrites the mapping and not the APK, and a build that is not minified leaves the old one."""
    with zipfile.ZipFile(apk) as archive:
        sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
        code = archive.read("classes.dex") if 0 < sizes.get("classes.dex", 0) <= _MAX_DEX_BYTES else b""
    # The compiler signs its output with a string such as `~~R8{…,"pg-map-id":"48ffd94",…}`.
    # A library that was shrunk before it was published leaves one of its own, for the backend "cf".
    map_id = re.search(rb'~~R8\{(?!"backend":"cf")[^}~]{0,500}"pg-map-id":"(\w+)"', code)
    if map_id or b"~~D8{" in code:
        fits = is_mapping_of(mapping, map_id[1].decode() if map_id else "none")
        if fits is not None:
            return fits
    return mapping.stat().st_mtime <= apk.stat().st_mtime + _SAME_BUILD_SECONDS


def _precedes(timestamp: str | None, installed_at: str | None) -> bool:
    """Whether a stack is from before the install, and so from another build. The log's times have no year."""
    logged = re.search(r"\d\d-\d\d \d\d:\d\d:\d\d", timestamp or "")
    if not (logged and installed_at):
        return False
    try:
        then, install = (
            time.mktime(time.strptime(text, "%Y-%m-%d %H:%M:%S"))
            for text in (installed_at[:5] + logged[0], installed_at)
        )
    except ValueError:
        return False
    return 0 < install - then < _HALF_YEAR_SECONDS
