"""Replacing classes in a running app, and making its screen use them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

from droidloop.core.errors import AndroidError, Code
from droidloop.device.debugger.attach import attached
from droidloop.device.debugger.injected import load_injected
from droidloop.device.debugger.main_thread import MainThread, stop_running
from droidloop.device.debugger.vm import Vm
from droidloop.device.debugger.wire import JdwpError
from droidloop.device.device import Device

_RECOMPOSER = "androidx.compose.runtime.Recomposer"
_REBUILD_SECONDS = 10
_POLL_SECONDS = 0.01


class NewCode(NamedTuple):
    classes: Mapping[str, bytes]
    """Class files for a JVM, or dex files for ART."""
    view_classes: Collection[str]
    edited_groups: Collection[int]
    app_groups: Collection[int]


class Shown(NamedTuple):
    recreated: int = 0
    """How many activities were made again, which is the only way to run Views' code anew."""
    lost_values: int = 0
    """Remembered state that found no place in the new code."""


def swap_classes(device: Device, package: str, pid: int, code: NewCode, *, shows_views: bool) -> Shown:
    """All or none."""
    with attached(device, pid) as vm:
        if not vm.can_redefine():
            raise AndroidError(Code.UNSUPPORTED, "Android 8 cannot replace code in a running app.")
        main = stop_running(device, package, vm)
        recreate = shows_views or any(_is_in_use(vm, name) for name in code.view_classes)
        # A class that loaded later would get the installed APK's old code.
        loaded = {main.load(name, initialize=False): data for name, data in code.classes.items()}
        # These take effect when the thread goes on. They come first, so that new code never meets the old screen.
        rebuild = _start_rebuild(main, code) if vm.classes_named(_RECOMPOSER) else None
        recreated = _recreate_activities(main) if recreate else 0
        try:
            vm.redefine(loaded)
        except JdwpError as error:
            raise AndroidError(
                Code.UNSUPPORTED, f"The runtime refused the new code (JDWP error {error.number})."
            ) from None
        main.resume()
        return Shown(recreated, _lost_values(device, vm, rebuild) if rebuild else 0)


def _is_in_use(vm: Vm, name: str) -> bool:
    """Its code may have built what is shown, unless it never loaded or is an activity that is not open."""
    return any(
        "android.app.Activity" not in map(vm.name_of, vm.ancestry(class_id)) or vm.instances(class_id)
        for class_id in vm.classes_named(name)
    )


def _start_rebuild(main: MainThread, code: NewCode) -> int:
    """Rebuild.java explains why composables are rebuilt, and how their state is kept."""
    keys = (" ".join(map(str, each)) for each in (code.edited_groups, code.app_groups))
    return main.construct(load_injected(main, "droidloop.swap.Rebuild"), "(Ljava/lang/String;", *keys).id


def _lost_values(device: Device, vm: Vm, rebuild: int) -> int:
    def read(field: str) -> int:
        value = vm.read_field(rebuild, field)
        return value.id if value else 0

    try:
        device.deadline.poll(lambda: read("isDone"), _REBUILD_SECONDS, _POLL_SECONDS)
        if read("hasFailed"):
            raise AndroidError(Code.UNSUPPORTED, "The screen's state could not be carried over to the new code.")
        return read("lost")
    except AndroidError as error:
        # The new code has ended the process, which the reply tells as a crash.
        if error.code not in (Code.CONNECTION_LOST, Code.DEBUGGER_FAILED):
            raise
        return 0


def _recreate_activities(main: MainThread) -> int:
    vm = main.vm
    thread = main.call_static(main.load("android.app.ActivityThread"), "currentActivityThread()")
    activities = vm.read_field(thread.id, "mActivities")
    assert activities
    records = main.call(main.call(activities, "values()"), "toArray()")
    fields = (vm.read_field(each.id, "activity") for each in vm.array_items(records.id, vm.array_length(records.id)))
    living = [activity for activity in fields if activity and activity.id]
    for activity in living:
        main.call(activity, "recreate()")
    return len(living)
