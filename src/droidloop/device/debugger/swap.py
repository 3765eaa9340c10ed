"""Replacing classes in a running app, and making its screen use them."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from droidloop.core.errors import AndroidError, Code
from droidloop.device.debugger.attach import attached
from droidloop.device.debugger.main_thread import MainThread, stop_running
from droidloop.device.debugger.vm import Vm
from droidloop.device.debugger.wire import JdwpError, Value
from droidloop.device.device import Device

_COMPOSITION = "androidx.compose.runtime.CompositionImpl"


def swap_classes(
    device: Device,
    package: str,
    pid: int,
    classes: Mapping[str, bytes],
    needs_new_activity: Collection[str],
    *,
    shows_views: bool,
) -> bool:
    """All or none. Returns whether the activities were made again, which is the only way to run Views' code anew."""
    with attached(device, pid) as vm:
        if not vm.can_redefine():
            raise AndroidError(Code.UNSUPPORTED, "Android 8 cannot replace code in a running app.")
        main = stop_running(device, package, vm)
        recreate = shows_views or any(_is_in_use(vm, name) for name in needs_new_activity)
        # A class that loaded later would get the installed APK's old code.
        loaded = {main.load(name, initialize=False): code for name, code in classes.items()}
        try:
            vm.redefine(loaded)
        except JdwpError as error:
            raise AndroidError(
                Code.UNSUPPORTED, f"The runtime refused the new code (JDWP error {error.number})."
            ) from None
        _recompose(main)
        if recreate:
            _recreate_activities(main)
        return recreate


def _is_in_use(vm: Vm, name: str) -> bool:
    """Its code may have built what is shown, unless it never loaded or is an activity that is not open."""
    return any(
        "android.app.Activity" not in map(vm.name_of, vm.ancestry(class_id)) or vm.instances(class_id)
        for class_id in vm.classes_named(name)
    )


def _recompose(main: MainThread) -> None:
    """Run every composable again, and keep what it remembers.

    Compose's own hot reload disposes of every composition, and with it the back stack and what was typed. Its
    `invalidateAll` passes over composables that read no state. So this turns skipping off for one pass.
    """
    vm = main.vm
    for class_id in vm.classes_named(_COMPOSITION):
        for composition in vm.instances(class_id):
            composer, parent = (vm.read_field(composition, name) for name in ("composer", "parent"))
            if not (composer and parent and vm.write_flag(composer.id, "forciblyRecompose")):
                raise AndroidError(Code.UNSUPPORTED, "This version of Compose cannot be told to recompose.")
            main.call(parent, "invalidate$", Value("L", composition))


def _recreate_activities(main: MainThread) -> None:
    vm = main.vm
    thread = main.call_static(main.load("android.app.ActivityThread"), "currentActivityThread()")
    activities = vm.read_field(thread.id, "mActivities")
    assert activities
    records = main.call(main.call(activities, "values()"), "toArray()")
    for record in vm.array_items(records.id, vm.array_length(records.id)):
        if (activity := vm.read_field(record.id, "activity")) and activity.id:
            main.call(activity, "recreate()")
