"""run_app's swap: comparing a new build with the running one, and putting the difference into the process."""

from __future__ import annotations

from pathlib import Path

import msgspec
from msgspec import structs

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import counted
from droidloop.core.store import short_hash, write_atomically
from droidloop.device.apps.foreground import process_ids
from droidloop.device.apps.install import device_abis, installed_build
from droidloop.device.debugger.attach import require_debuggable
from droidloop.device.debugger.swap import NewCode, Shown, swap_classes
from droidloop.device.debugger.swapped import Swapped, load_swapped, save_swapped
from droidloop.formats.bytecode.changes import CodeChange, compare_classes
from droidloop.formats.bytecode.compose import all_keys, with_keys
from droidloop.operations.build.engine.choice import Choice
from droidloop.project.gradle.apk import apk_hash
from droidloop.project.gradle.classes import is_current, read_class_list
from droidloop.project.gradle.dex import split_classes
from droidloop.project.gradle.outputs import BuiltApk, built_apps
from droidloop.project.gradle.snapshot import BuildSnapshot, other_than_code, take_snapshot
from droidloop.runtime.action import ActionContext
from droidloop.runtime.observer import Observation
from droidloop.runtime.operation import Context, OwnApp

_COMPOSE_VIEW = "androidx.compose.ui.platform.ComposeView"
# After these the app is as it was, or is about to be restarted anyway.
_RESTART_HELPS = (Code.UNSUPPORTED, Code.DEBUGGER_FAILED, Code.DEVICE_BUSY, Code.APP_NOT_RESPONDING)


class NeedsRestart(Exception):
    """The edit cannot be swapped. The message says why."""


def running_build(ctx: Context, choice: Choice) -> BuildSnapshot | None:
    """The build that the app runs, if it is known. Call this before building, which overwrites its classes."""
    builds = (each for each in built_apps(ctx.workspace.project) if each.module == choice.module)
    built = next((each for each in builds if each.variant == choice.variant), None)
    if built is None:
        return None
    device, package = ctx.device, built.application_id
    running = load_swapped(device, package) or installed_build(device, package)
    if running is None:
        return None
    saved = _load(ctx, package)
    if saved and saved.apk_hash == running.apk_hash:
        return saved
    apk = built.file_for(device_abis(device))
    classes = read_class_list(apk, built.variant)
    if not (classes and is_current(classes, apk) and apk_hash([apk]) == running.apk_hash):
        return None
    # Saved now, since a build that fails leaves other classes behind.
    return _save(ctx, package, take_snapshot(ctx.workspace.project, apk, running.apk_hash, classes))


def swap(ctx: Context, built: BuiltApk, old: BuildSnapshot | None) -> Observation:
    device, package = ctx.device, built.application_id
    ctx.permit(OwnApp(package, "Swapping code"))
    pids = process_ids(device, package)
    if not pids:
        raise NeedsRestart("the app was not running")
    process, swapped = (device.connection.boot_id, pids[0]), load_swapped(device, package)
    if swapped and swapped.process != process:
        raise NeedsRestart("the app had been restarted with an older build")
    apk = built.file_for(device_abis(device))
    classes = read_class_list(apk, built.variant)
    if old is None or classes is None:
        raise NeedsRestart("there was no record of the running build's classes to compare with")
    new = take_snapshot(ctx.workspace.project, apk, apk_hash([apk]), classes)
    if reason := other_than_code(old, new):
        raise NeedsRestart(reason)
    change = compare_classes(old.classes, new.classes)
    if change.obstacle:
        raise NeedsRestart(change.obstacle)

    with device.lock():
        action = ActionContext(ctx, observe=True)
        action.begin()
        action.follow(package)
        before = action.read()
        if action.client.app != package:
            raise NeedsRestart("the app was not in front")
        shown = Shown()
        # Compose's dialogs and menus have no ComposeView, so an edit that reaches a composable counts too.
        shows_views = not change.groups and all(node.class_name != _COMPOSE_VIEW for node in before.screen.nodes)
        record = Swapped(process, "", str(ctx.workspace.project), built.module, built.variant)
        if change.classes:
            try:
                require_debuggable(device, package)
                files = _code_for_device(ctx, apk, old, new, change)
                code = NewCode(files, change.view_classes, change.groups, all_keys(old.classes.values()))
                # If we die now, nobody knows which code runs, and the next launch must still install.
                save_swapped(device, package, record)
                ctx.note_acting()
                shown = swap_classes(device, package, pids[0], code, shows_views=shows_views)
            except AndroidError as error:
                if error.code not in _RESTART_HELPS:
                    raise
                raise NeedsRestart(error.message.rstrip(".")) from None
        _save(ctx, package, structs.replace(new, classes=old.classes | change.classes))
        if change.classes or new.apk_hash != old.apk_hash:
            save_swapped(device, package, structs.replace(record, apk_hash=new.apk_hash))
        action.session.mark_acted()
        summary = f"swapped {counted(len(change.classes), 'class')}" if change.classes else "no code changed"
        if shown.recreated:
            summary += " and recreated the activity"
        if shown.lost_values:
            summary += f", which reset {counted(shown.lost_values, 'remembered value')}"
        result = Observation(serial=device.serial, summary=summary)
        if shown.recreated > 1:
            result.notes.append("the activities behind this one were recreated too, and keep only their saved state")
        return action.conclude(action.settle(result, expect_change=bool(change.classes)))


def _code_for_device(
    ctx: Context, apk: Path, old: BuildSnapshot, new: BuildSnapshot, change: CodeChange
) -> dict[str, bytes]:
    if ctx.device.is_jvm:
        return change.classes
    dex_files = [name for name, checksum in new.dex_files.items() if old.dex_files.get(name) != checksum]
    split = split_classes(ctx.settings, ctx.workspace.project, apk, dex_files, change.classes, ctx.deadline)
    return {name: with_keys(dex, change.keys) for name, dex in split.items()}


def _file(ctx: Context, package: str) -> Path:
    return ctx.device.state.directory / f"classes-{short_hash(package)}.msgpack"


def _load(ctx: Context, package: str) -> BuildSnapshot | None:
    try:
        return msgspec.msgpack.decode(_file(ctx, package).read_bytes(), type=BuildSnapshot)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def _save(ctx: Context, package: str, snapshot: BuildSnapshot) -> BuildSnapshot:
    write_atomically(_file(ctx, package), msgspec.msgpack.encode(snapshot))
    return snapshot
